"""Placeholders: numbers that stand for "no reading", and how to tell them from real values."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import IntEnum
from typing import Any

import numpy as np

from kerasforecast.core.options import listed


def placeholders(missing: Iterable[float]) -> list[float]:
    """Each value also as it comes out of a logger or a client that keeps single precision."""
    missing = list(missing)
    return sorted({*missing, *(float(np.float32(value)) for value in missing if abs(value) < 1e38)})


_NINES = [float("9" * digits + tail) for digits in range(3, 10) for tail in ("", ".9", ".99", ".999")]
# The ends of 16- and 32-bit registers, also as scaled to one or two decimals.
_REGISTERS = [end / scale for end in (-32768, -32767, 32767, 32768, 65535) for scale in (1, 10, 100)]
_REGISTERS += [-(2**31), 2**31 - 1, 2**32 - 1]
_OTHERS = [-99, -99.9, -99.99, -999.25, -9999.25, -6999, -7777, -7999, -8888, -9998, -88.8, -888.8, 888.8]
_CODES = placeholders([*_NINES, *(-code for code in _NINES), *_REGISTERS, *_OTHERS])
# These are also what a setpoint or a state could be, so they take more evidence.
_ROUND = [-1, -9, -100, -127, -200, -300, -500, -1e3, -1e4, -1e5, -1e6, -273.15, 99, 99.9, 99.99]
_USUAL = np.array(sorted({*_CODES, *placeholders(_ROUND)}))


class Verdict(IntEnum):
    REAL = 0
    APART = 1  # from the rest of its column, but real unless another column has it as a placeholder
    DOUBTFUL = 2
    PLAIN = 3


def typed_number(value: Any) -> float:
    return float(value.replace(",", ".").replace("−", "-") if isinstance(value, str) else value)


def by_column(given: Any) -> list[tuple[str | None, Any]]:
    """Each `VALUE` or `COL=VALUE` as a column, or None for all, and a value. Python may give a dict."""
    if isinstance(given, Mapping):
        return [(str(name), value) for name, values in given.items() for value in listed(values)]
    pairs: list[tuple[str | None, Any]] = []
    for item in listed(given):
        name, _, value = item.rpartition("=") if isinstance(item, str) else ("", "", item)
        pairs.append((name, value) if name and value else (None, item))
    return pairs


def numbers_and_words(values: Iterable[Any]) -> tuple[list[float], list[str]]:
    numbers, words = [], []
    for value in values:
        try:
            numbers.append(typed_number(value))
        except ValueError, TypeError:
            words.append(str(value))
    return [number for number in numbers if np.isfinite(number)], words


def declared_missing(missing: Any) -> tuple[list[float], list[str]]:
    """The numbers and the words that mean "no reading" in every column."""
    return numbers_and_words(value for name, value in by_column(missing) if name is None)


def foreseen(span: Sequence[float]) -> list[float]:
    """The usual codes that would plainly be placeholders in a column whose readings ran over `span`."""
    low, high = span
    codes = [*_CODES, *placeholders(code for code in _ROUND if code <= -100 and low >= 0)]
    return sorted(code for code in codes if _distance(code, low, high) > (2 if code in _CODES else 3))


def judge(
    values: np.ndarray, groups: np.ndarray | None = None, span: Sequence[float] = ()
) -> dict[float, Verdict]:
    """A verdict on each of the `values` that looks like a code.

    `groups` numbers each value's series or well, as a code can lie far from one's values and among
    another's. `span` is the lowest and highest value that the column is known to have had.
    """
    is_usual = _USUAL[np.searchsorted(_USUAL[:-1], values)] == values
    verdicts = _judge_column(values, span) if is_usual.any() else {}
    verdicts |= dict.fromkeys(_unusual_codes(values[~is_usual & ~np.isnan(values)], span), Verdict.DOUBTFUL)
    for code in [code for code in verdicts if code in _CODES and verdicts[code] < Verdict.PLAIN]:
        if groups is not None and _stands_out_in_a_group(code, values, groups):
            verdicts[code] = Verdict.PLAIN
    return verdicts


def _judge_column(values: np.ndarray, span: Sequence[float]) -> dict[float, Verdict]:
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    is_code = np.isin(distinct, _USUAL)
    rest = np.union1d(distinct[~is_code], span)
    if not len(rest):
        return {float(code): Verdict.PLAIN if code in _CODES else Verdict.REAL for code in distinct}
    low, high = rest[0], rest[-1]
    # A few different values are a setpoint's or a state's, unless the file is just a short later one.
    resolution = np.diff(rest).min() if len(rest) >= 10 else (high - low) / 10 if len(span) else np.inf
    verdicts = {}
    # From the inside out, so that a real value counts among the rest for those beyond it.
    for at in sorted(np.flatnonzero(is_code).tolist(), key=lambda at: _distance(distinct[at], low, high)):
        code, count = float(distinct[at]), counts[at]
        distance, below_all = _distance(code, low, high), code < 0 <= low
        if code in _CODES:
            near = np.delete(counts[max(at - 5, 0) : at + 6], min(at, 5))
            piles_up = count >= 3 and count > 4 * np.median(near if len(near) else 0) and len(rest) >= 10
            plain = distance > 2 or below_all
            doubtful = distance > 0.5 or (piles_up and (distance > 0.02 or abs(code) >= 9999))
            apart = distance > 0
        else:
            apart = max(low - code, code - high) > 5 * resolution
            plain = apart and code < 0 and (distance > 3 or (count >= 3 and below_all and distance > 0.1))
            doubtful = apart and count >= 3 and (distance > 1 or below_all)
            apart |= code <= -100 and distance > 3
            doubtful |= apart and code <= -100 and 0 <= low < high  # among a state's 0 and 1
        verdicts[code] = Verdict(max(3 * plain, 2 * doubtful, apart))
        if verdicts[code] == Verdict.REAL:
            low, high = min(low, code), max(high, code)
    return verdicts


def _unusual_codes(values: np.ndarray, span: Sequence[float]) -> Iterator[float]:
    """A logger may have a code of its own: one value that comes back now and then, very far from the rest."""
    for end in {values.min(initial=0), values.max(initial=0)} - {0}:
        rest = values[values != end]
        if 3 <= len(values) - len(rest) <= len(values) / 5:
            low, high = min([rest.min(), *span]), max([rest.max(), *span])
            is_varied = len(np.unique(rest[:: len(rest) // 1000 + 1])) >= 10
            # A valve or a motor idles near zero, and runs at one setting.
            is_setting = low <= high / 10 and 0 < end < 1e4 and end % 1111 != 0
            if (
                is_varied
                and not is_setting
                and _distance(end, low, high) > (3 if end < -9 and low >= 0 else 20)
            ):
                yield float(end)


def _stands_out_in_a_group(code: float, values: np.ndarray, groups: np.ndarray) -> bool:
    holders, counts = np.unique(groups[values == code], return_counts=True)
    others = np.isin(groups, holders) & (values != code) & (np.abs(values) > 0)
    which, size = np.searchsorted(holders, groups[others]), len(holders)
    low, high = np.full(size, np.inf), np.full(size, -np.inf)
    np.minimum.at(low, which, values[others])
    np.maximum.at(high, which, values[others])
    # Among thousands of wells, one's single best month can be a code by chance.
    return any(
        _distance(code, low[i], high[i]) > (2 if counts[i] > 1 else 5)
        for i in np.flatnonzero(np.bincount(which, minlength=size) >= 10)
    )


def _distance(value: float, low: float, high: float) -> float:
    """How far outside the range it lies, in widths of the range. No width is under a tenth of the level."""
    width = max(high - low, abs(low) / 10, abs(high) / 10, 1e-9)
    return float(max(low - value, value - high, 0) / width)
