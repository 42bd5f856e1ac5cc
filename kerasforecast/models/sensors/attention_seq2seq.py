"""The encoder-decoder with Bahdanau attention (Dli, Puchkov and Rysina, 2022), and the same without."""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import layers, ops

from kerasforecast.layers.sequence.decoder import Decoder
from kerasforecast.models.sensors.ends import Ends, Stages
from kerasforecast.models.spec import ModelSpec


def attention_seq2seq(
    window: int,
    channels: int,
    horizon: int = 1,
    targets: int = 1,
    *,
    units: int = 32,
    depth: int = 2,
    teacher_forcing: float = 0.0,
    future: int = 0,
    per_target: int = 1,
    residual: bool = False,
    stages: Stages = (),
    head_units: int = 64,
) -> keras.Model:
    """tokens -> stacked LSTM -> stacked LSTM decoder, attending to every encoder state.

    A token is a time step or, given `stages`, a stage of the plant.

    Args:
        window, channels, horizon, targets, future, per_target, residual, stages, head_units: see `Ends`.
        units: the width of each LSTM layer.
        depth: the LSTM layers in the encoder, and in the decoder.
        teacher_forcing: in training, the chance that the decoder is fed a true output in place of its own.
            Above 0 there is a further input for those, "teacher", `[batch, horizon, targets]`.

    Example:
        >>> from kerasforecast.models import attention_seq2seq
        >>> attention_seq2seq(window=6, channels=3, horizon=2, units=4).output_shape
        (None, 2, 1)
    """
    ends = Ends(window, channels, horizon, targets, future, per_target, residual, stages, head_units)
    return ends.model(
        _encode_decode(ends, units, depth, teacher_forcing, attention=True), "attention_seq2seq"
    )


def seq2seq(
    window: int,
    channels: int,
    horizon: int = 1,
    targets: int = 1,
    *,
    units: int = 32,
    depth: int = 2,
    teacher_forcing: float = 0.0,
    future: int = 0,
    per_target: int = 1,
    residual: bool = False,
    stages: Stages = (),
    head_units: int = 64,
) -> keras.Model:
    """`attention_seq2seq` with a decoder that has only the encoder's last state to go on.

    Args:
        window, channels, horizon, targets, future, per_target, residual, stages, head_units: see `Ends`.
        units, depth, teacher_forcing: see `attention_seq2seq`.

    Example:
        >>> from kerasforecast.models import seq2seq
        >>> seq2seq(window=6, channels=3, horizon=2, units=4).output_shape
        (None, 2, 1)
    """
    ends = Ends(window, channels, horizon, targets, future, per_target, residual, stages, head_units)
    return ends.model(_encode_decode(ends, units, depth, teacher_forcing, attention=False), "seq2seq")


def _encode_decode(ends: Ends, units: int, depth: int, teacher_forcing: float, attention: bool) -> Any:
    if teacher_forcing:
        ends.inputs["teacher"] = keras.Input((ends.horizon, ends.targets), name="teacher")
    tokens, extra, teacher = (ends.inputs.get(name) for name in ("window", "future", "teacher"))
    steps, values = ends.horizon, ends.targets
    if ends.stages:
        channels, targets = zip(*ends.stages, strict=True)
        steps, values = len(targets), ends.horizon * max(map(len, targets))
        tokens = _by_stage(tokens, channels)
        teacher = None if teacher is None else _by_stage(teacher, targets)
        if extra is not None:
            extra = layers.RepeatVector(steps)(layers.Dense(units, "relu")(layers.Flatten()(extra)))

    encoded, states = tokens, []
    for _ in range(depth):
        lstm = layers.LSTM(units, return_sequences=True, return_state=True, unroll=ends.unroll)
        encoded, *last = lstm(encoded)
        states += last
    decoder = Decoder(
        steps, values * ends.per_target, values, attention, teacher_forcing, ends.initializer, name="decoder"
    )
    outputs, _ = decoder(encoded, states, extra=extra, teacher=teacher)
    return _by_step(outputs, ends) if ends.stages else outputs


def _by_stage(x: Any, groups: Sequence[Sequence[int]]) -> Any:
    """`[batch, time, columns]` to `[batch, stages, time * widest stage]`, padded with zeros."""
    _, time, columns = x.shape
    widest = max(map(len, groups))
    places = [column for group in groups for column in [*group, *[columns] * (widest - len(group))]]
    x = ops.take(ops.pad(x, [[0, 0], [0, 0], [0, 1]]), np.array(places), axis=2)
    x = layers.Permute((2, 1, 3))(layers.Reshape((time, len(groups), widest))(x))
    return layers.Reshape((len(groups), time * widest))(x)


def _by_step(outputs: Any, ends: Ends) -> Any:
    """The decoder's `[batch, stages, values]`, back in the order `[batch, horizon, width]`."""
    groups = [targets for _, targets in ends.stages]
    widest = max(map(len, groups))
    place = {
        target: stage * widest + index
        for stage, group in enumerate(groups)
        for index, target in enumerate(group)
    }
    x = layers.Permute((3, 2, 1, 4))(
        layers.Reshape((len(groups), ends.per_target, ends.horizon, widest))(outputs)
    )
    x = layers.Reshape((ends.horizon, ends.per_target, -1))(x)
    x = ops.take(x, np.array([place[target] for target in range(ends.targets)]), axis=3)
    return layers.Reshape((ends.horizon, ends.width))(x)


SETTINGS = {"units": 32, "depth": 2, "teacher_forcing": 0.0}
SPACE = {"units": (16, 32, 64), "depth": (1, 2, 3), "teacher_forcing": (0.0, 0.5, 1.0)}
RECIPES = {"paper": {"scaling": "unit", "epochs": 80}}
SPECS = (
    ModelSpec("seq2seq", seq2seq, SETTINGS, SPACE, RECIPES, takes_stages=True),
    ModelSpec("attention-seq2seq", attention_seq2seq, SETTINGS, SPACE, RECIPES, takes_stages=True),
)
