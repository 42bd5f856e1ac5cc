"""What the networks minimise. `wanted` is in typical errors, and a blank in it counts for nothing."""

from collections.abc import Callable
from typing import Any

from keras import ops

from kerasforecast.training.losses import pinball


def mean_loss(wanted: Any, mean: Any, huber: float) -> Any:
    """Squared error. Beyond `huber`, if that is set, the square carries on as a straight line."""
    miss = ops.abs(ops.where(ops.isnan(wanted), mean, wanted) - mean)
    within = ops.minimum(miss, huber) if huber else miss
    return within * (2 * miss - within)


def member_loss(wanted: Any, outputs: Any, huber: float) -> Any:
    """That of the mean, and the quantile loss of the band. `outputs` are those of `Members`."""
    mean, median, below, above = ops.unstack(outputs, axis=-1)
    blank = ops.isnan(wanted)
    band = pinball(ops.where(blank, 0.0, wanted), ops.stack([median - below, median, median + above], -1))
    return mean_loss(wanted, mean, huber) + ops.where(blank, 0.0, band)


def averaged(each: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """A loss for Keras, whose mean over a batch is the mean of `each` over what was measured."""

    def loss(wanted: Any, outputs: Any) -> Any:
        axes = tuple(range(1, len(wanted.shape)))
        measured = ops.sum(ops.cast(~ops.isnan(wanted), outputs.dtype), axes)
        return ops.sum(each(wanted, outputs), axes) / ops.maximum(ops.mean(measured), 1e-6)

    return loss
