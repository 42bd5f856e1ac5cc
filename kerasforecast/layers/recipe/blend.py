from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer
from kerasforecast.layers.recipe.members import NORMAL_P90

NARROWEST = 0.01  # of a typical error


@keras.saving.register_keras_serializable("kerasforecast")
class Blend(FullPrecisionLayer):
    """Adds the corrections of the paper's network and of the `Members` to a base forecast.

        mean = base + familiarity * unit * (share * network + (1 - share) * members)

    `unit`, `[steps, targets]`, is the base's typical error, and `votes` says how the members are averaged.
    The median and the band are the members'. The median follows the network only as far as the band is wide,
    since a narrow band means that the members are sure. No weight is trained.

    Inputs: `base` and `network`, `[batch, steps, targets]`, `familiarity`, `[batch, 1, 1]`, and optionally
    the members' output. Outputs: the mean, the median, and the band's reach below and above it.

    Args:
        learned_band: without it, or without members, the band is that of a normal error of size `unit`.
    """

    def __init__(self, learned_band: bool = True, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.learned_band = learned_band

    def build(self, base_shape: tuple, members_shape: tuple | None = None) -> None:
        count = members_shape[1] if members_shape else 1
        self.unit = self.add_weight(base_shape[1:], "ones", trainable=False, name="unit")
        self.share = self.add_weight((), "ones", trainable=False, name="share")
        equal = keras.initializers.Constant(1 / count)
        self.votes = self.add_weight((count,), equal, trainable=False, name="votes")

    def call(self, base: Any, network: Any, familiarity: Any, members: Any = None) -> tuple:
        mean = median = tf.zeros_like(base)
        below = above = mean + NORMAL_P90
        if members is not None:
            mean, *band = tf.unstack(tf.reduce_sum(members * self.votes[:, None, None, None], 1), axis=-1)
            median, below, above = band if self.learned_band else (mean, below, above)
        pull, size = self.share * (network - mean), familiarity * self.unit
        doubt = tf.minimum((below + above) / (2 * NORMAL_P90), 1)
        halves = (self.unit * (half + NARROWEST) for half in (below, above))
        return base + size * (mean + pull), base + size * (median + doubt * pull), *halves

    def compute_output_shape(self, base_shape: tuple) -> tuple:
        return (base_shape,) * 4

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "learned_band": self.learned_band}
