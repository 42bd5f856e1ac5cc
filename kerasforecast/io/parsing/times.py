"""Dates and times as people write them."""

import re
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kerasforecast.core.wording import counted, key
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.clock import DAY, NAT, SECOND, from_ticks
from kerasforecast.io.parsing.dates import MONTHS, DayOrder, NoDates, days_from_parts, each
from kerasforecast.io.parsing.numbers import NO_VALUE, matches
from kerasforecast.io.parsing.zones import (
    as_the_zone_had_it,
    offsets_by_letters,
    unknown_letters,
    with_offsets,
)

STRAY_SHARE = 0.01  # of the rows, up to which those with no usable time are left out
_MONTH = "|".join(MONTHS)
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_CLOCK = (
    r"(?P<hour>\d{1,2})(?:[:.h](?P<minute>\d{1,2})(?:[:.](?P<second>\d{1,2})(?:[.,:](?P<part>\d+))?)?)?"
    r" ?(?P<half>[ap]\.?m\.?)? ?\(?(?P<zone>z|utc|(?:utc|gmt)?[+-]\d\d?(?::?\d\d)?|[a-z]{2,4}t|msk)?\)?"
)
_DATE = (
    rf"{_WEEKDAY}(?P<a>\d{{1,4}}|{_MONTH})(?:st|nd|rd|th)?(?P<mark>[-/., 年]+)(?P<b>\d{{1,4}}|{_MONTH})"
    r"(?:st|nd|rd|th)?(?:[-/., 月]+(?P<c>\d{1,4}))?[日月.]?"
)
STAMP = rf"^{_DATE}(?:(?:[t ,_]+| - ){_CLOCK})?$"
# Narrower than STAMP, for telling a column of dates from one of numbers or ids.
LOOKS_LIKE_DATE = (
    rf"(?i)^{_WEEKDAY}(\d{{4}}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?(\d\d|\d{{4}})"
    rf"|(19|20)\d\d[-/](0?[1-9]|1[0-2])|(0?[1-9]|1[0-2])[-/](19|20)\d\d"
    r"|\d{4}年\d\d?月(\d\d?日)?|\d{8}[t ]\d\d:?\d\d(\d\d)?"
    rf"|(\d{{1,4}}(st|nd|rd|th)?[-/. ]*)?({_MONTH})[-/., ]*(\d\d?(st|nd|rd|th)?[-/., ]+)?\d{{2,4}}"
    r"|\d{4}[- ]?q[1-4]|q[1-4][- /]\d{4})($|[ ,_]|t\d|:\d|z$)"
)
LOOKS_LIKE_CLOCK = r"(?i)^([012]?\d(:\d\d?(:\d\d?([.,]\d+)?)?|\.\d\d\.\d\d)( ?[ap]m)?|\d\d? ?[ap]m)$"
_TIME_NAME = re.compile(
    r"(date|time|datetime|t(ime)?stamp|ds|ts|epoch|unixtime|datum|zeit|zeitstempel|fecha|дата|время|日期|时间"
    r"|period|month|yearmonth)(utc)?([(\[].*[)\]])?"
)
_REWRITES = (
    (r"[\s\x{a0}\x{202f}]+", " "),
    (r"^(\d{4})(\d\d)(\d\d)[t _]?(\d\d)(\d\d)(\d\d)?(z|[+-]\d{4})?$", r"\1-\2-\3 \4:\5:0\6\7"),
    (r":0(\d\d)(z|[+-]\d{4})?$", r":\1\2"),
    (r"^(\d{4})(\d\d)(\d\d)($|[t ])", r"\1-\2-\3\4"),
    (r"^(\d{4})(\d\d)$", r"\1-\2"),
    (rf"^(\d\d?)({_MONTH})(\d+):?", r"\1 \2 \3 "),
    (r"^([a-z]{3} [a-z]{3} \d\d?) (\d\d:.*) (\d{4})$", r"\1 \3 \2"),  # as Unix and Java print a date
    (r"^q([1-4])[- /](\d{4})$", r"\2q\1"),
    *((rf"^(\d{{4}})[- ]?q{n + 1}$", rf"\1-{3 * n + 1}") for n in range(4)),
    (r" $", ""),
)


def is_time_name(name: str) -> bool:
    return bool(_TIME_NAME.fullmatch(key(name)))


