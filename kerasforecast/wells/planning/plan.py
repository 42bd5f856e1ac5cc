"""Share the water among the injectors for the most oil."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import LinearConstraint, brentq, minimize
from scipy.special import ndtri

from kerasforecast.core.wording import quoted
from kerasforecast.errors import InputError
from kerasforecast.forecasting.quantiles import MEAN, QUANTILES
from kerasforecast.wells.data import Field
from kerasforecast.wells.inputs.checks import injection_ranges
from kerasforecast.wells.inputs.rates import injection_rates
from kerasforecast.wells.long_range import days_ahead
from kerasforecast.wells.planning.hindcast import Hindcast, hindcast
from kerasforecast.wells.planning.linked import Linked
from kerasforecast.wells.planning.reservoir import Reservoir

MOST_WELLS = 1_500
CAUTION = 0.5  # standard deviations among the matches, by which a gain is marked down when plans are compared
SHARED_ERROR = 0.25  # of a gain: what all the matches may get wrong together, even after a perfect hindcast
LINKS_LEAD = (
    0.1,
    0.25,
)  # by how much less the links must leave unexplained than a rock to count, and to rule
UNPROVEN = (
    "The history does not show what moving water between these injectors does to the oil: a model matched "
    "to its earlier months did not foretell that for the later ones."
)
UNSURE = "No other way to share the water is sure to do better than today's."


@dataclass(frozen=True)
class Plan:
    table: pd.DataFrame  # well, date, injection
    changes: pd.DataFrame  # each injector's daily rates
    gain: dict[str, float]  # of oil over all the months: the mean and the percentiles
    verdict: list[str]


@dataclass(frozen=True)
class _Choice:
    """Daily rates of the injectors. `usual` is today's, brought within the bounds and the budget."""

    usual: np.ndarray
    low: np.ndarray
    high: np.ndarray
    budget: float
    cost: float  # with one, the budget need not be spent


def best_plan(
    field: Field, months: int, water: float | None, bounds: dict[str, tuple[float, float]], cost: float
) -> Plan:
    """`water` and `bounds` are daily rates, with NaN for a bound that was not given."""
    injectors, today, low, high = _injectors(field, bounds)
    budget = today.sum() if water is None else water
    spent = min(budget, np.clip(today.sum(), low.sum(), high.sum())) if cost else budget
    if not low.sum() * (1 - 1e-6) <= spent <= high.sum() * (1 + 1e-6):
        raise InputError(
            f"Within their bounds, the injectors take {low.sum():.6g} to {high.sum():.6g} a day, and the "
            f"budget is {budget:.6g}. Give --water as a daily rate in that range, or other --bounds."
        )
    choice = _Choice(_scaled(today, low, high, spent), low, high, budget, cost)
    days = days_ahead(field, months).astype(float)
    rates, gain, reason = _search(field, injectors, choice, days)

    names = [field.wells[well] for well in injectors]
    dates = field.stamps(len(field.months) + np.arange(months))
    table = {"well": np.repeat(names, months), "date": np.tile(dates, len(names))}
    changes = {
        "well": names,
        "today": today,
        "planned": rates,
        "change": rates - today,
        "min": low,
        "max": high,
    }
    verdict = [reason, *_verdict(field, choice, rates, gain, days, np.allclose(choice.usual, today))]
    return Plan(
        pd.DataFrame(table | {"injection": np.outer(rates, days).ravel()}),
        pd.DataFrame(changes),
        gain,
        verdict,
    )


def _injectors(field: Field, bounds: dict[str, tuple[float, float]]) -> tuple[np.ndarray, ...]:
    """Their places, rates today, and bounds. One that is idle today stays so, unless it is given bounds."""
    rates, ranges = injection_rates(field), injection_ranges(field)
    today = rates[:, -1]
    injectors = np.flatnonzero((today > 0) | np.isin(field.wells, list(bounds)))
    injectors = injectors[np.argsort(np.array(field.wells)[injectors])]
    if not len(injectors) or not rates.any():
        raise InputError(
            f"No well injects in {field.months[-1]}, so there is no water to share. To restart injectors, "
            "give their --bounds and the --water."
        )
    names = [field.wells[well] for well in injectors]
    past = np.array([ranges.get(name, [0.0, 0.0]) for name in names])
    past = np.column_stack(
        [np.minimum(past[:, 0], today[injectors]), np.maximum(past[:, 1], today[injectors])]
    )
    given = np.array([bounds.get(name, (np.nan, np.nan)) for name in names])
    low = np.where(np.isnan(given[:, 0]), np.fmin(past[:, 0], given[:, 1]), given[:, 0])
    high = np.where(np.isnan(given[:, 1]), np.maximum(past[:, 1], low), given[:, 1])
    producing = field.producing[injectors, -1] & (today[injectors] == 0) & (high > 0)
    if producing.any():
        wells = quoted([name for name, wrong in zip(names, producing, strict=True) if wrong])
        raise InputError(f"--bounds gives water to wells that produce: {wells}. A plan converts no well.")
    return injectors, today[injectors], low, high


