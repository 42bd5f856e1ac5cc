"""Lines split into words, all at once, for the formats that have a line for each edge or node."""

import re
from dataclasses import dataclass
from html.entities import html5

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from kerasforecast.errors import InputError
from kerasforecast.io.graphs.files import GraphFile
from kerasforecast.io.parsing.numbers import matches
from kerasforecast.limits import LIMITS, check_limit

_ENTITY = re.compile(r"&(?:#(\d{1,7})|#[xX]([0-9a-fA-F]{1,6})|(\w{1,32}));")
NUMBER = r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?"


@dataclass
class Lines:
    name: str
    text: pa.Array  # trimmed
    numbers: np.ndarray  # in the file, from 1

    def __len__(self) -> int:
        return len(self.text)

    def __getitem__(self, part: slice) -> Lines:
        return Lines(self.name, self.text[part], self.numbers[part])

    def refuse(self, bad: np.ndarray, cause: str) -> None:
        """`bad` holds the positions of any lines that are wrong."""
        if len(bad):
            line = self.text[bad[0]].as_py()[:80]
            raise InputError(f"Line {self.numbers[bad[0]]} of {self.name}, {line!r}, {cause}")


def read_lines(file: GraphFile, comment: str) -> Lines:
    """Without those that are empty, or match the pattern `comment`."""
    parts, count = [pa.array([], pa.large_string())], 0
    for block in file.blocks():
        count += block.count("\n")
        if count > (limit := LIMITS["edges"] + 2 * LIMITS["nodes"] + 1000):
            raise InputError(f"{file.name} has more than {limit:,} lines, which is the limit.")
        lines = pc.split_pattern(pa.array([block.removesuffix("\n")], pa.large_string()), "\n").flatten()
        parts.append(pc.utf8_trim(lines, " \t\f\0\x1a\xa0\ufeff"))
    text = pa.concat_arrays(parts)
    kept = ~matches(text, f"^$|^(?:{comment})")
    return Lines(file.name, text.filter(kept), np.flatnonzero(kept) + 1)


class Words:
    """`text` holds all words end to end, `line` each one's line, and `place` its place there, from 0."""

    def __init__(self, lines: pa.Array, separator: str = " ") -> None:
        split = pc.ascii_split_whitespace(lines) if separator == " " else pc.split_pattern(lines, separator)
        text = pc.ascii_trim_whitespace(split.flatten())
        check_limit("cells", len(text))
        filled = pc.not_equal(text, "")
        self.text = text.filter(filled)
        self.line = pc.list_parent_indices(split).filter(filled).to_numpy()
        self.counts = np.bincount(self.line, minlength=len(lines))
        self.starts = np.cumsum(self.counts) - self.counts
        self.place = np.arange(len(self.line)) - self.starts[self.line]

    def numbers_at(self, place: int) -> np.ndarray:
        """For each line. NaN if it has no number there."""
        numbers = np.full(len(self.counts), np.nan)
        numbers[self.counts > place] = as_numbers(self.text.filter(self.place == place))
        return numbers


def as_numbers(words: pa.Array) -> np.ndarray:
    """NaN for a word that is none."""
    try:
        numbers = words.cast(pa.float64())
    except pa.ArrowInvalid:
        words = pc.replace_substring(words, ",", ".")
        numbers = pc.if_else(matches(words, f"^{NUMBER}$"), words, None).cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False)


def unescaped(text: str) -> str:
    """With entities such as &#233; decoded. Unlike HTML's, they must end in a semicolon."""
    return _ENTITY.sub(_character, text)


def _character(entity: re.Match[str]) -> str:
    if entity[3]:
        return html5.get(f"{entity[3]};", entity[0])
    code = int(entity[1]) if entity[1] else int(entity[2], 16)
    return chr(code) if 0 < code < 0xD800 or 0xE000 <= code < 0x110000 else entity[0]
