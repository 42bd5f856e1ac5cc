"""Time zones: stamps that carry UTC offsets, and local stamps that pass through a clock change."""

from datetime import timedelta, timezone

import numpy as np
import pandas as pd

from kerasforecast.errors import InputError
from kerasforecast.io.parsing.clock import SECOND, from_ticks, ticks, wall_ticks

# One zone for each widespread set of clock-change rules.
_ZONES = (
    "Europe/London Europe/Berlin Europe/Helsinki America/New_York America/Chicago America/Denver "
    "America/Los_Angeles America/Anchorage America/Halifax America/St_Johns America/Mexico_City "
    "America/Santiago America/Sao_Paulo Australia/Sydney Australia/Adelaide Pacific/Auckland "
    "Europe/Moscow Asia/Jerusalem Asia/Tehran Africa/Cairo Atlantic/Azores"
)
# CST and IST are left out: each stands for zones half a world apart.
_HOURS = {"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3}
_HOURS |= {"msk": 3, "jst": 9, "est": -5, "edt": -4, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7}


def check_zone(zone: str) -> None:
    try:
        pd.Timestamp(0, tz=zone)
    except KeyError, ValueError, TypeError, OSError:
        raise InputError(f"{zone!r} is not a time zone. Give a name such as Europe/Oslo or UTC.") from None


def offsets_by_letters(seen: list[str], zone: str | None, local: np.ndarray) -> dict[str, int]:
    """What letters such as "cst" add to UTC. Those that `zone` had near the `local` times come first."""
    offsets = {letters: hours * 3600 * SECOND for letters, hours in _HOURS.items()}
    if not zone or not any(map(str.isalpha, seen)):
        return offsets
    years = from_ticks(local).year.unique()
    seasons = [pd.Timestamp(year=year, month=month, day=15, tz=zone) for year in years for month in (1, 7)]
    own = {str(day.tzname()).lower(): round(day.utcoffset().total_seconds()) * SECOND for day in seasons}
    unknown = [letters for letters in seen if letters.isalpha() and letters not in offsets]
    if len(own) == len(unknown) == 1 and not min(own).isalpha():  # the zone has only an offset for a name
        own = {unknown[0]: min(own.values())}
    return offsets | own


def as_the_zone_had_it(local: np.ndarray, letters: np.ndarray, offsets: np.ndarray, zone: str) -> np.ndarray:
    """A zone may change what its letters add to UTC, as Moscow did in 2014."""
    there = from_ticks(local).tz_localize(zone, ambiguous="NaT", nonexistent="NaT")
    return np.where(there.strftime("%Z").str.lower() == letters, local - ticks(there), offsets)


def unknown_letters(cell: str, letters: str, zone: str | None) -> InputError:
    why = f"{zone} does not go by that name" if zone else "such letters can mean several zones"
    return InputError(
        f"{cell} gives its time zone as {letters.upper()}, and {why}. Give the zone that it stands for, "
        "such as --timezone America/Chicago, Asia/Kolkata or UTC+08:00."
    )


def with_offsets(local: np.ndarray, offsets: np.ndarray, zone: str | None) -> pd.DatetimeIndex:
    """Stamps in `zone`, or else in a zone whose clocks showed just these times, or else in UTC."""
    instants = from_ticks(local - offsets, "UTC")
    filled = ~instants.isna()
    if zone:
        return instants.tz_convert(zone)
    if np.ptp(offsets[filled]) == 0 and abs(offsets[filled][0]) < 86_400e6:
        return instants.tz_convert(timezone(timedelta(microseconds=int(offsets[filled][0]))))
    for candidate in _ZONES.split():
        if np.array_equal(wall_ticks(instants.tz_convert(candidate)), local):
            return instants.tz_convert(candidate)
    return instants


def in_zone(times: pd.DatetimeIndex, zone: object, series: np.ndarray | None = None) -> pd.DatetimeIndex:
    """Convert or localise. Of an hour that occurs twice, the stamps seen first are the earlier ones."""
    if times.tz is not None:
        return times.tz_convert(zone)
    values = ticks(times)
    newest_first = (np.diff(values) < 0).sum() > (np.diff(values) > 0).sum()
    pairs = pd.DataFrame({"time": values, "series": 0 if series is None else series})
    earlier = ~pairs.duplicated(keep="last" if newest_first else "first").to_numpy()
    local = times.tz_localize(zone, ambiguous=earlier, nonexistent="NaT")
    skipped = local.isna() & ~times.isna()
    if skipped.any():
        raise InputError(
            f"Clocks in {zone} never showed {times[skipped][0]}: they went forward then. If the logger keeps "
            "standard time all year, give its offset, such as --timezone UTC+01:00."
        )
    return local


def zone_name(times: pd.DatetimeIndex) -> str | None:
    """A name that pandas takes back, whichever library made the zone."""
    if times.tz is None:
        return None
    if name := getattr(times.tz, "key", None) or getattr(times.tz, "zone", None):
        return str(name)
    if (offset := times.tz.utcoffset(None)) is not None:
        return str(timezone(offset))
    return str(times.tz).partition("zoneinfo/")[2].rstrip("')") or "UTC"
