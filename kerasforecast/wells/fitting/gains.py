"""Fit the injection path: how much of each producer's rate follows each of its injectors.

For each producer, log rate = a smooth trend + log(1 + sum of gain * (lagged injection - its mean)).
Gains are found by non-negative least squares, pulled towards what distance alone would suggest. How
much injection explains, and how hard to pull, are chosen by forecasting the last of the given months.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import nnls

from kerasforecast.layers.recipe.injection_support import (
    LEAST_BASE,
    NEW_EDGE_LAG,
    TIME_CONSTANTS,
    InjectionSupport,
    lagged,
)
from kerasforecast.wells.data import CARRY, Field
from kerasforecast.wells.inputs.links import Links
from kerasforecast.wells.inputs.scales import Scales

SHARES = (0.0, 0.05, 0.15, 0.3, 0.5, 0.7, 0.9)  # of a producer's rate that is owed to injection
FREEDOMS = (0.0, 0.03, 0.1, 0.3, 1.0, 3.0)  # how far one link's share may be expected to stray
TIE = 1.002
KNOT_MONTHS = 12
JUDGES = 60  # producers that the choice is tried on


@dataclass(frozen=True)
class Producer:
    links: np.ndarray  # its places among the field's links
    months: np.ndarray  # those in which it ran
    log_rate: np.ndarray
    shared: np.ndarray  # the whole field's dips and peaks in those months
    injection: np.ndarray  # [lags, months, links]
    nearness: np.ndarray

    def first(self, count: int) -> "Producer":
        monthly = (self.months[:count], self.log_rate[:count], self.shared[:count], self.injection[:, :count])
        return Producer(self.links, *monthly, self.nearness)


@dataclass(frozen=True)
class Fit:
    lag: int
    gains: np.ndarray
    explained: float

    def support(self, producer: Producer) -> np.ndarray:
        return 1 - self.explained + producer.injection[self.lag] @ self.gains


def fit_gains(layer: InjectionSupport, field: Field, links: Links, scales: Scales) -> str:
    """Set the layer's weights, and say what they rest on: "data", "distance" or "nothing"."""
    nearness = np.exp(-np.nan_to_num(links.distance / scales.distance, nan=1.0).clip(max=10))
    producers = _producers(field, links, scales, nearness)
    judges = sorted(producers, key=lambda producer: -len(producer.months))[:JUDGES]
    # Where the data cannot tell, take it that injection does some good, and that distance decides where.
    share = max(_as_good(SHARES, lambda share: _forecast_error(judges, share, 0.0))) if judges else 0.0
    freedom = min(_as_good(FREEDOMS, lambda freedom: _forecast_error(judges, share, freedom)))

    gain, explained = np.zeros(layer.gain.shape), np.zeros(layer.explained.shape)
    fitted = np.zeros(len(gain), bool)
    for producer in producers:
        fit = _fit(producer, share, freedom)
        gain[producer.links, fit.lag], explained[producer.links] = fit.gains, fit.explained
        fitted[producer.links] = producer.injection[0].any(axis=0)
    new_gain = gain[fitted].sum() / nearness[fitted].sum() if fitted.any() else 0.0
    gain[~fitted] = 0
    gain[~fitted, NEW_EDGE_LAG] = new_gain * nearness[~fitted]
    layer.gain.assign(gain)
    layer.explained.assign(explained)
    layer.new_gain.assign([new_gain])
    return "data" if freedom else "distance" if share else "nothing"


def _as_good(choices: tuple[float, ...], error: Callable[[float], float]) -> list[float]:
    errors = np.array([error(choice) for choice in choices])
    return [choice for choice, found in zip(choices, errors, strict=True) if found <= TIE * errors.min()]


def _producers(field: Field, links: Links, scales: Scales, nearness: np.ndarray) -> list[Producer]:
    columns = field.columns
    assert scales.injection is not None
    injection = field.column(columns.injection) / field.days / scales.spread[scales.injection]
    shut = field.column(columns.days_on) == 0 if columns.days_on else False
    injection[np.isnan(injection) & (field.producing | shut)] = 0
    injection = pd.DataFrame(injection).ffill(axis=1, limit=CARRY).fillna(0).to_numpy("float32")
    injection = lagged(injection).numpy().astype(float)
    days = np.broadcast_to(field.days, field.producing.shape)
    on_stream = field.column(columns.days_on) / columns.full_day
    days = np.where(on_stream > 0, np.minimum(on_stream, days), days)
    rate = field.column(columns.targets[0]) / days
    ran = (rate > 0) & (days > field.days / 3)

    log_rate = np.log(np.where(ran, rate, np.nan))
    shared = _shared_swings(log_rate)

    producers = []
    for well, own in pd.Series(links.pairs[:, 1]).groupby(links.pairs[:, 1]).indices.items():
        months = np.flatnonzero(ran[well])
        if len(months) >= 8:
            near = injection[links.pairs[own, 0]][..., months].transpose(1, 2, 0)
            producers.append(
                Producer(own, months, log_rate[well, months], shared[months], near, nearness[own])
            )
    return producers


