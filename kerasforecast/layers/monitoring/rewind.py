from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.precision import FullPrecisionLayer

_PAST_OF = {"known": "readings", "known_categories": "categories"}


@keras.saving.register_keras_serializable("kerasforecast")
class Rewind(FullPrecisionLayer):
    """Cuts a sensor model's request into the inputs that it would have had at some earlier origins.

    Inputs: the request, a dict, and `lags`, `[batch, origins]`. Output: a dict with the same keys, whose
    first axis is `batch * origins`. The readings are `lookback` steps, and the times run from the origin on.
    """

    def __init__(self, lookback: int, horizon: int, **kwargs: Any) -> None:
        super().__init__(**{**kwargs, "dtype": "float64"})
        self.lookback, self.horizon = lookback, horizon

    def call(self, request: dict[str, Any], lags: Any) -> dict[str, Any]:
        origins = request["readings"].shape[1] - 1 - lags
        inputs = {}
        for name, x in request.items():
            if name in _PAST_OF:  # what was planned then has partly happened since
                x = tf.concat([request[_PAST_OF[name]][..., -x.shape[2] :], x], 1)
            if rows := self._rows(name):
                cut = tf.gather(x, origins[..., None] + tf.range(rows.start, rows.stop), batch_dims=1)
                inputs[name] = tf.reshape(cut, [-1, len(rows), *x.shape[2:]])
            else:
                inputs[name] = tf.gather(x, tf.range(tf.size(lags)) // lags.shape[1])
        if "age" in inputs:
            inputs["age"] -= tf.cast(tf.reshape(lags, [-1]), inputs["age"].dtype)
        return inputs

    def _rows(self, name: str) -> range:
        """The rows that an input holds, counted from the origin."""
        if name in _PAST_OF.values():
            return range(1 - self.lookback, 1)
        return range(name != "times", self.horizon + 1) if name in (*_PAST_OF, "times") else range(0)

    def compute_output_spec(self, request: dict[str, Any], lags: Any) -> dict[str, keras.KerasTensor]:
        def shape(name: str, x: Any) -> tuple:
            return (None, len(self._rows(name)), *x.shape[2:]) if self._rows(name) else x.shape

        return {name: keras.KerasTensor(shape(name, x), x.dtype) for name, x in request.items()}

    def get_config(self) -> dict[str, Any]:
        return {**super().get_config(), "lookback": self.lookback, "horizon": self.horizon}
