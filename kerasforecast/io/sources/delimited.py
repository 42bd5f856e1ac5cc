"""Tables in text files: CSV, TSV and columns set apart by spaces."""

import csv
import re
from collections import Counter
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from kerasforecast.core.options import Format
from kerasforecast.core.wording import counted
from kerasforecast.errors import InputError
from kerasforecast.io.parsing.numbers import matches
from kerasforecast.io.sources.header_detection import is_comment, is_footer
from kerasforecast.io.sources.sheet import Sheet, check_size, is_blank, settle_layout, tidy, trimmed
from kerasforecast.io.sources.text_file import BLOCK, Opener, TextFile, clean, find_separator, split
from kerasforecast.limits import check_limit


def read_delimited(open_file: Opener, name: str, format: Format, header: bool | None) -> Sheet:
    try:
        return _read(TextFile(open_file, name, format, header), format, header)
    except (UnicodeError, pa.ArrowInvalid, csv.Error) as error:
        is_text = not isinstance(error, UnicodeError) and "UTF8" not in str(error)
        fix = "Look for a quotation mark that is never closed." if is_text else "Give its --encoding."
        raise InputError(f"{name} cannot be read as a table ({str(error)[:200]}). {fix}") from None
    except LookupError as error:
        if type(error) is not LookupError:
            raise
        raise InputError(f"{format.encoding!r} is not a text encoding. Try utf-8, cp1252 or gbk.") from None


def _read(text: TextFile, format: Format, header: bool | None) -> Sheet:
    lines, records, head = _head(text)
    check_limit("columns", max(map(len, head), default=0), text.name)
    chosen = None
    if format.header_row is not None:
        chosen = lines.index(format.header_row) if format.header_row in lines else -1
    layout = settle_layout(head, header, chosen)
    body = [row for row in head[layout.start :] if any(row)]
    if not body:
        raise InputError(f"There are no rows of data in {text.name}.")
    body = [row for row in body if not is_comment(row)] or body
    usual = Counter(map(len, body)).most_common(1)[0][0]
    width = usual if layout.header is None else _width(head[layout.header], body, usual, text)
    check_size(text.line_count - lines[layout.start] + 1, max(width, usual), text.name)

    sheet = Sheet(text.name, None, [], np.empty(0, int), text.locate, text.separator)
    top = lines[layout.start if layout.header is None else layout.header]
    sheet.preamble = [line.rstrip("\n") for line in text.head[: top - 1] if line.strip()]
    if not text.encoding.lower().startswith("utf") and not format.encoding:
        sheet.notes.add(
            f"Read {text.name} as {text.encoding}; if names look wrong, give --encoding.", routine=True
        )
    # With no headings to miss, nothing else would show that the separator is wrong.
    if not header and "separator" in format.from_training:
        found = find_separator(text.head, header)
        if found != text.separator:
            sheet.notes.add(
                f"Split {text.name} at {text.separator!r}, as in training. If {found!r} is between its "
                "cells, give --separator."
            )
    if header and usual == 1 and 3 * head[layout.start :].count([]) < len(body):
        # A spreadsheet saves a blank in a lone column as an empty line.
        text.counts_empty_lines, records = True, [line - 1 for line in lines]
    odd_rows = _read_body(sheet, text, records[layout.start], lines[layout.start] - 1, usual)
    _fit_rows(sheet, text, odd_rows, width)
    if head[0][:1] in (["#group"], ["#datatype"]):  # InfluxDB annotates each of a file's tables so
        sheet.keep(~matches(sheet.columns[0], "^#(group|datatype|default)$"))
    if layout.comments:
        sheet.keep(~matches(sheet.columns[0], "^[#%]( |$)" if header else "^[#%]"))
    return tidy(sheet, head, layout, [records[i] for i in layout.units], header)


def _head(text: TextFile) -> tuple[list[int], list[int], list[list[str]]]:
    """The first rows, by line and record number. Empty lines stay: they set a title apart from the header."""
    lines: list[int] = []
    records: list[int] = []
    rows: list[list[str]] = []
    for record, (line, row) in enumerate(islice(text.records(), len(text.head))):
        follows_gap = 1 < line <= len(text.head) and not text.head[line - 2].strip() and line - 1 not in lines
        lines += [line - 1] * follows_gap + [line]
        records += [record] * (1 + follows_gap)
        rows += [[]] * follows_gap + [clean(row)]
    return lines, records, rows


def _width(headings: list[str], body: list[list[str]], usual: int, text: TextFile) -> int:
    """The number of columns. A trailing separator on the header, or on the rows, adds none."""
    named = max((i + 1 for i, cell in enumerate(headings) if cell), default=0)
    width = max(named, min(len(headings), usual))
    if 2 * sum(any(row[width:]) for row in body) <= len(body):
        return width
    if usual == width + 1 and [row[0] for row in body] == [str(n + 1) for n in range(len(body))]:
        headings.insert(0, "")  # R writes row numbers in a first column that has no heading
        return usual
    raise InputError(
        f"The header of {text.name} has {counted(width, 'name')}, but its rows have {usual} cells. "
        f"Name every column, quote cells that hold {text.separator!r}, or give --separator or --header-row."
    )


