"""Setting the scaling and range layers from the training rows."""

import numpy as np
import pandas as pd

from kerasforecast.errors import InputError
from kerasforecast.layers.range_guard import RangeGuard
from kerasforecast.sensors.features import Features
from kerasforecast.sensors.probe import each_batch, probe
from kerasforecast.sensors.rows import evenly
from kerasforecast.sensors.split import Split
from kerasforecast.sensors.windows import Windows

SCALINGS = ("standard", "symmetric", "unit")
MOST_WINDOWS = 8_000
DRIFTED_SHARE = 0.2  # of the validation windows


def set_scales(features: Features, windows: Windows, split: Split) -> None:
    data, layout, kind = windows.data, features.layout, features.settings["scaling"]
    if kind not in SCALINGS:
        raise InputError(f"The setting scaling must be one of {', '.join(SCALINGS)}, not {kind!r}.")
    series = data.series[split.training_rows]
    place = {name: index for index, name in enumerate(data.series_names)}
    for name, table in features.scales.items():
        centres, spreads = np.zeros(table.centre.shape), np.ones(table.spread.shape)
        for index, column in enumerate(layout.inputs[name]):
            values = data.frame[column][split.training_rows]
            pooled = (
                _scale(values.groupby(np.zeros(len(values), int)), kind)
                .iloc[0]
                .fillna({"centre": 0, "spread": 1})
            )
            centres[:, 0, index], spreads[:, 0, index] = pooled
            if table.rows > 1:
                own = _scale(values.groupby(series), kind).loc[[place[label] for label in layout.series[1:]]]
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
    features: Features, windows: Windows, split: Split, usable: np.ndarray | None = None
) -> np.ndarray:
    """Returns whose levels are usable. Unless that is given, it is those that validation finds in range."""
    scaled = probe(features.inputs, {"scaled": features.scaled})

    def summary(origins: np.ndarray) -> dict[str, np.ndarray]:
        parts = []
        for batch in each_batch(scaled, windows, evenly(origins, MOST_WINDOWS)):
            # Time last, as NumPy reduces that axis fastest.
            x = np.ascontiguousarray(batch["scaled"].transpose(0, 2, 1))
            parts.append([x.min(2), x.max(2), x.mean(2), x[..., -1], ((x - x[..., -1:]) ** 2).mean(2)])
        return dict(
            zip(("low", "high", "mean", "last", "change"), np.concatenate(parts, axis=1), strict=True)
        )

    train = summary(split.train)
    low, high = train["low"].min(0), train["high"].max(0)
    mean_low, mean_high = train["mean"].min(0), train["mean"].max(0)
    if usable is None:
        # A counter, or a sensor that has drifted already, would put every later window out of range.
        mean, slack = summary(split.validation)["mean"], features.guards["readings"].tolerance / 5
        usable = (((mean < mean_low - slack) | (mean > mean_high + slack)).mean(0) < DRIFTED_SHARE) & (
            high > low
        )
    change = np.sqrt(train["change"].mean(0))
    statistics = {
        "low": low,
        "high": high,
        "mean_low": mean_low,
        "mean_high": mean_high,
        "reach": high - low,
        "change": np.where(change > 1e-6, change, 1),
        "usable": usable,
    }
    table = np.array([statistics[name] for name in RangeGuard.STATISTICS], "float32")
    for guard in features.guards.values():
        guard.set_weights([table[:, -guard.statistics.shape[1] :]])
    return usable
