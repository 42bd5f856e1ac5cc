from collections.abc import Sequence
from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.checks import require
from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class StrictLookup(FullPrecisionLayer):
    """Turns strings into their positions in `vocabulary`, and refuses any other string by name.

    Keras's `StringLookup` maps an unknown id to 0, which a client would never notice.
    Input: strings of any shape. Output: int32 of the same shape.

    Args:
        what: what the strings are, for the error message.
    """

    def __init__(self, vocabulary: Sequence[str], what: str = "id", **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.vocabulary = tuple(vocabulary)
        self.what = what

    def call(self, inputs: Any) -> Any:
        # Unique numbers values by first appearance, so known ones get their place in the vocabulary.
        # That needs no hash table, which an export would have to initialise.
        size = len(self.vocabulary)
        values, places = tf.unique(tf.concat([list(self.vocabulary), tf.reshape(inputs, [-1])], 0))
        places = require(tf.size(values) <= size, places, f"Unknown {self.what}:", values[size:])
        return tf.reshape(places[size:], tf.shape(inputs))

    def compute_output_spec(self, inputs: Any) -> keras.KerasTensor:
        return keras.KerasTensor(inputs.shape, "int32")

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "vocabulary": list(self.vocabulary), "what": self.what}
