"""The plain recurrent networks that the DSE-CNN-BiLSTM paper compares with."""

from typing import Any

import keras
from keras import layers

from kerasforecast.models.sensors.ends import Ends
from kerasforecast.models.spec import ModelSpec, Range


def lstm(*shape: Any, units: int = 32, dropout: float = 0.0, **options: Any) -> keras.Model:
    """window -> LSTM -> Dense. The other arguments are those of `Ends`."""
    ends = Ends(*shape, **options)
    return ends.model(ends.dense_head(layers.LSTM(units)(ends.inputs["window"]), dropout), "lstm")


def gru(*shape: Any, units: int = 32, dropout: float = 0.0, **options: Any) -> keras.Model:
    """window -> GRU -> Dense. The other arguments are those of `Ends`."""
    ends = Ends(*shape, **options)
    return ends.model(ends.dense_head(layers.GRU(units)(ends.inputs["window"]), dropout), "gru")


SETTINGS = {"units": 32, "dropout": 0.0}
SPACE: dict[str, Any] = {"units": (16, 32, 64), "dropout": Range(0.0, 0.3)}
SPECS = (ModelSpec("lstm", lstm, SETTINGS, SPACE), ModelSpec("gru", gru, SETTINGS, SPACE))
