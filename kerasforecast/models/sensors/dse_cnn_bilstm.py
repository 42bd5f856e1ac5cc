"""DSE-CNN-BiLSTM (Zhang and Wang, 2023), and the steps by which the paper builds up to it."""

from typing import Any

import keras
from keras import layers

from kerasforecast.layers.sequence.dual_squeeze_excite import DualSqueezeExcite
from kerasforecast.layers.sequence.squeeze_excite import SqueezeExcite
from kerasforecast.models.sensors import recurrent
from kerasforecast.models.sensors.ends import Ends, Stages
from kerasforecast.models.spec import ModelSpec


def dse_cnn_bilstm(
    window: int,
    channels: int,
    horizon: int = 1,
    targets: int = 1,
    *,
    filters: int = 32,
    kernel_size: int = 3,
    ratio: int = 4,
    shared: bool = False,
    units: int = 32,
    dropout: float = 0.0,
    future: int = 0,
    per_target: int = 1,
    residual: bool = False,
    stages: Stages = (),
    head_units: int = 64,
) -> keras.Model:
    """window -> Conv1D + ReLU -> Conv1D + ReLU -> dual squeeze-and-excitation -> BiLSTM -> Dense.

    Args:
        window, channels, horizon, targets, future, per_target, residual, stages, head_units: see `Ends`.
        filters: the channels of each convolution.
        kernel_size: the steps that each convolution spans.
        ratio: how many times narrower than `filters` the excitation's hidden layer is.
        shared: use the same excitation weights for the channels' means and their peaks.
        units: the width of the LSTM, in each direction.
        dropout: the share of the window's summary that is dropped in training.

    Example:
        >>> from kerasforecast.models import dse_cnn_bilstm
        >>> dse_cnn_bilstm(window=6, channels=3, horizon=2, filters=4, units=4).output_shape
        (None, 2, 1)
    """
    ends = Ends(window, channels, horizon, targets, future, per_target, residual, stages, head_units)
    x = _convolutions(ends.inputs["window"], filters, kernel_size)
    x, _ = DualSqueezeExcite(ratio, shared, return_gates=True, name="excite")(x)
    x = layers.Bidirectional(layers.LSTM(units, unroll=ends.unroll))(x)
    return ends.model(ends.dense_head(x, dropout), "dse_cnn_bilstm")


def se_cnn_bilstm(
    window: int,
    channels: int,
    horizon: int = 1,
    targets: int = 1,
    *,
    filters: int = 32,
    kernel_size: int = 3,
    ratio: int = 4,
    units: int = 32,
    dropout: float = 0.0,
    future: int = 0,
    per_target: int = 1,
    residual: bool = False,
    stages: Stages = (),
    head_units: int = 64,
) -> keras.Model:
    """`dse_cnn_bilstm` with the channels weighed by their means alone.

    Args:
        window, channels, horizon, targets, future, per_target, residual, stages, head_units: see `Ends`.
        filters, kernel_size, ratio, units, dropout: see `dse_cnn_bilstm`.

    Example:
        >>> from kerasforecast.models import se_cnn_bilstm
        >>> se_cnn_bilstm(window=6, channels=3, horizon=2, filters=4, units=4).output_shape
        (None, 2, 1)
    """
    ends = Ends(window, channels, horizon, targets, future, per_target, residual, stages, head_units)
    x = _convolutions(ends.inputs["window"], filters, kernel_size)
    x, _ = SqueezeExcite(ratio, return_gates=True, name="excite")(x)
    x = layers.Bidirectional(layers.LSTM(units, unroll=ends.unroll))(x)
    return ends.model(ends.dense_head(x, dropout), "se_cnn_bilstm")


def cnn_bilstm(
    window: int,
    channels: int,
    horizon: int = 1,
    targets: int = 1,
    *,
    filters: int = 32,
    kernel_size: int = 3,
    units: int = 32,
    dropout: float = 0.0,
    future: int = 0,
    per_target: int = 1,
    residual: bool = False,
    stages: Stages = (),
    head_units: int = 64,
) -> keras.Model:
    """`dse_cnn_bilstm` without the weighing of channels.

    Args:
        window, channels, horizon, targets, future, per_target, residual, stages, head_units: see `Ends`.
        filters, kernel_size, units, dropout: see `dse_cnn_bilstm`.

    Example:
        >>> from kerasforecast.models import cnn_bilstm
        >>> cnn_bilstm(window=6, channels=3, horizon=2, filters=4, units=4).output_shape
        (None, 2, 1)
    """
    ends = Ends(window, channels, horizon, targets, future, per_target, residual, stages, head_units)
    x = _convolutions(ends.inputs["window"], filters, kernel_size)
    x = layers.Bidirectional(layers.LSTM(units, unroll=ends.unroll))(x)
    return ends.model(ends.dense_head(x, dropout), "cnn_bilstm")


def cnn_lstm(
    window: int,
    channels: int,
    horizon: int = 1,
    targets: int = 1,
    *,
    filters: int = 32,
    kernel_size: int = 3,
    units: int = 32,
    dropout: float = 0.0,
    future: int = 0,
    per_target: int = 1,
    residual: bool = False,
    stages: Stages = (),
    head_units: int = 64,
) -> keras.Model:
    """`cnn_bilstm` with an LSTM that runs forwards only.

    Args:
        window, channels, horizon, targets, future, per_target, residual, stages, head_units: see `Ends`.
        filters, kernel_size, units, dropout: see `dse_cnn_bilstm`.

    Example:
        >>> from kerasforecast.models import cnn_lstm
        >>> cnn_lstm(window=6, channels=3, horizon=2, filters=4, units=4).output_shape
        (None, 2, 1)
    """
    ends = Ends(window, channels, horizon, targets, future, per_target, residual, stages, head_units)
    x = _convolutions(ends.inputs["window"], filters, kernel_size)
    x = layers.LSTM(units, unroll=ends.unroll)(x)
    return ends.model(ends.dense_head(x, dropout), "cnn_lstm")


def _convolutions(x: Any, filters: int, kernel_size: int) -> Any:
    x = layers.Conv1D(filters, kernel_size, padding="same", activation="relu")(x)
    return layers.Conv1D(filters, kernel_size, padding="same", activation="relu")(x)


SETTINGS = {**recurrent.SETTINGS, "filters": 32, "kernel_size": 3}
SPACE = {**recurrent.SPACE, "filters": (16, 32, 64), "kernel_size": (2, 3, 5)}
SE_SETTINGS, SE_SPACE = {**SETTINGS, "ratio": 4}, {**SPACE, "ratio": (2, 4, 8)}
SPECS = (
    ModelSpec("cnn-lstm", cnn_lstm, SETTINGS, SPACE),
    ModelSpec("cnn-bilstm", cnn_bilstm, SETTINGS, SPACE),
    ModelSpec("se-cnn-bilstm", se_cnn_bilstm, SE_SETTINGS, SE_SPACE),
    ModelSpec("dse-cnn-bilstm", dse_cnn_bilstm, {**SE_SETTINGS, "shared": False}, SE_SPACE),
)
