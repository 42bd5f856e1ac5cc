"""Running a Keras model on arrays."""

from functools import cached_property
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.core.arrays import refusal
from kerasforecast.core.protocol import Arrays

_decoded = np.frompyfunc(bytes.decode, 1, 1)


def input_specs(model: keras.Model) -> dict[str, tf.TensorSpec]:
    return {name: tf.TensorSpec(port.shape, port.dtype, name) for name, port in model.input.items()}


class Runner:
    """Calls a model with dict inputs and outputs. It is traced once, whatever the sizes of later requests."""

    def __init__(self, model: keras.Model, only: list[str] | None = None) -> None:
        self._model, self._only, self._specs = model, only, input_specs(model)

    @cached_property
    def _call(self) -> Any:
        model, only = self._model, self._only

        def call(inputs: dict[str, tf.Tensor]) -> dict[str, tf.Tensor]:
            outputs = model(inputs, training=False)
            return {name: outputs[name] for name in only or outputs}

        return tf.function(call, autograph=False).get_concrete_function(self._specs)

    def __call__(self, request: Arrays) -> Arrays:
        inputs = {name: tf.constant(request[name], spec.dtype) for name, spec in self._specs.items()}
        try:
            outputs = self._call(inputs)
        except tf.errors.InvalidArgumentError as error:
            if refused := refusal(error.message):
                raise refused from None
            raise
        arrays = {name: tensor.numpy() for name, tensor in outputs.items()}
        return {name: _decoded(array) if array.dtype == object else array for name, array in arrays.items()}


def probe(inputs: dict[str, Any], outputs: dict[str, Any]) -> Runner:
    """Runs a part of a model."""
    # Keras wants every input to reach an output.
    model = keras.Model(inputs, {**outputs, **{f"unused_{name}": x for name, x in inputs.items()}})
    return Runner(model, list(outputs))
