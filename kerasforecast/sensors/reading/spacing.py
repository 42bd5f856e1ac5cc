"""The step between a table's stamps, and the step on which each of them falls.

Stamps come sorted by series and time, with no repeats. `starts` marks the first row of each series.
"""

import re
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pandas as pd

from kerasforecast.errors import InputError
from kerasforecast.io.parsing.clock import (
    DAY,
    MONTH,
    SECOND,
    Clock,
    duration,
    from_ticks,
    from_wall_ticks,
    ticks,
    wall_ticks,
)
from kerasforecast.io.parsing.zones import zone_name

_ROUND_STEPS = np.array(
    [n * 10**power for power in range(3, 6) for n in (1, 2, 5)]
    + [n * unit * SECOND for unit in (1, 60) for n in (1, 2, 3, 4, 5, 6, 10, 12, 15, 20, 30)]
    + [n * 3600 * SECOND for n in (1, 2, 3, 4, 6, 8, 12, 24, 48, 168, 336)]
)


def instants(times: pd.Index, wall: bool = False) -> np.ndarray:
    """Whole millionths of a second, or of a step number."""
    if isinstance(times, pd.DatetimeIndex):
        return wall_ticks(times) if wall else ticks(times)
    return np.round(times.to_numpy() * SECOND).astype(np.int64)


def _gaps(values: np.ndarray, starts: np.ndarray) -> np.ndarray:
    return np.diff(values)[~starts[1:]]


def usual_gap(gaps: np.ndarray) -> int:
    """The step, seen through missing rows and jitter."""
    if gaps.min() == gaps.max():
        return int(gaps[0])
    sizes, counts = np.unique(gaps, return_counts=True)
    has_mode = counts.max() >= max(0.3 * len(gaps), 2)
    centre = sizes[counts.argmax()] if has_mode else np.quantile(gaps, 0.25, method="lower")
    near = gaps[(gaps > 0.6 * centre) & (gaps < 1.7 * centre)]
    if (near == centre).mean() >= 0.8:
        return int(centre)
    misses = np.abs(_ROUND_STEPS / near.mean() - 1)
    if misses.min() < 0.02 + near.std() / near.mean() / len(near):
        return int(_ROUND_STEPS[misses.argmin()])
    return int(centre) if has_mode else int(float(f"{near.mean():.3g}"))


