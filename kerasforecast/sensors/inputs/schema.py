"""What a trained sensor model expects of its inputs. A run stores this as JSON."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.core.protocol import TensorDoc
from kerasforecast.forecasting.quantiles import QUANTILES
from kerasforecast.io.parsing.clock import Clock
from kerasforecast.sensors.data import Readings, SensorColumns
from kerasforecast.sensors.inputs.origins import DAY_SECONDS, season_of, strongest_cycle, target_values
from kerasforecast.sensors.inputs.split import Split
from kerasforecast.sensors.reading import bad_readings


@dataclass(frozen=True)
class InputSchema:
    columns: SensorColumns
    clock: Clock
    lookback: int
    steps: list[int]
    season: int
    inputs: dict[str, list[str]]  # the columns of each of the model's table inputs; none is empty
    labels: dict[str, list[str]]  # by categorical column: "" for a blank, then what training saw
    series: list[str]  # "" for a new series, then those with a scale of their own; empty if all share one
    calendar: dict[str, Any]  # the Calendar layer's arguments; empty if the model takes no time stamps
    ranges: dict[str, dict[str, list[float]]]  # by series ("" for all) and column: training's low and high
    model: str = ""
    pooling: bool = False  # whether the network's window holds means of older steps
    seen_until: int | None = None  # the end of training, in `wall_seconds`

    @property
    def horizon(self) -> int:
        return self.steps[-1]

    def wall_seconds(self, times: pd.Index) -> np.ndarray:
        """The `times` input: the wall clock of the zone that the model was trained in, if it had one."""
        zone = self.clock.zone
        if zone and not zone.startswith(("UTC+", "UTC-")) and getattr(times, "tz", None):
            times = times.tz_convert(zone)
        return self.clock.wall_seconds(times)

    def credible(self, column: str) -> list[float]:
        """The bounds beyond which the model takes a reading as missing."""
        # A new series may be of any size, so where each has its own scale, training's sizes say nothing.
        seen = None if self.series else self.ranges[""].get(column)
        return bad_readings.credible(self.columns.valid.get(column), seen)

    def tensor_docs(self) -> dict[str, TensorDoc]:
        past = f"The last {self.lookback} steps ({self.clock}), oldest first"
        ahead = f"The next {self.horizon} steps"
        meanings = {
            "readings": f"{past}, in your units. NaN is a blank.",
            "categories": f'{past}. "" is a blank.',
            "known": f"{ahead} of the columns that are known ahead.",
            "known_categories": f"{ahead} of the labels that are known ahead.",
            "static": "Values that are fixed for the series.",
            "static_categories": "Labels that are fixed for the series.",
        }
        ports = {
            name: TensorDoc(
                meanings[name],
                names,
                {n: self.labels[n] for n in names if n in self.labels},
                facts=[f"({self.clock})"] * meanings[name].startswith(past),
            )
            for name, names in self.inputs.items()
        }
        steps = f"step {self.horizon}" if len(self.steps) == 1 else f"steps 1 to {self.horizon}"
        if self.series:
            ports["series"] = TensorDoc(
                'The series. "" is one that was not trained on.', ids={"series": self.series}
            )
        if self.calendar:
            ports["times"] = TensorDoc(f"The local wall-clock time of {steps} ahead, as seconds since 1970.")
        targets = self.columns.targets
        return ports | {
            name: TensorDoc(
                f"The {text} for {steps} ahead, in your units.", targets, facts=[f"{steps} ahead"]
            )
            for name, text in QUANTILES.meanings.items()
        }


def make_schema(data: Readings, split: Split, calendar: bool, by_series: bool | None = None) -> InputSchema:
    """Everything here comes from the training rows alone."""
    columns, rows = data.columns, split.training_rows
    groups = {
        ("readings", "categories"): [*columns.targets, *columns.past, *columns.known],
        ("known", "known_categories"): columns.known,
        ("static", "static_categories"): columns.static,
    }
    inputs = {
        name: [column for column in group if (column in columns.categorical) == labelled]
        for names, group in groups.items()
        for name, labelled in zip(names, (False, True), strict=True)
    }
    labels = {
        name: ["", *sorted(set(data.frame[name][rows].dropna().astype(str)) - {""})]
        for name in columns.categorical
    }
    series = _series(data, split, by_series)
    return InputSchema(
        columns=columns,
        clock=data.clock,
        lookback=split.lookback,
        steps=data.steps,
        season=season_of(data.clock) or strongest_cycle(target_values(data)[rows, 0], 400),
        inputs={name: names for name, names in inputs.items() if names},
        labels=labels,
        series=series,
        calendar=_calendar(data.clock, data.times[rows]) if calendar else {},
        ranges=_ranges(data, rows, [*inputs["readings"], *inputs["static"]], bool(series)),
    )


def _series(data: Readings, split: Split, by_series: bool | None) -> list[str]:
    """Lasting series of unlike sizes get a scale each. Others share one, which then fits new series too."""
    trained = np.unique(data.series[split.train])
    if by_series is None:
        lasting = np.isin(data.series[split.validation], trained).mean() >= 0.75
        by_series = bool(len(trained) > 1 and lasting and _are_unlike(data, split.training_rows))
    return ["", *(data.series_names[index] for index in trained)] if by_series else []


def _are_unlike(data: Readings, rows: np.ndarray) -> bool:
    """Whether the series' targets differ more in level than each varies, or threefold in how they vary."""
    groups = data.frame[data.columns.targets][rows].groupby(data.series[rows])
    levels, spreads = groups.mean(), groups.std()
    return bool(((levels.std() > spreads.median()) | (spreads.max() > 3 * spreads.min())).any())


def _ranges(data: Readings, rows: np.ndarray, columns: list[str], by_series: bool) -> dict[str, Any]:
    ranges: dict[str, Any] = {"": {}}
    for column in columns:
        ends = data.frame[column][rows].groupby(data.series[rows]).agg(["min", "max"]).dropna()
        if len(ends):
            ranges[""][column] = [float(ends["min"].min()), float(ends["max"].max())]
        for series, low, high in ends.itertuples() if by_series else ():
            ranges.setdefault(data.series_names[series], {})[column] = [low, high]
    return ranges


def _calendar(clock: Clock, times: pd.Index) -> dict[str, Any]:
    """A cycle is an input only if training saw it at least twice."""
    if clock.seconds is None:
        return {}
    days = np.ptp(clock.wall_seconds(times)) / DAY_SECONDS
    cycles = {
        "daily": min(12, int(DAY_SECONDS / clock.seconds / 2)) * bool(days >= 2),
        "weekday": bool(days >= 14 and clock.seconds < 7 * DAY_SECONDS),
        "yearly": min(4, int(366 * DAY_SECONDS / clock.seconds / 2)) * bool(days >= 730),
    }
    return cycles if any(cycles.values()) else {}
