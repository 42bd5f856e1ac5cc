from typing import Any

import keras
from keras import ops

from kerasforecast.layers.precision import FullPrecisionLayer


@keras.saving.register_keras_serializable("kerasforecast")
class LinearPath(FullPrecisionLayer):
    """A linear forecast of each target from its own lags and from features that all targets share.

        output[h, t] = own[:, t] . A[t, :, h] + shared . B[t, :, h] + c[t, h]

    The weights come from a ridge fit, and are not trained.
    Inputs: `own`, `[batch, lags, targets]`, and `shared`, `[batch, features]`.
    Output: `[batch, steps, targets]`.
    """

    def __init__(self, steps: int, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.steps = steps

    def build(self, own_shape: tuple, shared_shape: tuple) -> None:
        _, lags, targets = own_shape
        self.own = self.add_weight((targets, lags, self.steps), "zeros", trainable=False, name="own")
        shape = shared_shape[-1], self.steps * targets
        self.shared = self.add_weight(shape, "zeros", trainable=False, name="shared")
        self.bias = self.add_weight((self.steps, targets), "zeros", trainable=False, name="bias")

    def set_coefficients(self, coefficients: Any) -> None:
        """From `[targets, lags + features + 1, steps]`, with the constant term last."""
        lags = self.own.shape[1]
        self.own.assign(coefficients[:, :lags])
        self.shared.assign(coefficients[:, lags:-1].transpose(1, 2, 0).reshape(self.shared.shape))
        self.bias.assign(coefficients[:, -1].T)

    def call(self, own: Any, shared: Any) -> Any:
        common = ops.reshape(ops.matmul(shared, self.shared), (-1, *self.bias.shape))
        return ops.einsum("blt,tlh->bht", own, self.own) + common + self.bias

    def compute_output_shape(self, own_shape: tuple, shared_shape: tuple) -> tuple:
        return own_shape[0], self.steps, own_shape[2]

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "steps": self.steps}
