"""Setting the feedback's weights from forecasts of rows that the model which made them had not seen."""

from collections.abc import Callable

import keras
import numpy as np
import pandas as pd
from scipy import optimize, stats

from kerasforecast.core.protocol import Arrays
from kerasforecast.forecasting.distribution import LEVELS
from kerasforecast.layers.monitoring.error_feedback import POWER, USUAL_MISS
from kerasforecast.layers.monitoring.sample_correction import AGES, LENGTHS
from kerasforecast.sensors.inputs.schema import InputSchema

FEWEST_A_STEP = 50  # with fewer readings than this for a step, the steps are calibrated together
PRIOR_BEYOND = 3  # a quantile is half its own once this many independent errors lie beyond it
GOOD_TO_POOR = 0.5, 0.75  # a soft sensor's squared error, over the last sample's
CAUTION = 0.08  # how far a poor soft sensor keeps to a fresh sample


def calibrate(
    feedback: keras.Model,
    run: Callable[[Arrays], Arrays],
    given: Arrays,
    real: np.ndarray,
    schema: InputSchema,
) -> dict[str, float]:
    """`given` are the inputs of `feedback`, and `real` is what followed, `[origins, all steps, targets]`.

    Returns each target's RMSE over that of the last value.
    """
    actual, targets = real[:, -len(schema.steps) :], schema.columns.targets
    is_fresh = (given["age"] == 0)[:, None]
    _set_stretch(feedback.get_layer("error_feedback"), given, np.where(is_fresh, actual, np.nan))
    correction = feedback.get_layer("sample_correction")
    _set_variances(correction, given, real, schema)
    if schema.labs:
        _set_trust(correction, given, run(given)["forecast"], actual, schema)

    found = run(given)
    errors, bounds = actual - found["median"], np.array([schema.bounds(target) for target in targets])
    misses = errors / np.maximum(np.where(errors < 0, found["below"], found["above"]), 1e-300)
    counted = (is_fresh | schema.is_lab) & (bounds[:, 0] < actual) & (actual < bounds[:, 1])
    alike = np.where(schema.is_lab, 1, 2) * len(schema.steps)  # neighbouring errors that count as one
    shapes = [_shape(misses[..., index][counted[..., index]], alike[index]) for index in range(len(targets))]
    feedback.get_layer("quantile_table").set_weights([np.array(shapes)])

    last = given["last"][:, None] - actual
    ours, theirs = (np.nansum((x + 0 * last) ** 2, (0, 1)) for x in (found["forecast"] - actual, last))
    return {name: float(np.sqrt(a / b)) for name, a, b in zip(targets, ours, theirs, strict=True) if b > 0}


def _set_stretch(layer: keras.Layer, given: Arrays, actual: np.ndarray) -> None:
    median, below, above = (given[name][:, 0, -actual.shape[1] :] for name in ("median", "below", "above"))
    errors = np.where(actual == given["last"][:, None], np.nan, actual - median)
    misses = (np.maximum(errors / above, -errors / below) / USUAL_MISS) ** POWER
    total, count = np.nansum(misses, 0), np.isfinite(misses).sum(0)
    overall = (total.sum(0) + 1) / (count.sum(0) + 1)
    layer.set_weights([np.where(count < FEWEST_A_STEP, overall, total / count.clip(1)) ** (1 / POWER)])


def _set_variances(layer: keras.Layer, given: Arrays, real: np.ndarray, schema: InputSchema) -> None:
    """They are fitted to the variogram: half the mean squared difference of two errors, by their distance."""
    errors = (given["actual"][:, :, 0] - given["blind"][:, 1:, 0]) / given["spread"]
    lags, variances = given["lags"][:, 1:], []
    for target, spacing in enumerate(schema.habit("spacing", schema.columns.targets)):
        own = errors[..., target]
        halves = ((own[:, :3, None] - own[:, None]) ** 2 / 2).ravel()
        distances = ((lags[:, None] - lags[:, :3, None]) / spacing).ravel()
        pairs = pd.DataFrame({"distance": distances, "half": halves})[distances > 0].dropna()
        points = pairs.groupby(np.round(2 * np.log2(pairs["distance"]))).mean().to_numpy()
        total = np.mean(own[~np.isnan(own)] ** 2) if np.isfinite(own).any() else 1.0
        distance, half = np.vstack([points, [np.inf, total]]).T
        parts = 1 - np.exp(-distance[:, None] / LENGTHS)
        fit = optimize.nnls(parts / (half + 1e-12)[:, None], half / (half + 1e-12), maxiter=1_000)[0]
        variances.append(fit + (fit.sum() + 1e-9) * np.array([1e-4, 0, 0, 0, 0.02]))
    layer.variances.assign(variances)
    squares = ((real - given["blind"][:, 0]) / given["spread"]) ** 2
    by_step = np.nansum(squares, 0) / np.isfinite(squares).sum(0).clip(1)
    layer.ahead.assign((by_step - by_step[0]).clip(0).T)


def _set_trust(
    layer: keras.Layer, given: Arrays, estimate: np.ndarray, actual: np.ndarray, schema: InputSchema
) -> None:
    """How much of an estimate's move away from the last sample to take, by that sample's age.

    Samples on a fixed schedule vouch only for the move over a whole spacing. A younger sample is trusted
    more, the worse the model is. More than its share of that move, such as a daily swing, counts as far as
    the model is good.
    """
    trust, drift = layer.trust.numpy(), layer.drift.numpy()
    for target in np.flatnonzero(schema.is_lab):
        spacing, last = (
            schema.habits[schema.columns.targets[target]]["spacing"],
            given["last"][:, target, None],
        )
        move, change = ((x[..., target] - last) / given["spread"][..., target] for x in (estimate, actual))
        both = np.isfinite(move + change)
        if not (move[both].any() and change[both].any()):
            continue
        vouched, drift[target] = np.mean(move[both] ** 2), np.mean(change[both] ** 2)
        slope = np.clip(np.mean(move[both] * change[both]) / vouched, 0, 1)
        left = np.mean((change - slope * move)[both] ** 2) / drift[target].item()
        distance = ((given["age"][:, target, None] + schema.steps) / spacing).clip(0, 1)
        knots = np.round(distance / AGES[1]).astype(int)
        sizes = pd.Series(move.ravel() ** 2).groupby(knots.ravel()).mean().reindex(range(len(AGES)))
        age = np.maximum(AGES, min(AGES[1], 1 / spacing))
        beyond = 1 - vouched * age / np.fmax(sizes.interpolate().to_numpy(), vouched * age)
        young = age**2 / (age**2 + CAUTION * left * (1 - age))
        trust[target] = slope * young * (1 - beyond * np.interp(left, GOOD_TO_POOR, (0, 1)))
    layer.trust.assign(trust)
    layer.drift.assign(drift)


def _shape(misses: np.ndarray, alike: float) -> np.ndarray:
    """The quantiles of `misses`, drawn towards a t distribution's where too few lie beyond them."""
    levels, prior = np.array(LEVELS), stats.t.ppf(LEVELS, 5) / stats.t.ppf(0.9, 5)
    if len(misses) < 5:
        return prior
    found = np.quantile(misses, levels, method="weibull")
    low, high = found[LEVELS.index(0.1)], found[LEVELS.index(0.9)]
    prior = (high + low) / 2 + prior * (high - low) / 2
    beyond = len(misses) / alike * np.minimum(levels, 1 - levels)
    return np.sort((beyond * found + PRIOR_BEYOND * prior) / (beyond + PRIOR_BEYOND))
