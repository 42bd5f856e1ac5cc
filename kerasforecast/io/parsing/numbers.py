"""Numbers as people write them: either decimal mark, grouped thousands, a unit, or a word in their place."""

from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# Words that say nothing about whether a column holds numbers or labels.
NO_VALUE = r"(?i)^(|-+|–|—|\.|\?+|na|n/a|n\.a\.|nan|nat|<na>|null|none|nil|missing|\\n|#[a-z/0 ]+[!?]?)$"
STATUS = (
    r"(?i)^(bad|bad (input|data|value|quality)|no (data|sample|result|value)|i/o timeout|comm fail"
    r"|calc failed|intf shut|shutdown|scan off|pt created|configure|not connect(ed)?|out of serv(ice)?"
    r"|(over|under) ?range|invalid|error|err|\[-\d+\].*)$"
)
_EXPONENT = r"([eE][+-]?\d+)?$"
PLAIN = r"^-?\d+([.,]\d+)?" + _EXPONENT
POINT = r"^[+-]?((\d+|[1-9]\d{0,2}(,\d{3})+|[1-9]\d?(,\d\d)+,\d{3})(\.\d*)?|\.\d+)" + _EXPONENT
COMMA = r"^[+-]?((\d+|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?|,\d+)" + _EXPONENT
_UNIT = r"^(?P<before>[$€£¥]?) ?(?P<number>[+-]?[\d.,]*\d)(?P<after> ?[%€$£°][CF]?| [\pL][\pL/²³23]{0,6}|)$"


@dataclass
class Numbers:
    values: np.ndarray
    is_word: np.ndarray | None = None  # the cells that held something other than a number or a blank
    mostly_words: bool = False
    unit: str = ""
    # Cells such as 1.234 or 1,234 that nothing settles. They were read with a decimal point.
    doubtful: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))


def matches(cells: pa.Array, pattern: str) -> np.ndarray:
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def decimal_mark(cells: pa.Array) -> str | None:
    """The mark that most of the telling cells use, if any cell tells."""
    point, comma = matches(cells, POINT), matches(cells, COMMA)
    lead = int((point & ~comma).sum()) - int((comma & ~point).sum())
    return None if lead == 0 else "." if lead > 0 else ","


def parse_numbers(cells: pa.Array, decimal: str | None, usual: str | None) -> Numbers:
    """`decimal` is the mark that the user insists on; `usual` is that of the file's other cells."""
    if (decimal or usual) == ".":
        try:
            plain = pc.if_else(pc.equal(cells, ""), None, cells).cast(pa.float64())
            return Numbers(plain.to_numpy(zero_copy_only=False))
        except pa.ArrowInvalid:
            pass
    encoded = pc.dictionary_encode(cells)
    rows = encoded.indices.to_numpy()
    text, unit = _bare(encoded.dictionary)
    point, comma = matches(text, POINT), matches(text, COMMA)
    doubtful = np.zeros(len(text), bool)
    if decimal:
        by_comma = comma & (decimal == ",")
        point = point & (decimal == ".")
    else:
        by_comma, doubtful = _read_with_comma(text, point, comma, usual)
    values = np.full(len(text), np.nan)
    for chosen, group, mark in ((point & ~by_comma, ",", "."), (by_comma, ".", ",")):
        plain = pc.replace_substring(pc.replace_substring(text.filter(chosen), group, ""), mark, ".")
        values[chosen] = plain.cast(pa.float64()).to_numpy()

    others = np.flatnonzero(np.isnan(values))
    words = text.take(others)
    for pattern, value in (("true", 1), ("false", 0), (r"[+-]?(inf|infinity|∞)", np.inf)):
        values[others[matches(words, f"(?i)^{pattern}$")]] = value
    is_word, is_label = np.isnan(values), np.isnan(values)
    is_word[others[matches(words, "(?i)^(nan)?$")]] = False
    is_label[others[matches(words, NO_VALUE) | matches(words, STATUS)]] = False
    is_number = ~np.isnan(values)
    # A sensor that is down most of the time still shows many numbers and few words.
    mostly_words = is_label[rows].sum() > is_number[rows].sum() and is_number.sum() < 5 * is_label.sum()
    return Numbers(values[rows], is_word[rows], bool(mostly_words), unit, np.flatnonzero(doubtful[rows]))


def _read_with_comma(
    text: pa.Array, point: np.ndarray, comma: np.ndarray, usual: str | None
) -> tuple[np.ndarray, np.ndarray]:
    """Which cells have a decimal comma, and which cannot be told."""
    only_point, only_comma, both = point & ~comma, comma & ~point, point & comma
    has_point, has_comma = matches(text, r"\."), matches(text, ",")
    if only_point.any() and only_comma.any():
        # Both marks are decimal marks here, unless one is also seen grouping thousands.
        groups_by_point, groups_by_comma = (only_comma & has_point).any(), (only_point & has_comma).any()
        either = (has_point & groups_by_point) | (has_comma & ~groups_by_comma)
        return only_comma | (both & either), np.zeros_like(both)
    mark = "." if only_point.any() else "," if only_comma.any() else usual
    if mark is None and matches(text, r"^\d{3}$").any() and matches(text, r"^\d+,\d\d0$").any():
        mark = "."  # whoever writes 950 bare would not write a decimal fraction as 1,230
    return comma & (mark == ","), both & (has_point | has_comma) & (mark is None)


def _bare(text: pa.Array) -> tuple[pa.Array, str]:
    """Strip what surrounds the digits, and return the unit if all cells that have one agree."""
    if matches(text, "[０-９]").any():
        text = pc.utf8_normalize(text, "NFKC")
    for pattern, replacement in (
        (r"^'", ""),
        (r"^[−–]([\d.,])", r"-\1"),
        (r"(\d)[ '’\x{a0}\x{202f}\x{2009}](\d{3})", r"\1\2"),
        (r"(\d)[ '’\x{a0}\x{202f}\x{2009}](\d{3})", r"\1\2"),  # matches cannot overlap, so twice
        (r"^\(([$€£¥]?)([\d.,]+)\)$", r"\1-\2"),
        (r"^([\d.,]*\d)-$", r"-\1"),
        (r"^-([$€£¥])", r"\1-"),
        (r"\x{a0}", " "),
    ):
        text = pc.replace_substring_regex(text, pattern, replacement)
    if not matches(text, r"^[$€£¥]|\d ?[%€$£°]|\d \pL").any():
        return text, ""
    parts = pc.extract_regex(text, _UNIT)
    before, number, after = parts.flatten()
    units = pc.utf8_trim_whitespace(pc.binary_join_element_wise(before, after, ""))
    found = [unit for unit in units.unique().to_pylist() if unit]
    return (pc.coalesce(number, text), found[0]) if len(found) == 1 else (text, "")
