"""A text file as lines and rows of cells: its encoding, and the character between cells."""

import codecs
import csv
import io
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import BinaryIO

import chardet

from kerasforecast.core.options import Format
from kerasforecast.core.wording import some
from kerasforecast.errors import InputError
from kerasforecast.io.sources.header_detection import HEAD_ROWS, cell_kind, is_comment
from kerasforecast.limits import LIMITS, check_limit

Opener = Callable[[], BinaryIO]

BLOCK = 1 << 22
# A header is often all the text there is, too little to choose among every encoding.
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252", "cp1251", "gb18030", "cp932"]
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


class TextFile:
    """Records are its rows of cells, not counting empty lines. The separator " " is any run of blanks."""

    def __init__(self, open_file: Opener, name: str, format: Format, header: bool | None) -> None:
        self.open_file, self.name = open_file, name
        self.counts_empty_lines = False
        self.line_count, sample, self.ends_cleanly = _survey(open_file, name)
        self.encoding = find_encoding(sample, format)
        if not self.encoding:
            raise InputError(
                f"{name} is not text, a workbook or Parquet. If it is text, give its --encoding."
            )
        if codecs.lookup(self.encoding).name in ("utf-8", "ascii"):
            self.encoding = "utf-8-sig"
        with io.TextIOWrapper(open_file(), self.encoding) as file:
            self.head = list(islice(file, HEAD_ROWS + max(format.header_row or 0, 0)))
        widest = max((line.count(mark) + 1 for line in self.head for mark in ",;\t"), default=0)
        if widest > 3 * LIMITS["columns"]:  # surely too many, even if some of the marks are within cells
            check_limit("columns", widest, name)
        self.separator = (
            _given_separator(format.separator) if format.separator else find_separator(self.head, header)
        )

    def lines(self) -> Iterator[str]:
        with io.TextIOWrapper(self.open_file(), self.encoding) as file:
            for line in file:
                yield " ".join(line.split()) + "\n" if self.separator == " " else line

    def records(self) -> Iterator[tuple[int, list[str]]]:
        """Each with the number of the line on which it starts."""
        reader = csv.reader(self.lines(), delimiter=self.separator)
        line = 1
        for row in reader:
            if row or self.counts_empty_lines:
                yield line, row
            line = reader.line_num + 1

    def locate(self, *records: int) -> str:
        """Such as "lines 4 and 9". They are found by reading again, as only messages need them."""
        shown = records[:5]
        lines = [line for i, (line, _) in enumerate(islice(self.records(), shown[-1] + 1)) if i in shown]
        return f"line{'s' * (len(records) > 1)} {some([*lines, *records[5:]])}"

    def stream(self) -> tuple[BinaryIO, str]:
        """Bytes for Arrow's reader, and their encoding."""
        if self.separator != " ":
            return self.open_file(), "utf8" if self.encoding == "utf-8-sig" else self.encoding
        squeezed = io.BytesIO()
        squeezed.writelines(line.encode() for line in self.lines())
        squeezed.seek(0)
        return squeezed, "utf8"


def split(line: str, separator: str) -> list[str]:
    line = " ".join(line.split() if separator == " " else line.splitlines())
    return clean(next(csv.reader([line], delimiter=separator, skipinitialspace=True), []))


def clean(row: list[str]) -> list[str]:
    return [re.sub(r'^"(.*)"$', r"\1", cell.strip().lstrip("\ufeff")) for cell in row]


def _survey(open_file: Opener, name: str) -> tuple[int, bytes, bool]:
    """The number of lines, some of those that are not ASCII, and whether the last is finished.

    A file past the limits is thus refused without ever being held in memory.
    """
    count, size, sample, last = 0, 0, b"", b""
    with open_file() as file:
        while block := file.read(BLOCK) + file.readline(BLOCK):
            lines = block.count(b"\n") or block.count(b"\r")
            if not lines and len(block) >= BLOCK:
                raise InputError(f"{name} is not a table: it runs for megabytes without a line break.")
            count, size, last = count + lines, size + len(block), block[-4:]
            if count > LIMITS["rows"] + HEAD_ROWS:
                raise InputError(f"{name} has more than {LIMITS['rows']:,} rows, which is the limit.")
            if size > 50 * LIMITS["cells"]:
                raise InputError(f"{name} is too large: the limit is {LIMITS['cells']:,} cells.")
            if not sample and (b"\0" in block[:8] or block.startswith((b"\xff\xfe", b"\xfe\xff"))):
                sample = block[:4096]  # several bytes to a letter, so it cannot be cut at line breaks
            elif not sample and not block.isascii():
                sample = b"\n".join(islice((line for line in block.splitlines() if not line.isascii()), 200))
                sample += b"\n"
    return count, sample, last.rstrip(b"\0").endswith((b"\n", b"\r"))


def find_encoding(sample: bytes, format: Format) -> str:
    said = format.encoding
    if said and "encoding" not in format.from_training:
        return said
    found = chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] or ""
    # Unicode can be told from a code page for sure, but not one code page from another.
    is_sure = found.lower().startswith("utf") or str(said).lower().startswith(("utf-8", "utf8"))
    return found if is_sure or not said else said


def _given_separator(text: str) -> str:
    separator = _SEPARATOR_NAMES.get(text.lower(), text)
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise InputError(f"--separator must be one plain character or 'tab', not {text!r}.")
    return separator


def find_separator(lines: list[str], header: bool | None) -> str:
    """The first that splits most lines. csv.Sniffer is thrown by titles and by decimal commas."""
    if lines and (declared := re.fullmatch(r'"?sep=([ -~\t])"?\n', lines[0])):
        return declared[1]
    lines = [line for line in lines if line.strip()]
    lines = [line for line in lines if not is_comment([line])] or lines
    body = lines[len(lines) // 2 :][-30:]

    def widths(some_lines: list[str], separator: str) -> list[int]:
        return [len(split(line, separator)) for line in some_lines]

    for separator in "\t;|, ":
        found = widths(body, separator)
        in_header = widths(lines[:1], separator) > [1]
        if 2 * sum(width > 1 for width in found) <= len(found) and not (
            in_header and separator != " " and max(found) > 1
        ):
            continue
        if (
            separator != ","
            and not in_header
            and len(set(commas := widths(lines, ","))) == 1
            and commas[0] > 1
        ):
            return ","  # the other mark is within cells
        if separator in ", " and header and not in_header and max(found) == 2:
            rows = (split(line, separator) for line in lines[: len(lines) // 2 + 1])
            if not any(len(row) > 1 and "text" in map(cell_kind, row) for row in rows):
                return "\t"  # a single column, of decimal commas or of dates with their times
        return separator
    return "\t"