def infer_clock(times: pd.Index, starts: np.ndarray) -> Clock:
    gaps = _gaps(instants(times), starts)
    if not isinstance(times, pd.DatetimeIndex):
        step = usual_gap(gaps) / SECOND if len(gaps) else 1.0
        return Clock("rows", int(step) if step.is_integer() else step)
    if not len(gaps):
        raise InputError("No series has two different time stamps, so there is no step to forecast by.")
    zone, local = zone_name(times), wall_ticks(times)
    step, local_gaps = usual_gap(gaps), _gaps(local, starts)
    wall = zone is not None and (step >= 0.95 * DAY or (local_gaps == step).sum() > (gaps == step).sum())
    if wall:
        gaps, step = local_gaps, usual_gap(local_gaps[local_gaps > 0])
    if step >= 27 * DAY and (clock := _monthly(times, starts, (gaps == step).mean())):
        return replace(clock, zone=zone)
    if 7 * DAY <= step < 27 * DAY and (clock := _days_of_each_month(times, step, (gaps % step == 0).mean())):
        return replace(clock, zone=zone)
    if step == DAY and len(gaps) >= 7 and np.is_busday(_days(times)).all() and (gaps > 2 * DAY).any():
        return Clock("business", 1, zone=zone)
    phase = (local + step // 2) % step - step // 2
    low, middle, high = np.quantile(phase, [0.05, 0.5, 0.95])
    rounded = phase.any() and max(-low, high) < 0.3 * step and abs(middle) <= high - low
    return Clock("fixed", step / SECOND, zone=zone, wall=bool(wall), rounded=bool(rounded))


def _monthly(times: pd.DatetimeIndex, starts: np.ndarray, fixed_fit: float) -> Clock | None:
    """`fixed_fit` is the share of gaps that a fixed step would explain."""
    day, month_length = times.day.to_numpy(), times.days_in_month.to_numpy()
    usual_day = int(np.bincount(day).argmax())
    on_day = (day == np.minimum(usual_day, month_length)).mean() >= 0.8
    apart = _gaps(Clock("months").slots(times), starts)
    if not (on_day or (day == month_length).all() or (fixed_fit < 0.8 and (apart > 0).mean() > 0.9)):
        return None
    at_end = np.median(month_length - day) <= 1 and (not on_day or (day == month_length).mean() >= 0.8)
    return Clock("months", int(np.bincount(apart[apart > 0]).argmax()), 31 if at_end else usual_day)


def _days_of_each_month(times: pd.DatetimeIndex, step: int, fixed_fit: float) -> Clock | None:
    """Such as the 1st and 15th, or the 10th, 20th and last."""
    day, at_end = times.day.to_numpy(), times.is_month_end
    if (day == 31).sum() > ((day == 30) & ~at_end).sum():
        day = np.where(at_end, 31, day)
    counts = np.bincount(day)
    days = np.flatnonzero(counts > max(counts.max() / 2, 1)).tolist()
    if len(days) < 2 or not 0.6 < MONTH / len(days) / step < 1.7:
        return None
    clock = Clock("months", 1, days)
    return clock if _on_its_days(clock, times).mean() > max(fixed_fit, 0.7) else None


def _on_its_days(clock: Clock, times: pd.Index) -> np.ndarray:
    return clock.slots(times) % 1 == 0


def check_clock(clock: Clock, times: pd.Index, starts: np.ndarray, where: str) -> None:
    """Refuse new data whose step is not the one a model was trained on."""
    gaps = _gaps(instants(times, clock.wall), starts)
    gaps = gaps[gaps > 0]
    if not len(gaps):
        return
    step = (clock.seconds or clock.step) * SECOND
    if len(clock.days) > 1:
        # A date that falls on a weekend is often moved.
        slots = clock.slots(times)
        due = clock.dates(np.round(slots).astype(np.int64))
        if (off := ~_on_its_days(clock, times) & np.is_busday(due)).mean() > 0.25:
            raise InputError(
                f"The model was trained on readings {clock}, but {times[off][0]:%Y-%m-%d} in {where} is on "
                "another day. Give data on those days, or train a model on this one."
            )
        gaps = np.maximum(np.round(_gaps(slots, starts)), 1) * step
    ratio, slack = usual_gap(gaps) / step, 0.1 + 0.25 / len(gaps)
    ones = np.abs(gaps / step - 1) < slack
    # Among a few rows, a longer step may just be rows that are missing, or a weekend.
    has_holes = ratio > 1 and (ones.mean() > 0.25 or (len(gaps) < 3 and abs(ratio - round(ratio)) < slack))
    if abs(ratio - 1) > slack and not has_holes:
        fix = "Average it to that step first" if ratio < 1 else "Give data at that step"
        raise InputError(
            f"The model was trained on readings {clock}, but those in {where} come "
            f"{infer_clock(times, starts)}. {fix}, or train a model on this one."
        )
    if clock.kind == "business" and not (weekday := np.is_busday(_days(times))).all():
        raise InputError(
            f"The model was trained on business days, but {times[~weekday][0]:%Y-%m-%d} in {where} is at "
            "a weekend. Remove the weekends, or train a model on every day."
        )


def positions(clock: Clock, times: pd.Index, starts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row's step number, to be compared within a series only, and whether the row is on that step."""
    everywhere = np.ones(len(times), bool)
    if clock.kind == "business":
        return np.busday_count(np.datetime64("1970-01-01"), _days(times)), everywhere
    if clock.kind == "months":
        moves = np.diff(clock.slots(times)) / clock.step
    else:
        moves = np.diff(instants(times, clock.wall)) / round(clock.step * SECOND)
    moves = np.where(starts[1:], 1, moves.clip(0))
    if not (moves % 1).any():
        return np.r_[0, np.cumsum(moves)].astype(np.int64), everywhere

    # Counting from one regular stamp to the next follows a logger that drifts.
    misses = np.abs(moves - 1)
    jitter = np.median(misses[misses < 0.5]) if (misses < 0.5).any() else 0
    regular = (misses <= np.clip(5 * jitter, 0.02, 0.45)) & ~starts[1:]
    on_step = starts | np.r_[False, regular] | np.r_[regular, False]
    elapsed = np.r_[0, np.cumsum(moves)]
    anchors, latest = elapsed[on_step], np.cumsum(on_step) - 1
    anchor_steps = np.r_[0, np.cumsum(np.round(np.diff(anchors)))]
    beyond = elapsed - anchors[latest]
    # A stamp between steps never joins the step before it, which would then know of the future.
    steps = anchor_steps[latest] + np.where(on_step, 0, np.maximum(np.round(beyond), 1))
    on_step |= (beyond > 0.5) & (np.abs(beyond - np.round(beyond)) <= 0.02)
    return np.maximum.accumulate(steps).astype(np.int64), on_step


def resampling_clock(text: str, times: pd.Index) -> Clock:
    if not isinstance(times, pd.DatetimeIndex):
        raise InputError("--resample needs a column of dates and times. Name it with --time.")
    given = re.fullmatch(r"\s*([\d.]*)\s*([a-zA-Z]+)\s*", str(text))
    count, unit = (given[1] or "1", given[2]) if given else ("", "")
    if count == "1" and (unit in ("M", "MS", "ME") or unit.lower() in ("mo", "month", "months")):
        return Clock("months", 1, 1, zone_name(times))
    unit = {"t": "min", "d": "D", "w": "W", "week": "W", "weeks": "W"}.get(unit.lower(), unit.lower())
    try:
        seconds = pd.Timedelta(count + unit if given else str(text)).total_seconds()
    except ValueError, OverflowError:
        seconds = 0
    if not 0.001 <= seconds <= 366 * 86_400 or (given and given[2] in ("M", "MS", "ME")):
        raise InputError(f"--resample takes a step such as 30s, 15min, 1h, 1D or 1month, not {text!r}.")
    return Clock("fixed", seconds, zone=zone_name(times), wall=times.tz is not None and seconds % 86_400 == 0)


def bin_ends(clock: Clock, times: pd.Index) -> pd.DatetimeIndex:
    """The first whole step at or after each stamp."""
    times = pd.DatetimeIndex(times)
    local = wall_ticks(times)
    if clock.kind == "months":
        ends = (local - 1).view("M8[us]").astype("M8[M]") + np.timedelta64(1, "M")
        return from_wall_ticks(ends.astype("M8[us]").view(np.int64), times.tz)
    step = round(clock.step * SECOND)
    if times.tz is not None and not clock.wall:  # standard time, so that every period is equally long
        local = ticks(times) + (times[0].utcoffset() - (times[0].dst() or timedelta())) // timedelta(
            microseconds=1
        )
    monday = 4 * DAY if step % (7 * DAY) == 0 else 0
    wait = (monday - local) % step
    return (
        from_wall_ticks(local + wait, times.tz) if clock.wall else from_ticks(ticks(times) + wait, times.tz)
    )


def round_step(gap: float) -> int:
    """The first round step that is no shorter."""
    return int(_ROUND_STEPS[np.searchsorted(_ROUND_STEPS[:-1], gap)])


def suggested_step(times: pd.Index, starts: np.ndarray) -> str:
    """A round step that most gaps fit into, as --resample takes it."""
    step = round_step(np.quantile(_gaps(instants(times), starts), 0.8))
    count, unit = duration(step / SECOND).split()
    return count + {"s": "s", "m": "min", "h": "h", "d": "D", "w": "W"}[unit[0]]


def on_own_calendar(clock: Clock, times: pd.Index) -> Clock:
    """A trained model's step, with the zone and the day of the month that new data keeps to."""
    if not isinstance(times, pd.DatetimeIndex):
        return clock
    if (
        clock.kind == "months"
        and len(clock.days) == 1
        and (times.is_month_start.all() or times.is_month_end.all())
    ):
        clock = replace(clock, day=1 if times[0].day == 1 else 31)
    return replace(clock, zone=zone_name(times))


def _days(times: pd.Index) -> np.ndarray:
    return (instants(times, wall=True) // DAY).astype("M8[D]")


def check_not_finer(clock: Clock, times: pd.Index, starts: np.ndarray) -> None:
    """Resampling can average readings, but it makes none up."""
    gaps = _gaps(instants(times), starts) / SECOND / (clock.seconds or 1)
    if len(gaps) >= 3 and gaps.min() > 1.5:
        raise InputError(
            f"--resample asks for a reading {clock}, but the data has fewer. "
            f"Its step is nearer {suggested_step(times, starts)}."
        )
