"""Pajek's networks (.net) and projects (.paj)."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from kerasforecast.core.wording import quoted
from kerasforecast.errors import InputError
from kerasforecast.io.graphs.edge_values import EdgeValues
from kerasforecast.io.graphs.files import GraphFile
from kerasforecast.io.graphs.formats.words import Lines, Words, as_numbers, read_lines, unescaped
from kerasforecast.io.graphs.graph import Listing, best_ids
from kerasforecast.io.parsing.numbers import matches
from kerasforecast.limits import check_limit

_LINKS = ("arcs", "edges", "arcslist", "edgeslist", "matrix")
_NOT_NETWORKS = ("partition", "vector", "permutation", "cluster", "hierarchy")
_VERTEX = r'^(?P<number>\d{1,15})(?:\s+(?:"(?P<quoted>.*?)"(?:[\s\d]|$)|(?P<bare>\S+))|\s|$)'


class Section(NamedTuple):
    kind: str
    rest: str  # of its heading
    heading: Lines
    lines: Lines


@dataclass
class Network:
    name: str
    vertices: Section
    links: list[Section] = field(default_factory=list)


class Links(NamedTuple):
    sources: np.ndarray
    targets: np.ndarray
    weights: np.ndarray
    directed: np.ndarray
    relations: np.ndarray  # 0 where none is given
    lines: np.ndarray


def read_pajek(file: GraphFile) -> Listing:
    networks = _networks(read_lines(file, "[%#]|/\\*"))
    if not networks:
        raise InputError(f"{file.name} cannot be read as Pajek: it has no network with *Vertices and edges.")
    network = networks[file.choice.among([each.name for each in networks], file.name)]
    sizes = [int(size) for size in re.findall(r"\d{1,18}", network.vertices.rest.partition("%")[0])]
    if not sizes:
        network.vertices.heading.refuse(np.array([0]), "does not say how many vertices there are.")
    check_limit("nodes", sizes[0], file.name)
    numbers, labels = _vertices(network.vertices.lines, sizes[0])
    parts = [
        _matrix(section, sizes) if section.kind == "matrix" else _pairs(section, numbers)
        for section in network.links
    ]
    links = _one_relation(Links(*map(np.concatenate, zip(*parts, strict=True))), network, file)
    # Pajek counts a link with no value as 1.
    weights = (
        {"weight": lambda: np.nan_to_num(links.weights, nan=1)} if np.isfinite(links.weights).any() else {}
    )
    values = EdgeValues(dict(weights), lambda edge: f"line {links.lines[edge]}")
    ids = best_ids(numbers.tolist(), {"label": labels}, file.notes)
    return Listing(file.name, ids, links.sources, links.targets, values, links.directed, file.notes)


def _networks(lines: Lines) -> list[Network]:
    """A project also holds partitions and the like, each with *Vertices of its own."""
    networks: list[Network] = []
    starts = np.flatnonzero(matches(lines.text, r"^\*")).tolist()
    name, within = "", True
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=False):
        kind, rest = re.findall(r"(?s)\*\s*([a-zA-Z]*)\s*(.*)", lines.text[start].as_py())[0]
        section = Section(kind.lower(), rest, lines[start : start + 1], lines[start + 1 : end])
        if section.kind in ("network", *_NOT_NETWORKS):
            name, within = rest, section.kind == "network"
        elif section.kind == "vertices" and within:
            networks.append(Network(name, section))
        elif section.kind in _LINKS and networks:
            networks[-1].links.append(section)
        elif within and len(section.lines) and section.kind != "description":
            section.heading.refuse(np.array([0]), "starts a part that is unknown, or comes before *Vertices.")
    return [network for network in networks if network.links]


def _vertices(lines: Lines, size: int) -> tuple[pd.Index, list[str]]:
    """Their numbers and labels. Pajek numbers from 1, but other programs that list them all may not."""
    found = pc.extract_regex(lines.text, _VERTEX)
    lines.refuse(np.flatnonzero(found.is_null()), "should start with the number of a vertex.")
    listed = pd.Index(found.field("number").cast("int64").to_numpy())
    lines.refuse(np.flatnonzero(listed.duplicated()), "lists a vertex for the second time.")
    numbers = listed.sort_values() if len(listed) == size else pd.RangeIndex(1, size + 1)
    places = numbers.get_indexer(listed)
    lines.refuse(np.flatnonzero(places < 0), f"lists a vertex that is not among the {size:,} of *Vertices.")
    labels = np.full(size, "", object)
    labels[places] = np.add(*(found.field(name).to_numpy(False) for name in ("quoted", "bare")))
    return numbers, list(map(unescaped, labels))


def _pairs(section: Section, vertices: pd.Index) -> Links:
    """A line holds two vertices and perhaps a value or, in a list, a vertex and all its neighbours."""
    lines, text = section.lines, section.lines.text
    relations = np.full(len(lines), _relation(section)[0])
    if (marked := matches(text, r"^\d{1,9}:")).any():
        relations[marked] = pc.extract_regex(text.filter(marked), r"^(?P<n>\d+)").field("n").cast("int64")
        text = pc.replace_substring_regex(text, r"^\d+:", "")
    words, is_list = Words(text), section.kind.endswith("list")
    lines.refuse(np.flatnonzero(words.counts < 2 - is_list), "should name two vertices.")
    named = (words.place < 2) | is_list
    line, place = words.line[named], words.place[named]
    numbers = np.abs(as_numbers(words.text.filter(named)))
    ends = vertices.astype(float).get_indexer(numbers)
    lines.refuse(line[ends < 0], f"names a vertex that is not among the {len(vertices):,} of *Vertices.")
    line = line[place > 0]
    weights = np.full(len(line), np.nan) if is_list else words.numbers_at(2)
    directed = np.full(len(line), section.kind.startswith("arcs"))
    sources, targets = ends[place == 0][line], ends[place > 0]
    return Links(sources, targets, weights, directed, relations[line], lines.numbers[line])


def _matrix(section: Section, sizes: list[int]) -> Links:
    """In a two-mode network, the rows are the first kind of vertex, and the columns are the second."""
    first = sizes[1] if len(sizes) > 1 and 0 < sizes[1] < sizes[0] else 0
    rows, columns = first or sizes[0], sizes[0] - first
    check_limit("cells", rows * columns, section.lines.name)
    words = Words(section.lines.text)
    entries = as_numbers(words.text)
    section.lines.refuse(words.line[~np.isfinite(entries)], "should hold only numbers.")
    if len(entries) != rows * columns:
        section.heading.refuse(np.array([0]), f"has {len(entries):,} entries, not {rows:,} x {columns:,}.")
    kept = np.flatnonzero(entries)
    sources, targets = np.divmod(kept, max(columns, 1))
    directed, relations = np.full(len(kept), not first), np.full(len(kept), _relation(section)[0])
    lines = section.lines.numbers[words.line[kept]]
    return Links(sources, targets + first, entries[kept], directed, relations, lines)


def _relation(section: Section) -> tuple[int, str]:
    found = re.match(r":\s*(\d{1,9})\s*(.*)", section.rest)
    return (int(found[1]), found[2].strip('"')) if found else (0, "")


def _one_relation(links: Links, network: Network, file: GraphFile) -> Links:
    """A network may have several kinds of link. All are read, unless --network picks one."""
    relations = np.unique(links.relations[links.relations > 0]).tolist()
    if len(relations) < 2:
        return links
    titles = {number: title for number, title in map(_relation, network.links) if title}
    names = [titles.get(number, str(number)) for number in relations]
    if not file.choice.wanted:
        file.notes.add(f"Read the relations {quoted(names, 20)} as one graph. --network picks one of them.")
        return links
    kept = links.relations == relations[file.choice.among(names, file.name)]
    return Links(*(values[kept] for values in links))
