"""Where a table starts: title rows above the header, unit rows under it, and totals at the foot."""

import re
from collections import Counter
from dataclasses import dataclass, field
from unicodedata import normalize

from kerasforecast.core.wording import key
from kerasforecast.io.parsing.numbers import NO_VALUE, STATUS
from kerasforecast.io.parsing.times import LOOKS_LIKE_DATE, is_time_name

HEAD_ROWS = 200  # the layout is worked out from this many rows

_NUMBER = re.compile(r"[-+−($€£]*[.,]?\d[\d.,'’\s]*([eE][-+]?\d+)?\s?[%€)]?")
_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|-+|%|[°º].?|deg ?[cf]?|.{1,5}/.{1,4}|[kmg]?(w|wh|v|a|pa|g|m|s|l|hz)|s?m[23²³]|[cfkht]"
    r"|m?bar[ag]?|psi[ag]?|ppm|rpm|hrs?|min|days?|bbl|stb|m*[s]?cf|units?|utc|[ymdhs:/. -]{6,}"
)
_HEADER_WORDS = re.compile(
    r"(source|target|from|to|src|dst|dest|destination|origin|node|vertex|id|name|weight|label|value|sender"
    r"|receiver|recipient|follower|followee|parent|child|well|injector|producer)(node|id|name)*[12ab]?"
)
_FOOTER = re.compile(
    r"(?i)((grand )?totals?|sum|summe|gesamt|average|avg|mean|min(imum)?|max(imum)?|count"
    r"|итого|合计|总计)\s*:?"
)


@dataclass
class HeaderPosition:
    header: int | None  # indices into the rows that were looked at
    start: int
    units: list[int] = field(default_factory=list)
    comments: bool = False  # whether the file opens with comment lines, and so may have more below


def cell_kind(cell: str) -> str:
    if re.match(NO_VALUE, cell):
        return ""
    if re.match(LOOKS_LIKE_DATE, cell):
        return "time"
    return (
        "number" if _NUMBER.fullmatch(normalize("NFKC", cell)) else "" if re.match(STATUS, cell) else "text"
    )


def is_comment(row: list[str]) -> bool:
    return bool(row) and row[0].startswith(("#", "%")) and row[0].upper() != "#N/A"


def is_footer(row: list[str], width: int) -> bool:
    """A line of totals, or a remark on its own under a table of several columns."""
    filled = [cell for cell in row if cell]
    if not filled or _FOOTER.fullmatch(filled[0]):
        return bool(filled) and all(cell_kind(cell) != "time" for cell in filled)
    return width > 1 and len(filled) == 1 and cell_kind(filled[0]) == "text" and " " in filled[0]


