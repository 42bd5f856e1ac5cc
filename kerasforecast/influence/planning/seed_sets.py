"""The set of nodes that spreads furthest, by reverse-reachable sampling (Borgs et al., 2014).

A sample is the set of nodes whose spread would arrive at one root. Seeds reach the same share of the nodes
as they cover of the samples, so they are picked greedily to cover the most. Sampling goes on until chance
could move that share little. A seed that leads clearly is settled on the way, and later samples stop when
they meet it (Guo et al., 2020), which spares most of the work where outbreaks are large.
"""

import heapq
from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from kerasforecast.core.compiled import compiled, on_all_cores
from kerasforecast.influence.algorithms.live_edges import Contagion, Epidemic, contagion
from kerasforecast.influence.planning.outbreaks import BATCHES

TOLERANCE = 0.01  # the standard errors of the seeds' gains, added up, as a share of their spread
WORK = 400_000_000  # nodes visited
ROOM = 100_000_000  # nodes kept
_SETTLES_EARLY, _SETTLES_LAST = 500, 10_000  # samples; later picks make up for an early one that is off


class Samples:
    """Those that no settled seed covers. Very many hold a root alone, and are only counted."""

    def __init__(self, spread: Contagion, rng: np.random.Generator) -> None:
        size = len(spread.starts) - 1
        self.spread, self.rng = spread, rng
        self.roots = rng.permutation(size).astype(np.int32)  # in turn, which is steadier than by lot
        self.members, self.lengths = np.empty(0, np.int32), np.empty(0, np.int32)
        self.alone = np.zeros(size, np.int64)
        self.settled = np.zeros(size, np.bool_)
        self.drawn = self.work = 0

    def draw(self, count: int) -> None:
        bounds = np.linspace(self.drawn, self.drawn + count, BATCHES + 1).astype(np.int64)
        members, lengths, alone, work = zip(
            *on_all_cores(
                lambda first, last, rng: _sample(self.spread, self.roots, first, last, self.settled, rng),
                bounds[:-1],
                bounds[1:],
                self.rng.spawn(BATCHES),
            ),
            strict=True,
        )
        self.members = np.concatenate([self.members, *members])
        self.lengths = np.concatenate([self.lengths, *lengths])
        self.alone += sum(alone)
        self.drawn, self.work = self.drawn + count, self.work + sum(work)

    def settle(self, nodes: np.ndarray) -> None:
        self.settled[nodes], self.alone[nodes] = True, 0
        if len(nodes) and len(self.lengths):
            covered = np.logical_or.reduceat(
                self.settled[self.members], np.cumsum(self.lengths) - self.lengths
            )
            self.members, self.lengths = (
                self.members[np.repeat(~covered, self.lengths)],
                self.lengths[~covered],
            )

    @property
    def covered(self) -> int:
        return self.drawn - len(self.lengths) - int(self.alone.sum())


def best_seeds(
    adjacency: csr_array,
    epidemic: Epidemic,
    count: int,
    rng: np.random.Generator,
    advance: Callable[[float], None] = lambda share: None,
) -> tuple[np.ndarray, float]:
    """The seeds in order, and their error, which is above `TOLERANCE` only if work or room ran out."""
    samples = Samples(contagion(adjacency, epidemic, backwards=True), rng)
    settled, more, shown = np.empty(0, np.int64), 8 * BATCHES, 0.0
    while True:
        work, kept = samples.work, len(samples.members)
        samples.draw(more)
        visits, growth = (samples.work - work) / more, (len(samples.members) - kept) / more  # of a sample
        left = count - len(settled)
        picks, gains = _greedy(samples.members, samples.lengths, samples.alone, samples.settled, left)
        error = np.sqrt(gains + 1).sum() / (samples.covered + gains.sum())
        affordable = min((WORK - samples.work) / visits, (ROOM - len(samples.members)) / max(growth, 1e-9))
        is_clear = gains >= np.maximum(_SETTLES_EARLY, _SETTLES_LAST / np.arange(left, 0, -1))
        if error <= TOLERANCE or is_clear.all() or affordable < samples.drawn / 10:
            return np.append(settled, picks), 0.0 if is_clear.all() else float(error)
        samples.settle(picks[: is_clear.argmin()])
        settled = np.append(settled, picks[: is_clear.argmin()])
        needed = samples.drawn * (1.1 * (error / TOLERANCE) ** 2 - 1)
        more = int(min(samples.drawn, needed, affordable)) + BATCHES
        done = max(shown, (TOLERANCE / error) ** 2, samples.work / WORK)
        advance(done - shown)
        shown = done


