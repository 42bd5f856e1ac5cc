from typing import Any

import keras
from keras import ops


@keras.saving.register_keras_serializable("kerasforecast")
class SqueezeExcite(keras.layers.Layer):
    """Weighs each channel by what the whole sample holds (Hu, Shen and Sun, 2018).

        output = U * sigmoid(W2 relu(W1 mean(U) + b1) + b2)

    Input and output: `[batch, ..., channels]`. The mean runs over the middle axes, never over the
    batch. An optional 0/1 `present`, `[batch, ...]`, says which positions count.

    Args:
        ratio: how many times narrower than the input the hidden layer is.
        return_gates: also return the weights, `[batch, channels]`.
        **kwargs: those of any Keras layer, such as `name` and `dtype`.

    Example:
        >>> import tensorflow as tf
        >>> from kerasforecast.layers import SqueezeExcite
        >>> outputs, gates = SqueezeExcite(ratio=2, return_gates=True)(tf.ones((1, 6, 4)))
        >>> outputs.shape, gates.shape
        (TensorShape([1, 6, 4]), TensorShape([1, 4]))
    """

    def __init__(self, ratio: int = 4, return_gates: bool = False, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if ratio < 1:
            raise ValueError(f"Expected a ratio of 1 or more, but got {ratio}.")
        self.ratio = ratio
        self.return_gates = return_gates

    def build(self, inputs_shape: tuple) -> None:
        if len(inputs_shape) < 3:
            raise ValueError(f"Expected inputs of shape [batch, ..., channels], but got {inputs_shape}.")
        self.mean_branch = self._branch(inputs_shape[-1], "mean")

    def _branch(self, channels: int, name: str) -> list[keras.layers.Dense]:
        hidden = max(1, channels // self.ratio)
        squeeze = keras.layers.Dense(hidden, "relu", name=f"{name}_squeeze", dtype=self.dtype_policy)
        excite = keras.layers.Dense(channels, name=f"{name}_excite", dtype=self.dtype_policy)
        squeeze.build((None, channels))
        excite.build((None, hidden))
        return [squeeze, excite]

    def _logits(self, inputs: Any, present: Any, axes: tuple[int, ...]) -> Any:
        if present is None:
            mean = ops.mean(inputs, axes)
        else:
            mean = ops.sum(inputs * present, axes) / ops.maximum(ops.sum(present, axes), 1)
        squeeze, excite = self.mean_branch
        return excite(squeeze(mean))

    def call(self, inputs: Any, present: Any = None) -> Any:
        axes = tuple(range(1, len(inputs.shape) - 1))
        if present is not None:
            present = ops.expand_dims(ops.cast(present, inputs.dtype), -1)
        gates = ops.sigmoid(self._logits(inputs, present, axes))
        outputs = inputs * ops.expand_dims(gates, axes)
        return (outputs, gates) if self.return_gates else outputs

    def compute_output_shape(self, inputs_shape: tuple) -> tuple:
        return (inputs_shape, (inputs_shape[0], inputs_shape[-1])) if self.return_gates else inputs_shape

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "ratio": self.ratio, "return_gates": self.return_gates}
