"""Whether a column holds volumes, rates or a running total, and which side of its period a date is on."""

from collections.abc import Collection

import numpy as np

from kerasforecast.core.options import listed
from kerasforecast.core.wording import key
from kerasforecast.errors import InputError
from kerasforecast.wells.data import CALENDAR_RATE, CUMULATIVE, STREAM_RATE, VOLUME, WellColumns
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.reading.layouts.column_names import ELAPSED, plain
from kerasforecast.wells.reading.layouts.headings import RATE, read_heading, speaks_of_rates
from kerasforecast.wells.reading.layouts.rows import Column
from kerasforecast.wells.reading.volumes.cells import PLAN, TRAINING, Cells
from kerasforecast.wells.reading.volumes.periods import DAY, MONTH, STEP, Stamps, month_length, month_of

Kinds = dict[str, str | None]  # by volume column; None where nothing says


def kinds_said(
    found: list[dict[str, Column]], columns: WellColumns, options: WellOptions, use: str
) -> list[Kinds]:
    """For each table, what its headings, the options and training say."""
    trained = columns.conventions
    flags = [flag for flag in ("rates", "volumes") if getattr(options, flag)]
    fresh = [flag for flag in flags if use == TRAINING or flag != trained.flag]
    if len(fresh) > 1:
        raise InputError("Give --rates or --volumes, not both.")
    told = {"rates": RATE, "volumes": VOLUME}.get(next(iter(fresh + flags), ""))
    main = [each.heading for sources in found for name, each in sources.items() if name in columns.main]
    # Where every heading says the opposite, the option can only be meant to overrule them.
    overrules = bool(fresh) and all(each.kind == VOLUME if told == RATE else each.is_rate for each in main)

    def kind(name: str, column: Column) -> str | None:
        heading, said = column.heading, column.heading.kind
        if key(name) in map(key, listed(options.cumulative)) and key(column.source) == key(name):
            return CUMULATIVE
        # A row of units can say anew what a known heading holds, if training heeded such things.
        is_news = said != read_heading(name).kind and bool(trained.kinds) and not trained.flag
        if use != TRAINING and key(column.source) == key(name) and not (fresh or is_news):
            return columns.kind(name)
        if said == RATE and use != TRAINING and columns.is_rate(name):
            return told if overrules else columns.kind(name)
        if said and not overrules:
            return said
        if told is None and name in columns.main and not heading.unit and any(each.is_rate for each in main):
            raise InputError(
                f"Other columns hold rates, and nothing says whether {column.source!r} does. "
                "Give --rates or --volumes."
            )
        return told

    return [
        {name: kind(name, each) for name, each in one.items() if name in columns.volumes} for one in found
    ]


def unsaid_kind(cells: Cells, name: str, stamps: Stamps, cadence: str) -> str:
    """Days and months hold volumes, unless the numbers cast doubt on that. Steps could hold either."""
    is_unsaid = name in cells.columns.main and not cells.sources[name].heading.unit
    if cadence == STEP and is_unsaid:
        raise InputError(
            f"A well's rows are usually {stamps.usual:.3g} days apart in {cells.rows.table.name}, and "
            f"nothing says whether {name!r} is a daily rate or each row's volume. Give --rates or --volumes."
        )
    table = cells.rows.table
    for title in filter(speaks_of_rates, table.preamble if cadence == MONTH and is_unsaid else []):
        raise InputError(
            f"The title of {table.name}, {title[:80]!r}, speaks of rates, and the heading {name!r} does not. "
            "Give --rates or --volumes."
        )
    return VOLUME


def check_not_running(cells: Cells, name: str, stamps: Stamps, kinds: Collection[str]) -> None:
    """A month's volume falls at least in February. A running total does not, though it often slows."""
    # Produced water may well rise for years, so it is doubted only beside a running total.
    is_doubted = name in (cells.columns.targets[0], cells.columns.injection) or CUMULATIVE in kinds
    if is_doubted and np.ptp(stamps.days) > 300:
        growth = stamps.differences(stamps.summed(cells[name]))
        slows = (stamps.differences(growth) < -0.02 * growth)[growth > 0]
        if (growth < 0).sum() <= 0.01 * len(slows) and len(slows) >= 12 and slows.mean() > 0.2:
            raise InputError(
                f"{name!r} hardly ever falls, so it looks like a running total. If it is one, give "
                f"--cumulative {name!r}; if it is each row's own volume, --volumes."
            )


