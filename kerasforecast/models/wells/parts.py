"""The inputs and the output head that all well models share."""

from dataclasses import dataclass
from typing import Any

import keras
from keras import layers, ops

from kerasforecast.layers.graph.open_edges import OpenEdges


@dataclass(frozen=True)
class WellShape:
    """The sizes that a well model is built for. The numbers of wells and links stay free.

    The model returns `[batch, wells, horizon, outputs]`. It takes a dict, with those of these that it uses:

        history             [batch, wells, months, features]
        present             [batch, wells, months]; 1 for a month that counts, else 0
        summary             [batch, wells, summary]
        ahead               [batch, wells, horizon, ahead]
        links               int32 [batch, links, 2]; rows of (source, target), with (-1, -1) as padding
        distance            [batch, links]
        sending, receiving  [batch, wells, graphs]; 1 where a well's end of its links is open, else 0

    Args:
        months: the past months that the network reads.
        features: the values of each well in each of those months.
        horizon: the months to forecast.
        outputs: the values to give for each well and forecast month.
        summary: further features of each well.
        ahead: features of each well in each forecast month.
        graphs: 1 if the last month's graph stands for all forecast months, or else `horizon`.

    Example:
        >>> from kerasforecast.models import WellShape, well_gru
        >>> well_gru(WellShape(months=4, features=5), units=4).input["history"].shape
        (None, None, 4, 5)
    """

    months: int
    features: int
    horizon: int = 1
    outputs: int = 1
    summary: int = 0
    ahead: int = 0
    graphs: int = 1


class Inputs(dict[str, Any]):
    """A model's named inputs. Each is made when it is first used."""

    def __init__(self, shape: WellShape) -> None:
        self.shapes = {
            "history": (None, shape.months, shape.features),
            "present": (None, shape.months),
            "summary": (None, shape.summary),
            "ahead": (None, shape.horizon, shape.ahead),
            "links": (None, 2),
            "distance": (None,),
            "sending": (None, shape.graphs),
            "receiving": (None, shape.graphs),
        }

    def __missing__(self, name: str) -> Any:
        self[name] = keras.Input(self.shapes[name], dtype="int32" if name == "links" else None, name=name)
        return self[name]


def well_nodes(state: Any, inputs: Inputs, shape: WellShape, width: int, dropout: float) -> Any:
    """From a vector for each well to a node in each month's graph: [batch, wells, graphs, width]."""
    if shape.summary:
        joined = layers.Concatenate()([layers.Dropout(dropout)(state), inputs["summary"]])
        state = layers.Dense(width, activation="relu", name="with_summary")(joined)
    elif state.shape[-1] != width:
        state = layers.Dense(width, name="to_width")(state)
    nodes = ops.expand_dims(state, 2)
    if shape.graphs > 1:
        nodes = nodes + layers.Dense(width, use_bias=False, name="plan_to_nodes")(inputs["ahead"])
    return nodes


def open_edges(inputs: Inputs) -> Any:
    return OpenEdges(name="open_edges")(
        [inputs[name] for name in ("links", "distance", "sending", "receiving")]
    )


def head(nodes: Any, inputs: Inputs, shape: WellShape, hidden: int, dropout: float) -> Any:
    """From nodes to [batch, wells, horizon, outputs]. With no `hidden` layer, this is the paper's Dense."""
    if not hidden:
        y = layers.EinsumDense(
            "bwgd,hdo->bwho" if shape.graphs == 1 else "bwhd,hdo->bwho",
            (None, shape.horizon, shape.outputs),
            bias_axes="ho",
            name="output",
        )(nodes)
        return y + layers.Dense(shape.outputs, name="plan_to_output")(inputs["ahead"]) if shape.ahead else y
    x = layers.Dense(hidden, name="hidden")(layers.Dropout(dropout)(nodes))
    if shape.summary:
        x = x + ops.expand_dims(
            layers.Dense(hidden, use_bias=False, name="summary_skip")(inputs["summary"]), 2
        )
    x = layers.ReLU()(x + layers.Dense(hidden, use_bias=False, name="plan_to_hidden")(inputs["ahead"]))
    # Starting at zero, the network forecasts the anchor that it is asked to correct.
    return layers.Dense(shape.outputs, kernel_initializer="zeros", name="output")(x)
