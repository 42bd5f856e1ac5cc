"""A directed graph, in one form whatever it was read from."""

import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array

from kerasforecast.core.notes import Notes
from kerasforecast.core.wording import counted, quoted
from kerasforecast.errors import InputError
from kerasforecast.limits import check_limit

_WHOLE_NUMBER = re.compile(r"\d+")


@dataclass(eq=False)
class Graph:
    """Nodes are numbered in the order of their ids, so that nothing depends on the order of a file's rows."""

    name: str
    ids: np.ndarray  # as the user gave them
    edges: np.ndarray  # int32 [edges, 2]: distinct (source, target) pairs, sorted, with any self-loops
    weights: np.ndarray  # the sum over an edge's repeats; each counts 1 if no weights were read
    notes: Notes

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
    def names(self) -> pd.Index:
        """The ids as text, which is how labels are matched to them."""
        return pd.Index([str(node) for node in self.ids], dtype=object)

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
    weights: np.ndarray | None
    directed: bool
    notes: Notes


def build_graph(listing: Listing, reverse: bool = False) -> Graph:
    check_limit("nodes", len(listing.ids), listing.name)
    check_limit("edges", len(listing.sources), listing.name)
    ids, number = _in_order(listing)
    sources, targets = number[listing.sources], number[listing.targets]
    if (sources == targets).all():
        what = "only self-loops" if len(sources) else "no edges"
        raise InputError(f"{listing.name} has {what}. Ranking needs at least one edge between two nodes.")
    weights = np.ones(len(sources)) if listing.weights is None else listing.weights
    if reverse:
        sources, targets = targets, sources

    notes = Notes(listing.notes)
    keys = sources * len(ids) + targets
    if repeats := len(keys) - len(pd.unique(keys)):
        notes.add(f"Merged {counted(repeats, 'repeated edge')}.", routine=True)
    if not listing.directed:
        notes.add("The graph is undirected, so each edge runs both ways.", routine=True)
        back = sources != targets
        keys, weights = (
            np.append(keys, (targets * len(ids) + sources)[back]),
            np.append(weights, weights[back]),
        )
    keys, merged = np.unique(keys, return_inverse=True)
    check_limit("edges", len(keys), listing.name)
    edges = np.column_stack(np.divmod(keys, len(ids))).astype(np.int32)
    return Graph(listing.name, ids, edges, np.bincount(merged, weights), notes)


def _in_order(listing: Listing) -> tuple[np.ndarray, np.ndarray]:
    """The ids, with whole numbers by size and then the rest as text, and each old position's new one."""
    names = [str(node) for node in listing.ids]
    index = pd.Index(names, dtype=object)
    if index.has_duplicates:
        twice = index[index.duplicated()].unique().tolist()
        raise InputError(f"{listing.name} has several nodes called {quoted(twice)}. Give each its own id.")
    keys = [(len(name) if _WHOLE_NUMBER.fullmatch(name) else np.inf, name) for name in names]
    order = np.array(sorted(range(len(keys)), key=keys.__getitem__), dtype=np.int64)
    return np.fromiter(listing.ids, object, len(names))[order], np.argsort(order)
