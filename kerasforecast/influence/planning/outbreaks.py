"""Simulated outbreaks, after each node of a list has become a seed, or immune."""

import heapq
from collections.abc import Callable
from typing import Any

import numpy as np

from kerasforecast.core.compiled import compiled, on_all_cores
from kerasforecast.influence.algorithms.live_edges import Contagion, draw_live_edges

BATCHES = 8  # each has a random stream of its own, so the result does not depend on the number of cores


def in_batches(
    work: Callable[[int, np.random.Generator], Any], runs: int, rng: np.random.Generator
) -> np.ndarray:
    """What `work` gives for each batch of the runs."""
    counts = [len(range(batch, runs, BATCHES)) for batch in range(min(runs, BATCHES))]
    return np.array(list(on_all_cores(work, counts, rng.spawn(len(counts)))))


def seeded_spread(spread: Contagion, lists: np.ndarray, runs: int, rng: np.random.Generator) -> np.ndarray:
    """For each row of `lists`, the mean number of nodes that its first 1, 2... reach."""
    return in_batches(lambda runs, rng: _seeded(spread, lists, runs, rng), runs, rng).sum(axis=0) / runs


def immunised_spread(
    spread: Contagion, lists: np.ndarray, runs: int, starts: int, rng: np.random.Generator
) -> np.ndarray:
    """For each row of `lists`, the mean outbreak from a random node when its first 0, 1... are immune.

    Each run tries so many `starts`. An outbreak that starts at an immune node has no cases.
    """
    sums = in_batches(lambda runs, rng: _immunised(spread, lists, runs, starts, rng), runs, rng)
    return sums.sum(axis=0) / (runs * starts)


@compiled
def _seeded(spread: Contagion, lists: np.ndarray, runs: int, rng: np.random.Generator) -> np.ndarray:
    size = len(spread.starts) - 1
    live_starts, live_targets = np.zeros_like(spread.starts), np.empty_like(spread.targets)
    seen, queue, sums = np.zeros(size, np.bool_), np.empty(size, np.int32), np.zeros(lists.shape)
    for _ in range(runs):
        draw_live_edges(spread, rng, live_starts, live_targets)
        for row in range(len(lists)):
            head = tail = 0
            for place, seed in enumerate(lists[row]):
                if not seen[seed]:
                    seen[seed], queue[tail] = True, seed
                    tail += 1
                while head < tail:
                    for edge in range(live_starts[queue[head]], live_starts[queue[head] + 1]):
                        if not seen[live_targets[edge]]:
                            seen[live_targets[edge]], queue[tail] = True, live_targets[edge]
                            tail += 1
                    head += 1
                sums[row, place] += tail
            for place in range(tail):
                seen[queue[place]] = False
    return sums


@compiled
def _immunised(
    spread: Contagion, lists: np.ndarray, runs: int, starts: int, rng: np.random.Generator
) -> np.ndarray:
    """One search serves a whole list: it waits at immune nodes, which are then given up, the last first."""
    size, count = len(spread.starts) - 1, lists.shape[1]
    live_starts, live_targets = np.zeros_like(spread.starts), np.empty_like(spread.targets)
    turn = np.full((len(lists), size), count, np.int32)  # a node is open while no more than this are immune
    for row in range(len(lists)):
        for place in range(count):
            turn[row, lists[row, place]] = place
    seen_in, queue = np.zeros(size, np.int64), np.empty(size, np.int32)
    cases, search = np.zeros((len(lists), count + 1)), 0
    waiting = [np.int32(0)]
    for _ in range(runs):
        draw_live_edges(spread, rng, live_starts, live_targets)
        for _ in range(starts):
            root = int(rng.random() * size)
            for row in range(len(lists)):
                search += 1
                seen_in[root], waiting[0] = search, np.int32(-turn[row, root])
                while waiting:
                    immune = -heapq.heappop(waiting)
                    queue[0], head, tail = root if immune == turn[row, root] else lists[row, immune], 0, 1
                    while head < tail:
                        for edge in range(live_starts[queue[head]], live_starts[queue[head] + 1]):
                            target = live_targets[edge]
                            if seen_in[target] == search:
                                continue
                            seen_in[target] = search
                            if turn[row, target] < immune:
                                heapq.heappush(waiting, np.int32(-turn[row, target]))
                            else:
                                queue[tail] = target
                                tail += 1
                        head += 1
                    cases[row, immune] += tail
                waiting.append(np.int32(0))
    for place in range(count - 1, -1, -1):
        cases[:, place] += cases[:, place + 1]
    return cases
