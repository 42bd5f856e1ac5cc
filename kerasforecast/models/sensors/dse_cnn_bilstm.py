"""DSE-CNN-BiLSTM (Zhang and Wang, 2023), and the steps by which the paper builds up to it.

    window -> Conv1D + ReLU -> Conv1D + ReLU -> dual SE -> BiLSTM -> Dense

Each function takes the arguments of `Ends`, and `filters`, `kernel_size`, `units` and `dropout`.
"""

from typing import Any

import keras
from keras import layers

from kerasforecast.layers.sequence.dual_squeeze_excite import DualSqueezeExcite
from kerasforecast.layers.sequence.squeeze_excite import SqueezeExcite
from kerasforecast.models.sensors import recurrent
from kerasforecast.models.sensors.ends import Ends
from kerasforecast.models.spec import ModelSpec


def dse_cnn_bilstm(*shape: int, ratio: int = 4, shared: bool = False, **options: Any) -> keras.Model:
    excite = DualSqueezeExcite(ratio, shared, return_gates=True, name="excite")
    return _network("dse_cnn_bilstm", shape, excite, True, **options)


def se_cnn_bilstm(*shape: int, ratio: int = 4, **options: Any) -> keras.Model:
    return _network(
        "se_cnn_bilstm", shape, SqueezeExcite(ratio, return_gates=True, name="excite"), True, **options
    )


def cnn_bilstm(*shape: int, **options: Any) -> keras.Model:
    return _network("cnn_bilstm", shape, None, True, **options)


def cnn_lstm(*shape: int, **options: Any) -> keras.Model:
    return _network("cnn_lstm", shape, None, False, **options)


def _network(
    name: str,
    shape: tuple[Any, ...],
    excite: SqueezeExcite | None,
    bidirectional: bool,
    filters: int = 32,
    kernel_size: int = 3,
    units: int = 32,
    dropout: float = 0.0,
    **options: Any,
) -> keras.Model:
    ends = Ends(*shape, **options)
    x = ends.inputs["window"]
    x = layers.Conv1D(filters, kernel_size, padding="same", activation="relu")(x)
    x = layers.Conv1D(filters, kernel_size, padding="same", activation="relu")(x)
    if excite is not None:
        x, _ = excite(x)
    x = layers.Bidirectional(layers.LSTM(units))(x) if bidirectional else layers.LSTM(units)(x)
    return ends.model(ends.dense_head(x, dropout), name)


SETTINGS = {**recurrent.SETTINGS, "filters": 32, "kernel_size": 3}
SPACE = {**recurrent.SPACE, "filters": (16, 32, 64), "kernel_size": (2, 3, 5)}
SE_SETTINGS, SE_SPACE = {**SETTINGS, "ratio": 4}, {**SPACE, "ratio": (2, 4, 8)}
SPECS = (
    ModelSpec("cnn-lstm", cnn_lstm, SETTINGS, SPACE),
    ModelSpec("cnn-bilstm", cnn_bilstm, SETTINGS, SPACE),
    ModelSpec("se-cnn-bilstm", se_cnn_bilstm, SE_SETTINGS, SE_SPACE),
    ModelSpec("dse-cnn-bilstm", dse_cnn_bilstm, {**SE_SETTINGS, "shared": False}, SE_SPACE),
)
