"""Inside the saved model: which of the trained links each link of a request is."""

from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer
from kerasforecast.layers.preprocessing.strict_lookup import StrictLookup
from kerasforecast.wells.data import NEW_WELL


@keras.saving.register_keras_serializable("kerasforecast")
class LinkIds(FullPrecisionLayer):
    """Takes `[names, links]`, of [batch, wells] and [batch, links, 2].

    Returns each link's row in `pairs`, which holds places among `wells`, or -1 for any other link.
    Clients send names, not rows, because names stay the same when the model is trained again.
    """

    def __init__(self, wells: list[str], pairs: Any, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.pairs = np.array(pairs, "int64")
        self.lookup = StrictLookup([*wells, NEW_WELL], 'well (a new well is named "")')

    def build(self, input_shape: Any) -> None:
        pass

    def call(self, inputs: Any) -> Any:
        names, links = inputs
        # Padding, and places that are out of range, are dealt with where the links are used.
        ends = tf.gather(self.lookup(names), tf.clip_by_value(links, 0, tf.shape(names)[1] - 1), batch_dims=1)
        digits = [len(self.lookup.vocabulary), 1]
        codes = tf.reshape(tf.reduce_sum(tf.cast(ends, tf.int64) * digits, -1), [-1])
        # Unique numbers values by first appearance, so the trained links get their own rows.
        rows = tf.unique(tf.concat([self.pairs @ digits, codes], 0)).idx[len(self.pairs) :]
        return tf.reshape(tf.where(rows < len(self.pairs), rows, -1), tf.shape(links)[:2])

    def compute_output_spec(self, inputs: Any) -> keras.KerasTensor:
        return keras.KerasTensor(inputs[1].shape[:2], "int32")

    def get_config(self) -> dict[str, Any]:
        wells = list(self.lookup.vocabulary[:-1])
        return {**super().get_config(), "wells": wells, "pairs": self.pairs.tolist()}
