"""Building the trained part of a task's model, from a registered spec or the user's own."""

import inspect
from typing import Any

import keras

from kerasforecast.core.protocol import TrainingConfig
from kerasforecast.errors import InputError
from kerasforecast.layers.precision import users_precision
from kerasforecast.models.registry import find
from kerasforecast.models.spec import ModelSpec


def model_spec(task: str, config: TrainingConfig) -> ModelSpec:
    return find(task, config.spec or config.model)


def build_network(config: TrainingConfig, spec: ModelSpec, *shape: Any, **arguments: Any) -> keras.Model:
    """`shape` and `arguments` are what the task tells each of its models, which may pass over the latter."""
    signature = inspect.signature(spec.build)
    if not any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values()):
        arguments = {name: value for name, value in arguments.items() if name in signature.parameters}
    arguments = {name: config.settings[name] for name in spec.settings} | arguments
    try:
        signature.bind(*shape, **arguments)
    except TypeError as error:
        given = ", ".join([*map(repr, shape), *(f"{name}=..." for name in arguments)])
        raise InputError(f"The build function of {spec.name} cannot take ({given}): {error}.") from None
    with users_precision():
        network = spec.build(*shape, **arguments)
    if not isinstance(network, keras.Model) or not hasattr(network, "inputs"):
        raise InputError(f"The build function of {spec.name} must return a Functional keras.Model.")
    if network.outputs[0].dtype == "float32":
        return network
    return keras.Model(network.input, keras.ops.cast(network.output, "float32"), name=network.name)
