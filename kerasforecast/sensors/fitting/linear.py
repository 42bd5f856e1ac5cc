"""Fitting the two linear forecasts."""

import math

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from kerasforecast.core.progress import progress
from kerasforecast.layers.recipe.window_familiarity import WindowFamiliarity
from kerasforecast.sensors.assembly.linear import AHEAD, FINE, LEVELS, Linear
from kerasforecast.sensors.fitting.examples import Examples
from kerasforecast.sensors.fitting.ridge import Rows, ridge
from kerasforecast.sensors.inputs.origins import history_length, origins_within, subsample
from kerasforecast.sensors.inputs.split import FOLDS, Split

MOST_CELLS = 32_000_000
MOST_STAND_IN_ROWS = 4_000
LEAST_SPREAD = 0.05  # or two sensors that always agreed could not differ at all
OUTAGE_ROWS = 4, 64


class LinearFit:
    """The coefficients from all rows, and without each fold. They fit any `Linear` of the same features."""

    def __init__(self, linear: Linear, examples: Examples, split: Split) -> None:
        schema = examples.windows.schema
        origins = examples.labelled(split.seen)
        whole = history_length(examples.windows.data, origins) >= schema.lookback
        if whole.mean() > 0.5 and not split.batches:  # the networks learn what to do with the others
            origins = origins[whole]
        (lags, targets), width = linear.own.shape[1:], linear.shared.shape[1]
        origins = subsample(
            origins, MOST_CELLS // (lags * targets + 2 * width + 2 * math.prod(linear.blind.shape[1:]))
        )
        if schema.labs:  # some rows between the samples, for the features' scales
            between = origins_within(examples.windows.data, split.seen_rows, split.shortest)
            origins = np.union1d(origins, subsample(between, 256))
        linear.agreement.whiten.assign(np.zeros(linear.agreement.whiten.shape))  # all agree, for now
        found = examples.made(origins, ["own", "shared", "unguarded", "last", "actual", "means"])
        _set_agreement(linear.agreement, found["means"], np.isin(schema.inputs["readings"], schema.drifting))
        self.agreement = linear.agreement.get_weights()
        rows, changes = (
            Rows(split.folds(origins), split.places[origins]),
            _bridged(found["actual"] - found["last"]),
        )
        most, pairs = (512 if targets <= 4 else 256), _pairs(origins)

        self.path = np.zeros((FOLDS + 1, targets, lags + width + 1, changes.shape[1]), "float32")
        self.blind = np.zeros((FOLDS + 1, width + 1, changes.shape[1], targets), "float32")
        # NumPy and SciPy each bring a pool of threads, and on many small solves the two fight.
        with progress("Fitting the ridges") as advance, threadpool_limits(1, "blas"):
            common = _common(found["own"], changes, rows, np.flatnonzero(~schema.is_lab))
            for target, is_lab in enumerate(schema.is_lab):
                others = linear.channels != target
                if is_lab:
                    x, y = found["unguarded"][:, others], found["actual"][..., target]
                    fit = ridge(x, y, rows, linear.groups[others], most, lasting=True)
                else:
                    own, groups = found["own"][..., target], np.append(np.full(lags, AHEAD), linear.groups)
                    x, y = np.hstack([own, found["shared"]]), changes[:, 1:, target] - own @ common[-1]
                    self.path[:, target, :, 1:] = ridge(x, y, rows, groups, most, doubted=LEVELS)
                    self.path[:, target, :lags, 1:] += common
                    others &= linear.groups != FINE  # it only stands in, so it gets a coarser fit
                    x, y = found["unguarded"][:, others], changes[..., target] + found["last"][..., target]
                    fit = _on_differences(x, y, rows, pairs, linear.groups[others] != AHEAD, most // 2)
                self.blind[..., target][:, np.append(others, True)] = fit
                advance(1 / targets)

    def assign(self, linear: Linear, fold: int | None) -> None:
        """Give the layers the coefficients that have not seen `fold`."""
        index = FOLDS if fold is None else fold
        linear.agreement.set_weights(self.agreement)
        linear.path.set_coefficients(self.path[index])
        blind = self.blind[index].reshape(self.blind.shape[1], -1)
        linear.blind_path.set_weights([blind[:-1], blind[-1]])


def _set_agreement(layer: WindowFamiliarity, means: np.ndarray, drifting: np.ndarray) -> None:
    """Its edge is half as far again as the furthest of the windows' `means`."""
    centred = (means - means.mean(0)).astype("float64") * ~drifting
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    whiten = ~drifting[:, None] * axes / np.sqrt(variances.clip(0) + LEAST_SPREAD**2)
    edge = 1.5 * max(1.0, np.linalg.norm(centred @ whiten, axis=1).max())
    layer.set_weights([means.mean(0)[None], whiten[None] / edge])


def _common(own: np.ndarray, changes: np.ndarray, rows: Rows, targets: np.ndarray) -> np.ndarray:
    """What several targets' lags say alike. Each target's own fit is drawn towards that, not towards 0."""
    if len(targets) < 2:
        return np.zeros((FOLDS + 1, own.shape[1], changes.shape[1] - 1), "float32")
    some, which = np.divmod(subsample(np.arange(len(own) * len(targets)), 40_000), len(targets))
    x, y = own[some, :, targets[which]], changes[some, 1:, targets[which]]
    return ridge(x, y, rows[some], np.zeros(own.shape[1]))[:, :-1]


def _pairs(origins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Some places in `origins`, and for each an earlier one, as far back as a sensor may have been out."""
    later = subsample(np.arange(len(origins)), MOST_STAND_IN_ROWS)
    out_for = np.random.default_rng(0).integers(*OUTAGE_ROWS, len(later))
    return later, np.minimum(np.searchsorted(origins, origins[later] - out_for), later - 1).clip(0)


def _on_differences(
    x: np.ndarray,
    y: np.ndarray,
    rows: Rows,
    pairs: tuple[np.ndarray, np.ndarray],
    groups: np.ndarray,
    most: int,
) -> np.ndarray:
    """The last readings correct a stand-in's level, so it must get the changes right, and not the seasons."""
    later, earlier = pairs
    fit = ridge(x[later] - x[earlier], y[later] - y[earlier], rows[later], groups, most)
    if (seen := ~np.isnan(y).any(axis=1)).any():
        fit[:, -1] = y[seen].mean(0) - x[seen].mean(0) @ fit[:, :-1]
    return fit


def _bridged(changes: np.ndarray) -> np.ndarray:
    """A few blanks among a row's steps are filled from their neighbours, so that one fit serves all steps."""
    blank = np.isnan(changes)
    unusable = blank[:, 0] | (blank[:, 1:].sum(1) * 2 > changes.shape[1] - 1)
    by_step = changes.transpose(0, 2, 1).copy()
    gappy = blank.any(1) & ~unusable
    rows = pd.DataFrame(by_step[gappy].T).ffill(), pd.DataFrame(by_step[gappy].T).bfill()
    by_step[gappy] = ((rows[0] + rows[1]) / 2).fillna(rows[0]).to_numpy().T
    by_step[unusable] = np.nan
    return by_step.transpose(0, 2, 1)
