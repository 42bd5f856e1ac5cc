from typing import Any

import keras
import tensorflow as tf

from kerasforecast.layers.sequence.bahdanau_attention import BahdanauAttention


@keras.saving.register_keras_serializable("kerasforecast")
class Decoder(keras.layers.Layer):
    """A stacked LSTM that writes its outputs one after another (Dli, Puchkov and Rysina, 2022).

        context_j = attention(h_{j-1}, encoded)
        h_j       = LSTM([y_{j-1}; context_j; extra_j], h_{j-1}),    y_0 is a learned begin token
        y_j       = Dense(h_j)

    Inputs: `encoded`, `[batch, tokens, units]`; `states`, the encoder's last h and c for each layer;
    optionally `extra`, `[batch, steps, features]`, and `teacher`, `[batch, steps, fed_back]`.
    Outputs: `[batch, steps, width]`, and the attention weights, `[batch, steps, tokens]`.

    Args:
        steps: how many outputs to write.
        width: the values in each output.
        fed_back: how many of those, from the first, are the next step's input.
        attention: without it there is no context, and the weights are all zero.
        teacher_forcing: in training, the chance of feeding back the teacher's value, where it is not NaN.
        output_initializer: for the dense layer's kernel.
    """

    def __init__(
        self,
        steps: int,
        width: int,
        fed_back: int,
        attention: bool = True,
        teacher_forcing: float = 0.0,
        output_initializer: str = "glorot_uniform",
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.steps, self.width, self.fed_back = steps, width, fed_back
        self.attention = attention
        self.teacher_forcing = teacher_forcing
        self.output_initializer = output_initializer
        self.random = keras.random.SeedGenerator()

    def build(self, encoded_shape: tuple, states_shape: list, extra_shape: tuple | None = None) -> None:
        units = encoded_shape[-1]
        self.begin = self.add_weight((1, self.fed_back), "zeros", name="begin")
        self.cells = [keras.layers.LSTMCell(units, dtype=self.dtype_policy) for _ in states_shape[::2]]
        first = self.fed_back + units * self.attention + (extra_shape[-1] if extra_shape else 0)
        for index, cell in enumerate(self.cells):
            cell.build((None, units if index else first))
        self.head = keras.layers.Dense(
            self.width, kernel_initializer=self.output_initializer, dtype=self.dtype_policy
        )
        self.head.build((None, units))
        if self.attention:
            self.attend = BahdanauAttention(units, dtype=self.dtype_policy)
            self.attend.build((None, units), encoded_shape)

    def call(
        self, encoded: Any, states: list, extra: Any = None, teacher: Any = None, training: bool = False
    ) -> tuple[Any, Any]:
        batch = tf.shape(encoded)[0]
        keys = self.attend.keys(encoded) if self.attention else None
        forced = None
        if training and teacher is not None:
            chosen = keras.random.uniform((batch, self.steps, 1), seed=self.random) < self.teacher_forcing
            forced = chosen & ~tf.math.is_nan(teacher)

        def step(carried: tuple, index: Any) -> tuple:
            previous, states, _, weights = carried
            parts = [previous] if extra is None else [previous, tf.gather(extra, index, axis=1)]
            if self.attention:
                context, weights = self.attend(states[-2], encoded, keys)
                parts.append(context)
            hidden, new_states = tf.concat(parts, -1), []
            for layer, cell in enumerate(self.cells):
                hidden, pair = cell(hidden, states[2 * layer : 2 * layer + 2])
                new_states += pair
            output = self.head(hidden)
            previous = output[:, : self.fed_back]
            if forced is not None:
                previous = tf.where(forced[:, index], teacher[:, index], previous)
            return previous, new_states, output, weights

        begin = tf.tile(self.begin, [batch, 1])
        start = (
            begin,
            list(states),
            tf.zeros((batch, self.width), begin.dtype),
            tf.zeros_like(encoded[..., 0]),
        )
        *_, outputs, weights = tf.scan(step, tf.range(self.steps), start)
        return tf.transpose(outputs, [1, 0, 2]), tf.transpose(weights, [1, 0, 2])

    def compute_output_spec(self, encoded: Any, *_: Any, **__: Any) -> tuple:
        shapes = (None, self.steps, self.width), (None, self.steps, encoded.shape[1])
        return tuple(keras.KerasTensor(shape, self.compute_dtype) for shape in shapes)

    def get_config(self) -> dict[str, Any]:
        names = "steps", "width", "fed_back", "attention", "teacher_forcing", "output_initializer"
        return {**super().get_config(), **{name: getattr(self, name) for name in names}}
