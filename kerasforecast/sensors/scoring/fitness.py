"""A backtest's verdict: does the model still beat its baselines, does its band hold, what has moved."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from kerasforecast.core.protocol import Arrays
from kerasforecast.core.wording import quoted, some
from kerasforecast.forecasting.fitness import WORSE_BY, band_faults, clearly_worse
from kerasforecast.forecasting.quantiles import QUANTILES
from kerasforecast.sensors.inputs.windows import Windows

MOVED = 0.1  # of an input's readings, outside the training range
LOST_SKILL = 1.6  # how far the RMSE may grow, beside the last value's
_BASELINES = {"last value": "the last value", "seasonal": "the seasonal baseline"}


def moved_inputs(windows: Windows) -> dict[str, dict[str, float]]:
    """For the columns that often leave their training range: the shares "outside" and "far" outside."""
    data, schema, moved = windows.data, windows.schema, {}
    scales = data.series_names if schema.series else [""]
    for column in (name for name in schema.inputs["readings"] if name not in schema.drifting):
        values, shares = data.values.columns[column], {}
        seen = [schema.ranges.get(name, {}).get(column, (-np.inf, np.inf)) for name in scales]
        for kind, ends in (
            ("outside", seen),
            ("far", [schema.usual(name, "readings", column) for name in scales]),
        ):
            low, high = np.array(ends)[data.series * bool(schema.series)].T
            shares[kind] = float(np.sum((values < low) | (values > high)) / max(1, np.isfinite(values).sum()))
        if shares["outside"] >= MOVED:
            moved[column] = shares
    return dict(sorted(moved.items(), key=lambda item: -item[1]["outside"]))


def movement(moved: dict[str, dict[str, float]]) -> str:
    if not moved:
        return "No input has moved out of its training range."
    shares = [f"{name!r} in {found['outside']:.0%} of its readings" for name, found in moved.items()]
    return f"Inputs that have moved out of their training range: {some(shares)}."


def faults(
    windows: Windows,
    origins: np.ndarray,
    values: Arrays,
    forecasts: Arrays,
    moved: dict[str, dict[str, float]],
) -> Iterator[str]:
    """Each reason why the model is no longer fit for use. `forecasts` has the model's first."""
    data, schema = windows.data, windows.schema
    in_time = data.clock.seconds is not None or (data.columns.time and not schema.batch_length)
    order = pd.Index(data.times[origins]).argsort(kind="stable") if in_time else slice(None)
    for index, target in enumerate(schema.columns.targets):
        actual, horizon = values["actual"][order, :, index], len(schema.steps) * (target not in schema.labs)
        losses = {name: (forecast[order, :, index] - actual) ** 2 for name, forecast in forecasts.items()}
        ours, skill = next(iter(losses.values())), schema.skill.get(target, np.inf)
        rmse = {
            name: np.sqrt(np.nansum(loss) / max(1, np.isfinite(loss).sum())) for name, loss in losses.items()
        }
        error = next(iter(rmse.values()))
        beaten = [name for name in _BASELINES if clearly_worse(ours, losses[name], WORSE_BY**2, horizon)]
        if beaten:
            baseline = f"{_BASELINES[beaten[0]]} {rmse[beaten[0]]:.4g}"
            yield f"For {target!r} its RMSE is {error:.4g}, and that of {baseline}."
        elif np.isfinite(skill) and clearly_worse(
            ours, losses["last value"] * (LOST_SKILL * skill) ** 2, 1, horizon
        ):
            now = error / max(rmse["last value"], 1e-300)
            yield f"For {target!r} its RMSE is {now:.0%} of the last value's, and {skill:.0%} in training."
        band = {name: values[name][order, :, index] for name in (QUANTILES.low, QUANTILES.high)}
        yield from band_faults(actual, band, f"the readings of {target!r}", horizon)
    if far := [name for name, shares in moved.items() if shares["far"] > 0.5]:
        yield f"Most readings of {quoted(far)} lie far outside the training range."
