"""A table from any source, whose columns are read as numbers, text or times when they are asked for."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kerasforecast.core.notes import Notes
from kerasforecast.core.options import Format, listed
from kerasforecast.core.wording import did_you_mean, key, one_spelling, quoted, some
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.numbers import NO_VALUE, PLAIN, matches
from kerasforecast.io.parsing.times import LOOKS_LIKE_CLOCK, LOOKS_LIKE_DATE
from kerasforecast.io.parsing.zones import check_zone
from kerasforecast.io.sources.open import read_source
from kerasforecast.io.sources.sheet import Cells, Sheet, as_text, check_size, is_blank
from kerasforecast.io.tables.contents import Contents
from kerasforecast.io.tables.joining import drop_empty_rows, join
from kerasforecast.io.tables.number_columns import NumberColumns


def read_table(source: Any, format: Format | None = None, *, header: bool | None = True) -> Table:
    """Read a path, a DataFrame, or a list of them end to end.

    With `header=False` the columns are named "1", "2" and so on. With None there is a header only if
    the first row looks like one.
    """
    format = format or Format()
    table = Table(read_sheets(source, format, header), format)
    if header and not table.has_header:
        table.notes.add(f"Found no header in {table.name}, so its columns are called 1, 2 and so on.")
    return table


def read_sheets(source: Any, format: Format, header: bool | None = True) -> list[Sheet]:
    """Each file by itself. A `Table` joins those that it is given."""
    if format.decimal not in (None, ".", ","):
        raise InputError(f"--decimal must be . or , not {format.decimal!r}.")
    if format.timezone:
        check_zone(format.timezone)
    sheets: list[Sheet] = []
    for one in source if isinstance(source, list | tuple) else [source]:
        sheets += read_source(one, format, header)
        check_size(sum(len(sheet.records) for sheet in sheets), len(sheets[-1].columns), "The input")
    if not sheets:
        raise InputError("No file was given.")
    return sheets


class Table:
    def __init__(self, sheets: list[Sheet], format: Format) -> None:
        self.format = format
        self.name = some([sheet.name for sheet in sheets], 3)
        self.has_header = sheets[0].headings is not None
        self.preamble = [line for sheet in sheets for line in sheet.preamble]
        self.notes = Notes(*(sheet.notes for sheet in sheets))
        self.day_first: bool | None = None
        self.rearranged: Table | None = None  # the table that this one was made from
        # For each row, its number if rows with nothing but separators are counted too.
        self.row_numbers = drop_empty_rows(sheets)
        if not len(self):
            raise InputError(f"There are no rows of data in {self.name}.")
        self._columns, self._remarks = join(sheets, self.notes)
        self.block_starts = self._remarks.block_starts
        self.under, self.above = self._remarks.under, self._remarks.above
        self.names = list(self._columns)
        self._contents = Contents(self._columns, sheets, self.notes)
        self._numbers = NumberColumns(self._contents, format)

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def files(self) -> np.ndarray:
        """For each row, the number of the file that it came from."""
        lengths = [len(sheet.records) for sheet in self._contents.sheets]
        return np.repeat(np.arange(len(lengths)), lengths)

    def has(self, name: str) -> bool:
        return len(self._matching(name)) > 0

    def find(self, name: str) -> str:
        """The file's own spelling of a column's name."""
        found = self._matching(name)
        if len(found) == 1:
            return found[0]
        if found:
            raise InputError(f"{name!r} could be {quoted(found)} in {self.name}. Spell it as the file does.")
        hint = did_you_mean(name, self.names)
        if not self.has_header:
            hint += " No header was found; if there is one, give --header-row."
        raise InputError(
            f"There is no column {name!r} in {self.name}.{hint} Its columns are {quoted(self.names, 20)}."
        )

    def find_all(self, names: object) -> list[str]:
        """Likewise for one name, several or None, each column once."""
        return list(dict.fromkeys(self.find(str(name)) for name in listed(names)))

    def cells(self, name: str) -> Cells:
        return self._columns[self.find(name)]

    def kind(self, name: str) -> str:
        """One of "number", "time" (dates or times of day), "text" and "empty"."""
        cells = self.cells(name)
        if not isinstance(cells, pa.Array):
            return "empty" if is_blank(cells).all() else "number" if isinstance(cells, np.ndarray) else "time"
        if self.looks_like_time(name):
            return "time"
        if len(self) > 10_000 and len(sample := self.sample(name)) and matches(sample, PLAIN).all():
            return "number"
        numbers = self._numbers.parse(self.find(name))
        return "text" if numbers.mostly_words else "empty" if np.isnan(numbers.values).all() else "number"

    def looks_like_time(self, name: str) -> bool:
        sample = self.sample(name)
        return not matches(sample, PLAIN).all() and (
            matches(sample, LOOKS_LIKE_DATE) | matches(sample, LOOKS_LIKE_CLOCK)
        ).sum() > 0.7 * len(sample)

    def sample(self, name: str) -> pa.Array:
        """Up to a few hundred filled cells from all over a column, as text."""
        cells = self.cells(name)
        filled = np.flatnonzero(~is_blank(cells))
        sample = as_text(cells.take(filled[:: len(filled) // 200 + 1]))
        said = sample.filter(~matches(sample, NO_VALUE))
        if len(said) or len(sample) == len(filled):
            return said
        every = as_text(cells).unique()
        return every.filter(~matches(every, NO_VALUE))[:200]

    def numbers(self, name: str, strict: bool = False) -> np.ndarray:
        """NaN stands for blanks, infinities and words. If `strict`, only blanks are let through."""
        name = self.find(name)
        if place := self.merged_at(name):
            self.note(f"{name!r}: took a number in merged cells for each of their rows, first on {place}.")
        return self._numbers.read(name, strict)

    def merged_at(self, name: str) -> str | None:
        """The first place where a number of this column stands in cells merged over several rows."""
        return self._remarks.merged.get(key(name))

    def blank_out(self, name: str, words: list[str]) -> None:
        """Treat these words as blank cells of a column, whatever their case."""
        cells = self._columns[name]
        if words and isinstance(cells, pa.Array):
            wanted = pa.array([word.strip().lower() for word in words], pa.string())
            self._columns[name] = pc.if_else(pc.is_in(pc.utf8_lower(cells), wanted), "", cells)
            self._numbers.forget()

    def add_file_column(self, name: str, labels: list[str]) -> None:
        """A further column, in which each row has the label of its file."""
        if len(labels) < len(self._contents.sheets):  # several sheets of a workbook
            labels = [sheet.name for sheet in self._contents.sheets]
        self._columns[name] = pa.array(labels).take(self.files)
        self.names.append(name)

    def derived(self, columns: dict[str, Cells], locate: Callable[[int], str]) -> Table:
        """This table's cells in another arrangement. Its numbers are written as they were here."""
        rows, separator = np.arange(len(next(iter(columns.values())))), self._contents.sheets[0].separator
        sheet = Sheet(
            self.name, list(columns), list(columns.values()), rows, locate, separator, notes=self.notes
        )
        table = Table([sheet], self.format)
        table.day_first = self.day_first
        return table

    def text(self, name: str) -> np.ndarray:
        """Cells as they were typed, with "" for a blank."""
        encoded = as_text(self.cells(name)).dictionary_encode()
        return np.array(one_spelling(encoded.dictionary.to_pylist()), object)[encoded.indices.to_numpy()]

    def place(self, row: int) -> str:
        return self._contents.place(row)

    def describe(self, name: str, row: int) -> str:
        """A cell's value and place, to open a message with."""
        return self._contents.describe(self.find(name), row)

    def note(self, text: str, routine: bool = False) -> None:
        self.notes.add(text, routine)

    def _matching(self, name: str) -> list[str]:
        if name in self._columns:
            return [name]
        return [column for column in self.names if key(column) == key(str(name))]
