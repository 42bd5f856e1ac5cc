"""Recurrent networks that read each well alone."""

import keras
from keras import layers

from kerasforecast.layers.sequence.each_node import EachNode
from kerasforecast.models.spec import ModelSpec, Range
from kerasforecast.models.wells.parts import Inputs, WellShape, head, well_nodes


def well_lstm(shape: WellShape, *, units: int = 24, hidden: int = 0, dropout: float = 0.0) -> keras.Model:
    """Each well's months -> LSTM -> Dense. It reads no links.

    Args:
        shape: the sizes of the inputs and the output.
        units: the width of the LSTM.
        hidden, dropout: see `smf_gat`.

    Example:
        >>> from kerasforecast.models import WellShape, well_lstm
        >>> well_lstm(WellShape(months=4, features=5, horizon=2), units=4).output_shape
        (None, None, 2, 1)
    """
    return _recurrent(layers.LSTM(units), shape, hidden, dropout, "well_lstm")


def well_gru(shape: WellShape, *, units: int = 24, hidden: int = 0, dropout: float = 0.0) -> keras.Model:
    """Each well's months -> GRU -> Dense. It reads no links.

    Args:
        shape: the sizes of the inputs and the output.
        units: the width of the GRU.
        hidden, dropout: see `smf_gat`.

    Example:
        >>> from kerasforecast.models import WellShape, well_gru
        >>> well_gru(WellShape(months=4, features=5, horizon=2), units=4).output_shape
        (None, None, 2, 1)
    """
    return _recurrent(layers.GRU(units), shape, hidden, dropout, "well_gru")


def _recurrent(rnn: layers.RNN, shape: WellShape, hidden: int, dropout: float, name: str) -> keras.Model:
    inputs = Inputs(shape)
    state = EachNode(rnn, name="each_well")(inputs["history"])
    output = head(well_nodes(state, inputs, shape, rnn.units, dropout), inputs, shape, hidden, dropout)
    return keras.Model(dict(inputs), output, name=name)


SPECS = [
    ModelSpec(
        name,
        build,
        settings={"units": 24, "hidden": 96, "dropout": 0.3},
        space={"units": (12, 24, 48), "dropout": Range(0.0, 0.4)},
        recipes={"default": {"neighbours": 0}, "paper": {"neighbours": 0, "hidden": 0, "dropout": 0.0}},
    )
    for name, build in [("lstm", well_lstm), ("gru", well_gru)]
]
