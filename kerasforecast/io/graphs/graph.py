"""A directed graph, in one form whatever it was read from."""

import hashlib
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array

from kerasforecast.core.notes import Notes
from kerasforecast.core.wording import counted, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.graphs.edge_values import EdgeValues, choose_values
from kerasforecast.io.graphs.options import GraphOptions
from kerasforecast.limits import check_limit

_ENOUGH_PAIRS = 20  # to be in order by design, and not by chance


class Attribute(NamedTuple):
    """A column of a table of nodes, with an entry for each node."""

    text: np.ndarray  # as typed, with "" for a blank
    numbers: np.ndarray | None  # with NaN for a blank; None if the column holds words


@dataclass(eq=False)
class Graph:
    """Nodes are numbered in the order of their ids, so that nothing depends on the order of a file's rows."""

    name: str
    ids: np.ndarray  # as the user gave them
    edges: np.ndarray  # int32 [edges, 2]: distinct (source, target) pairs, sorted, with any self-loops
    weights: np.ndarray  # the sum over an edge's repeats; each counts 1 if no weights were read
    notes: Notes
    weighted: bool = False  # whether weights were read
    chances: np.ndarray | None = None  # of passing something on, if they were read
    attributes: dict[str, Attribute] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.ids)

    @cached_property
    def with_loops(self) -> csr_array:
        """The unweighted adjacency matrix: entry (i, j) is 1 for the edge i -> j."""
        return csr_array((np.ones(len(self.edges)), tuple(self.edges.T)), shape=(len(self), len(self)))

    @cached_property
    def adjacency(self) -> csr_array:
        """The same without self-loops."""
        return csr_array(self.with_loops - diags_array(self.with_loops.diagonal())).sorted_indices()

    @cached_property
    def adjacency_weights(self) -> np.ndarray:
        """The weight of each entry of `adjacency`."""
        return self.weights[self.edges[:, 0] != self.edges[:, 1]]

    @cached_property
    def adjacency_chances(self) -> np.ndarray | None:
        """The chance of each entry of `adjacency`."""
        return None if self.chances is None else self.chances[self.edges[:, 0] != self.edges[:, 1]]

    @cached_property
    def names(self) -> pd.Index:
        """The ids as text, which is how labels are matched to them."""
        return pd.Index([str(node) for node in self.ids], dtype=object)

    def find(self, ids: np.ndarray) -> np.ndarray:
        """Each id's position, or -1. Spaces around an id, and how an accent is stored, do not count."""
        positions = self.names.get_indexer(ids)
        if (missed := positions < 0).any():
            plain = {_plain(name): position for position, name in enumerate(self.names)}
            positions[missed] = [plain.get(_plain(id), -1) for id in ids[missed]]
        return positions

    @cached_property
    def fingerprint(self) -> str:
        """Of the ids and the edges, but not the weights."""
        return hashlib.sha256("\0".join(self.names).encode() + self.edges.tobytes()).hexdigest()


@dataclass
class Listing:
    """What a reader found, before it is tidied. `sources` and `targets` are positions in `ids`."""

    name: str
    ids: Sequence[Any]
    sources: np.ndarray
    targets: np.ndarray
    values: EdgeValues
    directed: bool | np.ndarray | None  # for all edges, or for each; None if the file does not say
    notes: Notes = field(default_factory=Notes)


def best_ids(own: Sequence[Any], names: Mapping[str, Sequence[Any]], notes: Notes) -> Sequence[Any]:
    """The first of the fullest `names` that tells all nodes apart. A node with none keeps its `own` id."""
    blanks = {name: sum(value is None or value == "" for value in values) for name, values in names.items()}
    for name in sorted(names, key=blanks.__getitem__):
        if blanks[name] < len(own):
            ids = [
                id if value is None or value == "" else value
                for id, value in zip(own, names[name], strict=True)
            ]
            if len(set(map(str, ids))) == len(ids):
                return ids
            notes.add(f"Several nodes have the same {name}, so it is not their id.")
    return own


