"""What a saved sensor model holds beside its forecast: the linear path, and attention or SE weights."""

from collections.abc import Callable
from typing import Any

import keras
import numpy as np

from kerasforecast.core.protocol import Arrays
from kerasforecast.training.runner import probe


def linear_path(model: keras.Model) -> Callable[[Arrays], np.ndarray] | None:
    """The forecast of a model of 0.2.0 without its network. Later ones have an output for that."""
    if not _has(model, "full_path"):
        return None
    centre, spread = _output(model, "scale")
    run = probe(model.input, {"base": _output(model, "base"), "centre": centre, "spread": spread})

    # In NumPy, since a new Keras op could be given the name of one in a model that was loaded.
    def forecast(request: Arrays) -> np.ndarray:
        found = run(request)
        targets = slice(found["base"].shape[-1])
        return found["base"] * found["spread"][..., targets] + found["centre"][..., targets]

    return forecast


def weights(model: keras.Model, request: Arrays) -> tuple[str, np.ndarray] | None:
    """("excite", `[batch, filters]`) or ("decoder", `[batch, steps, tokens]`), if the network has either."""
    network = model.get_layer("network")
    name = next((name for name in ("excite", "decoder") if _has(network, name)), None)
    if name is None or not getattr(network.get_layer(name), "attention", True):
        return None
    ports = {port.name: port for port in network.inputs}
    fed = {port: _output(model, f"network_{port}") for port in ports if port != "teacher"}
    inputs = probe(model.input, fed)(request)
    if "teacher" in ports:
        inputs["teacher"] = np.zeros((len(inputs["window"]), *ports["teacher"].shape[1:]), "float32")
    return name, probe(ports, {"weights": _output(network, name)[1]})(inputs)["weights"].astype("float32")


def _has(model: keras.Model, name: str) -> bool:
    return any(layer.name == name for layer in model.layers)


def _output(model: keras.Model, name: str) -> Any:
    return model.get_layer(name).output
