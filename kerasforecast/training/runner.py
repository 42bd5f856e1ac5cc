"""Running a Keras model on arrays."""

import re

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.core.protocol import Arrays
from kerasforecast.errors import InputError


def input_specs(model: keras.Model) -> dict[str, tf.TensorSpec]:
    return {name: tf.TensorSpec(port.shape, port.dtype, name) for name, port in model.input.items()}


class Runner:
    """Calls a model with dict inputs and outputs. It is traced once, whatever the sizes of later requests."""

    def __init__(self, model: keras.Model, only: list[str] | None = None) -> None:
        self._specs = input_specs(model)

        def call(inputs: dict[str, tf.Tensor]) -> dict[str, tf.Tensor]:
            outputs = model(inputs, training=False)
            return {name: outputs[name] for name in only or outputs}

        self._call = tf.function(call, autograph=False).get_concrete_function(self._specs)

    def __call__(self, request: Arrays) -> Arrays:
        inputs = {name: tf.constant(request[name], spec.dtype) for name, spec in self._specs.items()}
        try:
            outputs = self._call(inputs)
        except tf.errors.InvalidArgumentError as error:
            refusal = re.search(r"assertion failed: (.*)", error.message)
            if not refusal:
                raise
            raise InputError(refusal[1].replace("] [", " ").strip("[]")) from None
        return {name: tensor.numpy() for name, tensor in outputs.items()}


def joined(replies: list[Arrays]) -> Arrays:
    """The replies to several batches, as one."""
    return {name: np.concatenate([reply[name] for reply in replies]) for name in replies[0]}


def finite(reply: Arrays, advice: str) -> Arrays:
    if not all(np.isfinite(values).all() for values in reply.values()):
        raise InputError(f"The data's values are too large to forecast from. {advice}")
    return reply
