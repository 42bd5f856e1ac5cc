"""What a trained sensor model expects of its inputs. A run stores this as JSON."""

from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.forecasting.quantiles import QUANTILES, Quantiles
from kerasforecast.io.parsing.clock import Clock
from kerasforecast.sensors.data import Readings, SensorColumns
from kerasforecast.sensors.inputs.habits import habit_of, keeps_drifting, rests_at_zero
from kerasforecast.sensors.inputs.origins import DAY_SECONDS, season_of, strongest_cycle, target_values
from kerasforecast.sensors.inputs.split import Split
from kerasforecast.sensors.reading import bad_readings

REPLAYS, SAMPLES = 16, 24  # the earlier forecasts, or lab samples, that a model checks itself by
MARGIN, PLAN_MARGIN = 0.25, 0.02  # of the training range's width
MEMORY, LONGEST_MEMORY = 192, 4_000  # rows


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
    # A model of 0.2.0 has none of what follows. It forecasts from one whole window, and has a fixed band.
    memory: int = 0  # how many rows before the look-back a request holds, for earlier forecasts
    shortest: int | None = None  # the fewest unbroken rows that a backtest forecasts from
    habits: dict[str, dict[str, Any]] = field(default_factory=dict)  # a `Habit`'s fields, by reading
    labs: list[str] = field(default_factory=list)  # the targets that are no input, and only correct the model
    lab_delay: int = 0
    never_negative: list[str] = field(default_factory=list)
    drifting: list[str] = field(default_factory=list)  # readings whose level says nothing, such as counters
    batch_length: int = 0  # the longest batch of training; 0 if the series are no batches
    levels: list[float] = field(default_factory=list)  # the further quantiles that are outputs
    above: float | None = None
    skill: dict[str, float] = field(default_factory=dict)  # by target: held-out RMSE over the last value's

    @property
    def history(self) -> int:
        """How many rows a request holds."""
        return self.memory + self.lookback

    @property
    def quantiles(self) -> Quantiles:
        return QUANTILES.including(self.levels)

    @property
    def all_steps(self) -> list[int]:
        """Step 0 and those that are forecast. An estimate of the origin shows how far off a model is."""
        return sorted({0, *self.steps})

    @property
    def is_lab(self) -> np.ndarray:
        return np.isin(self.columns.targets, self.labs)

    @property
    def hidden_rows(self) -> int:
        """How many of a target's latest rows a soft sensor may not read."""
        return 0 if self.horizon else max(1, self.lab_delay)

    @property
    def ranks(self) -> list[int]:
        """The readings, counted from the latest, from which earlier forecasts are made again."""
        count = min(SAMPLES if self.labs else REPLAYS, self.memory)
        further = 0 if self.labs else (self.memory - count) * np.linspace(0, 1, count) ** 2.5
        return (np.arange(1, count + 1) + np.round(further)).astype(int).tolist()

    def habit(self, name: str, columns: list[str]) -> list[Any]:
        """One field of the habits of some columns."""
        return [self.habits[column][name] for column in columns]

    def usual(self, series: str, name: str, column: str) -> list[float]:
        """Beyond these, a value of the input `name` is flagged."""
        low, high = self.ranges.get(series, {}).get(column, (-np.inf, np.inf))
        if name != "known" and column in self.drifting:
            return [-np.inf, np.inf]
        margin = (PLAN_MARGIN if name == "known" else MARGIN) * (high - low)
        return [low - margin, high + margin]

    def bounds(self, target: str) -> list[float]:
        """What no forecast goes beyond."""
        low, high = self.credible(target)
        return [max(low, 0.0) if target in self.never_negative else low, high]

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


def make_schema(
    data: Readings, split: Split, calendar: bool, scored: InputSchema | None = None
) -> InputSchema:
    """Nothing here comes from the test rows. A refit keeps the choices of the model that was `scored`."""
    columns, rows = data.columns, split.seen_rows
    groups = {
        ("readings", "categories"): [*columns.targets, *columns.past, *columns.known],
        ("known", "known_categories"): columns.known if data.horizon else [],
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
    series = _series(data, split, bool(scored.series) if scored else None)
    numbers, values = np.flatnonzero(rows), data.values.columns
    in_order = numbers[np.argsort(split.places[numbers], kind="stable")]
    habits = {name: asdict(habit_of(data, name, numbers)) for name in inputs["readings"]}
    labs = [name for name in columns.targets if habits[name]["spacing"] > 1 or not data.horizon]
    if scored:
        labs, habits = scored.labs, habits | {name: scored.habits[name] for name in columns.targets}
    taught = rows  # the calendar is learned only where a target is read
    if labs == columns.targets:
        taught = rows & np.any([np.diff(values[name], prepend=np.inf) != 0 for name in labs], axis=0)
        taught &= ~np.isnan(target_values(data)).all(axis=1)
    reach = SAMPLES * max(habits[name]["spacing"] for name in labs) + data.lab_delay if labs else 0
    longest = int(np.bincount(data.stretch[rows]).max())
    memory = min(reach or max(MEMORY, 2 * data.horizon), LONGEST_MEMORY + data.lab_delay, longest)
    return InputSchema(
        columns=columns,
        clock=data.clock,
        lookback=split.lookback,
        steps=data.steps,
        season=season_of(data.clock) or strongest_cycle(target_values(data)[rows, 0], 400),
        inputs={name: names for name, names in inputs.items() if names},
        labels=labels,
        series=series,
        calendar=_calendar(data.clock, data.times[taught], bool(labs)) if calendar else {},
        ranges=_ranges(data, rows, [*inputs["readings"], *inputs["static"]], bool(series)),
        memory=scored.memory if scored else memory,
        shortest=split.shortest,
        habits=habits,
        labs=labs,
        lab_delay=data.lab_delay,
        never_negative=[name for name in columns.targets if rests_at_zero(values[name][rows])],
        drifting=[name for name in inputs["readings"] if keeps_drifting(values[name][in_order])],
        batch_length=int(np.bincount(data.series[rows]).max()) * split.batches,
        levels=data.quantiles,
        above=data.above,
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


def _calendar(clock: Clock, times: pd.Index, sampled: bool) -> dict[str, Any]:
    """A cycle is an input only if training saw it at least twice, and in no more detail than samples show."""
    if clock.seconds is None:
        return {}
    dates, of_day = np.divmod(clock.wall_seconds(times), DAY_SECONDS)
    days, phases = np.ptp(clock.wall_seconds(times)) / DAY_SECONDS, DAY_SECONDS / clock.seconds
    if sampled:
        phases = min(phases, len(np.unique(of_day // 3_600)) - 1)
    cycles = {
        "daily": min(12, int(phases / 2)) * bool(days >= 2),
        "weekday": bool(days >= 14 and len(np.unique(dates % 7)) > 2 and clock.seconds < 7 * DAY_SECONDS),
        "yearly": min(4, int(366 * DAY_SECONDS / clock.seconds / 2)) * bool(days >= 730),
    }
    return cycles if any(cycles.values()) else {}
