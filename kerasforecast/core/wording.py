"""Comparing names, and putting them into messages."""

import difflib
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import SupportsInt


@lru_cache(maxsize=8192)
def key(name: str) -> str:
    """A name without its case and spacing, so that 'Oil rate' and 'OIL_RATE' are the same column."""
    return re.sub(r"[\s_\u200b\ufeff]+", "", unicodedata.normalize("NFKC", name)).casefold()


def one_spelling(names: Sequence[str]) -> list[str]:
    """Names that differ only invisibly, by a no-break space or how an accent is stored, become one.

    A name with no such twin stays as it was typed.
    """
    plain = {
        name: unicodedata.normalize("NFC", name).replace("\xa0", " ").rstrip("\0")
        for name in names
        if not name.isascii() or name.endswith("\0")
    }
    if not plain:
        return list(names)
    spellings = Counter(plain.get(name, name) for name in names)
    return [plain[name] if name in plain and spellings[plain[name]] > 1 else name for name in names]


def counted(count: SupportsInt, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def some(items: Sequence[object], most: int = 5) -> str:
    """'a, b and c', or the first few and how many more."""
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def quoted(names: Sequence[object], most: int = 5) -> str:
    return some([repr(str(name)[:80]) for name in names], most)


def did_you_mean(name: object, choices: Iterable[str]) -> str:
    """A sentence with the nearest choices and a space before it, or nothing if none is near."""
    wanted, by_key = key(str(name)), {key(choice): choice for choice in choices}
    near = difflib.get_close_matches(wanted, by_key, 3) or [other for other in by_key if wanted in other][:3]
    return f" Did you mean {' or '.join(repr(by_key[other]) for other in near)}?" if near else ""
