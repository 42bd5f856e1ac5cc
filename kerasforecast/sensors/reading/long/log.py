"""A long table's rows in order, and how each tag was logged: at a period of its own, or on change."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from kerasforecast.core.wording import counted, one_spelling
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.numbers import parse_numbers
from kerasforecast.io.sources.sheet import Cells, as_text
from kerasforecast.io.tables.table import Table
from kerasforecast.sensors.reading.spacing import usual_gap

SAMPLE = 2_000  # how many of a tag's first values tell whether it is logged on change
_EVENT = re.compile(r"\$RT_\w+\$")  # WinCC logs its own stops and counts among the tags


@dataclass
class Log:
    """One tag's entries, by series and time."""

    rows: np.ndarray  # of the table
    series: np.ndarray
    at: np.ndarray  # as `instants`

    @property
    def gaps(self) -> np.ndarray:
        gaps = np.diff(self.at)[np.diff(self.series) == 0]
        return gaps[gaps > 0]

    @property
    def repeats(self) -> np.ndarray:
        return np.r_[False, (np.diff(self.at) == 0) & (np.diff(self.series) == 0)]

    def take(self, chosen: np.ndarray) -> Log:
        return Log(self.rows[chosen], self.series[chosen], self.at[chosen])

    def rhythm(self, values: Cells, busiest: Log, is_target: bool) -> tuple[int, bool]:
        """The usual gap, or 0 if there is none, and whether a value stands until the tag's next entry."""
        gaps = self.gaps
        if not len(gaps):
            return 0, not is_target
        usual = usual_gap(gaps)
        on_time = (np.abs(gaps / usual - 1) < 0.25).mean()
        is_even = len(gaps) > 1 and on_time >= 0.6 and (gaps < 0.6 * usual).mean() <= 0.1
        is_rare = 10 * len(self.at) <= len(busiest.at)
        if on_time < 1 and _skips_repeats(as_text(values.take(self.rows[:SAMPLE]))):
            stands = True
        elif is_rare and is_target:  # a lab's samples
            stands = False
        elif is_rare and len(gaps) < 20:  # a setpoint that was changed on the hour, but not every hour
            stands = not is_even or on_time < 1 or busiest.at.max() - self.at.max() > 1.25 * usual
        else:
            stands = not is_even
        return usual if is_even else int(np.median(gaps)), bool(stands)

    def clashes(self, values: Cells) -> np.ndarray:
        """The entries that give another value for the time of the one before."""
        clash = self.repeats
        later = np.flatnonzero(clash)
        one, other = (_comparable(as_text(values.take(self.rows[at]))) for at in (later, later - 1))
        clash[later] = (one != other) & (one != "") & (other != "")
        return clash


def _comparable(text: pa.Array) -> np.ndarray:
    numbers = parse_numbers(text, None, ".").values
    return np.where(np.isnan(numbers), text.to_numpy(zero_copy_only=False), numbers)


def _skips_repeats(text: pa.Array) -> bool:
    """Whether a value never comes twice in a row, though it often moves by the least that it can."""
    numbers = parse_numbers(text, None, ".").values
    if np.isnan(numbers).mean() > 0.5:
        return not pc.any(pc.equal(text[1:], text[:-1])).as_py()
    moves = np.diff(numbers[~np.isnan(numbers)])
    if not (moves.all() and (moves > 0).any() and (moves < 0).any()):
        return False
    return bool((np.abs(moves) < 2 * np.abs(moves).min()).sum() >= max(0.1 * len(moves), 15))


def read_tags(table: Table, names: list[str]) -> tuple[np.ndarray, list[str]]:
    """Each row's index into the tags, which come in the order of the file."""
    encoded = pc.binary_join_element_wise(*(as_text(table.cells(n)) for n in names), ".").dictionary_encode()
    spelled = one_spelling([" ".join(tag.split()) for tag in encoded.dictionary.to_pylist()])
    codes, tags = pd.factorize(np.array(spelled, object))
    return codes[encoded.indices.to_numpy()], list(tags)


def last_entries(logs: Iterable[Log], series_count: int) -> np.ndarray:
    last = np.full(series_count, np.iinfo(np.int64).min // 2)
    for log in logs:
        np.maximum.at(last, log.series, log.at)
    return last


def split_by_tag(
    table: Table, tag: np.ndarray, tags: list[str], everything: Log, usable: np.ndarray
) -> dict[str, Log]:
    lost = ~usable | np.array([not name for name in tags])[tag]
    if lost.any():
        rows = f"{counted(lost.sum(), 'row')} with no tag or no time"
        if lost.sum() > max(0.2 * len(lost), 2) or lost.all():
            raise InputError(
                f"There are {rows}, the first on {table.place(int(lost.argmax()))}. Fill them in."
            )
        table.note(f"Dropped {rows}, from {table.place(int(lost.argmax()))}.")
    kept = np.flatnonzero(~lost)
    moves = np.diff(everything.at[kept])
    if (moves < 0).sum() > (moves > 0).sum():  # the newest come first, so too among those of one time
        kept = kept[::-1]
    kept = kept[np.lexsort((everything.at[kept], everything.series[kept], tag[kept]))]
    ends = np.searchsorted(tag[kept], np.arange(1, len(tags)))
    return {
        name: everything.take(rows)
        for name, rows in zip(tags, np.split(kept, ends), strict=True)
        if len(rows) and not _EVENT.fullmatch(name)
    }
