"""Inside the saved model: where injected water goes, and what it does to each phase."""

from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.graph.open_edges import batch_edges
from kerasforecast.layers.precision import FullPrecisionLayer
from kerasforecast.layers.recipe.injection_support import lagged
from kerasforecast.wells.algorithms.gains import LEAST_OWN, TIME_CONSTANTS, crowding

LIQUID = 0  # the first phase. The others are the columns that wells produce, in order


@keras.saving.register_keras_serializable("kerasforecast")
class Flood(FullPrecisionLayer):
    """A capacitance-resistance model (Yousef et al., 2006) by phase, whose producers compete for water.

        support_jp(t) = 1 - explained_jp + sum over links i -> j and lags k of gain_ijpk lag_k(crowding_i
        rate_i)(t)

    A gain of `LIQUID` is a share of the injector's water, all of which is `whole` in the producers' unit.
    The other phases' are relative to the producer's usual
    rate. Each of the `known_links` has its own, and any other has `new_gain * exp(-steepness * distance)`.

    Takes `[rates, uptime, pairs, link_id, distance]`: two of [batch, wells, months]; int32 [batch, links, 2]
    with (-1, -1) as padding; int32 [batch, links] with -1 for a new link; and [batch, links]. Returns [batch,
    wells, months, phases].
    """

    def __init__(self, known_links: int, phases: int, whole: float = 1.0, **kwargs: Any) -> None:
        # Its weights are fitted by least squares, which is surer than gradient descent on so few months.
        super().__init__(trainable=kwargs.pop("trainable", False), **kwargs)
        self.known_links, self.phases, self.whole = known_links, phases, whole

    def build(self, input_shape: Any) -> None:
        def weight(name: str, *shape: int) -> Any:
            return self.add_weight(name=name, shape=shape, initializer="zeros")

        self.gain = weight("gain", self.known_links, self.phases, len(TIME_CONSTANTS))
        self.doubt = weight("doubt", self.known_links, self.phases)  # the standard error of a link's gain
        # These two are the producer's, repeated on each of its links.
        self.explained = weight("explained", self.known_links, self.phases)
        self.usual_uptime = weight("usual_uptime", self.known_links)
        self.new_gain = weight("new_gain", self.phases, len(TIME_CONSTANTS))
        self.steepness, self.interference = weight("steepness"), weight("interference")

    def link_gains(self, link_id: Any, distance: Any) -> Any:
        """[links, phases, lags], from flat ids and distances."""
        nearness = tf.where(link_id < 0, tf.exp(-self.steepness * distance), 0.0)
        return self.of_links(self.gain, link_id) + nearness[:, None, None] * self.new_gain

    def of_links(self, weight: Any, link_id: Any) -> Any:
        """Zero for a new link."""
        return tf.gather(tf.concat([tf.zeros_like(weight[:1]), weight], 0), link_id + 1)

    def call(self, inputs: Any) -> Any:
        rates, uptime, pairs, link_id, distance = inputs
        shape, months = tf.shape(rates), rates.shape[-1]
        count = shape[0] * shape[1]
        places, links = batch_edges(pairs, shape[1])
        injector, producer, link_id = links[:, 0], links[:, 1], tf.gather_nd(link_id, places)
        gains = self.link_gains(link_id, tf.gather_nd(distance, places))
        gains *= tf.cast(injector != producer, gains.dtype)[:, None, None]

        shares = tf.reduce_sum(gains[:, LIQUID], 1, keepdims=True)
        is_old = tf.cast(
            tf.gather(tf.math.unsorted_segment_max(link_id, producer, count), producer) >= 0, gains.dtype
        )
        usual = tf.where(link_id < 0, is_old, self.of_links(self.usual_uptime, link_id))[:, None]
        opened = shares * tf.gather(tf.reshape(uptime, [-1, months]), producer)
        parts = (opened * is_old[:, None], opened * (1 - is_old[:, None]), shares * usual)
        sums = [tf.math.unsorted_segment_sum(part, injector, count) for part in parts]
        crowded = crowding(sums[0], sums[1], sums[2], self.interference, self.whole, keras.ops)

        sent = tf.gather(lagged(tf.reshape(rates, [-1, months]) * crowded), injector)
        arriving = tf.math.unsorted_segment_sum(tf.einsum("lpk,lkt->ltp", gains, sent), producer, count)
        explained = tf.math.unsorted_segment_max(self.of_links(self.explained, link_id), producer, count)
        support = tf.clip_by_value(1 - explained, LEAST_OWN, 1.0)[:, None] + arriving
        return tf.reshape(support, [shape[0], shape[1], months, self.phases])

    def get_config(self) -> dict[str, Any]:
        own = {"known_links": self.known_links, "phases": self.phases, "whole": self.whole}
        return {**super().get_config(), **own}
