"""A graph's file as text, and the choice among the networks in it."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path

from kerasforecast.core.notes import Notes
from kerasforecast.core.options import listed
from kerasforecast.core.wording import key, some
from kerasforecast.errors import InputError
from kerasforecast.io.graphs.options import GraphOptions
from kerasforecast.io.sources.open import opener
from kerasforecast.io.sources.text_file import BLOCK, find_encoding
from kerasforecast.limits import LIMITS


def check_bytes(size: int, name: str) -> None:
    if size > (limit := 200 * LIMITS["edges"] + BLOCK):
        raise InputError(f"{name} is too large: the limit is {limit / 1e9:.0f} GB when unpacked.")


class Choice:
    """The values of --network. Each choice uses one up: first a file in an archive, then a network in it."""

    def __init__(self, options: GraphOptions) -> None:
        self.wanted = [str(each) for each in listed(options.network)]

    def asks_for(self, name: str) -> bool:
        return bool(self.wanted) and key(self.wanted[0]) in (key(name), key(name.rpartition("/")[2]))

    def among(self, names: Sequence[str], where: str) -> int:
        """By name, by number from 1, or by a part of the name."""
        if len(names) == 1:
            del self.wanted[: self.asks_for(names[0])]
            return 0
        for fits in (
            lambda place: self.asks_for(names[place]),
            lambda place: self.wanted[0] == str(place + 1),
            lambda place: key(self.wanted[0]) in key(names[place]),
        ):
            if self.wanted and len(found := list(filter(fits, range(len(names))))) == 1:
                del self.wanted[0]
                return found[0]
        menu = some([f"{place} {name[:80]!r}" for place, name in enumerate(names, 1)], 20)
        raise InputError(
            f"{where} holds {len(names):,} networks: {menu}. Give --network with the name or number of one."
        )


class GraphFile:
    def __init__(self, path: Path, options: GraphOptions, choice: Choice) -> None:
        self.name, self.open, self.options, self.choice = path.name, opener(path), options, choice
        self.suffix = Path(path.name.lower().removesuffix(".gz")).suffix
        self.notes = Notes()
        with self.open() as file:
            self._start = file.read(1 << 16)
        # Enough to tell a format by, in any encoding: the marks of each are ASCII.
        self.head = re.sub(rb"\r\n?", b"\n", self._start.replace(b"\0", b"")).decode("ascii", "ignore")

    def blocks(self) -> Iterator[str]:
        """The text, a few megabytes of whole lines at a time."""
        size = 0
        with self.open() as raw, io.TextIOWrapper(raw, self._encoding) as file:
            while block := file.read(BLOCK) + file.readline(64 * BLOCK):
                yield block if size else block.lstrip("\ufeff")
                size += len(block)

    @cached_property
    def _encoding(self) -> str:
        """What an XML file says of itself counts as the training file's encoding does."""
        format = self.options
        declared = re.match(r"""\s*<\?xml[^>]*encoding=["']((?!utf)[\w.-]+)""", self.head, re.IGNORECASE)
        if declared and (not format.encoding or "encoding" in format.from_training):
            format = replace(format, encoding=declared[1], from_training=frozenset({"encoding"}))
        encoding = find_encoding(self._sample(), format)
        if not encoding:
            raise InputError(f"{self.name} is not text. If it is, give its --encoding.")
        try:
            "".encode(encoding)
        except LookupError:
            raise InputError(
                f"{encoding!r} is not a text encoding. Give --encoding, such as utf-8."
            ) from None
        if not encoding.lower().startswith(("utf", "ascii")) and not format.encoding:
            self.notes.add(f"Read {self.name} as {encoding}; if names look wrong, give --encoding.", True)
        return encoding

    def _sample(self) -> bytes:
        """Some of the names that are not ASCII. A file past the limit is refused before it is parsed."""
        size, sample = 0, self._start[:4096] if b"\0" in self._start[:8] else b""
        with self.open() as file:
            while block := file.read(BLOCK) + file.readline(BLOCK):
                check_bytes(size := size + len(block), self.name)
                if not sample and not block.isascii():
                    names = (name for name in re.split(rb'[<>"\r\n]', block) if not name.isascii())
                    sample = b"\n".join(islice(names, 200)) + b"\n"
        return sample
