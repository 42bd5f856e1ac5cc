"""How the wells of a field decline and stop, learned from their own past.

A *case* is a well at some past month, described by what it had done until then, with what it gave in each
later year. For each year ahead, a regression gives the usual decline of such a well, and a forest
(Meinshausen, 2006) the spread of outcomes among the cases most like it, stopped wells included.
"""

from dataclasses import dataclass

import numpy as np
import scipy  # which loads its parts on first use, as a short forecast needs none of these

from kerasforecast.wells.algorithms.futures import EDGES, LEVELS, NORMAL

MOST_CASES = 5_000
FEWEST_CASES, FEWEST_WELLS = 30, 3  # that a year's forest needs
RESTING_MONTHS = 12  # after which a well has stopped for good
LEVEL_MONTHS = 2  # how far back a well's level reaches, on average
LEAST_DECLINE = 0.02  # a year, from the third year on
# What is assumed of a field that has not shown otherwise.
USUAL_DECLINE, USUAL_STOPS = 0.12, 0.03  # a year
FIRST_SPREAD, YEARLY_SPREAD = 0.2, 0.02  # from the median to the band's end, in the logarithm
BINS = 100
AGE = 4  # the place among the traits of 1 / (1 + age in years)
TERMINAL_DECLINE = 0.06  # a year, below which a decline flattens no further
YOUNG_MONTHS = 18  # in which a well may still be building up
HEADROOM = 1.2  # over its own peak, or for a young well over that of the field's larger wells


@dataclass(frozen=True)
class Decline:
    level: np.ndarray  # [wells]: the recent daily rate when running; 0 for a well with no future
    curve: np.ndarray  # [wells, months]: the share of that which it is expected to give if it runs on
    outcomes: np.ndarray  # [wells, months, levels]: the quantiles of its rate, as multiples of the curve


