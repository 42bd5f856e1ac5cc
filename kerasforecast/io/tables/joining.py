"""Naming the columns of one or several files, and joining them end to end."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa

from kerasforecast.core.notes import Notes
from kerasforecast.core.wording import key, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.sources.sheet import Cells, Sheet, as_text, check_size, is_blank


def drop_empty_rows(sheets: list[Sheet]) -> np.ndarray:
    """Returns the number of each row that is left, with the empty ones counted too."""
    numbers, start = [], 0
    for sheet in sheets:
        empty = np.ones(len(sheet.records), bool)
        for cells in sheet.columns:
            empty &= is_blank(cells)
            if not empty.any():
                break
        kept = np.flatnonzero(~empty)
        if len(kept):
            numbers.append(start + kept)
            start = numbers[-1][-1] + 1
        sheet.keep(~empty)
    return np.concatenate(numbers) if numbers else np.empty(0, int)


@dataclass
class Remarks:
    """What the sheets' layout says of their columns."""

    # Those that follow an empty one or repeat a heading, as where tables stand side by side.
    block_starts: set[str] = field(default_factory=set)
    merged: dict[str, str] = field(default_factory=dict)  # as in Sheet, by the key of the column's name
    under: dict[str, list[str]] = field(default_factory=dict)  # each column's cells in the rows of units
    above: dict[str, str] = field(default_factory=dict)  # each column's cell in the row over the header


def join(sheets: list[Sheet], notes: Notes) -> tuple[dict[str, Cells], Remarks]:
    """The columns by name. Empties the sheets."""
    first = sheets[0]
    remarks = Remarks()
    for sheet in sheets:
        if sheet.headings is None and first.headings is not None:
            raise InputError(f"{sheet.name} has no header, though {first.name} has. Add it.")
    parts = [_named(sheet, remarks) for sheet in sheets]
    if len(parts) == 1:
        return parts[0], remarks
    spelling = {key(name): name for part in reversed(parts) for name in part}
    parts = [{n if n in parts[0] else spelling[key(n)]: c for n, c in part.items()} for part in parts]
    names = list(dict.fromkeys(name for part in parts for name in part))
    check_size(sum(len(sheet.records) for sheet in sheets), len(names), "The input")
    for sheet, part in zip(sheets, parts, strict=True):
        if not part.keys() & parts[0].keys():
            raise InputError(f"{sheet.name} has no column in common with {first.name}.")
        if lacking := [name for name in names if name not in part]:
            notes.add(f"{sheet.name} has no {quoted(lacking)}, so its rows are blank there.")
            part.update(dict.fromkeys(lacking, np.full(len(sheet.records), np.nan)))
    return {name: _end_to_end([part.pop(name) for part in parts]) for name in names}, remarks


def _named(sheet: Sheet, remarks: Remarks) -> dict[str, Cells]:
    """A blank heading becomes the column's number, and a second 'Date' becomes 'Date.1'."""
    named: dict[str, Cells] = {}
    headings = sheet.headings or [""] * len(sheet.columns)
    after_gap = False
    for number, (heading, cells) in enumerate(zip(headings, sheet.columns, strict=True), 1):
        heading = " ".join(heading.split())
        if (not heading or heading.startswith("Unnamed: ")) and is_blank(cells).all():
            after_gap = True
            continue
        name = base = heading or (f"column {number}" if sheet.headings else str(number))
        copies = 0
        while name in named or (name != heading and name in headings):
            copies += 1
            name = f"{base}.{copies}"
        if after_gap or copies:
            remarks.block_starts.add(name)
        if number - 1 in sheet.merged:
            remarks.merged.setdefault(key(name), sheet.merged[number - 1])
        remarks.under.setdefault(name, ["".join(row[number - 1 : number]) for row in sheet.under])
        remarks.above.setdefault(name, "".join(sheet.above[number - 1 : number]))
        named[name], after_gap = cells, False
    sheet.columns = []
    return named


def _end_to_end(pieces: list[Cells]) -> Cells:
    if all(isinstance(piece, np.ndarray) for piece in pieces):
        return np.concatenate(pieces)
    if all(isinstance(piece, pd.DatetimeIndex) and piece.dtype == pieces[0].dtype for piece in pieces):
        return pd.DatetimeIndex(pieces[0]).append(pieces[1:])
    return pa.concat_arrays([as_text(piece) for piece in pieces])
