"""What a saved influence model holds beside its ranking."""

import keras
import numpy as np


def linear_values(
    model: keras.Model, linear: dict, features: np.ndarray, familiarity: np.ndarray
) -> np.ndarray:
    """Each node's influence by the linear path alone."""
    scores = (
        np.asarray(model.get_layer("feature_scale")(features)) @ linear["coefficients"] + linear["intercept"]
    )
    scores = (scores * familiarity)[:, None].astype(np.float32)
    return np.asarray(model.get_layer("label_scale")([scores, features]))


def heat_weights(model: keras.Model) -> dict[str, float]:
    """Has-GNN's alpha and beta, or nothing for a model without heat."""
    fusions = [layer for layer in model.layers if layer.name == "fusion"]
    return {weight.name: float(weight.numpy()) for fusion in fusions for weight in fusion.weights}
