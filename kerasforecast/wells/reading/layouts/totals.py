"""Telling totals and subtotals from wells, by their names or by their numbers."""

import re

import numpy as np

from kerasforecast.wells.reading.layouts.headings import is_plain

_WORDS = r"(sub|grand)?[ -]?totals?|sum|summe|gesamt|totale?s|итого|всего|合计|总计|小计"
TOTAL = re.compile(rf"(?i)(?<![^\W_])({_WORDS})(?![^\W_])|^\W*all( \w+s)?\W*$")
_GROUP = re.compile(r"(?i)(whole |full )?field|average|mean|tot(al)?|σ")
_WELL_OF_TOTAL = re.compile(r"(?i)total( (?!for|of|pad|platform|block|group|area|zone|[-:(]).*|[-_])\d.*")
LEAST_MONTHS = 6
MOST_PARTS = 300  # wells among which a subtotal's parts are looked for in any order


def is_total(name: str) -> bool:
    """'Field oil', 'North subtotal' and 'Total for pad 2' are. 'Total E&P 1-23H' and 'Field D' are not."""
    rest = _GROUP.sub(" ", name)
    is_group = rest != name and is_plain(rest) and not re.search(r"(?i)(?<![a-z/])[a-z]{1,2}\b", rest)
    return bool(is_group or (TOTAL.search(name) and not _WELL_OF_TOTAL.fullmatch(name)))


def sums_of_others(values: np.ndarray, names: list[str], thorough: bool) -> np.ndarray:
    """Which series of [series, months] add up those just before or after them, or if `thorough`, any.

    Unless its name is blank or suspect, it must have parts whose shares vary far more than the sum is
    off: of three steady injectors, one may well take as much as the other two.
    """
    suspect = [not name or bool(TOTAL.search(name)) for name in names]
    found = np.zeros(len(values), bool)
    rounding = 0.5 * (values == values.round()).all()
    # Placeholders and corrections spoil a few months, so candidates are picked by a few months each.
    probes = np.argsort((values > 0).sum(axis=0), kind="stable")[::-1][:9]

    def adds_up(series: int, parts: np.ndarray) -> bool:
        whole, months = values[series], values[series] > 0
        pieces = values[parts[values[parts].any(axis=1)]][:, months]
        if len(pieces) < 2 or months.sum() < LEAST_MONTHS:
            return False
        shares, slack = pieces / whole[months], rounding * len(pieces) ** 0.5 / whole[months]
        off = np.abs(shares.sum(axis=0) - 1)
        close = off <= 1e-3 + slack
        if close.mean() < 0.9:
            return False
        least = min(0.01, 1e-4 + 5 * off[close].mean() + 2 * np.median(slack))
        return suspect[series] or bool(np.median(slack) < 0.01 and shares[:, close].std(axis=1).max() > least)

    for order in (np.arange(len(values)), np.arange(len(values))[::-1]):
        order = order[~found[order]]
        running = np.vstack([np.zeros(len(probes)), values[order][:, probes].cumsum(axis=0)])
        wanted = running[:-1] - values[order][:, probes] * (1 + 1e-3) - rounding
        # For each series and month, the first of the run of series before it that adds up to no more.
        starts = np.column_stack([np.searchsorted(running[:, m], wanted[:, m]) for m in range(len(probes))])
        starts = np.sort(starts, axis=1)[:, len(probes) // 2]
        gaps = np.abs(running[:-1] - running[np.minimum(starts, len(order))] - values[order][:, probes])
        near = (gaps <= 2e-3 * values[order][:, probes] + 10 * rounding).mean(axis=1) > 0.5
        for place in np.flatnonzero(near & values[order][:, probes].any(axis=1)):
            found[order[place]] = adds_up(order[place], order[starts[place] : place])
    # A subtotal's wells may lie anywhere. Sums are among the largest series, so only those are tried.
    rest = np.flatnonzero(~found)
    rest = rest[np.argsort(-np.median(values[rest][:, probes], axis=1), kind="stable")]
    misses = 0
    for series in rest[: len(rest) if thorough else 1]:
        parts = rest[(rest != series) & ~found[rest]]
        found[series] = adds_up(series, parts)
        if not found[series] and thorough and 2 < len(parts) <= MOST_PARTS:
            found[series] = adds_up(series, parts[_weights(values[parts], values[series]) > 0.5])
        if (misses := misses + (not found[series])) == 3:
            break
    return found


def _weights(parts: np.ndarray, whole: np.ndarray) -> np.ndarray:
    from scipy.optimize import nnls

    try:
        return nnls(parts.T, whole)[0]
    except RuntimeError:  # it did not converge, as it would at once for a true sum
        return np.zeros(len(parts))