def _scaled(rates: np.ndarray, low: np.ndarray, high: np.ndarray, total: float) -> np.ndarray:
    """`rates` times one factor, within their bounds, that add up to `total`."""
    if np.isclose(rates.clip(low, high).sum(), total, 1e-9, 0):
        return rates.clip(low, high)
    seeds = rates if np.where(rates > 0, high, low).sum() > total else np.maximum(rates, 1e-9 * high)
    total = np.clip(total, low.sum(), high.sum())
    power = brentq(lambda power: (seeds * np.exp(power)).clip(low, high).sum() - total, -800, 60, xtol=1e-12)
    return (seeds * np.exp(power)).clip(low, high)


def _search(
    field: Field, injectors: np.ndarray, choice: _Choice, days: np.ndarray
) -> tuple[np.ndarray, dict[str, float], str]:
    """The rates, their gain over the usual ones, and why they are what they are."""
    nothing = dict.fromkeys(QUANTILES.outputs, 0.0)
    if (choice.high > choice.low * 1.001).sum() < (1 if choice.cost else 2):
        return choice.usual, nothing, "The injectors' bounds leave nothing to choose."
    reservoir = Reservoir(field, np.isin(np.arange(len(field.wells)), injectors))
    if len(reservoir.wells) > MOST_WELLS:
        raise InputError(
            f"The field has {len(reservoir.wells):,} active wells; a plan's limit is {MOST_WELLS:,}."
        )
    links = Linked(reservoir)
    tests = [hindcast(reservoir.history, fit) for fit in (reservoir.simulator, links.simulator)]
    if not any(test.passed for test in tests):
        return choice.usual, nothing, UNPROVEN
    trusts = _trust(*tests)
    drawn = links.members() if tests[1].passed else []
    kinds: list[list[Any]] = [reservoir.members() if trusts[0] else [], drawn]
    groups = zip(kinds, tests, trusts, strict=True)
    members = [(member, test, trust / len(some)) for some, test, trust in groups if trust for member in some]
    oil = _Oil(reservoir, members, injectors, len(days))
    by_links = (
        np.mean([each.sensitivity[oil.places] for each in drawn], 0) * reservoir.factor if drawn else None
    )
    rates = _best_rates(oil, choice, by_links)
    explained = max(test.explained for _, test, _ in members)
    gain = _band((oil(rates)[0] - oil(choice.usual)[0]) * days.sum(), oil.weights, explained)
    saved = choice.cost * (choice.usual - rates).sum() * days.sum()
    if gain[QUANTILES.low] + saved <= 0:
        return choice.usual, nothing, UNSURE
    reason = (
        f"A model matched to the earlier months foretold {explained:.0%} of the later swings in the "
        "producers' oil, from how the water was moved."
    )
    return rates, gain, reason


def _trust(rock: Hindcast, links: Hindcast) -> tuple[float, float]:
    """Only a rock knows that flow changes its path, so links count as far as they foretold clearly more."""
    if not (rock.passed and links.passed):
        return float(rock.passed), float(links.passed)
    better = 1 - (1 - links.explained) / max(1 - rock.explained, 1e-9)
    share = float(np.interp(better, LINKS_LEAD, (0, 1)))
    return 1 - share, share