def find_layout(rows: list[list[str]], header: bool | None) -> HeaderPosition:
    """`header` is True if one is expected, None if there may be one, and False if there is none."""
    filled = [i for i, row in enumerate(rows) if any(row)]
    if not filled:
        return HeaderPosition(None, len(rows))
    # Ids such as #12 go on all through a file, as comments do not.
    marked_ids = sum(bool(re.match(r"[#%]\w", rows[i][0])) for i in filled[len(filled) // 2 :]) > 1
    if header is None:  # or they come up again at the other end of an edge
        others = {cell for row in rows for cell in row[1:]}
        marked_ids |= any(re.match(r"[#%]\w", rows[i][0]) and rows[i][0] in others for i in filled)
    plain = [i for i in filled if not is_comment(rows[i]) or (marked_ids and rows[i][0][1:2].isalnum())]
    layout = _find_start(rows, filled, plain or filled, header)
    layout.comments = bool(plain) and plain[0] != filled[0] and not marked_ids
    return layout


def _find_start(
    rows: list[list[str]], filled: list[int], plain: list[int], header: bool | None
) -> HeaderPosition:
    if header is False:
        return HeaderPosition(None, plain[0])
    body = [rows[i] for i in plain[len(plain) // 2 :][-30:]]
    kinds = _column_kinds(body)
    width = max(Counter(_count(row) for row in body).most_common(1)[0][0], 1)
    is_data = [_is_data(rows[i], kinds) for i in plain] + [True]
    starts = (i for n, i in enumerate(plain) if is_data[n] and (is_data[n + 1] or _count(rows[i]) >= width))
    start = next(starts, None)
    if start is None:  # nothing but words, so only the words themselves can tell
        top = next(i for i in plain if _count(rows[i]) >= width)
        named = header or any(_HEADER_WORDS.fullmatch(key(cell)) for cell in rows[top])
        return HeaderPosition(top, top + 1) if named else HeaderPosition(None, top)

    above = [i for i in (filled if header else plain) if i < start and 2 * _count(rows[i]) > width]
    above = [i for i in above if i in plain] or [i for i in above[-1:] if len(rows[i]) == len(rows[start])]
    if header and not above:  # too narrow for the rows, which the reader will say
        above = [i for i in plain if i == start - 1 and _count(rows[i]) > 1]
    if not above:
        numbered = rows[start] in ([str(n + base) for n in range(len(rows[start]))] for base in (0, 1))
        return HeaderPosition(start, start + 1) if header and numbered else HeaderPosition(None, start)
    top = _best_header(rows, above, kinds)
    if header is None and any(set(rows[top]) & set(rows[i]) - {""} for i in plain if i >= start):
        return HeaderPosition(None, top)  # its cells come up again below, so they are ids
    units = [i for i in range(top + 1, start) if _describes(rows[i], kinds)]
    return HeaderPosition(top, top + 1, units if header else [])


def _count(row: list[str]) -> int:
    return sum(map(bool, row))


def _column_kinds(body: list[list[str]]) -> dict[int, str]:
    """The columns that hold numbers or times. If any holds times, those alone tell data from headings."""
    kinds = {}
    for column in range(max(map(len, body))):
        seen = Counter(cell_kind(row[column]) for row in body if column < len(row))
        for kind in ("number", "time"):
            if seen[kind] > seen["text"] + seen["number" if kind == "time" else "time"]:
                kinds[column] = kind
    return kinds


def _is_data(row: list[str], kinds: dict[int, str]) -> bool:
    seen = [(cell_kind(row[column]), kind) for column, kind in kinds.items() if column < len(row)]
    times = [found == "time" for found, kind in seen if found and kind == "time"]
    if times and any(times):
        return True
    agree = [found == kind for found, kind in seen if found]
    return not times and 2 * sum(agree) > len(agree)


def _describes(row: list[str], kinds: dict[int, str]) -> bool:
    """Whether a row under the header holds units or descriptions, and is not just data with gaps."""
    seen = [cell_kind(row[column]) for column in kinds if column < len(row)]
    if any(row) and all(_UNIT.fullmatch(cell) and cell_kind(cell) != "number" for cell in row if cell):
        return True
    return seen.count("text") > seen.count("number") + seen.count("time")


def _best_header(rows: list[list[str]], candidates: list[int], kinds: dict[int, str]) -> int:
    def cells_over(i: int, kind: str) -> list[str]:
        return [cell for column, cell in enumerate(rows[i]) if kinds.get(column) == kind]

    # A header says "time" over the times, and has words over the numbers.
    candidates = [i for i in candidates if any(map(is_time_name, cells_over(i, "time")))] or candidates
    candidates = [
        i for i in candidates if all(_HEADER_WORDS.fullmatch(key(c)) for c in rows[i])
    ] or candidates
    candidates = [
        i for i in candidates if "number" not in map(cell_kind, cells_over(i, "number"))
    ] or candidates

    def names(i: int) -> int:
        return len({cell for cell in rows[i] if cell})

    def is_units(i: int) -> bool:
        return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in rows[i] if cell) >= _count(rows[i])

    best = candidates[0]
    for i in candidates[1:]:
        apart = not any(rows[i - 1])
        if is_units(i) and not apart and _count(rows[i]) <= _count(rows[best]) + 1:
            continue
        # A "Site, North" line above a table of two columns is as wide as the header.
        if names(i) > names(best) or (names(i) == names(best) and (apart or names(i) <= 2)):
            best = i
    return best
