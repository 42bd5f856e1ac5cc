"""Losses that several tasks train with."""

from typing import Any

from keras import ops

from kerasforecast.forecasting.quantiles import QUANTILES, Quantiles


def pinball(actual: Any, predicted: Any, quantiles: Quantiles = QUANTILES) -> Any:
    """The quantile loss of each value: `actual` is [...], and `predicted` is [..., quantiles]."""
    levels = ops.convert_to_tensor(quantiles.levels, predicted.dtype)
    error = ops.expand_dims(actual, -1) - predicted
    return ops.mean(ops.maximum(levels * error, (levels - 1) * error), axis=-1)
