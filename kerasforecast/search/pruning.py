"""When a trial has fallen far enough behind the others to be stopped.

A trial is checked at a few epochs, its rungs. They are placed by how long the first trial trained,
since early stopping makes the cap on epochs a poor guide to that.

Hyperband is the asynchronous kind (Li et al., 2020): a trial that passes a rung trains on, where the
original would queue it for promotion. So it fits any budget, and no small space can stall it.
"""

import math
from collections.abc import Sequence

import numpy as np

from kerasforecast.search.trial import Outcome

# The first rung of each trial in turn, as a share of the first trial's length. Most start in the
# harshest of Hyperband's brackets; the later ones give slow starters their chance.
_BRACKETS = (1 / 9, 1 / 9, 1 / 3, 1 / 9, 1 / 9, 1 / 3, 1 / 9, 1)


def limits(earlier: Sequence[Outcome], number: int, epochs: int, hyperband: bool) -> list[tuple[int, float]]:
    """Pairs of an epoch and the validation loss that trial `number` must have reached by then."""
    earlier = [outcome for outcome in earlier if outcome.curve]
    if not earlier:
        return []
    start, growth, kept = (
        (_BRACKETS[(number - 1) % len(_BRACKETS)], 3, 1 / 3) if hyperband else (1 / 4, 2, 1 / 2)
    )
    found = {}
    position = start * len(earlier[0].curve)
    while (rung := math.ceil(round(position, 6))) < epochs:
        # A trial that was stopped sooner says nothing of this rung; one that converged sooner does.
        peers = [min(each.curve[:rung]) for each in earlier if len(each.curve) >= rung or not each.stopped]
        if peers:
            found[rung] = float(np.quantile(peers, kept))
        position *= growth
    return list(found.items())
