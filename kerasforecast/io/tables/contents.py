"""A table's cells by column, and where each row came from."""

from dataclasses import dataclass

import numpy as np

from kerasforecast.core.notes import Notes
from kerasforecast.core.wording import quoted
from kerasforecast.io.sources.sheet import Cells, Sheet, as_text


@dataclass
class Contents:
    columns: dict[str, Cells]
    sheets: list[Sheet]  # in the order of their rows; they hold no cells any more
    notes: Notes

    def __len__(self) -> int:
        return sum(len(sheet.records) for sheet in self.sheets)

    def place(self, row: int) -> str:
        ends = np.cumsum([len(sheet.records) for sheet in self.sheets])
        which = int(np.searchsorted(ends, row, side="right"))
        sheet = self.sheets[which]
        return f"{sheet.locate(int(sheet.records[row - ends[which]]))} of {sheet.name}"

    def describe(self, name: str, row: int) -> str:
        value = as_text(self.columns[name][row : row + 1])[0].as_py()
        return f"{quoted([value])} in column {name!r} on {self.place(row)}"