def build_graph(listing: Listing, options: GraphOptions, weighted: bool | None) -> Graph:
    check_limit("nodes", len(listing.ids), listing.name)
    check_limit("edges", len(listing.sources), listing.name)
    ids, number = _in_order(listing)
    sources, targets = number[listing.sources], number[listing.targets]
    if (sources == targets).all():
        what = "only self-loops" if len(sources) else "no edges"
        raise InputError(f"{listing.name} has {what}. Ranking needs at least one edge between two nodes.")
    notes = Notes(listing.notes)
    weights, chances = choose_values(listing.values, options, weighted, listing.name, notes)
    if listing.directed is None and options.undirected is None and not options.reverse:
        _check_order(listing.name, ids, sources, targets)
    if options.reverse:
        sources, targets = targets, sources
    directed = True if listing.directed is None else listing.directed
    two_way = np.broadcast_to(np.logical_not(directed) | bool(options.undirected), len(sources))
    if two_way.all():
        notes.add("The graph is undirected, so each edge runs both ways.", routine=True)
    elif two_way.any():
        notes.add(f"The graph is mixed: {counted(int(two_way.sum()), 'edge')} run both ways.", routine=True)

    back = np.flatnonzero(two_way & (sources != targets))
    keys = np.append(sources * len(ids) + targets, targets[back] * len(ids) + sources[back])
    keys, merged = np.unique(keys, return_inverse=True)
    check_limit("edges", len(keys), listing.name)
    listed, mirrored = merged[: len(sources)], merged[len(sources) :]
    if repeats := len(sources) - int(np.count_nonzero(np.bincount(listed))):
        notes.add(f"Merged {counted(repeats, 'repeated edge')}.", routine=True)
    if chances is not None:
        # A tie that is listed from both of its ends is still one tie.
        chances = np.maximum(
            _any_try(listed, chances, len(keys)), _any_try(mirrored, chances[back], len(keys))
        )
    summed = np.bincount(merged, None if weights is None else np.append(weights, weights[back])).astype(float)
    edges = np.column_stack(np.divmod(keys, len(ids))).astype(np.int32)
    return Graph(listing.name, ids, edges, summed, notes, weights is not None, chances)


def _check_order(name: str, ids: np.ndarray, sources: np.ndarray, targets: np.ndarray) -> None:
    """Ties with no direction are often saved once each, with their ends in order.

    Chains, trees, and lists in which no node is at both ends are in order by nature.
    """
    apart = sources != targets
    sources, targets = sources[apart], targets[apart]
    sent, received = (np.bincount(ends, minlength=len(ids)) for ends in (sources, targets))
    if len(sources) < _ENOUGH_PAIRS or min(sent.max(), received.max()) < 2 or not (sent * received).any():
        return
    # Most lists are out of order within their first rows, which saves sorting the ids.
    for order in (_as_numbered, str, str.casefold, lambda id: (len(id), id)):
        if all(_one_way(ids, order, sources[:rows], targets[:rows]) for rows in (200, None)):
            raise InputError(
                f"Every pair in {name} is in the order of its ids, and none is listed both ways, as when "
                "ties with no direction are saved once. If they run both ways, give --undirected. If not, "
                "give --no-undirected."
            )


def _one_way(ids: np.ndarray, order: Callable[[str], Any], sources: np.ndarray, targets: np.ndarray) -> bool:
    nodes, ends = np.unique(np.append(sources, targets), return_inverse=True)
    keys = [order(str(id)) for id in ids[nodes]]
    first, second = np.argsort(sorted(range(len(keys)), key=keys.__getitem__))[ends].reshape(2, -1)
    return bool((first < second).all() or (first > second).all())


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\xa0", " ").strip()


def _as_numbered(name: str) -> tuple[float, str]:
    return len(name) if name.isdecimal() else np.inf, name


def _any_try(edge: np.ndarray, chances: np.ndarray, count: int) -> np.ndarray:
    """Each repeat of an edge is another try. This is the chance that any of them succeeds."""
    misses = np.ones(count)
    np.multiply.at(misses, edge, 1 - chances)
    return 1 - misses


def _in_order(listing: Listing) -> tuple[np.ndarray, np.ndarray]:
    """The ids, with whole numbers by size and then the rest as text, and each old position's new one."""
    names = [str(node) for node in listing.ids]
    index = pd.Index(names, dtype=object)
    if index.has_duplicates:
        twice = index[index.duplicated()].unique().tolist()
        raise InputError(f"{listing.name} has several nodes called {quoted(twice)}. Give each its own id.")
    keys = list(map(_as_numbered, names))
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.int64)
    return np.fromiter(listing.ids, object, len(names))[order], np.argsort(order)