@compiled
def _sample(
    spread: Contagion, roots: np.ndarray, first: int, last: int, settled: np.ndarray, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray, int]:
    """Samples number `first` to `last`, as `Samples` keeps them, and the number of nodes visited."""
    starts, sources, running, recovery = spread.starts, spread.targets, spread.running, spread.recovery
    size = len(roots)
    members, lengths = np.empty(2 * size, np.int32), np.empty(last - first, np.int32)
    alone, seen_in = np.zeros(size, np.int32), np.full(size, -1, np.int32)
    # How long a node stays infected bears on all of its edges, so it is drawn once a sample.
    steps, steps_in = np.zeros(size), np.full(size, -1, np.int32)
    queue = np.empty(size, np.int32)
    used = kept = work = 0
    wait = rng.standard_exponential()
    for sample in range(last - first):
        root = roots[(first + sample) % size]
        queue[0], seen_in[root], head, tail, covered = root, sample, 0, 1, settled[root]
        while head < tail and not covered:
            edge, end = starts[queue[head]], starts[queue[head] + 1]
            head += 1
            while edge < end:
                if spread.threshold:
                    goal = running[edge] + rng.random()
                elif recovery == 1:  # as in `draw_live_edges`
                    goal = running[edge] + wait
                    wait = goal - running[end] if goal >= running[end] else rng.standard_exponential()
                else:
                    if steps_in[sources[edge]] != sample:
                        steps_in[sources[edge]], steps[sources[edge]] = sample, rng.geometric(recovery)
                    goal = running[edge] + rng.standard_exponential() / steps[sources[edge]]
                    if goal >= running[edge + 1]:
                        edge += 1
                        continue
                if goal >= running[end]:
                    break
                while running[edge] <= goal:
                    edge += 1
                source = sources[edge - 1]
                if seen_in[source] != sample:
                    seen_in[source], queue[tail] = sample, source
                    covered |= settled[source]
                    tail += 1
                if spread.threshold:
                    break
        work += tail
        if covered:
            continue
        if tail == 1:
            alone[root] += 1
            continue
        if used + tail > len(members):
            members = np.concatenate((members, members))
        for place in range(tail):
            members[used + place] = queue[place]
        lengths[kept] = tail
        used, kept = used + tail, kept + 1
    return members[:used].copy(), lengths[:kept].copy(), alone, work


@compiled
def _greedy(
    members: np.ndarray, lengths: np.ndarray, alone: np.ndarray, settled: np.ndarray, count: int
) -> tuple[np.ndarray, np.ndarray]:
    """The picks, and how many more samples each covers.

    Gains only fall, so a node's place in the heap is put right only when it comes to the top.
    """
    size = len(alone)
    bounds = np.zeros(size + 1, np.int64)
    for node in members:
        bounds[node] += 1
    gain = alone + bounds[:size]
    bounds, ends = np.cumsum(bounds), np.cumsum(lengths)
    samples_of = np.empty(len(members), np.int32)
    for sample in range(len(lengths)):
        for place in range(ends[sample] - lengths[sample], ends[sample]):
            bounds[members[place]] -= 1
            samples_of[bounds[members[place]]] = sample

    heap = [(-gain[node], node) for node in range(size) if not settled[node]]
    heapq.heapify(heap)
    picks, gains = np.empty(count, np.int64), np.empty(count, np.int64)
    covered = np.zeros(len(lengths), np.bool_)
    for pick in range(count):
        stale, node = heapq.heappop(heap)
        while -stale != gain[node]:
            stale, node = heapq.heappushpop(heap, (-gain[node], node))
        picks[pick], gains[pick] = node, gain[node]
        for sample in samples_of[bounds[node] : bounds[node + 1]]:
            if not covered[sample]:
                covered[sample] = True
                for place in range(ends[sample] - lengths[sample], ends[sample]):
                    gain[members[place]] -= 1
    return picks, gains
