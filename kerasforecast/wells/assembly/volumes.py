"""The last layer of the models that release 0.2 and earlier saved. Newer ones end in `WellFutures`."""

from typing import Any

import keras
import tensorflow as tf

from kerasforecast.forecasting.quantiles import QUANTILES
from kerasforecast.layers.precision import FullPrecisionLayer

TOTALS = ("field", "cumulative")


def split_output(output: Any, targets: int) -> list[Any]:
    """The mean, the median and the band's two half-widths, or the mean alone: each [..., targets]."""
    parts = tf.split(output, output.shape[-1] // targets, -1)
    return parts[:2] + [0.2 * tf.nn.softplus(3 * part) + 1e-3 for part in parts[2:]]


@keras.saving.register_keras_serializable("kerasforecast")
class WellVolumes(FullPrecisionLayer):
    """Takes the network's `output` and the `unit`, `anchor` and perhaps `size` of `WellFeatures`.

    A well's band is the network's, stretched until it held on validation months. Percentiles do not
    add, so the field's come from how far the summed forecast was off, in units of the summed bands.
    `cut` gives the places of oil and water among the targets.
    """

    def __init__(self, cut: list[int] | None = None, **kwargs: Any) -> None:
        super().__init__(trainable=kwargs.pop("trainable", False), **kwargs)
        self.cut = cut

    def build(self, input_shape: Any) -> None:
        steps, targets = input_shape["unit"][2:]
        self.stretch = self.add_weight(name="stretch", shape=(2, steps, targets), initializer="ones")
        self.total_stretch = self.add_weight(
            name="total_stretch", shape=(2, 3, steps, targets), initializer="ones"
        )
        self.cut_stretch = self.add_weight(name="cut_stretch", shape=(2, steps), initializer="ones")

    def call(self, inputs: dict[str, Any]) -> dict[str, Any]:
        mean, median, below, above = self.parts(inputs)
        low, high = tf.nn.relu(median - self.stretch[0] * below), median + self.stretch[1] * above
        outputs = dict(zip(QUANTILES.outputs, (mean, low, median, high), strict=True))
        for index, (total, down, up) in enumerate(self._totals(mean, median, below, above)):
            shift, lower, upper = tf.unstack(self.total_stretch[index])
            band = [
                total,
                tf.nn.relu(shift * total - lower * down),
                shift * total,
                shift * total + upper * up,
            ]
            outputs |= {
                f"{TOTALS[index]}_{kind}": value for kind, value in zip(QUANTILES.outputs, band, strict=True)
            }
        if self.cut:
            mean, median, below, above = self._water_cut(mean, low, median, high)
            band = [mean, median - self.cut_stretch[0] * below, median, median + self.cut_stretch[1] * above]
            outputs |= {
                f"water_cut_{kind}": tf.clip_by_value(cut, 0, 1)
                for kind, cut in zip(QUANTILES.outputs, band, strict=True)
            }
        return outputs

    def parts(self, inputs: dict[str, Any]) -> list[Any]:
        """The mean, the median and the unstretched half-widths, as volumes."""
        unit = inputs["unit"]
        parts = split_output(inputs["output"], unit.shape[-1])
        if len(parts) == 1:
            parts = [parts[0], parts[0], *[inputs.get("size", 1.0)] * 2]
        return [unit * tf.nn.relu(inputs["anchor"] + part) for part in parts[:2]] + [
            unit * part for part in parts[2:]
        ]

    def _totals(self, mean: Any, median: Any, below: Any, above: Any) -> list[list[Any]]:
        """The field's mean and its summed half-widths: by month, and then cumulative."""
        monthly = [tf.reduce_sum(part, 1) for part in (mean, tf.minimum(below, median), above)]
        return [monthly, [tf.cumsum(part, 1) for part in monthly]]

    def _water_cut(self, mean: Any, low: Any, median: Any, high: Any) -> list[Any]:
        assert self.cut
        oil, water = self.cut

        def cut(oils: Any, waters: Any) -> Any:
            return tf.math.divide_no_nan(waters[..., water], oils[..., oil] + waters[..., water])

        middle = tf.where(median[..., oil] + median[..., water] > 0, cut(median, median), cut(mean, mean))
        return [
            cut(mean, mean),
            middle,
            tf.nn.relu(middle - cut(high, low)),
            tf.nn.relu(cut(low, high) - middle),
        ]

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "cut": self.cut}
