"""What a saved influence model holds beside its ranking."""

import keras
import numpy as np

from kerasforecast.core.protocol import Arrays
from kerasforecast.influence.assembly.heads import STACKS
from kerasforecast.training.runner import probe


def linear_values(
    model: keras.Model, linear: dict, features: np.ndarray, familiarity: np.ndarray
) -> np.ndarray:
    """Each node's influence by the linear path alone."""
    scores = (
        np.asarray(model.get_layer("feature_scale")(features)) @ linear["coefficients"] + linear["intercept"]
    )
    scores = (scores * familiarity)[:, None].astype(np.float32)
    return np.asarray(model.get_layer("label_scale")([scores, features]))


def stack_values(model: keras.Model, request: Arrays, familiarity: np.ndarray) -> np.ndarray:
    """For a request of one graph, each node's influence by the stack, without the network."""
    name = STACKS[bool(np.any(request.get("neighbour_labels", 0)))]
    scores = probe(model.input, {name: model.get_layer(name).output})(request)[name] * familiarity[:, None]
    return np.asarray(model.get_layer("label_scale")([scores.astype(np.float32), request["features"][0]]))


def heat_weights(model: keras.Model) -> dict[str, float]:
    """Has-GNN's alpha and beta, or nothing for a model without heat."""
    fusions = [layer for layer in model.layers if layer.name == "fusion"]
    return {weight.name: float(weight.numpy()) for fusion in fusions for weight in fusion.weights}
