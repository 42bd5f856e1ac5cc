"""Text files: CSV, TSV and columns set apart by spaces."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice
from typing import BinaryIO

import charset_normalizer
import numpy as np
import pyarrow as pa
import pyarrow.csv

from kerasforecast.errors import InputError
from kerasforecast.io.layout import HEAD_ROWS, cell_kind, is_comment, is_footer
from kerasforecast.io.options import Format
from kerasforecast.io.sheet import Sheet, check_size, is_blank, settle_layout, tidy, trimmed
from kerasforecast.io.wording import counted, some
from kerasforecast.limits import LIMITS, check_limit

Opener = Callable[[], BinaryIO]

_BLOCK = 1 << 22
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_32", "cp1252", "cp1251", "gb18030"]
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def read_delimited(open_file: Opener, name: str, format: Format, header: bool | None) -> Sheet:
    line_count, sample = _survey(open_file, name)
    encoding = format.encoding or _encoding(sample, name)
    try:
        if codecs.lookup(encoding).name in ("utf-8", "ascii"):
            encoding = "utf-8-sig"
        return _read(_Text(open_file, encoding), name, format, header, line_count)
    except (UnicodeError, LookupError) as error:
        raise InputError(f"{name} cannot be read as {encoding} ({error}). Give its --encoding.") from None
    except (csv.Error, pa.ArrowInvalid) as error:
        raise InputError(f"{name} is not a table that can be read: {str(error)[:200]}.") from None


def _survey(open_file: Opener, name: str) -> tuple[int, bytes]:
    """Count lines, so that a file past the limits is never held in memory, and find text beyond ASCII."""
    count, sample = 0, b""
    with open_file() as file:
        while block := file.read(_BLOCK) + file.readline(_BLOCK):
            lines = block.count(b"\n") or block.count(b"\r")
            if not lines and len(block) >= _BLOCK:
                raise InputError(f"{name} is not a table: it runs for megabytes without a line break.")
            count += lines
            if count > LIMITS["rows"] + HEAD_ROWS:
                raise InputError(f"{name} has more than {LIMITS['rows']:,} rows, which is the limit.")
            if not sample and b"\0" in block[:4] + block[:2].replace(b"\xff", b"\0"):
                sample = block[:4096]  # two or four bytes a letter
            elif not sample and not block.isascii():
                sample = b"\n".join(islice((s for s in block.splitlines() if not s.isascii()), 200))
    return count, sample


def _encoding(sample: bytes, name: str) -> str:
    best = charset_normalizer.from_bytes(sample, cp_isolation=_ENCODINGS, threshold=1.0).best()
    if best is None:
        raise InputError(
            f"{name} is not text in a common encoding. Give its --encoding, or save it as UTF-8."
        )
    return best.encoding


class _Text:
    """A file as lines, or as records: its rows of cells, not counting empty lines."""

    def __init__(self, open_file: Opener, encoding: str) -> None:
        self.open_file, self.encoding = open_file, encoding
        self.separator = ","

    def lines(self) -> Iterator[str]:
        with io.TextIOWrapper(self.open_file(), self.encoding) as file:
            for line in file:
                yield " ".join(line.split()) + "\n" if self.separator == " " else line

    def records(self) -> Iterator[tuple[int, list[str]]]:
        reader = csv.reader(self.lines(), delimiter=self.separator)
        line = 1
        for row in reader:
            if row:
                yield line, row
            line = reader.line_num + 1

    def line_of(self, record: int) -> int:
        """Found by reading again, as only messages need it."""
        return next(islice(self.records(), record, None), (record + 1,))[0]

    def stream(self) -> tuple[BinaryIO, str]:
        if self.separator != " ":
            return self.open_file(), "utf8" if self.encoding == "utf-8-sig" else self.encoding
        squeezed = io.BytesIO()
        squeezed.writelines(line.encode() for line in self.lines())
        squeezed.seek(0)
        return squeezed, "utf8"


def _split(line: str, separator: str) -> list[str]:
    if separator == " ":
        line = " ".join(line.split())
    return [_clean(cell) for cell in next(csv.reader([line.replace("\n", " ")], delimiter=separator), [])]


def _clean(cell: str) -> str:
    return re.sub(r'^"(.*)"$', r"\1", cell.strip().lstrip("\ufeff"))


def _separator(lines: list[str], header: bool | None) -> str:
    """The one that splits most lines alike. csv.Sniffer is thrown by titles and by decimal commas."""
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\n', lines[0])):
        return declared[1]
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not is_comment([line])] or lines
    body = lines[len(lines) // 2 :][-30:]
    # One column of decimal commas, or of dates with their times, must not be cut in two.
    for separator in "\t;|, ":
        widths = [len(_split(line, separator)) for line in body]
        if 2 * sum(width > 1 for width in widths) <= len(widths):
            continue
        if separator in ", " and header and len(_split(lines[0], separator)) == 1:
            rows = (_split(line, separator) for line in lines[: len(lines) // 2 + 1])
            if not any(len(row) > 1 and "text" in map(cell_kind, row) for row in rows) and max(widths) == 2:
                return ";"
        if separator in ";|" and not any(separator in line for line in lines[:1]):
            commas = {len(_split(line, ",")) for line in lines}
            if len(commas) == 1 and commas != {1}:
                return ","
        return separator
    return next((separator for separator in "\t;|," if lines and len(_split(lines[0], separator)) > 1), ";")


def _read(text: _Text, name: str, format: Format, header: bool | None, line_count: int) -> Sheet:
    lines = list(islice(text.lines(), HEAD_ROWS + (format.header_row or 0)))
    if format.separator:
        text.separator = _SEPARATORS.get(format.separator.lower(), format.separator)
        if len(text.separator.encode()) != 1 or text.separator in '"\r\n':
            raise InputError(f"--separator must be one plain character or 'tab', not {format.separator!r}.")
    else:
        check_limit(
            "columns", max((line.count(mark) + 1 for line in lines[-1:] for mark in ",;\t"), default=0), name
        )
        text.separator = _separator(lines, header)

    # Empty lines are kept in the head, as they help to tell a title from the header.
    head: list[list[str]] = []
    starts: list[int] = []
    records: list[int] = []
    for record, (line, row) in enumerate(islice(text.records(), len(lines))):
        if starts and line > starts[-1] + 1 and line <= len(lines) and not lines[line - 2].strip():
            head.append([]), starts.append(line - 1), records.append(record)  # type: ignore[func-returns-value]
        head.append([_clean(cell) for cell in row]), starts.append(line), records.append(record)  # type: ignore[func-returns-value]
    check_limit("columns", max(map(len, head), default=0), name)
    chosen = format.header_row and (starts.index(format.header_row) if format.header_row in starts else -1)
    layout = settle_layout(head, header, chosen)
    body = [row for row in head[layout.start :] if any(row)]
    if not body:
        raise InputError(f"{name} has no rows of data.")
    usual = Counter(map(len, body)).most_common(1)[0][0]
    headings = [] if layout.header is None else head[layout.header]
    width = max((i + 1 for i, cell in enumerate(headings) if cell), default=usual)
    if 2 * sum(len(row) == usual and any(row[width:]) for row in body) > len(body):
        if usual != width + 1 or len(headings) != width or not _are_row_names([row[0] for row in body]):
            if len(headings) < usual:
                raise InputError(
                    f"The header of {name} has {counted(width, 'name')}, but its rows have {usual} cells. "
                    "Name every column, put numbers with commas in quotes, or give --separator or --header-row."
                )
        else:
            headings.insert(0, "")
    width = max(width, len(headings)) if len(headings) <= usual else width
    check_size(line_count - layout.start, max(width, usual), name)

    first = records[layout.start]
    sheet = Sheet(name, None, [], np.empty(0, int), lambda i: f"line {text.line_of(i)}", text.separator)
    _read_body(sheet, text, first, starts[layout.start] - 1, usual, width)
    top = starts[layout.start if layout.header is None else layout.header]
    sheet.preamble = [line.rstrip("\n") for line in lines[: top - 1] if line.strip()]
    units = [records[i] for i in layout.units]
    return tidy(sheet, head, layout, units)


def _are_row_names(cells: list[str]) -> bool:
    """R writes its row numbers in a first column that has no heading."""
    return cells == [str(n + 1) for n in range(len(cells))]


def _read_body(sheet: Sheet, text: _Text, first: int, skip_lines: int, usual: int, width: int) -> None:
    """Arrow reads the rows of the `usual` length; the others are fitted to `width` or set aside."""
    odd: dict[int, list[str]] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - 1 - skip_lines] = _split(row.text, text.separator)
        return "skip"

    names = [str(i) for i in range(usual)]
    stream, encoding = text.stream()
    with stream:
        columns = pyarrow.csv.read_csv(
            stream,
            pyarrow.csv.ReadOptions(
                use_threads=False,
                block_size=_BLOCK,
                skip_rows=skip_lines,
                column_names=names,
                encoding=encoding,
            ),
            pyarrow.csv.ParseOptions(
                delimiter=text.separator, newlines_in_values=True, invalid_row_handler=set_aside
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        ).columns
    total = len(columns[0]) + len(odd)
    sheet.records = first + np.delete(np.arange(total), list(odd))
    while columns:
        cells = trimmed(columns.pop(0))
        if len(cells) and cells[0].as_py().startswith('"'):  # quotes after ", " are not seen as quotes
            cells = pyarrow.compute.utf8_trim(cells, '"')
        sheet.columns.append(cells)
    overfull = np.zeros(len(sheet.records), bool)
    for cells in sheet.columns[width:]:
        overfull |= ~is_blank(cells)
    garbled = sheet.records[overfull].tolist()
    # A writer that ends some rows with an empty cell does not leave such cells off in others.
    writes_blanks = usual > width or (usual == width and bool(is_blank(sheet.columns[-1]).any()))
    sheet.columns = sheet.columns[:width] + [pa.repeat("", len(sheet.records))] * (width - usual)
    sheet.keep(~overfull)

    fitted, short = {}, []
    for position, row in odd.items():
        if not any(row) or is_comment(row) or row == ["\x1a"]:
            continue
        remark = is_footer(row, width) and position >= total - 20
        is_short = len(row) < min(usual, width) and not remark
        if any(row[width:]) or (is_short and (writes_blanks or 2 * len(row) < width and len(odd) < 3)):
            garbled.append(first + position)
            continue
        fitted[first + position] = (row + [""] * width)[:width]
        short += [first + position] * is_short
    _add_rows(sheet, fitted)
    if garbled:
        which = f"{_lines(text, sorted(garbled))} of {sheet.name}"
        if len(garbled) > max(2, total // 20):
            raise InputError(
                f"There should be {width} cells on {which}. Put cells that hold {text.separator!r} in quotes, "
                "or give the right --separator."
            )
        sheet.notes.append(f"Skipped {which}: garbled, with too many or too few cells.")
    if short:
        sheet.notes.append(
            f"Took the cells missing at the end of {_lines(text, short)} of {sheet.name} as blank."
        )


def _add_rows(sheet: Sheet, rows: dict[int, list[str]]) -> None:
    if rows:
        records = np.concatenate([sheet.records, list(rows)])
        order = np.argsort(records, kind="stable")
        sheet.records = records[order]
        for i, extra in enumerate(zip(*rows.values(), strict=True)):
            sheet.columns[i] = pa.concat_arrays([sheet.columns[i], pa.array(extra, pa.string())]).take(order)


def _lines(text: _Text, records: list[int]) -> str:
    shown = records[:5]
    lines = [line for i, (line, _) in enumerate(islice(text.records(), shown[-1] + 1)) if i in shown]
    return f"line{'s' * (len(records) > 1)} {some(lines + records[5:])}"
