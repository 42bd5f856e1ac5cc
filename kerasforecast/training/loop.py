"""The fit loop: Keras's own, with early stopping, resuming and a stop on a non-finite loss."""

import copy
from collections.abc import Callable
from functools import partial
from typing import Any

import keras
import tensorflow as tf

from kerasforecast.core.protocol import FitOptions, History, Settings, TrainingConfig
from kerasforecast.errors import InputError
from kerasforecast.training.early_stopping import ResumableEarlyStopping
from kerasforecast.training.fused_adam import FusedAdam
from kerasforecast.training.progress import EpochBar
from kerasforecast.training.snapshots import SaveSnapshots

# Several steps a call save a millisecond each, but take a second longer to trace. Only long fits gain.
LONG_PATIENCE, MANY_STEPS = 8, 500


def compile_trainer(
    trainer: keras.Model, config: TrainingConfig, loss: Any, steps_per_call: int = 1, **options: Any
) -> None:
    settings = config.settings
    is_long = settings["patience"] >= LONG_PATIENCE and settings["epochs"] * steps_per_call >= MANY_STEPS
    # Keras crashes on several steps a call when there are several replicas.
    if tf.distribute.has_strategy() or not is_long:
        steps_per_call = 1
    options.setdefault("jit_compile", False)
    trainer.compile(
        _optimizer(config.optimizer, settings), loss, steps_per_execution=steps_per_call, **options
    )
    # Variables made during the first step would have that step traced twice.
    trainer.optimizer.build(trainer.trainable_variables)
    if isinstance(trainer.distribute_strategy, tf.distribute.MultiWorkerMirroredStrategy):
        _mend_for_workers(trainer)


def _mend_for_workers(trainer: keras.Model) -> None:
    """With several workers, Keras 3.16 crashes twice as it averages over them."""
    # First over a batch, to build what is built already.
    trainer._maybe_symbolic_build = lambda *_, **__: None

    # Then over a step's losses, along an axis that they lack.
    def with_axis(step: Callable[[Any], dict[str, Any]], batch: Any) -> dict[str, Any]:
        return tf.nest.map_structure(lambda value: value[None], step(batch))

    trainer.train_step = partial(with_axis, trainer.train_step)
    trainer.test_step = partial(with_axis, trainer.test_step)


def _optimizer(chosen: str | dict[str, Any] | None, settings: Settings) -> keras.Optimizer:
    """Reads `learning_rate` and, if set, `weight_decay`, `clip_norm` and `averaging`.

    `averaging` is the momentum of a running mean of the weights, which is what gets validated and kept.
    An optimiser that the user configured is taken as it is.
    """
    if isinstance(chosen, dict):
        return keras.optimizers.deserialize(copy.deepcopy(chosen))  # Keras changes what it is given
    try:
        kind = FusedAdam if chosen is None else type(keras.optimizers.get(chosen))
    except ValueError, TypeError:
        raise InputError(
            f"Keras has no optimiser {chosen!r}. Give --optimizer a name such as adamw."
        ) from None
    averaging = settings.get("averaging", 0.0)
    limits = {"weight_decay": settings.get("weight_decay"), "global_clipnorm": settings.get("clip_norm")}
    return kind(
        settings["learning_rate"],
        use_ema=averaging > 0,
        ema_momentum=averaging,
        **{name: value for name, value in limits.items() if value},
    )


def fit(
    trainer: keras.Model,
    batches: tf.data.Dataset,
    validation: tf.data.Dataset | None,
    *,
    steps: int,
    epochs: int,
    patience: int,
    options: FitOptions,
    snapshot: Callable[[], keras.Model] | None = None,
) -> History:
    """Train on `steps` of the endless `batches` an epoch, and end on the weights that validated best.

    `steps` must be a multiple of the trainer's steps per call. Without validation, the last weights stay.
    A ModelCheckpoint saves the `snapshot`, not the trainer.
    """
    stopping = ResumableEarlyStopping(patience, options.checkpoint)
    done = stopping.resume(trainer)
    callbacks = [
        stopping,
        *([SaveSnapshots(snapshot, options.callbacks)] if snapshot else []),
        *options.callbacks,
    ]
    if trainer.optimizer.use_ema and validation is not None:
        callbacks.append(keras.callbacks.SwapEMAWeights())
    if options.progress:
        callbacks.append(EpochBar())
    batches, validation = _prepared(batches), None if validation is None else _prepared(validation)
    trainer.fit(
        batches.skip(done * steps) if done else batches,
        validation_data=validation,
        steps_per_epoch=steps,
        initial_epoch=done,
        epochs=done if stopping.stalled else epochs,
        callbacks=callbacks,
        shuffle=False,
        verbose=0,
    )
    stopping.keep_best()
    return stopping.history


def _prepared(batches: tf.data.Dataset) -> tf.data.Dataset:
    # The autotuner sleeps for ever longer spells, and the end of a fit would wait for it to wake.
    options = tf.data.Options()
    options.autotune.enabled = False
    return (_evened(batches) if tf.distribute.has_strategy() else batches).with_options(options)


def _evened(batches: tf.data.Dataset) -> tf.data.Dataset:
    """Repeat a batch's last sample until the replicas get equal shares, without which Keras crashes."""
    replicas = tf.distribute.get_strategy().num_replicas_in_sync

    def even(*batch: Any) -> Any:
        size = tf.shape(tf.nest.flatten(batch)[0])[0]
        samples = tf.minimum(tf.range(size + -size % replicas), size - 1)
        return tf.nest.map_structure(lambda x: tf.gather(x, samples), batch)

    return batches.map(even)
