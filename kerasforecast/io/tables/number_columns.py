"""A table's columns as numbers: the file's decimal mark, and what to say of cells that are in doubt."""

from collections import Counter
from functools import cached_property

import numpy as np
import pyarrow as pa

from kerasforecast.core.options import Format
from kerasforecast.core.wording import counted, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.numbers import Numbers, decimal_mark, matches, parse_numbers
from kerasforecast.io.sources.sheet import as_text
from kerasforecast.io.tables.contents import Contents


class NumberColumns:
    def __init__(self, contents: Contents, format: Format) -> None:
        self.contents = contents
        self._separators = [sheet.separator for sheet in contents.sheets]
        mark = format.decimal
        self._trained_mark = mark if "decimal" in format.from_training else None
        self._given_mark = None if self._trained_mark else mark
        self._parsed: dict[str, Numbers] = {}

    def parse(self, name: str) -> Numbers:
        cells = self.contents.columns[name]
        if isinstance(cells, np.ndarray):
            return Numbers(cells.astype(np.float64, copy=False))
        if name not in self._parsed:
            # Only the latest is kept: a column's kind and then its numbers are asked for.
            usual = self._usual_mark or self._trained_mark
            self._parsed = {name: parse_numbers(as_text(cells), self._given_mark, usual)}
        return self._parsed[name]

    def read(self, name: str, strict: bool) -> np.ndarray:
        numbers = self.parse(name)
        values = numbers.values
        if len(numbers.doubtful):
            self._settle_doubt(name, numbers.doubtful)
        if self._trained_mark and self._trained_mark != self._usual_mark:
            self._question_trained_mark(name, values)
        if numbers.is_word is not None and numbers.is_word.any():
            self._report_words(name, numbers.is_word, strict)
        if numbers.unit:
            self.contents.notes.add(
                f"{name!r}: read the numbers without their {numbers.unit!r}.", routine=True
            )
        infinite = np.isinf(values)
        if infinite.any():
            if strict:
                raise InputError(
                    f"{self.contents.describe(name, int(infinite.argmax()))} is not a finite number."
                )
            self.contents.notes.add(f"{name!r}: took {counted(infinite.sum(), 'infinite value')} as missing.")
        return np.where(infinite, np.nan, values)

    def forget(self) -> None:
        self._parsed = {}

    @cached_property
    def _usual_mark(self) -> str | None:
        if not any(self._separators) and not self._trained_mark:
            return "."
        text = [cells for cells in self.contents.columns.values() if isinstance(cells, pa.Array)]
        rows = np.arange(0, len(self.contents), len(self.contents) // 500 + 1)
        seen = pa.concat_arrays([cells.take(rows) for cells in text] or [pa.array([""])]).unique()
        mark = decimal_mark(seen)
        # Among commas that separate, a few quoted cells such as "1,2" are more likely lists than numbers.
        is_weak = self._separators[0] == "," and matches(seen, r"^-?[\d.]+,\d+$").sum() < 10
        return None if mark == "," and is_weak else mark

    def _settle_doubt(self, name: str, rows: np.ndarray) -> None:
        """Where no cell tells, a point is a decimal point unless semicolons hint at a decimal comma."""
        has_comma = matches(as_text(self.contents.columns[name]).take(rows), ",")
        if ";" in self._separators or has_comma.any():
            raise self._mark_needed(name, int(rows[has_comma.argmax()]))

    def _question_trained_mark(self, name: str, values: np.ndarray) -> None:
        """Name a number that the other mark would change, as the file does not bear out the trained one."""
        cells, mark = self.contents.columns[name], self._usual_mark or self._trained_mark
        if not isinstance(cells, pa.Array):
            return
        other = parse_numbers(cells, None, "," if mark == "." else ".").values
        for row in np.flatnonzero(np.isfinite(values) & (other != values))[:1].tolist():
            # By itself, such a file would be read with a decimal point.
            is_plain = self._separators[0] in (",", None) and "," not in cells[row].as_py()
            if is_plain and not self._usual_mark:
                raise self._mark_needed(name, row)
            why = "like the file's other numbers" if self._usual_mark else "as in training"
            self.contents.notes.add(
                f"Read {self.contents.describe(name, row)} as {values[row]:.15g}, {why}. "
                "--decimal changes that."
            )

    def _mark_needed(self, name: str, row: int) -> InputError:
        return InputError(
            f"{self.contents.describe(name, row)} could have a decimal mark or a thousands separator, "
            "and no other number settles it. Give --decimal . or --decimal ,"
        )

    def _report_words(self, name: str, is_word: np.ndarray, strict: bool) -> None:
        words = as_text(self.contents.columns[name]).filter(is_word)
        rows = np.flatnonzero(is_word)
        if strict:
            raise InputError(
                f"{self.contents.describe(name, int(rows[0]))} is not a number. Correct or clear it."
            )
        if self._given_mark and decimal_mark(words):
            row = int(rows[matches(words, r"^[-+\d.,]+$").argmax()])
            raise InputError(f"{self.contents.describe(name, row)} does not fit --decimal {self._given_mark}")
        common = [word for word, _ in Counter(words.to_pylist()).most_common()]
        self.contents.notes.add(
            f"{name!r}: took {counted(len(rows), 'cell')} with {quoted(common, 3)} as missing."
        )
