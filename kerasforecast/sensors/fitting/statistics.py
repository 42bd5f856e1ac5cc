"""Setting the scaling and range layers from the training rows."""

import numpy as np
import pandas as pd

from kerasforecast.errors import InputError
from kerasforecast.layers.preprocessing.range_guard import RangeGuard
from kerasforecast.sensors.assembly.features import Features
from kerasforecast.sensors.assembly.forecaster import Forecaster
from kerasforecast.sensors.inputs.origins import history_length, subsample
from kerasforecast.sensors.inputs.split import Split
from kerasforecast.sensors.inputs.windows import Windows

SCALINGS = ("standard", "symmetric", "unit")
MOST_ROWS = 50_000
FAMILIAR = 1.2  # times the training range: beyond this, levels and networks fade out of the forecast


def set_scales(features: Features, windows: Windows, split: Split) -> None:
    data, schema, kind = windows.data, features.schema, features.settings["scaling"]
    if kind not in SCALINGS:
        raise InputError(f"The setting scaling must be one of {', '.join(SCALINGS)}, not {kind!r}.")
    series = data.series[split.training_rows]
    place = {name: index for index, name in enumerate(data.series_names)}
    for name, table in features.scales.items():
        centres, spreads = np.zeros(table.centre.shape), np.ones(table.spread.shape)
        for index, column in enumerate(schema.inputs[name]):
            values = data.frame[column][split.training_rows]
            pooled = (
                _scale(values.groupby(np.zeros(len(values), int)), kind)
                .iloc[0]
                .fillna({"centre": 0, "spread": 1})
            )
            centres[:, 0, index], spreads[:, 0, index] = pooled
            if table.rows > 1:
                own = _scale(values.groupby(series), kind).loc[[place[label] for label in schema.series[1:]]]
                centres[1:, 0, index], spreads[1:, 0, index] = own.fillna(pooled.to_dict()).to_numpy().T
        table.set_weights([centres, spreads])


def _scale(groups: pd.api.typing.SeriesGroupBy, kind: str) -> pd.DataFrame:
    """Each group's centre and spread, NaN where it has none."""
    low, high = groups.min(), groups.max()
    if kind == "standard":
        centre, spread = groups.mean(), groups.std(ddof=0)
    elif kind == "symmetric":
        centre, spread = (high + low) / 2, (high - low) / 2
    else:
        # Readings that are in [0, 1] already, noise aside, stay as they are: stretching a constant one
        # would leave pure noise.
        as_it_is = (low >= -0.25) & (high <= 1.25)
        centre, spread = low.mask(as_it_is, 0), (high - low).mask(as_it_is, 1)
    return pd.DataFrame({"centre": centre, "spread": spread.where(high > low)})


def set_guards(features: Features, windows: Windows, split: Split) -> None:
    """The scales must have been set."""
    data, schema, table = windows.data, features.schema, features.scales["readings"]
    columns, rows = schema.inputs["readings"], np.flatnonzero(split.seen_rows)
    place = (
        pd.Index(schema.series).get_indexer(data.series_names)
        if schema.series
        else np.zeros(len(data.series_names), int)
    )
    rows = rows[place[data.series[rows]] != -1]  # a series without a scale has its window's
    some = subsample(rows, MOST_ROWS)
    lags = np.random.default_rng(0).integers(np.minimum(history_length(data, some), schema.lookback))
    statistics = np.zeros((3, len(columns)))
    for index in np.flatnonzero(features.is_sensor):
        centre, spread = (x[place[data.series], 0, index] for x in table.get_weights())
        scaled = pd.Series((data.values.columns[columns[index]] - centre) / spread)
        moves = scaled.take(some) - scaled.take(some - lags).to_numpy()
        statistics[:, index] = scaled.take(rows).min(), scaled.take(rows).max(), (moves**2).mean() ** 0.5
    low, high, change = np.nan_to_num(statistics)
    usable = (high > low) & np.isin(columns, schema.drifting, invert=True)
    found = {"low": low, "high": high, "reach": high - low, "change": np.where(change > 1e-6, change, 1)}
    features.guard.set_weights([np.array([found.get(name, usable) for name in RangeGuard.STATISTICS])])
    reach = np.where(usable, FAMILIAR * (high - low) / 2, np.inf)
    features.gauge.set_weights([(high + low)[None] / 2, np.diag(1 / reach)[None]])


def set_checks(forecaster: Forecaster) -> None:
    schema = forecaster.features.schema
    for name, layer in forecaster.checks.items():
        ends = [
            [schema.usual(series, name, column) for column in schema.inputs[name]]
            for series in schema.series or [""]
        ]
        if schema.series:  # a new series may be of any size
            ends[0] = [[-np.inf, np.inf]] * len(ends[0])
        layer.set_weights(np.moveaxis(np.array(ends)[:, None], -1, 0))
