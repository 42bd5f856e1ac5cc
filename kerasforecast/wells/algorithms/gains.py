"""How much of each producer's liquid, oil and gas follows each of its injectors.

For each producer and phase, log rate = a smooth trend + log(1 + sum of gain * (lagged injection - its mean)).
Gains are found by non-negative least squares. The liquid's are pulled towards what distance would suggest,
and each phase's towards the liquid's. How much injection explains, and how hard to pull, are chosen by
forecasting the last of the given months.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import scipy

TIME_CONSTANTS = (0.25, 1.0, 2.0, 4.0, 8.0)  # in months
USUAL_LAG = 2  # which of them a link is given until the data says otherwise
LEAST_OWN = 0.02  # of a well's rate, which is never owed to injection
LEAST_OPEN = 0.25  # with fewer of its producers open, an injector's water finds no more ways out
SHARES = (0.0, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9, 0.98)  # of a producer's rate that is owed to injection
FREEDOMS = (0.0, 0.03, 0.1, 0.3, 1.0, 3.0)  # how far one link's share may be expected to stray
STEEPNESSES = (1.0, 3.0)  # how fast links weaken with distance
INTERFERENCES = (0.0, 0.5, 1.0)  # how much of a shut producer's water goes to the others
TIE = 1.002
MIXED_LEAD = 0.9  # of the error with one lag a producer, that a mix of lags for each link must get under
LIQUID_KNOTS, PHASE_KNOTS = 36, 12  # months between a trend's bends. Water cut moves faster than liquid does
SHUTDOWN = 0.2  # the least swing, shared by the field's producers, that is taken for one
RECENT_MONTHS = 12
LOSSES_APART = 0.06  # how much injectors usually differ in the share of their water that producers get
JUDGES = 30  # producers that the choices are tried on


@dataclass(frozen=True)
class Producer:
    links: np.ndarray  # its places among the field's links
    months: np.ndarray  # those in which it ran
    log_rate: np.ndarray
    shared: np.ndarray  # the whole field's dips and peaks in those months
    injection: np.ndarray  # [lags, months, links]
    nearness: np.ndarray  # how strong each link is expected to be
    mix: np.ndarray  # and how slow
    knots: int

    def through(self, mix: np.ndarray) -> np.ndarray:
        """[months, links]: the injection, as it arrives through a mix of lags."""
        return np.einsum("kml,lk->ml", self.injection, mix)

    def first(self, count: int) -> Producer:
        monthly = (self.months[:count], self.log_rate[:count], self.shared[:count], self.injection[:, :count])
        return Producer(self.links, *monthly, self.nearness, self.mix, self.knots)

    @cached_property
    def trend(self) -> np.ndarray:
        """Straight pieces that join every `knots` months of running, and the field's swings."""
        months = self.months
        knots = months[np.linspace(0, len(months) - 1, 2 + len(months) // self.knots).round().astype(int)]
        pieces = [np.interp(months, knots, hat) for hat in np.eye(len(knots))]
        return np.column_stack(pieces + [self.shared] * bool(self.shared.any()))


@dataclass(frozen=True)
class Fit:
    mix: np.ndarray  # [links, lags]: the share of each link's gain that comes through each lag
    gains: np.ndarray
    explained: float

    def support(self, producer: Producer) -> np.ndarray:
        return 1 - self.explained + producer.through(self.mix) @ self.gains


@dataclass(frozen=True)
class Phase:
    """One phase's fit, by link."""

    gain: np.ndarray
    doubt: np.ndarray  # the gain's standard error
    mix: np.ndarray
    explained: np.ndarray
    level: np.ndarray  # the producer's recent rate over its support; times a gain, a share of the water
    mean_rate: np.ndarray  # the injector's, over the months fitted
    basis: str  # what the gains rest on: "data", "distance" or "nothing"

    @property
    def fitted(self) -> np.ndarray:
        return self.mean_rate > 0

    @property
    def likely_error(self) -> np.ndarray:
        """Less than `doubt` for a weak link, which distance or the liquid also speak against."""
        return np.minimum(self.doubt, self.gain / 2 + self.doubt / 10)

    def times(self, factor: np.ndarray, producer: np.ndarray) -> Phase:
        gain = self.gain * factor
        return replace(self, gain=gain, explained=np.bincount(producer, gain * self.mean_rate)[producer])


@dataclass(frozen=True)
class Gains:
    liquid: Phase
    phases: list[Phase]
    nearness: np.ndarray  # by link: exp(-steepness * distance)
    usual_uptime: np.ndarray  # by link: its producer's
    steepness: float
    interference: float


def crowding(
    open_now: Any, newly_open: Any, usually_open: Any, interference: Any, whole: float, xp: Any = np
) -> Any:
    """How much more of an injector's water than usual each of its open producers gets.

    The first three are the sums of its links' shares: to the old producers that are open, to the new ones,
    and to those that are usually open. With an `interference` of 1, the open ones get all that a shut one
    had. All of the water is `whole`, and no more than that is produced.
    """
    usual = xp.maximum(usually_open, 1e-9)
    taken = 1 + interference * (open_now / usual - 1) + newly_open / usual
    taken = xp.where(usually_open > 1e-9, xp.maximum(taken, LEAST_OPEN), 1.0)
    return 1 / xp.maximum(taken, (open_now + newly_open) / whole)


def lagged(rates: np.ndarray) -> np.ndarray:
    """[wells, months] through each first-order lag, settled at the first month: [wells, lags, months]."""
    first, kept = rates[:, :1], np.exp(-1 / np.array(TIME_CONSTANTS))
    return np.stack([first + scipy.signal.lfilter([1 - each], [1, -each], rates - first) for each in kept], 1)


def fit_gains(
    injection: np.ndarray,
    uptime: np.ndarray,
    liquid_rate: np.ndarray,
    rates: list[np.ndarray],
    pairs: np.ndarray,
    distance: np.ndarray,
) -> Gains:
    """From [wells, months]. Rates are in units of the usual injector's, and distances of the usual link's."""
    history, mix = _History(injection, uptime, pairs), _one_lag(USUAL_LAG, len(pairs))
    distance = np.nan_to_num(distance, nan=1.0).clip(max=10)

    def by_distance(steepness: float) -> float:
        judges = _judges(history.producers(liquid_rate, np.exp(-steepness * distance), mix))
        return min(_forecast_error(judges, share, 0.0) for share in SHARES[2::2])

    steepness = min(_as_good(STEEPNESSES, by_distance))
    nearness = np.exp(-steepness * distance)
    liquid = _fit_phase(history.producers(liquid_rate, nearness, mix), len(pairs))

    def with_interference(interference: float) -> float:
        history.crowd(liquid.gain * liquid.level, interference)
        judges = _judges(history.producers(liquid_rate, liquid.gain + 1e-9, liquid.mix))
        return min(_forecast_error(judges, share, 0.0) for share in SHARES[3::2])

    # Where the data cannot tell, take it that water which one producer does not get goes to the others.
    interference = max(_as_good(INTERFERENCES, with_interference))
    if history.crowd(liquid.gain * liquid.level, interference):
        liquid = _fit_phase(history.producers(liquid_rate, nearness, mix), len(pairs))

    def of_strongest(values: np.ndarray) -> np.ndarray:
        return values / pd.Series(values).groupby(pairs[:, 1]).transform("max").to_numpy().clip(1e-12)

    like_liquid = of_strongest(liquid.gain) + 0.02 * of_strongest(nearness)
    phases = [
        _fit_phase(history.producers(rate, like_liquid, liquid.mix, PHASE_KNOTS), len(pairs))
        for rate in rates
    ]
    factor = _balance(liquid, pairs[:, 0], history.usual_uptime > 0)
    liquid, *phases = (phase.times(factor, pairs[:, 1]) for phase in (liquid, *phases))
    return Gains(liquid, phases, nearness, history.usual_uptime, steepness, interference)


def _balance(liquid: Phase, injector: np.ndarray, is_open: np.ndarray) -> np.ndarray:
    """A factor for each link.

    Injected water has to go somewhere, so an injector's shares add up to about what the others' do, unless
    the data clearly says otherwise.
    """
    counted = liquid.level * is_open * liquid.fitted
    total = np.bincount(injector, liquid.gain * counted)
    if liquid.basis != "data" or (total > 0).sum() < 3:
        return np.ones(len(injector))
    usual, error = np.median(total[total > 0]), np.bincount(injector, (liquid.likely_error * counted) ** 2)
    apart = np.maximum((LOSSES_APART * usual) ** 2, (total - usual) ** 2 - 6 * error)
    balanced = usual + (total - usual) * apart / (apart + error)
    return np.divide(balanced, total, out=np.ones(len(total)), where=total > 0).clip(1 / 3, 3)[injector]


class _History:
    """A field's months, as each producer saw them."""

    def __init__(self, injection: np.ndarray, uptime: np.ndarray, pairs: np.ndarray) -> None:
        self.injection, self.uptime, self.pairs, self.lagged = injection, uptime, pairs, lagged(injection)
        self.usual_uptime = uptime[:, -RECENT_MONTHS:].mean(axis=1)[pairs[:, 1]]

    def crowd(self, shares: np.ndarray, interference: float) -> bool:
        """Let open producers take the water of shut ones. Says whether that changes anything."""
        opened, usual = np.zeros(self.injection.shape), np.zeros((len(self.injection), 1))
        np.add.at(opened, self.pairs[:, 0], shares[:, None] * self.uptime[self.pairs[:, 1]])
        np.add.at(usual, self.pairs[:, 0], (shares * self.usual_uptime)[:, None])
        factor = crowding(opened, 0.0, usual, interference, np.inf)
        self.lagged = lagged(self.injection * factor)
        return bool(np.ptp(factor, axis=1).max() > 0.02)

    def producers(
        self, rates: np.ndarray, nearness: np.ndarray, mix: np.ndarray, knots: int = LIQUID_KNOTS
    ) -> list[Producer]:
        ran = (rates > 0) & (self.uptime > 1 / 3)
        log_rate = np.log(np.where(ran, rates, np.nan) / self.uptime.clip(1e-9))
        shared, producers = _shared_swings(log_rate), []
        for well, own in pd.Series(self.pairs[:, 1]).groupby(self.pairs[:, 1]).indices.items():
            months = np.flatnonzero(ran[well])
            if len(months) >= 8:
                near = self.lagged[self.pairs[own, 0]][..., months].transpose(1, 2, 0)
                logs = log_rate[well, months]
                producers.append(
                    Producer(own, months, logs, shared[months], near, nearness[own], mix[own], knots)
                )
        return producers


def _fit_phase(producers: list[Producer], links: int) -> Phase:
    judges = _judges(producers)
    # Where the data cannot tell, take it that injection does some good, and that nearness decides where.
    share = max(_as_good(SHARES, lambda share: _forecast_error(judges, share, 0.0))) if judges else 0.0
    freedom = min(_as_good(FREEDOMS, lambda freedom: _forecast_error(judges, share, freedom)))
    errors = [_forecast_error(judges, share, freedom, mixed) for mixed in (False, True) if freedom]
    mixed = bool(errors) and errors[1] < MIXED_LEAD * errors[0]
    gain, doubt, explained, level, mean_rate = np.zeros((5, links))
    mix = _one_lag(USUAL_LAG, links)
    for producer in producers:
        own, fit = producer.links, _fit(producer, share, freedom, mixed)
        gain[own], mix[own], explained[own] = fit.gains, fit.mix, fit.explained
        doubt[own], mean_rate[own] = _doubt(producer, fit), producer.through(fit.mix).mean(axis=0)
        levels = producer.log_rate - np.log(fit.support(producer))
        level[own] = np.exp(np.median(levels[-RECENT_MONTHS // 2 :]))
    basis = "data" if freedom else "distance" if share else "nothing"
    return Phase(gain, doubt, mix, explained, level, mean_rate, basis)


def _one_lag(lag: int, links: int) -> np.ndarray:
    return np.eye(len(TIME_CONSTANTS))[[lag] * links]


def _judges(producers: list[Producer]) -> list[tuple[Producer, Producer]]:
    """The producers with the most months, each with the first two thirds of them."""
    longest = sorted(producers, key=lambda producer: -len(producer.months))[:JUDGES]
    return [(producer, producer.first(2 * len(producer.months) // 3)) for producer in longest]


def _as_good(choices: Sequence[float], error: Callable[[float], float]) -> list[float]:
    errors = np.array([error(choice) for choice in choices])
    return [choice for choice, found in zip(choices, errors, strict=True) if found <= TIE * errors.min()]


def _shared_swings(log_rate: np.ndarray) -> np.ndarray:
    """A shutdown stops injectors and producers alike. Unless it is set apart, it passes for a connection."""
    by_month = pd.DataFrame(log_rate.T)
    swings = by_month - by_month.rolling(7, center=True, min_periods=1).median()
    shared = swings.median(axis=1)
    return shared.where((swings.count(axis=1) >= 5) & (shared.abs() > SHUTDOWN), 0.0).to_numpy()


def _forecast_error(
    judges: list[tuple[Producer, Producer]], share: float, freedom: float, mixed: bool = False
) -> float:
    """The error in changes over one to three months, on the last third of each producer's months."""
    changes = [np.zeros((0, 2))]
    for producer, early in judges:
        level = producer.log_rate - np.log(_fit(early, share, freedom, mixed).support(producer))
        later = np.column_stack([level, producer.shared])[len(early.months) - 1 :]
        changes += [later[step:] - later[:-step] for step in (1, 2, 3)]
    own, shared = np.concatenate(changes).T
    return min(np.abs(own - part * shared).clip(max=1).sum() for part in np.linspace(0, 1.2, 7))


def _fit(producer: Producer, share: float, freedom: float, mixed: bool = False) -> Fit:
    """A producer has one lag, unless each of its links may have its own, `mixed` from all."""
    nearness = producer.nearness / producer.nearness.max()
    prior = share * nearness / max(nearness @ producer.through(producer.mix).mean(axis=0), 0.2)
    fit = _bounded(producer, producer.mix, prior)
    if not freedom:
        return fit
    # Far links, and those of a well with few months for each link, need more evidence to stray.
    leeway = freedom * nearness * min(1.0, len(producer.months) / len(prior) / 4)
    stiffness = np.diag(np.maximum(producer.injection[0].max(axis=0), 0.1) / leeway.clip(1e-6))
    every_lag = [_one_lag(lag, len(prior)) for lag in range(len(TIME_CONSTANTS))]
    weights, mixes = np.ones(len(producer.months)), every_lag
    for step in range(4):  # Gauss-Newton steps, each discounting the months that the last one fitted badly
        weights, wanted, designs = _linearised(producer, fit, weights, mixes)
        wanted, designs = (
            np.append(wanted, stiffness @ prior),
            [np.vstack([each, stiffness]) for each in designs],
        )
        if mixed:
            gains = (
                scipy.optimize.nnls(np.hstack(designs), wanted)[0].reshape(len(mixes), -1).T
                + 1e-12 * producer.mix
            )
            fit = _bounded(producer, gains / gains.sum(axis=1, keepdims=True), gains.sum(axis=1))
        else:
            trials = [scipy.optimize.nnls(design, wanted) for design in designs]
            best = int(np.argmin([misfit for _, misfit in trials]))
            fit = _bounded(producer, mixes[best], trials[best][0])
            mixes = [fit.mix] if step else mixes
    return fit


def _linearised(
    producer: Producer, fit: Fit, weights: np.ndarray, mixes: list[np.ndarray]
) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
    """The months' new weights, and least-squares problems for the gains around `fit`, in units of noise."""
    support = fit.support(producer)
    level = producer.log_rate - np.log(support)
    residual = _without(np.linalg.qr(producer.trend * weights[:, None])[0], weights * level) / weights
    noise = 1.5 * np.median(np.abs(residual)) + 1e-3
    weights = 1 / np.sqrt(1 + (residual / (2.5 * noise)) ** 2)
    basis = np.linalg.qr(producer.trend * weights[:, None])[0]
    departures = [rates - rates.mean(axis=0) for rates in map(producer.through, mixes)]
    designs = [_without(basis, each * (weights / support)[:, None]) / noise for each in departures]
    return weights, _without(basis, weights * (level + 1 - 1 / support)) / noise, designs


def _doubt(producer: Producer, fit: Fit) -> np.ndarray:
    """Each gain's standard error, assuming only that no link explains more than the whole rate."""
    _, wanted, (design,) = _linearised(producer, fit, np.ones(len(producer.months)), [fit.mix])
    residual = wanted - design @ fit.gains
    # Months whose errors are alike count for less, and so do those that the trend and the gains have used up.
    alike = np.clip(residual[1:] @ residual[:-1] / max(residual @ residual, 1e-12), 0, 0.8)
    spare = max(1 - (producer.trend.shape[1] + (fit.gains > 0).sum()) / len(residual), 0.1)
    trust = spare * (1 - alike) / (1 + alike)
    leeway = 0.5 / np.maximum(producer.injection[0].max(axis=0), 0.1)
    covariance = np.linalg.inv(trust * design.T @ design + np.diag(leeway**-2))
    # Where the data would rather have had another gain, that too is doubt, unless it is a negative one.
    pull = np.maximum(trust * covariance @ design.T @ residual, -fit.gains)
    return np.sqrt(np.diag(covariance) + pull**2)


def _bounded(producer: Producer, mix: np.ndarray, gains: np.ndarray) -> Fit:
    """Some of a well's rate is always its own."""
    explained = float(gains @ producer.through(mix).mean(axis=0))
    return Fit(mix, gains / max(explained / (1 - LEAST_OWN), 1.0), min(explained, 1 - LEAST_OWN))


def _without(basis: np.ndarray, values: np.ndarray) -> np.ndarray:
    return values - basis @ (basis.T @ values)
