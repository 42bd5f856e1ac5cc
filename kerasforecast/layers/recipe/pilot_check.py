"""Holding a model's outbreak sizes to a short simulation of the same graph."""

from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer

_TINY = 1e-12
_NORMAL_P90 = 1.2816


@keras.saving.register_keras_serializable("kerasforecast")
class PilotCheck(FullPrecisionLayer):
    """Starts from a guide to each node's further cases, and follows the model as far as a simulation agrees.

        d = log((predicted - 1) / guide), less its mean over the graph
        followed = guide * exp(b d), rescaled to the guide's sum over the graph
        result = 1 + followed + pull * (simulated - followed)

    `b`, from 0 to 1, is the slope of `simulated / guide - 1` on d, shrunk to 0 where it is within three
    standard errors of that. It is the lesser of the slopes over nodes and over cases, so the model must help
    both the ranks and the sizes. The band is a normal one, of the pilot's standard error. A graph whose
    guide is all 0 is left as it is.

    Takes `[predicted, low, high, pilot, graph]`: [nodes] three times, [nodes, 4] rows of (guide, simulated,
    pull, error), and each node's graph. Returns the first three anew.
    """

    def call(self, inputs: Any) -> Any:
        predicted, _, _, pilot, graph = inputs
        guide, simulated, pull, error = tf.unstack(tf.maximum(pilot, 0.0), axis=1)
        over = tf.math.divide_no_nan

        def total(values: Any) -> Any:
            """Each node's graph's sum."""
            return tf.gather(tf.math.unsorted_segment_sum(values, graph, tf.reduce_max(graph) + 1), graph)

        gap = tf.math.log(tf.maximum(predicted - 1, _TINY) / tf.maximum(guide, _TINY))
        missed = over(simulated - guide, guide)

        def centred(weights: Any) -> Any:
            return tf.clip_by_value(gap - over(total(weights * gap), total(weights)), -2.0, 2.0)

        def share(weights: Any) -> Any:
            d = centred(weights)
            size = total(weights * d**2)
            slope = over(total(weights * d * missed), size)
            variance = over(total((weights * d * (missed - slope * d)) ** 2), size**2)
            return tf.clip_by_value(slope, 0.0, 1.0) * tf.maximum(1 - 9 * over(variance, slope**2), 0.0)

        followed = guide * tf.exp(tf.minimum(share(guide), share(tf.sign(guide))) * centred(guide))
        followed *= over(total(guide), total(followed))
        cases = followed + pull * (simulated - followed)
        ends = [cases, tf.maximum(cases - _NORMAL_P90 * error, 0.0), cases + _NORMAL_P90 * error]
        return [tf.where(total(guide) > 0, 1 + new, old) for new, old in zip(ends, inputs, strict=False)]

    def compute_output_shape(self, input_shape: Any) -> Any:
        return list(input_shape[:3])
