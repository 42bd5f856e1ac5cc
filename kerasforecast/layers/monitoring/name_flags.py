from collections.abc import Sequence
from itertools import compress
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.core.findings import OK
from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class NameFlags(FullPrecisionLayer):
    """Turns flags into a status: the names of those that are set, joined by spaces, or "ok".

    Input: a list of booleans, one for each of `names`, whose shapes broadcast. Output: strings of that shape.
    """

    def __init__(self, names: Sequence[str], **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.names = tuple(names)

    def call(self, flags: list) -> Any:
        bits = np.arange(2 ** len(self.names))[:, None] >> np.arange(len(self.names)) & 1
        texts = [" ".join(compress(self.names, row)) or OK for row in bits]
        return tf.gather(texts, sum(tf.cast(flag, tf.int32) * 2**bit for bit, flag in enumerate(flags)))

    def compute_output_spec(self, flags: list) -> keras.KerasTensor:
        return keras.KerasTensor((None, *np.broadcast_shapes(*(x.shape[1:] for x in flags))), "string")

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "names": list(self.names)}
