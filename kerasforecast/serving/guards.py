"""Checks that run inside the exported graph. TF Serving answers a failed one with HTTP 400.

The server does not compare a request with the signature's shapes, and a network will read a window
of the wrong length, or broadcast an axis of length 1, without complaint.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from kerasforecast.serving.padding import padded_axes
from kerasforecast.serving.signature import BLANK, Tensor

Tensors = dict[str, tf.Tensor]


def checked_inputs(inputs: Tensors, expected: Mapping[str, Tensor]) -> Tensors:
    """The inputs as the model takes them, held back until they have been found sound."""
    inputs = {
        name: tf.where(tf.equal(values, BLANK), tf.constant(np.nan, values.dtype), values)
        if values.dtype.is_floating
        else values
        for name, values in _well_shaped(inputs, expected).items()
    }
    message = "A request has been padded along its {} axis. Turn off the server's pad_variable_length_inputs."
    checks = [_require(~padded, message.format(axis)) for axis, padded in padded_axes(inputs, expected)]
    return _after(checks, inputs)


def _well_shaped(inputs: Tensors, expected: Mapping[str, Tensor]) -> Tensors:
    """The inputs, held back until their shapes have been found right and in agreement."""
    checks = []
    first_seen: dict[str, tuple[str, tf.Tensor]] = {}
    for name, tensor in expected.items():
        # tf.shape would answer from the signature, while tracing, and not from the request.
        shape = tf.raw_ops.Shape(input=inputs[name])
        rank = len(tensor.shape)
        sizes = tf.pad(shape, [[0, rank]])[:rank]  # safe to index when axes are missing
        free = [size is None for size in tensor.shape]
        right = tf.reduce_all(tf.equal(sizes, [size or 0 for size in tensor.shape]) | free)
        right &= tf.equal(tf.raw_ops.Rank(input=inputs[name]), rank)
        shaped = _require(right, f"Input {name} must be {tensor.layout()}, but its shape is", shape)
        checks.append(shaped)
        with tf.control_dependencies([shaped]):
            for position, axis in enumerate(tensor.axes):
                if not free[position]:
                    continue
                length = sizes[position]
                other, wanted = first_seen.setdefault(axis, (name, length))
                if wanted is not length:
                    message = f"Inputs {other} and {name} must agree on the {axis} axis, but they have"
                    with tf.control_dependencies(checks):
                        checks.append(_require(tf.equal(wanted, length), message, wanted, length))
    return _after(checks, inputs)


def checked_outputs(outputs: Tensors) -> Tensors:
    checks = [
        _require(
            tf.reduce_all(tf.math.is_finite(value)),
            f"Output {name} is not finite. Look for absurd values in the request.",
        )
        for name, value in outputs.items()
        if value.dtype.is_floating
    ]
    return _after(checks, outputs)


def _require(condition: tf.Tensor, *message: Any) -> tf.Operation:
    return tf.raw_ops.Assert(condition=condition, data=list(message), summarize=16)


def _after(checks: list[tf.Operation], tensors: Tensors) -> Tensors:
    with tf.control_dependencies(checks):
        return {name: tf.identity(value) for name, value in tensors.items()}
