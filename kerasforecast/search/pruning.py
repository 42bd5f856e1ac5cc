"""When a trial has fallen far enough behind the others to be stopped.

The eventual winner often starts slowly. So by default a trial is stopped only once it has stalled, behind
both the median trial and, by a margin, the best.

Hyperband is harsher. It is the asynchronous kind (Li et al., 2020): a trial that passes a rung trains on,
where the original would queue it for promotion. So it fits any budget, and no small space can stall it.
"""

import math
from collections.abc import Sequence

import numpy as np

from kerasforecast.search.trial import Outcome

MARGIN = 1.25  # a loss within this factor of the best may still give the lowest validation error
# The first rung of each trial in turn, as a share of the first trial's length. Most start in the
# harshest of Hyperband's brackets; the later ones give slow starters their chance.
_BRACKETS = (1 / 9, 1 / 9, 1 / 3, 1 / 9, 1 / 9, 1 / 3, 1 / 9, 1)

Limits = list[tuple[int, float]]  # pairs of an epoch and the validation loss that must be reached by then


def cautious_limits(earlier: Sequence[Outcome], epochs: int) -> Limits:
    return [
        (epoch, max(float(np.median(losses)), MARGIN * min(losses)))
        for epoch in range(1, epochs)
        if (losses := _best_by(earlier, epoch))
    ]


def hyperband_limits(earlier: Sequence[Outcome], number: int, epochs: int) -> Limits:
    """The rungs are placed by the first trial's length, as early stopping makes the cap a poor guide."""
    lengths, found = [len(outcome.curve) for outcome in earlier if outcome.curve], {}
    position = _BRACKETS[(number - 1) % len(_BRACKETS)] * (lengths[0] if lengths else epochs * 9)
    while (rung := math.ceil(round(position, 6))) < epochs:
        if losses := _best_by(earlier, rung):
            found[rung] = float(np.quantile(losses, 1 / 3))
        position *= 3
    return list(found.items())


def _best_by(earlier: Sequence[Outcome], epoch: int) -> list[float]:
    """A trial that was stopped sooner says nothing of this epoch; one that converged sooner does."""
    return [
        min(each.curve[:epoch])
        for each in earlier
        if each.curve and (len(each.curve) >= epoch or not each.stopped)
    ]