def rate_basis(cells: Cells, name: str, stamps: Stamps, uptime: np.ndarray, cadence: str) -> str:
    """A rate per calendar day drops with each slot's `uptime`. One per day on stream does not."""
    if cells.options.per_day:
        return CALENDAR_RATE if cells.options.per_day == "calendar" else STREAM_RATE
    rate = stamps.summed(cells[name])
    change, expected = (stamps.differences(_log(each)) for each in (rate, uptime))
    telling = (np.abs(expected) > 0.2) & ~np.isnan(change)
    if not telling.any():
        if cadence == DAY or np.median([*uptime[rate > 0], 1]) >= 0.95:  # then it hardly matters
            return CALENDAR_RATE
    elif abs((share := np.median(change[telling] / expected[telling])) - 0.5) > 0.15:
        return CALENDAR_RATE if share > 0.5 else STREAM_RATE
    raise InputError(
        f"{name!r} could be a rate per calendar day or per day on stream, and its values do not show which. "
        "Give --per-day calendar or --per-day stream."
    )


def dated_at_end(cells: Cells, kinds: Kinds, stamps: Stamps, leads: bool) -> bool | None:
    """Whether each date closes its period, or None if nothing shows that.

    A table that shows nothing goes with training, or with the table that `leads`.
    """
    if cells.options.dated:
        return cells.options.dated == "end"
    name = next((name for name, kind in kinds.items() if kind not in (None, VOLUME)), None)
    if name is None or (stamps.are_daily and not cells.simulator):
        return None
    in_plan = cells.use == PLAN
    if cells.simulator or (leads and not in_plan):
        rows = cells.rows
        if _starts_from_rest(cells, stamps) and not in_plan:
            return True
        for clock in [
            each for own, each in rows.columns.items() if cells.simulator and plain(own) in ELAPSED
        ]:
            return bool(np.nanmin(rows.numbers(clock)) > 0)
        if (shown := _grows_before_dates(cells, name, kinds[name] == CUMULATIVE, stamps)) is not None:
            return shown
        if cells.simulator and kinds[name] == CUMULATIVE:
            return True
    # People date a plan's months by their first day, whatever a simulator did in the history.
    follows = cells.simulator or not (in_plan and (stamps.on_firsts or stamps.usual == 30))
    return (follows and cells.columns.conventions.dated_at_end) or None


def _starts_from_rest(cells: Cells, stamps: Stamps) -> bool:
    """Nothing has flowed at the moment when a simulation starts, and then several wells do at once."""
    flow = np.nansum([stamps.summed(cells[name]) for name in cells.volumes], axis=0)
    is_zero = stamps.summed(cells[cells.volumes[0]]) == 0
    first = stamps.days == stamps.days.min()
    starting = first & is_zero & (np.r_[flow[1:], 0] > 0) & ~np.isnan(stamps.until)
    return not flow[first].any() and (cells.simulator or starting.sum() >= max(2, first.sum() / 2))


def _grows_before_dates(cells: Cells, name: str, is_running: bool, stamps: Stamps) -> bool | None:
    """A running total grows most over the long months. Are those the months before its dates, or after?"""
    running = cells[name] if is_running else cells.running_twin(name)
    if running is None or not stamps.on_firsts:
        return None
    growth = _log(stamps.differences(stamps.summed(running)))
    if not is_running:
        growth -= _log(stamps.summed(cells[name]))
    month = month_of(stamps.days)
    jumps = [np.abs(stamps.differences(growth - np.log(month_length(month - back)))) for back in (0, 1)]
    if np.count_nonzero(~np.isnan(jumps[0])) < 6:
        return None
    after, before = np.nanmedian(jumps, axis=1)
    return True if before < after / 2 else False if after < before / 2 else None


def _log(values: np.ndarray) -> np.ndarray:
    return np.log(np.where(values > 0, values, np.nan))
