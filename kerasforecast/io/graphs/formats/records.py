"""A network that is gathered one node and one edge at a time, as GML, GraphML and GEXF list it."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from kerasforecast.core.wording import counted, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.graphs.edge_values import EdgeValues, as_floats, is_numeric
from kerasforecast.io.graphs.files import GraphFile
from kerasforecast.io.graphs.graph import Listing, best_ids
from kerasforecast.limits import check_limit


class Records:
    """A reader adds to the lists itself, as a call for each edge would take a fifth of its time."""

    def __init__(self, file: GraphFile, name: str = "") -> None:
        self.file, self.name = file, name
        self.nodes: list[tuple[str, dict[str, Any]]] = []  # each one's id, and its names
        self.ends: list[str] = []  # since the last `settle`: a source, its target, the next source...
        self.directed: list[bool] = []
        self.values: dict[str, list[Any]] = defaultdict(
            list
        )  # an edge's number from 1, its value, the next...
        self._ends: list[pa.Array] = []

    def settle(self) -> None:
        """Pack the ends, which then take far less room, and check the limits."""
        self._ends.append(pa.array(self.ends, pa.large_string()))
        self.ends.clear()
        check_limit("nodes", len(self.nodes), self.file.name)
        check_limit("edges", len(self.directed), self.file.name)

    def listing(
        self, id_names: Sequence[str], defaults: Mapping[str, Any], typed: Callable[[str], Any] = str
    ) -> Listing:
        """`id_names` may name the nodes, the best first. `defaults` are for edges that lack a value."""
        self.settle()
        listed = pa.array([id for id, _ in self.nodes], pa.large_string())
        encoded = pa.concat_arrays([listed, *self._ends]).dictionary_encode()
        ids, notes = list(map(typed, encoded.dictionary.to_pylist())), self.file.notes
        positions, ends = np.split(encoded.indices.to_numpy(), [len(listed)])
        about: list[dict[str, Any] | None] = [None] * len(ids)
        for position, (_, names) in zip(positions.tolist(), self.nodes, strict=True):
            if about[position] not in (None, names):
                raise InputError(f"{self.file.name} has two nodes with the id {quoted([ids[position]])}.")
            about[position] = names
        if self.nodes and (unlisted := [id for id, names in zip(ids, about, strict=True) if names is None]):
            notes.add(f"Added {counted(len(unlisted), 'node')} that only edges name: {quoted(unlisted)}.")
        given = {name for _, names in self.nodes for name in names}
        names = {name: [(each or {}).get(name) for each in about] for name in id_names if name in given}
        firsts = {**defaults, **{name: values[1] for name, values in self.values.items()}}
        numeric = [name for name, first in firsts.items() if is_numeric(name, first)]
        values = EdgeValues({name: partial(self._numbers, name, defaults.get(name)) for name in numeric})
        ends, directed = ends.reshape(-1, 2), np.array(self.directed, bool)
        return Listing(
            self.file.name, best_ids(ids, names, notes), ends[:, 0], ends[:, 1], values, directed, notes
        )

    def _numbers(self, name: str, default: Any) -> np.ndarray:
        pairs = self.values[name]
        numbers = np.full(len(self.directed), as_floats([default])[0])
        numbers[np.array(pairs[::2], np.int64) - 1] = as_floats(pairs[1::2])
        return numbers


def chosen(networks: list[Records], file: GraphFile, kind: str) -> Records:
    if not networks:
        raise InputError(f"{file.name} cannot be read as {kind}: it has no graph.")
    networks = [network for network in networks if network.directed] or networks[:1]
    return networks[file.choice.among([network.name for network in networks], file.name)]
