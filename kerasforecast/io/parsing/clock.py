"""The calendar that a table's rows follow, so that forecasts can be stamped on it too."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from kerasforecast.core.wording import some

SECOND = 1_000_000  # instants are counted in microseconds
DAY = 86_400 * SECOND
WEEK = 7 * DAY
MONTH = 365.25 * DAY / 12
NAT = np.iinfo(np.int64).min  # a blank among them


@dataclass(frozen=True)
class Clock:
    """`kind` is "rows", "fixed", "business" or "months"; `step` counts rows, seconds, days or months."""

    kind: str = "rows"
    step: float = 1
    day: int | list[int] = 1  # of the month, where 31 is always its last; half-monthly data has two
    zone: str | None = None
    wall: bool = False  # steps keep their local time of day across a clock change
    rounded: bool = False  # stamps scatter around whole steps, and forecasts fall on the whole steps
    # Working hours, as runs of the week's `whole_steps`: [first, end). Others are skipped. Empty is all.
    hours: list[list[int]] = field(default_factory=list)

    @property
    def days(self) -> list[int]:
        return self.day if isinstance(self.day, list) else [self.day]

    @property
    def seconds(self) -> float | None:
        """The nominal length of a step."""
        unit = {"fixed": 1.0, "business": 86_400.0, "months": MONTH / SECOND}.get(self.kind)
        return None if unit is None else unit * self.step / len(self.days)

    def after(self, origins: pd.Index, count: int) -> pd.Index:
        """The next `count` stamps of the first origin, then those of the second, and so on."""
        return self.shift(origins.repeat(count), np.tile(np.arange(1, count + 1), len(origins)))

    def shift(self, times: pd.Index, steps: np.ndarray) -> pd.Index:
        """Move each stamp by its own number of steps."""
        if self.kind == "rows":
            if self.step == int(self.step):
                return pd.Index(times.to_numpy() + steps * int(self.step))
            return pd.Index(np.round(times.to_numpy() + steps * self.step, 6))
        times = pd.DatetimeIndex(times)
        local = wall_ticks(times)
        if self.kind == "fixed":
            step = round(self.step * SECOND)
            if self.hours:
                now, working = self.whole_steps(times), self._working()
                weeks, place = np.divmod(self.worked(now) + steps - 1, len(working))
                steps = np.where(steps, weeks * (WEEK // step) + working[place] - now, 0)
            moves = steps * step
            if self.rounded:
                moves = moves + step // 2 - (local + step // 2) % step
            if not self.wall:
                return from_ticks(ticks(times) + moves, times.tz)
            return from_wall_ticks(local + moves, times.tz)
        days = (local // DAY).astype("M8[D]")
        if self.kind == "business":
            days = np.busday_offset(days, steps, roll="backward")
        else:
            days = self.dates(np.round(self.slots(times)).astype(np.int64) + steps * int(self.step))
        return from_wall_ticks(days.astype(np.int64) * DAY + local % DAY, times.tz)

    def whole_steps(self, times: pd.Index) -> np.ndarray:
        """Fixed steps on the wall clock since the start of 1970, which was a Thursday."""
        step = round(self.step * SECOND)
        return (wall_ticks(pd.DatetimeIndex(times)) + self.rounded * step // 2) // step

    def worked(self, steps: np.ndarray) -> np.ndarray:
        """How many of the `whole_steps` up to each of `steps`, itself included, lie in working hours."""
        working, (weeks, place) = self._working(), np.divmod(steps, WEEK // round(self.step * SECOND))
        return weeks * len(working) + np.searchsorted(working, place, "right")

    def _working(self) -> np.ndarray:
        return np.concatenate([np.arange(*run) for run in self.hours])

    def slots(self, times: pd.Index) -> np.ndarray:
        """Months since 1970 or, with several days in each, those days. A date between two is a fraction."""
        dates = (wall_ticks(pd.DatetimeIndex(times)) // DAY).astype("M8[D]")
        months, count = dates.astype("M8[M]").astype(np.int64), len(self.days)
        if count == 1:
            return months
        around = np.arange((months.min() - 1) * count, (months.max() + 2) * count)
        return np.interp(dates.astype(np.int64), self.dates(around).astype(np.int64), around)

    def dates(self, slots: np.ndarray) -> np.ndarray:
        months, place = np.divmod(slots, len(self.days))
        first, after = ((months + n).astype("M8[M]").astype("M8[D]").astype(np.int64) for n in (0, 1))
        return (np.minimum(first + np.array(self.days)[place], after) - 1).astype("M8[D]")

    def wall_seconds(self, times: pd.Index) -> np.ndarray:
        """What the clock on the wall showed, as seconds since 1970. Row numbers stay as they are."""
        if self.kind == "rows":
            return times.to_numpy().astype(np.int64)
        return wall_ticks(pd.DatetimeIndex(times)) // SECOND

    def __str__(self) -> str:
        if self.kind == "rows":
            return "row by row" if self.step == 1 else f"in steps of {self.step:g}"
        if self.kind == "fixed":
            text = f"every {duration(self.step).removeprefix('1 ')}{' of working hours' * bool(self.hours)}"
        elif self.kind == "business":
            text = "every business day"
        else:
            day = some([{1: "the first day", 31: "the last day"}.get(day, f"day {day}") for day in self.days])
            text = f"on {day} of every month" if self.step == 1 else f"every {self.step:g} months, on {day}"
        return f"{text} ({self.zone})" if self.zone else text


def duration(seconds: float) -> str:
    units = (("week", 604_800), ("day", 86_400), ("hour", 3_600), ("minute", 60))
    name, size = next(((name, size) for name, size in units if seconds % size == 0), ("second", 1))
    return f"{seconds / size:g} {name}{'' if seconds == size else 's'}"


def ticks(times: pd.DatetimeIndex) -> np.ndarray:
    """Microseconds since 1970, in UTC if the stamps have a zone."""
    return (times if times.unit == "us" else times.as_unit("us")).asi8


def wall_ticks(times: pd.DatetimeIndex) -> np.ndarray:
    return ticks(times if times.tz is None else times.tz_localize(None))


def from_ticks(values: np.ndarray, zone: object = None) -> pd.DatetimeIndex:
    times = pd.DatetimeIndex(values.view("M8[us]"))
    return times if zone is None else times.tz_localize("UTC").tz_convert(zone)


def from_wall_ticks(values: np.ndarray, zone: object) -> pd.DatetimeIndex:
    times = from_ticks(values)
    if zone is None:
        return times
    return times.tz_localize(zone, ambiguous=np.ones(len(times), bool), nonexistent="shift_forward")
