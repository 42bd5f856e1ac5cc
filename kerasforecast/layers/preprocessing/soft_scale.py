from typing import Any

import keras
import numpy as np
from keras import ops

from kerasforecast.layers.precision import FullPrecisionLayer

REACH = 3.0


@keras.saving.register_keras_serializable("kerasforecast")
class SoftScale(FullPrecisionLayer):
    """Scales features by their quantiles, and bends the far values in, so that no spike or drift dominates.

        z      = (x - centre) / spread
        output = weight * z / sqrt(1 + (z / 3)^2)

    The weights are set by `adapt`, not trained. Input and output: `[batch, features]`.
    """

    def build(self, input_shape: tuple) -> None:
        self.centre = self.add_weight(input_shape[1:], "zeros", trainable=False, name="centre")
        self.spread = self.add_weight(input_shape[1:], "ones", trainable=False, name="spread")
        self.weight = self.add_weight(input_shape[1:], "ones", trainable=False, name="weight")

    def adapt(self, sample: np.ndarray, weight: np.ndarray) -> None:
        """Learn the scales from a `sample` of the inputs. A feature whose `weight` is NaN has one already."""
        low, centre, high = np.quantile(sample, [0.1, 0.5, 0.9], axis=0)
        spread, as_it_is = np.maximum((high - low) / 2.56, 0.3 * sample.std(0)), np.isnan(weight)
        self.centre.assign(np.where(as_it_is, 0, centre))
        self.spread.assign(np.where(as_it_is | (spread < 1e-6), 1, spread))
        self.weight.assign(np.where(as_it_is, 1, weight))

    def call(self, inputs: Any) -> Any:
        z = (inputs - self.centre) / self.spread
        return self.weight * z * ops.rsqrt(1 + ops.square(z / REACH))

    def compute_output_shape(self, input_shape: tuple) -> tuple:
        return input_shape
