"""GML: keys, each followed by a number, a quoted string, or more keys in square brackets."""

import re
from collections.abc import Callable, Iterator
from itertools import chain
from typing import Any

from kerasforecast.errors import InputError
from kerasforecast.io.graphs.files import GraphFile
from kerasforecast.io.graphs.formats.records import Records, chosen
from kerasforecast.io.graphs.formats.words import unescaped
from kerasforecast.io.graphs.graph import Listing

_COMMENT = re.compile(r'(?m)^((?:[^"#\n]++|"[^"\n]*+")*+)#.*')
_ID_NAMES = ("name", "label")
_YES = ("1", "true")


class _Malformed(Exception):
    pass


def read_gml(file: GraphFile) -> Listing:
    networks: list[Records] = []
    tokens = chain.from_iterable(_tokens(file, lambda: networks[-1].settle() if networks else None))
    try:
        for name in tokens:
            if next(tokens) != "[":
                continue
            if name.lower() == "graph":
                networks.append(Records(file))
                _graph(tokens, networks[-1])
            else:
                _skip(tokens)
    except StopIteration:
        cause = "it ends before a bracket or a quotation mark is closed"
    except _Malformed as error:
        cause = str(error)
    else:
        return chosen(networks, file, "GML").listing(_ID_NAMES, {}, _typed)
    raise InputError(f"{file.name} cannot be read as GML: {cause}.")


def _tokens(file: GraphFile, after_block: Callable[[], None]) -> Iterator[list[str]]:
    """A string keeps its opening quotation mark, so that it is never taken for a bracket."""
    unclosed = ""
    for block in file.blocks():
        parts = (unclosed + (_COMMENT.sub(r"\1", block) if "#" in block else block)).split('"')
        unclosed = "" if len(parts) % 2 else '"' + parts.pop()
        for place, part in enumerate(parts):
            yield ['"' + part] if place % 2 else part.replace("[", " [ ").replace("]", " ] ").split()
        after_block()
    if unclosed:
        raise _Malformed("a quotation mark is never closed")


def _graph(tokens: Iterator[str], network: Records) -> None:
    """The graph's own `directed` may come after its edges, and an edge's overrules it."""
    directed, own = False, {}
    while (name := next(tokens)) != "]":
        if (value := next(tokens)) != "[":
            _check(name, value)
            if name == "directed":
                directed = _text(value).lower() in _YES
            elif name in ("name", "label"):
                network.name = _text(value)
        elif name == "edge":
            about = _record(tokens)
            if "source" not in about or "target" not in about:
                raise _Malformed(f"edge {len(network.directed) + 1} has no source or no target")
            if "directed" in about:
                own[len(network.directed)] = about.pop("directed").lower() in _YES
            network.ends += about.pop("source"), about.pop("target")
            network.directed.append(False)
            for name, value in about.items():
                if name != "id":
                    network.values[name] += len(network.directed), value
        elif name == "node":
            about = _record(tokens)
            if "id" not in about:
                raise _Malformed(f"node {len(network.nodes) + 1} has no id")
            network.nodes.append((about["id"], {key: about.get(key) for key in _ID_NAMES}))
        else:
            _skip(tokens)
    network.directed = [own.get(edge, directed) for edge in range(len(network.directed))]


def _record(tokens: Iterator[str]) -> dict[str, Any]:
    about: dict[str, Any] = {}
    for name in tokens:
        if name == "]":
            return about
        value = next(tokens)
        if value == "[":
            _skip(tokens)
        elif value == "]" or name == "[":
            _check(name, value)
        else:
            about[name] = _text(value) if value[0] == '"' else value
    raise StopIteration


def _check(name: str, value: str) -> None:
    if value == "]" or name == "[":
        raise _Malformed(f"a key or a value is missing at {name[:40] + ' ' + value[:40]!r}")


def _skip(tokens: Iterator[str]) -> None:
    depth = 1
    while depth:
        token = next(tokens)
        depth += (token == "[") - (token == "]")


def _typed(id: str) -> int | str:
    return int(id) if re.fullmatch(r"0|-?[1-9][0-9]{0,17}", id) else id


def _text(token: str) -> str:
    return unescaped(token.removeprefix('"'))
