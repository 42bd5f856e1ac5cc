from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable("kerasforecast")
class BahdanauAttention(keras.layers.Layer):
    """Additive attention with learned projections (Bahdanau, Cho and Bengio, 2015).

        score_i = v . tanh(W [value_i; query] + b)
        context = sum_i softmax(score)_i value_i

    Inputs: `query`, `[batch, features]`, and `values`, `[batch, steps, features]`.
    Outputs: the context, `[batch, features]`, and the weights, `[batch, steps]`.

    Args:
        units: the width of the tanh layer.
        **kwargs: those of any Keras layer, such as `name` and `dtype`.

    Example:
        >>> import tensorflow as tf
        >>> from kerasforecast.layers import BahdanauAttention
        >>> context, weights = BahdanauAttention(4)(tf.ones((1, 3)), tf.ones((1, 2, 5)))
        >>> context.shape, weights.numpy().round(2).tolist()  # equal values get equal weights
        (TensorShape([1, 5]), [[0.5, 0.5]])
    """

    def __init__(self, units: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.units = units

    def build(self, query_shape: tuple, values_shape: tuple) -> None:
        if (len(query_shape), len(values_shape)) != (2, 3):
            raise ValueError(
                "Expected a query [batch, features] and values [batch, steps, features], "
                f"but got {query_shape} and {values_shape}."
            )
        self._split = values_shape[-1]
        self.kernel = self.add_weight(
            (self._split + query_shape[-1], self.units), "glorot_uniform", name="kernel"
        )
        self.bias = self.add_weight((self.units,), "zeros", name="bias")
        self.score = self.add_weight((self.units, 1), "glorot_uniform", name="score")

    def keys(self, values: Any) -> Any:
        """The values' share of the tanh's argument. A decoder computes it once for all its calls."""
        return ops.matmul(values, self.kernel[: self._split]) + self.bias

    def call(self, query: Any, values: Any, keys: Any = None) -> tuple[Any, Any]:
        keys = self.keys(values) if keys is None else keys
        hidden = ops.tanh(keys + ops.matmul(query, self.kernel[self._split :])[:, None])
        weights = ops.softmax(ops.matmul(hidden, self.score)[..., 0])
        return ops.sum(weights[..., None] * values, axis=1), weights

    def compute_output_shape(self, query_shape: tuple, values_shape: tuple) -> tuple:
        return (values_shape[0], values_shape[2]), tuple(values_shape[:2])

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "units": self.units}
