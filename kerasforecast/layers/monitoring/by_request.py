from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class ByRequest(FullPrecisionLayer):
    """Undoes `Rewind`'s flattening: each `[batch * origins, ...]` becomes `[batch, origins, ...]`."""

    def __init__(self, origins: int, **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "dtype": "float64"})
        self.origins = origins

    def call(self, inputs: dict[str, Any]) -> dict[str, Any]:
        return {name: tf.reshape(x, [-1, self.origins, *x.shape[1:]]) for name, x in inputs.items()}

    def compute_output_spec(self, inputs: dict[str, Any]) -> dict[str, keras.KerasTensor]:
        return {
            name: keras.KerasTensor((None, self.origins, *x.shape[1:]), x.dtype) for name, x in inputs.items()
        }

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "origins": self.origins}