def learn_decline(rates: np.ndarray, months: int, may_rise: bool = False) -> Decline:
    """From daily `rates` [wells, past months]. Water `may_rise` for as long as it has done in this field."""
    years, rates = months // 12 + 2, rates.astype(float)
    level, traits, active = _describe(rates)
    past, age = rates.shape[1], np.maximum.accumulate(rates > 0, axis=1).cumsum(axis=1)
    stride = max(3, active.sum() // MOST_CASES + 1)
    well, month = np.nonzero(active & ((past - 1 - np.arange(past)) % stride == 0))
    now, traits, size = month == past - 1, traits[well, month], level[well, month]
    produced = np.pad(rates.cumsum(axis=1), [(0, 0), (0, 12 * years)], constant_values=np.nan)
    later = np.diff(produced[well[:, None], month[:, None] + 12 * np.arange(years + 1)]) / 12 / size[:, None]

    curve, outcomes = np.ones((len(rates), years)), np.ones((len(rates), years, len(LEVELS)), "float32")
    if now.any():
        mature = age[well, month] > YOUNG_MONTHS
        usual = _usual_curves(traits, later, np.sqrt(size), mature, may_rise)[now]
        curve[well[now]], outcomes[well[now]] = _outcomes(traits, later, size, well, now, mature, usual)
        peak = level.max(axis=1)
        young = (age[:, -1] <= YOUNG_MONTHS) | may_rise
        ceiling = (
            HEADROOM
            * np.where(young, np.maximum(peak, np.quantile(peak[peak > 0], 0.75)), peak)
            / np.maximum(level[:, -1], 1e-300)
        )
        outcomes = np.minimum(outcomes, (ceiling[:, None] / curve)[..., None]).astype("float32")
    ahead = (np.arange(months) + 1 - 6.5) / 12  # in years, from the middle of the first
    first = np.floor(ahead).clip(0).astype(int)
    part, logs = ahead - first, np.log(curve)
    monthly = np.exp(logs[:, first] * (1 - part) + logs[:, first + 1] * part)
    part = part.clip(0).astype("float32")[:, None]
    between = outcomes[:, first] * (1 - part) + outcomes[:, first + 1] * part
    return Decline(level[:, -1] * active[:, -1], monthly.astype("float32"), between)


def _describe(rates: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each well's level in each month, its traits then (its own trend first), and whether it had a future."""
    running, years = rates > 0, np.arange(rates.shape[1]) / 12
    logs, begun = np.log(np.where(running, rates, 1)), np.maximum.accumulate(running, axis=1)

    def fading(values: np.ndarray, months: float) -> np.ndarray:
        return scipy.signal.lfilter([1.0], [1, -np.exp(-1 / months)], values, axis=1)

    def in_last(months: int) -> np.ndarray:
        return scipy.signal.lfilter(np.ones(months), [1.0], running.astype(float), axis=1)

    # A month far below the usual rate was spent partly shut, and says little of the decline.
    usual = fading(rates, 6) / np.maximum(fading(running, 6), 1e-300)
    weights = np.minimum(1, rates / np.maximum(0.7 * usual, 1e-300)) ** 2

    def trend(months: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The slope of the logarithm, its mean, and how many years ago that mean applied."""
        total = np.maximum(fading(weights, months), 1e-300)
        when, mean = fading(weights * years, months) / total, fading(weights * logs, months) / total
        spread = fading(weights * years**2, months) - total * when**2
        slope = (fading(weights * years * logs, months) - total * when * mean) / (spread + 0.05)
        return slope, mean, years - when

    recent, (slope, mean, ago), log_level = trend(6)[0], trend(18), trend(LEVEL_MONTHS)[1]
    level, age = np.exp(log_level) * begun, np.maximum(begun.cumsum(axis=1), 1) / 12
    with np.errstate(all="ignore"):
        traits = [
            slope.clip(-1, 0.3),
            (recent - slope).clip(-0.7, 0.7),
            (mean + slope * ago - log_level).clip(-0.7, 0.7),
            np.log(level / np.maximum.accumulate(level, axis=1)).clip(-4, 0) / 2,
            1 / (1 + age),
            in_last(12) / np.minimum(12 * age, 12),
            (log_level - (np.median(logs[running]) if running.any() else 0)).clip(-4, 3) / 2,
            (~running).astype(float) + (in_last(3) == 0),
            np.log(rates.cumsum(axis=1) / 12 / level + 0.3).clip(max=4.5) / 2,
        ]
    return level, np.nan_to_num(np.stack(traits, -1)), in_last(RESTING_MONTHS) > 0


def _usual_curves(
    traits: np.ndarray, later: np.ndarray, weights: np.ndarray, mature: np.ndarray, may_rise: bool
) -> np.ndarray:
    """[cases, years]. A year's decline is a robust regression on the traits, drawn to the year before's."""
    own = traits[:, :1]
    design = np.column_stack([np.ones(len(traits)), traits - traits.mean(axis=0)])
    prior = np.zeros(design.shape[1])
    prior[:2] = 0.6 * own.mean() - 0.4 * USUAL_DECLINE, 0.6
    logs = np.log(np.where(later > 0, later, np.nan))
    start = own * LEVEL_MONTHS / 12  # the level lags the last month
    exponent = _arps_exponent(-own[mature, 0], 1 / traits[mature, AGE] - 1)
    changes, within = np.diff(logs, prepend=start), design
    steps: list[np.ndarray] = []
    for year, change in enumerate(changes.T):
        span = 1.0 if year else 6.5 / 12
        known, slopes = change > -3, prior
        # Only wells' first months look furthest ahead, and they say little of a well as it is now.
        enough = known.sum() > 3 if year < 2 else (known & mature).sum() >= FEWEST_CASES
        for _ in range(8 * enough):
            rows, wanted = design[known], change[known] / span
            errors = np.abs(wanted - rows @ slopes)
            noise = 1.5 * np.median(errors) + 0.003
            # Cases of one well overlap, and more so the further they look.
            trust = weights[known] / weights[known].mean() / (6 + 3 * year)
            trust /= noise * np.maximum(errors, noise / 2)
            stiffness = (rows.T * trust) @ rows + np.eye(len(prior)) / 0.3**2
            slopes = prior + np.linalg.solve(stiffness, rows.T @ (trust * (wanted - rows @ prior)))
        if enough:  # A well that is older than all the cases is taken as the oldest of them.
            within = design.clip(design[known].min(axis=0), design[known].max(axis=0))
        rising = year < 2 or (may_rise and enough)
        step = (within @ slopes).clip(-1.5 if year < 2 else -0.7, 0.5 if rising else -LEAST_DECLINE)
        if not enough and year > 1:
            step = np.minimum(steps[-1], -LEAST_DECLINE)
            step = np.minimum(step / (1 - exponent * step), np.maximum(step, -TERMINAL_DECLINE))
        steps.append(span * step)
        prior = np.concatenate([slopes[:2], slopes[2:] * (0.85 if year else 0.5)])
    return np.exp(start + np.cumsum(steps, axis=0).T)


def _arps_exponent(declines: np.ndarray, ages: np.ndarray) -> float:
    """How fast declines have flattened with age: in Arps's curve, 1 / decline rises by b a year."""
    if len(ages) < FEWEST_CASES:
        return 0.0
    halves = ages <= np.median(ages), ages >= np.median(ages)
    lives = [1 / max(np.median(declines[half]), LEAST_DECLINE) for half in halves]
    return float(
        np.clip(np.diff(lives)[0] / max(np.diff([ages[half].mean() for half in halves])[0], 1), 0, 1)
    )


def _outcomes(
    traits: np.ndarray,
    later: np.ndarray,
    size: np.ndarray,
    well: np.ndarray,
    now: np.ndarray,
    mature: np.ndarray,
    usual: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Yearly curves, halfway from `usual` to the forest's, and outcomes of the cases that are `now`."""
    years = np.arange(later.shape[1])
    trend = np.where(mature, traits[:, 0], np.median(traits[mature, 0]) if mature.any() else -USUAL_DECLINE)
    hyperbola = (1 + 0.5 * (-trend[:, None]).clip(0.03, 0.5) * (years + 0.5)) ** -2.0
    ratios, fine = later / hyperbola, (np.arange(BINS) + 0.5) / BINS
    found = []
    for year in years:
        known = ~np.isnan(ratios[:, year])
        if (known & (mature | (year < 2))).sum() < FEWEST_CASES or len(set(well[known])) < FEWEST_WELLS:
            break
        alike = _like_cases(traits[known], ratios[known, year], size[known], traits[now])
        if (known & mature).any():  # a mature well does not build up again as young ones do
            alike[mature[now]] = alike[mature[now]].clip(max=np.quantile(ratios[known & mature, year], 0.98))
        found.append(alike * hyperbola[now, year, None])
    learned = len(found)
    if not learned:
        found = [usual[:, :1] * np.exp(FIRST_SPREAD * np.interp(fine, LEVELS, NORMAL))]
    rates = np.stack(found, 1)  # [wells, years, bins], rising
    running = rates > 0.02 * np.minimum(usual[:, : len(found), None], rates[..., -BINS // 10, None])
    middle = np.take_along_axis(rates, (BINS - 1 - running.sum(axis=2, keepdims=True) // 2), 2)[..., 0]
    middle = np.where(running.any(axis=2), middle, usual[:, : len(found)])
    curve, outcomes = (middle + usual[:, : len(found)]) / 2, rates / middle[..., None]

    # Later years have fewer cases, which show less of the spread, but the future does not grow surer.
    outcomes = np.where(outcomes < 1, np.minimum.accumulate(outcomes, 1), np.maximum.accumulate(outcomes, 1))

    # Past what the field has shown, its last year's outcomes widen, and wells stop as often as they have so
    # far.
    beyond = years[len(found) :] - len(found) + 1
    curve = np.hstack([curve, curve[:, -1:] * usual[:, len(found) :] / usual[:, len(found) - 1, None]])
    was_running = (later[:, 0] > 0) & ~np.isnan(later[:, 1])
    stops = ((later[was_running, 1] == 0).sum() + 40 * USUAL_STOPS) / (was_running.sum() + 40)
    by_year = [_at(outcomes[:, year], LEVELS) for year in range(len(found))]
    for count in beyond:
        still = (1 - stops) ** count
        shown = _at(outcomes[:, -1], (LEVELS - 1 + still) / still) * (
            (EDGES[1:] - 1 + still) / np.diff(EDGES)
        ).clip(0, 1)
        wider = shown ** np.sqrt(1 + count / len(found)) * np.exp(YEARLY_SPREAD * count * NORMAL)
        last = len(by_year) - 1
        by_year.append(
            np.minimum(
                wider, by_year[-1] * (curve[:, last] / curve[:, last + 1] / (1 + LEAST_DECLINE))[:, None]
            )
        )
    return curve, np.stack(by_year, 1)


def _at(binned: np.ndarray, levels: np.ndarray) -> np.ndarray:
    return binned[:, (levels * BINS).astype(int).clip(0, BINS - 1)]


def _like_cases(traits: np.ndarray, values: np.ndarray, sizes: np.ndarray, asked: np.ndarray) -> np.ndarray:
    """[asked, BINS]: even quantiles of `values`, among the cases that share a leaf with each one asked.

    Cases count by their `sizes`, or a trickle that once grew fiftyfold would promise the same of a large
    well.
    """
    from sklearn.ensemble import ExtraTreesRegressor  # a second to import, which a short forecast can save

    forest = ExtraTreesRegressor(16, min_samples_leaf=12, max_features=0.5, random_state=0)
    forest.fit(traits, np.sqrt(values.clip(0, 2)), sizes)
    order = np.argsort(values)
    offsets = 2 * len(values) * np.arange(forest.n_estimators)
    leaves, homes = forest.apply(traits[order]) + offsets, forest.apply(asked) + offsets
    bins = np.minimum(len(values), 4 * BINS)
    cells = leaves.ravel(), np.repeat(np.arange(len(values)) * bins // len(values), forest.n_estimators)
    weights = np.repeat(sizes[order], forest.n_estimators)
    shares = scipy.sparse.csr_array((weights / np.bincount(cells[0], weights)[cells[0]], cells))
    below = np.asarray(sum(shares[home].toarray() for home in homes.T)).cumsum(axis=1) / forest.n_estimators
    typical = values[order][((np.arange(bins) + 0.5) * len(values) / bins).astype(int)]
    return typical[np.array([np.searchsorted(each, (np.arange(BINS) + 0.5) / BINS) for each in below])]