def _shared_swings(log_rate: np.ndarray) -> np.ndarray:
    """A shutdown stops injectors and producers alike. Unless it is set apart, it passes for a connection."""
    by_month = pd.DataFrame(log_rate.T)
    swings = by_month - by_month.rolling(7, center=True, min_periods=1).median()
    return swings.median(axis=1).where(swings.count(axis=1) >= 5, 0.0).to_numpy()


def _forecast_error(producers: list[Producer], share: float, freedom: float) -> float:
    """The error in changes over one to three months, on the last third of each producer's months."""
    changes = [np.zeros((0, 2))]
    for producer in producers:
        count = 2 * len(producer.months) // 3
        fit = _fit(producer.first(count), share, freedom)
        level = producer.log_rate - np.log(fit.support(producer))
        later = np.column_stack([level, producer.shared])[count - 1 :]
        changes += [later[step:] - later[:-step] for step in (1, 2, 3)]
    own, shared = np.concatenate(changes).T
    return min(np.abs(own - part * shared).clip(max=1).sum() for part in np.linspace(0, 1.2, 7))


def _fit(producer: Producer, share: float, freedom: float) -> Fit:
    means = producer.injection.mean(axis=1)
    prior = share * producer.nearness / max(producer.nearness @ means[NEW_EDGE_LAG], 1.0e-1)
    fit = _bounded(NEW_EDGE_LAG, prior, means)
    if not freedom:
        return fit
    trend = _trend_basis(producer.months)
    if producer.shared.any():
        trend = np.column_stack([trend, producer.shared])
    # Far links, and those of a well with few months for each link, need more evidence to stray.
    months_per_link = len(producer.months) / len(prior)
    leeway = freedom * (producer.nearness / producer.nearness.max()) ** 2 * min(1.0, months_per_link / 4)
    stiffness = np.diag(np.maximum(producer.injection[0].max(axis=0), 0.1) / leeway)
    weights = np.ones(len(producer.months))
    for _ in range(4):  # Gauss-Newton steps, each discounting the months that the last one fitted badly
        support = fit.support(producer)
        basis = np.linalg.qr(trend * weights[:, None])[0]
        level = producer.log_rate - np.log(support)
        residual = _without(basis, weights * level) / weights
        noise = 1.5 * np.median(np.abs(residual)) + 1e-3
        weights = 1 / np.sqrt(1 + (residual / (2.5 * noise)) ** 2)
        basis = np.linalg.qr(trend * weights[:, None])[0]
        wanted = _without(basis, weights * (level + 1 - 1 / support)) / noise
        trials = []
        for lag in range(len(TIME_CONSTANTS)):
            design = (
                _without(basis, (producer.injection[lag] - means[lag]) * (weights / support)[:, None]) / noise
            )
            trials.append(nnls(np.vstack([design, stiffness]), np.concatenate([wanted, stiffness @ prior])))
        lag = int(np.argmin([misfit for _, misfit in trials]))
        fit = _bounded(lag, trials[lag][0], means)
    return fit


def _bounded(lag: int, gains: np.ndarray, means: np.ndarray) -> Fit:
    """Some of a well's rate is always its own."""
    gains = gains / max(gains @ means[lag] / (1 - LEAST_BASE), 1.0)
    return Fit(lag, gains, float(gains @ means[lag]))


def _trend_basis(months: np.ndarray) -> np.ndarray:
    """Straight pieces that join about once a year of running."""
    knots = months[np.linspace(0, len(months) - 1, 2 + len(months) // KNOT_MONTHS).round().astype(int)]
    return np.column_stack([np.interp(months, knots, hat) for hat in np.eye(len(knots))])


def _without(basis: np.ndarray, values: np.ndarray) -> np.ndarray:
    return values - basis @ (basis.T @ values)