def parse_times(
    cells: pa.Array,
    order: DayOrder,
    describe: Callable[[int], str],
    note: Callable[[str], None],
    zone: str | None = None,
) -> pd.DatetimeIndex:
    """Blanks and a few cells that are no time become NaT. `describe` names a cell's value and place."""
    try:
        plain = pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.timestamp("us"))
        return pd.DatetimeIndex(plain.to_numpy(zero_copy_only=False))
    except pa.ArrowInvalid:
        pass
    encoded = pc.dictionary_encode(pc.if_else(matches(cells, NO_VALUE), None, cells))
    rows = encoded.indices.fill_null(-1).to_numpy()
    text, lost = pc.utf8_lower(encoded.dictionary), np.zeros(len(rows), bool)
    while True:
        try:
            times = _parse_distinct(text, rows, order, describe, zone)
            break
        except NoDates as strays:
            lost |= np.append(strays.which, False)[rows]
            fault = f"{describe(int(lost.argmax()))} is not a date or time."
            if lost.mean() > STRAY_SHARE:
                raise InputError(f"{fault} Write it like 2024-01-31 14:00, or remove the row.") from None
            text = text.filter(~strays.which)
            rows = np.where(lost, -1, np.append(np.cumsum(~strays.which) - 1, -1)[rows])
    if lost.any():
        note(f"{fault} Took {counted(lost.sum(), 'such cell')} as blank.")
    return times


def _parse_distinct(
    text: pa.Array, rows: np.ndarray, order: DayOrder, describe: Callable[[int], str], zone: str | None
) -> pd.DatetimeIndex:
    """`rows` are indices into `text`, or -1 for a blank."""
    if not len(text):
        return from_ticks(np.full(len(rows), NAT))
    if not matches(text, STAMP).all():
        text = pc.utf8_normalize(text, "NFKC")
        for pattern, replacement in _REWRITES:
            text = pc.replace_substring_regex(text, pattern, replacement)

    def first(chosen: np.ndarray) -> str:
        return describe(int(np.argmax(rows == np.argmax(chosen))))

    found = pc.extract_regex(text, STAMP)
    if found.null_count:
        raise NoDates(found.is_null().to_numpy(zero_copy_only=False))
    parts = {field.name: found.field(field.name) for field in found.type}
    clock = _time_of_day(parts)
    if (clock < 0).any():
        raise NoDates(clock < 0)
    wall = days_from_parts(parts, clock, order, first) * DAY + clock
    lettered = offsets_by_letters(parts["zone"].unique().to_pylist(), zone, wall)

    def offset(text: str) -> int:
        if text.isalpha() and text not in lettered:
            raise unknown_letters(first(matches(parts["zone"], f"^{text}$")), text, zone)
        return lettered[text] if text in lettered else _offset(text)

    offsets = each(parts["zone"], offset)
    if zone and matches(parts["zone"], "^[a-z]{2}").any():
        offsets = as_the_zone_had_it(wall, parts["zone"].to_numpy(zero_copy_only=False), offsets, zone)
    local = np.append(wall, NAT)[rows]
    if (offsets == NAT).all():
        return from_ticks(local)
    if (offsets == NAT).any():
        raise InputError(f"{first(offsets == NAT)} has no UTC offset, though other stamps do. Add it.")
    return with_offsets(local, np.append(offsets, 0)[rows], zone)


def _offset(text: str) -> int:
    if not text:
        return NAT
    digits = text.lstrip("utcgm+-").replace(":", "")
    minutes = int(digits) * 60 if len(digits) <= 2 else int(digits[:-2]) * 60 + int(digits[-2:])
    return (-minutes if "-" in text else minutes) * 60 * SECOND


def _time_of_day(parts: dict[str, pa.Array]) -> np.ndarray:
    """Microseconds since midnight, or -1. 24:00 is the end of its day."""
    hour, minute, second = (each(parts[name], lambda s: int(s or 0)) for name in ("hour", "minute", "second"))
    half = each(parts["half"], lambda s: {"a": 0, "p": 12}.get(s[:1], -1))
    hour = np.where((half < 0) | (hour > 12), hour, hour % 12 + half)
    clock = ((hour * 60 + minute) * 60 + second) * SECOND + each(parts["part"], lambda s: int(f"{s:0<6}"[:6]))
    return np.where((minute < 60) & (second <= 60) & (clock <= DAY), clock, -1)
