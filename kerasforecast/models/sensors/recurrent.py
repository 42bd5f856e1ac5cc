"""The plain recurrent networks that the DSE-CNN-BiLSTM paper compares with."""

from typing import Any

import keras
from keras import layers

from kerasforecast.models.sensors.ends import Ends, Stages
from kerasforecast.models.spec import ModelSpec, Range


def lstm(
    window: int,
    channels: int,
    horizon: int = 1,
    targets: int = 1,
    *,
    units: int = 32,
    dropout: float = 0.0,
    future: int = 0,
    per_target: int = 1,
    residual: bool = False,
    stages: Stages = (),
    head_units: int = 64,
) -> keras.Model:
    """window -> LSTM -> Dense.

    Args:
        window, channels, horizon, targets, future, per_target, residual, stages, head_units: see `Ends`.
        units: the width of the LSTM.
        dropout: the share of the window's summary that is dropped in training.

    Example:
        >>> from kerasforecast.models import lstm
        >>> lstm(window=6, channels=3, horizon=2, units=4).output_shape
        (None, 2, 1)
    """
    ends = Ends(window, channels, horizon, targets, future, per_target, residual, stages, head_units)
    x = layers.LSTM(units, unroll=ends.unroll)(ends.inputs["window"])
    return ends.model(ends.dense_head(x, dropout), "lstm")


def gru(
    window: int,
    channels: int,
    horizon: int = 1,
    targets: int = 1,
    *,
    units: int = 32,
    dropout: float = 0.0,
    future: int = 0,
    per_target: int = 1,
    residual: bool = False,
    stages: Stages = (),
    head_units: int = 64,
) -> keras.Model:
    """window -> GRU -> Dense.

    Args:
        window, channels, horizon, targets, future, per_target, residual, stages, head_units: see `Ends`.
        units: the width of the GRU.
        dropout: the share of the window's summary that is dropped in training.

    Example:
        >>> from kerasforecast.models import gru
        >>> gru(window=6, channels=3, horizon=2, units=4).output_shape
        (None, 2, 1)
    """
    ends = Ends(window, channels, horizon, targets, future, per_target, residual, stages, head_units)
    x = layers.GRU(units, unroll=ends.unroll)(ends.inputs["window"])
    return ends.model(ends.dense_head(x, dropout), "gru")


SETTINGS = {"units": 32, "dropout": 0.0}
SPACE: dict[str, Any] = {"units": (16, 32, 64), "dropout": Range(0.0, 0.3)}
SPECS = (ModelSpec("lstm", lstm, SETTINGS, SPACE), ModelSpec("gru", gru, SETTINGS, SPACE))
