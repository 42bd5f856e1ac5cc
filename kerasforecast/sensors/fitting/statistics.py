"""Setting the scaling and range layers from the training rows."""

import numpy as np
import pandas as pd

from kerasforecast.errors import InputError
from kerasforecast.layers.preprocessing.range_guard import RangeGuard
from kerasforecast.sensors.assembly.features import FeatureGraph
from kerasforecast.sensors.inputs.origins import subsample
from kerasforecast.sensors.inputs.split import Split
from kerasforecast.sensors.inputs.windows import Windows
from kerasforecast.training.runner import probe

SCALINGS = ("standard", "symmetric", "unit")
MOST_WINDOWS = 8_000
DRIFTED_BY, DRIFTED_SHARE = 0.1, 0.2  # in spreads, and of the validation windows
LEAST_SPREAD = 0.03  # or two sensors that always agreed could not differ at all


def set_scales(features: FeatureGraph, windows: Windows, split: Split) -> None:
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


def set_guards(
    features: FeatureGraph, windows: Windows, split: Split, usable: np.ndarray | None = None
) -> np.ndarray:
    """Returns whose levels are usable. Unless that is given, it is those that validation finds in range."""
    scaled, spans = probe(features.inputs, {"scaled": features.scaled}), features.gauge.spans

    def summary(origins: np.ndarray) -> np.ndarray:
        """For each window and channel: the low, the high, the mean square change, and each span's mean."""
        parts = []
        for batch in windows.each_batch(scaled, subsample(origins, MOST_WINDOWS)):
            # Time last, as NumPy reduces that axis fastest.
            x = np.ascontiguousarray(batch["scaled"].transpose(0, 2, 1))
            change = ((x - x[..., -1:]) ** 2).mean(2)
            parts.append([x.min(2), x.max(2), change, *(x[..., -span:].mean(2) for span in spans)])
        return np.concatenate(parts, axis=1)

    train = summary(split.train)
    low, high, change, means = train[0].min(0), train[1].max(0), np.sqrt(train[2].mean(0)), train[3:]
    if usable is None:
        # A counter, or a sensor that has drifted already, would make every later window unfamiliar.
        later = summary(split.validation)[3:]
        beyond = (later[-1] < means[-1].min(0) - DRIFTED_BY) | (later[-1] > means[-1].max(0) + DRIFTED_BY)
        usable = (beyond.mean(0) < DRIFTED_SHARE) & (high > low)
        means = np.concatenate([means, later], axis=1)
    statistics = {
        "low": low,
        "high": high,
        "reach": high - low,
        "change": np.where(change > 1e-6, change, 1),
        "usable": usable,
    }
    table = np.array([statistics[name] for name in RangeGuard.STATISTICS], "float32")
    for guard in features.guards.values():
        guard.set_weights([table[:, -guard.statistics.shape[1] :]])
    features.gauge.set_weights([means.mean(1), np.array([_whitening(span, usable) for span in means])])
    own = means[..., : features.targets]
    edges = np.quantile(np.abs(own - own.mean(1, keepdims=True)), 0.999, axis=1)
    whiten = np.eye(features.targets) / np.maximum(edges, LEAST_SPREAD)[:, None]
    features.own_gauge.set_weights([own.mean(1), whiten])
    return usable


def _whitening(means: np.ndarray, usable: np.ndarray) -> np.ndarray:
    """The matrix under which all but the rarest of `means` lie within 1 of their centre."""
    centred = (means - means.mean(0)).astype("float64") * usable
    variances, axes = np.linalg.eigh(centred.T @ centred / len(centred))
    whiten = usable[:, None] * axes / np.sqrt(variances.clip(0) + LEAST_SPREAD**2)
    return whiten / max(1.0, np.quantile(np.linalg.norm(centred @ whiten, axis=1), 0.999))
