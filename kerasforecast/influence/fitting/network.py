"""The trained part of a model: a registered network, or the user's own."""

import keras

from kerasforecast.core.protocol import TrainingConfig
from kerasforecast.core.wording import quoted
from kerasforecast.errors import InputError
from kerasforecast.influence.inputs.requests import OPERATORS
from kerasforecast.training.network import build_network, model_spec

_INPUTS = ("features", "edges", *OPERATORS, "graph")


def build_core(config: TrainingConfig, nodes: int, features: int) -> keras.Model:
    """The network, with a dict of inputs and an output of [nodes, 1], however its builder arranged them."""
    spec = model_spec("influence", config)
    sizes = {"nodes": nodes} if config.settings.get("per_node") else {}
    try:
        network = build_network(config, spec, features, **sizes)
    except ValueError as error:
        raise InputError(f"{spec.name} cannot be built with these settings. {error}") from error
    inputs = network.input if isinstance(network.input, dict) else {x.name: x for x in network.inputs}
    if unknown := [name for name in inputs if name not in _INPUTS]:
        raise InputError(f"{spec.name} takes {quoted(unknown)}. Name its inputs among: {', '.join(_INPUTS)}.")
    output, *others = network.outputs
    if others or output.shape[1:] not in ((), (1,)):
        shapes = ", ".join(str(each.shape) for each in network.outputs)
        raise InputError(f"{spec.name} must return one value for each node, [nodes, 1], not {shapes}.")

    last = [layer for layer in network.layers if layer.trainable_weights][-1:]
    if config.settings["linear"] and last and isinstance(last[0], keras.layers.Dense) and last[0].units == 1:
        last[0].kernel.assign(keras.ops.zeros_like(last[0].kernel))  # start level with the linear path
    return keras.Model(inputs, output if output.shape[1:] else output[:, None], name=network.name)