def _read_body(sheet: Sheet, text: TextFile, first: int, skip_lines: int, usual: int) -> dict[int, str]:
    """Read the rows that have the usual number of cells. Returns the others, by record number."""
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[first + row.number - 1 - skip_lines] = row.text
        return "skip"

    names = [str(i) for i in range(usual)]
    stream, encoding = text.stream()
    with stream:
        columns = pyarrow.csv.read_csv(
            stream,
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=4 * BLOCK,
                skip_rows=skip_lines,
                column_names=names,
                encoding=encoding,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=text.separator,
                newlines_in_values=True,
                ignore_empty_lines=not text.counts_empty_lines,
                invalid_row_handler=set_aside,
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ).columns
    total = len(columns[0]) + len(odd)
    sheet.records = first + np.delete(np.arange(total), [record - first for record in odd])
    while columns:
        cells = trimmed(columns.pop(0))
        if pc.any(pc.starts_with(cells, '"')).as_py():  # Arrow does not see quotes that follow a space
            cells = pc.replace_substring_regex(cells, '^"(.*)"$', r"\1")
        sheet.columns.append(cells)
        if cells.nbytes > BLOCK:
            pa.default_memory_pool().release_unused()  # or Arrow would keep a second copy of the file
    if skip_lines + total < text.line_count:
        _check_quotes(sheet, text, odd)
    return odd


def _check_quotes(sheet: Sheet, text: TextFile, odd: dict[int, str]) -> None:
    """A quotation mark that is never closed swallows the rows after it."""
    mark, count = rf"\x{ord(text.separator):02x}", min(len(sheet.columns) - 1, 20)
    whole_row = rf"\n([^\n{mark}]*{mark}){{{count}}}[^\n]*\n"
    found = [record for record, row in odd.items() if re.search(whole_row, row + "\n")]
    for cells in sheet.columns:
        found += sheet.records[matches(cells, whole_row)][:1].tolist()
    if found:
        raise InputError(f"A quotation mark on {text.locate(min(found))} of {text.name} is never closed.")


def _fit_rows(sheet: Sheet, text: TextFile, odd_rows: dict[int, str], width: int) -> None:
    """Bring every row to `width` cells, or skip it as garbled."""
    usual, total = len(sheet.columns), len(sheet.records) + len(odd_rows)
    last = max([*sheet.records[-1:], *odd_rows])
    overfull = np.zeros(len(sheet.records), bool)
    for cells in sheet.columns[width:]:
        overfull |= ~is_blank(cells)
    garbled = sheet.records[overfull].tolist()
    # A program that ends some rows with an empty cell does not leave such cells off in others.
    writes_blanks = usual > width or (usual == width and is_blank(sheet.columns[-1]).any())
    sheet.columns = sheet.columns[:width] + [pa.repeat("", len(sheet.records))] * (width - usual)
    sheet.keep(~overfull)

    fitted, short = {}, []
    for record, line in odd_rows.items():
        row = split(line.replace("\x1a", "").replace("\0", ""), text.separator)
        if not any(row) or is_comment(row) or row[0] == "```":
            continue
        is_short = len(row) < min(usual, width) and not (record > last - 20 and is_footer(row, width))
        is_cut_off = (record == last and not text.ends_cleanly) or 2 * len(row) < width
        if any(row[width:]) or (is_short and (writes_blanks or (is_cut_off and len(odd_rows) < 3))):
            garbled.append(record)
        else:
            fitted[record] = (row + [""] * width)[:width]
            short += [record] * is_short
    _add_rows(sheet, fitted)
    if garbled:
        which = f"{text.locate(*sorted(garbled))} of {text.name}"
        if len(garbled) > max(2, total // 20):
            raise InputError(
                f"There should be {width} cells on {which}. Quote cells that hold {text.separator!r}, "
                "or give the right --separator."
            )
        sheet.notes.add(f"Skipped {which}: garbled, with too many or too few cells.")
    if short:
        sheet.notes.add(
            f"Took the cells missing at the end of {text.locate(*short)} of {text.name} as blank."
        )


def _add_rows(sheet: Sheet, rows: dict[int, list[str]]) -> None:
    if rows:
        records = np.concatenate([sheet.records, list(rows)])
        order = np.argsort(records, kind="stable")
        sheet.records = records[order]
        for i, extra in enumerate(zip(*rows.values(), strict=True)):
            sheet.columns[i] = pa.concat_arrays([sheet.columns[i], pa.array(extra, pa.string())]).take(order)
