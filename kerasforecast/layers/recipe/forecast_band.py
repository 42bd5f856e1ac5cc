import math
from typing import Any

import keras
from keras import ops

from kerasforecast.layers.precision import FullPrecisionLayer

_NORMAL_P90 = 1.2816


@keras.saving.register_keras_serializable("kerasforecast")
class ForecastBand(FullPrecisionLayer):
    """In runs of 0.2.0, turns a network's outputs into a mean and three quantiles that cannot cross.

        mean = base + share * unit * clip(m, -reach, reach)
        p50  = mean + unit * (a + shift)
        p10  = p50 - unit * below * softplus(b + k)
        p90  = p50 + unit * above * softplus(c + k)

    `unit` is the size of a typical error, and k makes zero outputs give a normal band of that size. The other
    weights come from calibration. All are `[steps, targets]`, and none is trained.

    Inputs: `base`, `[batch, steps, targets]`, and the network's `[m, a, b, c]` or `m` alone, joined
    along the last axis. Output: `[batch, steps, targets, 4]`.
    """

    def build(self, base_shape: tuple) -> None:
        shape = base_shape[1:]
        self.unit, self.share, self.below, self.above = (
            self.add_weight(shape, "ones", trainable=False, name=name)
            for name in ("unit", "share", "below", "above")
        )
        self.reach = self.add_weight(shape, keras.initializers.Constant(1e30), trainable=False, name="reach")
        self.shift = self.add_weight(shape, "zeros", trainable=False, name="shift")

    def call(self, base: Any, outputs: Any) -> Any:
        if outputs.shape[-1] == base.shape[-1]:
            m, a, b, c = outputs, 0.0, 0.0, 0.0
        else:
            m, a, b, c = ops.split(outputs, 4, axis=-1)
        k = math.log(math.expm1(_NORMAL_P90))
        mean = base + self.share * self.unit * ops.minimum(ops.maximum(m, -self.reach), self.reach)
        # The quantile loss must not pull the mean towards the median.
        p50 = ops.stop_gradient(mean) + self.unit * (self.shift + a)
        p10 = p50 - self.unit * self.below * ops.softplus(b + k)
        p90 = p50 + self.unit * self.above * ops.softplus(c + k)
        return ops.stack([mean, p10, p50, p90], axis=-1)

    def compute_output_shape(self, base_shape: tuple) -> tuple:
        return (*base_shape, 4)
