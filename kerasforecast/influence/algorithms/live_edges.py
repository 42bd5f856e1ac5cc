"""One draw of the edges that would pass something on. An outbreak is all that its seeds reach along them.

That holds for SIR, and for the linear threshold model, in which each node heeds one in-edge at most
(Kempe, Kleinberg and Tardos, 2003).
"""

import hashlib
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from kerasforecast.core.compiled import compiled


@dataclass(frozen=True)
class Epidemic:
    """The chances, at each step, that an infected node infects an out-neighbour and that it recovers.

    `infection` is one number, or one for each entry of the adjacency matrix. In the linear `threshold`
    model it is each edge's share in persuading its target, and the shares into a node add up to 1 at most.
    """

    infection: float | np.ndarray
    recovery: float = 1.0
    threshold: bool = False

    @property
    def transmission(self) -> Any:
        """The chance that an edge transmits before its source recovers, in the shape of `infection`."""
        return self.infection / (self.infection + self.recovery * (1 - self.infection))

    def __repr__(self) -> str:
        """Stored searches know their data by a hash of this."""
        each = self.infection
        infection = hashlib.sha256(each.tobytes()).hexdigest() if isinstance(each, np.ndarray) else each
        return (
            f"Epidemic(infection={infection!r}, recovery={self.recovery!r}{', threshold' * self.threshold})"
        )


class Contagion(NamedTuple):
    """An epidemic on a graph, as compiled code takes it. `starts` and `targets` are those of a CSR matrix."""

    starts: np.ndarray
    targets: np.ndarray
    running: np.ndarray  # for each edge, the sum over those before it of the hazards, or of the shares
    recovery: float
    threshold: bool


def contagion(adjacency: csr_array, epidemic: Epidemic, backwards: bool = False) -> Contagion:
    """`backwards` lists each node's in-edges instead."""
    chances = np.broadcast_to(epidemic.infection, adjacency.nnz).astype(float)
    amounts = chances if epidemic.threshold else -np.log1p(-np.minimum(chances, 1 - 1e-16))
    matrix = csr_array((amounts, adjacency.indices, adjacency.indptr), shape=adjacency.shape)
    matrix = matrix.tocsc() if backwards else matrix
    starts, targets = matrix.indptr.astype(np.int32), matrix.indices.astype(np.int32)
    running = np.append(0.0, np.cumsum(matrix.data))
    return Contagion(starts, targets, running, float(epidemic.recovery), epidemic.threshold)


@compiled
def draw_live_edges(
    spread: Contagion, rng: np.random.Generator, live_starts: np.ndarray, live_targets: np.ndarray
) -> None:
    """Fill the last two arrays, which have the sizes of `starts` and `targets`."""
    starts, targets, running, recovery = spread.starts, spread.targets, spread.running, spread.recovery
    size, live = len(starts) - 1, 0
    if spread.threshold:
        resistance = rng.random(size)
        for node in range(size):
            for edge in range(starts[node], starts[node + 1]):
                resistance[targets[edge]] -= running[edge + 1] - running[edge]
                if resistance[targets[edge]] < 0:
                    resistance[targets[edge]] = np.inf
                    live_targets[live] = targets[edge]
                    live += 1
            live_starts[node + 1] = live
        return
    # Each edge uses up some of an exponential wait, and transmits if the wait ends there. That takes one
    # random number for each live edge, not for each edge.
    wait = rng.standard_exponential()
    for node in range(size):
        steps = 1 if recovery == 1 else rng.geometric(recovery)
        edge, end = starts[node], starts[node + 1]
        goal = running[edge] + wait / steps
        while goal < running[end]:
            while running[edge] <= goal:
                edge += 1
            live_targets[live] = targets[edge - 1]
            live += 1
            goal = running[edge] + rng.standard_exponential() / steps
        wait = (goal - running[end]) * steps
        live_starts[node + 1] = live
