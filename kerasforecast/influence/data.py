"""A user's graphs and labels, read and checked."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from kerasforecast.errors import InputError
from kerasforecast.influence import sir
from kerasforecast.influence.labels import label_kind, read_labels, strength
from kerasforecast.influence.network import Network
from kerasforecast.influence.options import InfluenceOptions
from kerasforecast.io.graph import Graph
from kerasforecast.io.graphs import read_graph
from kerasforecast.io.options import Format
from kerasforecast.limits import check_limit


@dataclass(eq=False)
class Networks:
    """One graph or several. Arrays over nodes hold the graphs one after another."""

    members: list[Network]
    label_kind: str
    split_seed: int | None = None
    # Reads the graphs again with other labels. Set where they were read for ranking, which needs none.
    relabel: Callable[[str], "Networks"] | None = None

    @property
    def notes(self) -> list[str]:
        several = len(self.members) > 1
        return [
            type(note)(f"{name}: {note}") if several else note
            for name, network in zip(self.names, self.members, strict=True)
            for note in network.notes
        ]

    @property
    def names(self) -> list[str]:
        names = [network.graph.name for network in self.members]
        return names if len(set(names)) == len(names) else [f"{name} {n}" for n, name in enumerate(names, 1)]

    @cached_property
    def graph_of(self) -> np.ndarray:
        return np.repeat(np.arange(len(self.members), dtype=np.int32), [len(n.graph) for n in self.members])

    @property
    def labels(self) -> np.ndarray:
        return np.concatenate([network.labels for network in self.members])

    def feature(self, name: str) -> np.ndarray:
        return np.concatenate([network.feature(name) for network in self.members])

    def summary(self) -> dict[str, Any]:
        graphs = [network.graph for network in self.members]
        summary: dict[str, Any] = {"graphs": len(graphs)} if len(graphs) > 1 else {}
        summary |= {
            "nodes": sum(map(len, graphs)),
            "edges": sum(len(graph.edges) for graph in graphs),
            "self_loops": sum(len(graph.edges) - graph.adjacency.nnz for graph in graphs),
            "isolated_nodes": sum(len(graph) - len(np.unique(graph.edges)) for graph in graphs),
            "labels": self.label_kind,
        }
        if self.label_kind == "file":
            summary["labelled_nodes"] = int(self.members[0].labelled.sum())
        if self.label_kind == "sir":
            chances = [network.epidemic.infection for network in self.members]
            summary["infection"] = chances if len(chances) > 1 else chances[0]
        return summary

    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr((self.label_kind, self.split_seed)).encode())
        for network in self.members:
            digest.update(repr((network.graph.fingerprint, network.epidemic, network.runs)).encode())
            digest.update(b"" if network.given is None else network.given.tobytes())
        return digest.hexdigest()


def read(source: Any, options: InfluenceOptions) -> Networks:
    _check_numbers(options)
    kind = label_kind(options.labels)
    sources = list(source) if isinstance(source, list | tuple) else [source]
    if not sources:
        raise InputError("No graph was given.")
    if kind == "file" and len(sources) > 1:
        raise InputError("A table of labels goes with one graph. For several, use --labels sir or strength.")
    members: list[Network] = []
    for one in sources:
        members.append(_network(read_graph(one, options, weighted=kind == "strength"), kind, options))
        check_limit("nodes", sum(len(network.graph) for network in members))
        check_limit("edges", sum(len(network.graph.edges) for network in members))
    return Networks(members, kind, options.split_seed)


def _network(graph: Graph, kind: str, options: InfluenceOptions) -> Network:
    given = strength(graph) if kind == "strength" else None
    if kind == "file":
        given, notes = read_labels(
            options.labels, graph, Format(decimal=options.decimal, encoding=options.encoding)
        )
        graph.notes += notes
    if options.weight not in (None, "none") and kind != "strength":
        graph.notes.append("--weight has no effect: only --labels strength reads weights.")
    epidemic = sir.Epidemic(
        float(options.infection or sir.usual_infection(graph.adjacency)), options.recovery
    )
    return Network(graph, epidemic, int(options.runs or sir.usual_runs(graph.adjacency)), given)


def _check_numbers(options: InfluenceOptions) -> None:
    for name in ("infection", "recovery"):
        chance = getattr(options, name)
        if chance is not None and not 1e-9 <= chance <= 1:
            raise InputError(f"--{name} is a probability above 0 and at most 1, not {chance:g}.")
    if options.split_seed is not None and options.split_seed < 0:
        raise InputError(f"--split-seed must be 0 or more, not {options.split_seed}.")
    if options.runs is not None and not 1 <= options.runs <= 10_000_000:
        raise InputError(f"--runs must be between 1 and 10,000,000, not {options.runs}.")
