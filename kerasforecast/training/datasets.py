"""A task's examples as a `tf.data.Dataset`, for a training loop of the user's own."""

from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow as tf

from kerasforecast.core.options import check_number
from kerasforecast.errors import InputError


def dataset(
    parts: dict[str, np.ndarray], examples: Callable[[np.ndarray], Any], part: str, batch_size: int, seed: int
) -> tf.data.Dataset:
    """`examples` gives a batch for some of a part's origins. Training batches are drawn anew in each pass."""
    check_number("batch_size", batch_size, low=1)
    if not len(parts.get(part, ())):
        filled = [name for name, origins in parts.items() if len(origins)]
        raise InputError(f"This data has no {part!r} part. Choose from: {', '.join(filled)}.")
    sample = examples(parts[part][:1])
    types = [tf.as_dtype(array.dtype) for array in tf.nest.flatten(sample)]

    @tf.autograph.experimental.do_not_convert
    def load(origins: tf.Tensor) -> Any:
        found = tf.numpy_function(lambda rows: tf.nest.flatten(examples(rows)), [origins], types)
        batch = tf.nest.pack_sequence_as(sample, found)
        return tf.nest.map_structure(
            lambda x, like: tf.ensure_shape(x, (None, *like.shape[1:])), batch, sample
        )

    origins = tf.data.Dataset.from_tensor_slices(parts[part])
    return (origins.shuffle(len(origins), seed) if part == "train" else origins).batch(batch_size).map(load)