class _Oil:
    """The field's daily oil in each of several models, and its gradients."""

    def __init__(
        self,
        reservoir: Reservoir,
        members: list[tuple[Any, Hindcast, float]],
        injectors: np.ndarray,
        months: int,
    ) -> None:
        self.reservoir, self.members, self.months = reservoir, [member for member, _, _ in members], months
        self.places = np.searchsorted(reservoir.wells, injectors)
        self.weights = np.array([weight for _, _, weight in members])
        self.scales = reservoir.factor * np.array([min(1.25 * test.borne_out, 1.0) for _, test, _ in members])

    def __call__(self, rates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        unit, injection = self.reservoir.unit, np.zeros(len(self.reservoir.wells))
        injection[self.places] = rates / unit
        oils, slopes = zip(*(member.oil(injection, self.months) for member in self.members), strict=True)
        return self.scales * oils * unit, self.scales[:, None] * np.array(slopes)[:, self.places]


def _best_rates(oil: _Oil, choice: _Choice, by_links: np.ndarray | None) -> np.ndarray:
    """`by_links` is each injector's oil sensitivity. By those too, nothing may be lost."""
    unit, (before, slopes) = oil.reservoir.unit, oil(choice.usual)
    scale = unit * (np.abs(slopes).mean() + choice.cost) or 1.0

    def loss(point: np.ndarray) -> tuple[float, np.ndarray]:
        oils, slopes = oil(point * unit)
        mean = oil.weights @ (oils - before)
        apart = oils - before - mean
        spread = np.sqrt(oil.weights @ apart**2 + (0.01 * scale) ** 2)
        worth = mean - CAUTION * spread - choice.cost * unit * point.sum()
        slope = (oil.weights * (1 - CAUTION * apart / spread)) @ slopes - choice.cost
        return -worth / scale, -slope * unit / scale

    budget = choice.budget / unit
    limits = [LinearConstraint(np.ones(len(choice.usual)), -np.inf if choice.cost else budget, budget)]
    if by_links is not None and np.ptp(worth := by_links - choice.cost) + choice.cost > 0:
        worth = worth / np.abs(worth).max()
        limits.append(LinearConstraint(worth, worth @ choice.usual / unit))
    found = minimize(
        loss,
        choice.usual / unit,
        jac=True,
        method="SLSQP",
        bounds=np.column_stack([choice.low, choice.high]) / unit,
        constraints=limits,
        options={"maxiter": 30, "ftol": 1e-4},
    )
    rates = (found.x.round(8) * unit).clip(choice.low, choice.high)
    return _scaled(
        rates, choice.low, choice.high, min(rates.sum(), choice.budget) if choice.cost else choice.budget
    )


def _band(gains: np.ndarray, weights: np.ndarray, explained: float) -> dict[str, float]:
    mean = weights @ gains
    spread = np.sqrt(
        weights @ (gains - mean) ** 2 / (1 - weights @ weights) + (mean * SHARED_ERROR) ** 2 / explained
    )
    # A coarse model smooths away much of what a plan can gain, so more is likelier than less.
    steps = ndtri(QUANTILES.levels) * np.where(np.array(QUANTILES.levels) > 0.5, 1.5, 1.0)
    percentiles = zip(QUANTILES.names, mean + spread * steps, strict=True)
    return {MEAN: float(mean), **{name: float(value) for name, value in percentiles}}


def _verdict(
    field: Field, choice: _Choice, rates: np.ndarray, gain: dict[str, float], days: np.ndarray, as_today: bool
) -> list[str]:
    usual = "today's rates" + ("" if as_today else ", scaled to the budget and the bounds")
    if rates is choice.usual:
        return [f"So the plan stays with {usual}, and expects no gain."]
    unit = field.columns.conventions.units.get(field.columns.oil or field.columns.targets[0])
    oil = f"{unit} of oil" if unit else "of oil"
    mean, low, high = (_amount(gain[name]) for name in (MEAN, QUANTILES.low, QUANTILES.high))
    verdict = [
        f"Over {len(days)} months, the plan expects a gain of {mean} {oil} over {usual} "
        f"({QUANTILES.band}: {low} to {high})."
    ]
    if choice.cost:
        saved = (choice.usual - rates).sum() * days.sum()
        verdict.append(
            f"It injects {_amount(abs(saved))} {'less' if saved >= 0 else 'more'} water. At {choice.cost:g} "
            f"{oil} for each unit of that, the net gain is {_amount(gain[MEAN] + choice.cost * saved)}."
        )
    return verdict


def _amount(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
