from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer

LENGTHS = np.array([0.3, 1.5, 6.0, 24.0, 200.0])  # in spacings: how long each part of an error lasts
# What may have happened since training: how many usual variances the slowest part has gained, and how likely.
UPSETS, CHANCES = np.array([0.0, 20.0, 1000.0]), np.array([0.96, 0.03, 0.01])
PRIOR = 6.0  # how many samples the usual size of an error counts as
AGES = np.linspace(0, 1, 9)  # in spacings: where `trust` is given


@keras.saving.register_keras_serializable("kerasforecast")
class SampleCorrection(FullPrecisionLayer):
    """Corrects an estimate that was made without the target, by its errors at the target's last readings.

    Those errors are a Gaussian process: five parts that fade as `exp(-distance / length)`. Its
    posterior gives the correction, and a variance that grows with the last reading's age. Two more processes,
    whose errors wander much further, take over as far as the errors make them likelier. Then

        estimate = last reading + trust(distance from it) * (corrected estimate - last reading)

    The weights are set by calibration, in scaled units: `variances`, of the parts;
    `ahead`, the variance that each step adds; `trust`; and `drift`, the variance of a change over one
    spacing.

    Inputs: `estimates`, `[batch, 1 + origins, steps, targets]`, from step 0 and with the present first;
    `recalled`, the outputs of `Recall`; and the targets' `spread`, `[batch, 1, targets]`.
    Outputs: the estimate and its standard deviation, `[batch, steps, targets]`. Both are 0 unless some target
    is `wanted`, `[batch, targets]`.

    Args:
        spacings: for each target, the usual steps from one reading to the next.
        steps: the steps ahead that `estimates` are for.
    """

    def __init__(self, spacings: Sequence[int], steps: Sequence[int], **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "dtype": "float64"})
        self.spacings, self.steps = tuple(spacings), tuple(steps)

    def build(self, estimates_shape: tuple) -> None:
        targets = len(self.spacings)
        self.variances = self.add_weight((targets, len(LENGTHS)), "ones", trainable=False, name="parts")
        self.ahead = self.add_weight((targets, len(self.steps)), "zeros", trainable=False, name="ahead")
        self.trust = self.add_weight((targets, len(AGES)), "ones", trainable=False, name="trust")
        endless = keras.initializers.Constant(1e30)
        self.drift = self.add_weight((targets, 1), endless, trainable=False, name="drift")

    def call(self, estimates: Any, recalled: dict[str, Any], spread: Any, wanted: Any) -> tuple[Any, Any]:
        def correct() -> tuple[Any, Any]:  # by target and then step, from here on
            scale, now = (tf.transpose(x, [0, 2, 1]) for x in (spread, estimates[:, 0]))
            errors = tf.transpose(recalled["actual"][:, :, 0] - estimates[:, 1:, 0], [0, 2, 1]) / scale
            correction, variance = self._posterior(errors, tf.cast(recalled["lags"][:, 1:], tf.float64))
            estimate, variance = now + scale * correction, variance + self.ahead

            last = recalled["last"][..., None]
            distance = tf.cast(recalled["age"][..., None] + self.steps, tf.float64)
            distance /= np.array(self.spacings, float)[:, None]
            near = tf.nn.relu(1 - tf.abs(tf.minimum(distance, 1)[..., None] - AGES) / AGES[1])
            trusted = last + tf.reduce_sum(near * self.trust[:, None], -1) * (estimate - last)
            estimate = tf.where(tf.math.is_nan(last), estimate, trusted)
            variance = tf.where(distance < 1, tf.minimum(variance, self.drift * tf.sqrt(distance)), variance)
            return tf.transpose(estimate, [0, 2, 1]), tf.transpose(scale * tf.sqrt(variance), [0, 2, 1])

        return tuple(tf.cond(tf.reduce_any(wanted), correct, lambda: (tf.zeros_like(estimates[:, 0]),) * 2))

    def _posterior(self, errors: Any, lags: Any) -> tuple[Any, Any]:
        """The mean and variance of the error at each step, from `errors`, `[batch, targets, origins]`."""
        errors, lags = (
            errors[..., ::-1],
            lags[:, ::-1],
        )  # oldest first, so each surprise is a forecast's error
        known = tf.cast(~tf.math.is_nan(errors), tf.float64)[..., None]
        count, usual = tf.reduce_sum(known, [-2, -1]), tf.reduce_sum(self.variances, 1)[:, None, None]
        upsets = UPSETS[:, None, None, None, None] * usual

        def covariance(distance: Any) -> Any:
            """`[upsets, batch, targets, origins, others]`."""
            distance = distance[:, None] / np.array(self.spacings, float)[:, None, None]
            fading = [tf.exp(-distance / length) for length in LENGTHS]
            parts = [self.variances[:, index, None, None] * x for index, x in enumerate(fading)]
            return known * (tf.add_n(parts) + upsets * fading[-1])

        among = covariance(tf.abs(lags[..., None] - lags[:, None])) * tf.linalg.matrix_transpose(known)
        root = tf.linalg.cholesky(
            among + tf.eye(lags.shape[1], dtype=tf.float64) * (known * 1e-6 * usual + 1 - known)
        )
        errors = tf.math.multiply_no_nan(errors[..., None], known)
        surprises = tf.linalg.triangular_solve(root, errors + tf.zeros_like(root[..., :1]))
        shared = tf.linalg.triangular_solve(root, covariance(lags[..., None] + np.array(self.steps, float)))

        # The errors' overall size is left open, so that more noise does not pass for an upset.
        squares = tf.reduce_sum(tf.square(surprises), [-2, -1])
        evidence = -tf.reduce_sum(tf.math.log(tf.linalg.diag_part(root)), -1)
        evidence += np.log(CHANCES)[:, None, None] - (count + PRIOR) / 2 * tf.math.log(PRIOR + squares)
        chances = tf.nn.softmax(evidence, axis=0)[..., None]
        size = (tf.reduce_sum(tf.abs(surprises), [-2, -1]) / np.sqrt(2 / np.pi) + PRIOR) / (count + PRIOR)
        left = (usual + upsets)[..., 0] - tf.reduce_sum(tf.square(shared), -2)
        left = tf.maximum(
            left, self.variances[:, :1]
        )  # the briefest part may be noise, which nothing foretells
        mean = tf.reduce_sum(chances * tf.reduce_sum(shared * surprises, -2), 0)
        return mean, tf.exp(
            tf.reduce_sum(chances * tf.math.log(left * tf.square(size)[..., None] + 1e-30), 0)
        )

    def compute_output_shape(self, estimates_shape: tuple) -> tuple:
        return ((estimates_shape[0], *estimates_shape[2:]),) * 2

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "spacings": list(self.spacings), "steps": list(self.steps)}
