"""What the influence models share: their inputs, the read-out and the settings that go with them.

Every model maps one graph to a value for each node, [nodes, 1]. Several graphs go in as one disjoint
graph. Its inputs are a dict, with those of these that it uses:

    features                   [nodes, features]
    edges                      sparse [nodes, nodes]; entry (i, j) is 1 for the edge i -> j
    first_order, second_order  sparse [nodes, nodes]; DiGCN's operators
    graph                      integer [nodes]; which graph a node is in
"""

from typing import Any

import keras
from keras import layers

from kerasforecast.models.spec import Range

SETTINGS = {"width": 32, "depth": 3, "dropout": 0.0}
SPACE: dict[str, Any] = {"width": (16, 32, 64), "depth": (1, 2, 3), "dropout": Range(0.0, 0.5)}

Inputs = dict[str, keras.KerasTensor]


def graph_inputs(features: int, *operators: str) -> Inputs:
    sparse = {name: keras.Input((None,), sparse=True, name=name) for name in operators}
    return {"features": keras.Input((features,), name="features"), **sparse}


def drop(x: keras.KerasTensor, rate: float) -> keras.KerasTensor:
    return layers.Dropout(rate)(x) if rate else x


def read_out(inputs: Inputs, hidden: keras.KerasTensor, name: str) -> keras.Model:
    """Finish a model with the MLP of Has-GNN's equation 10."""
    hidden = layers.Dense(hidden.shape[-1], activation="relu", name="readout")(hidden)
    return keras.Model(inputs, layers.Dense(1, name="influence")(hidden), name=name)
