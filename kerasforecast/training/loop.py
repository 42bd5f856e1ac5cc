"""The fit loop: Keras's own, with early stopping, resuming and a stop on a non-finite loss."""

from typing import Any

import keras
import tensorflow as tf

from kerasforecast.core.protocol import FitOptions, History, Settings
from kerasforecast.training.early_stopping import ResumableEarlyStopping
from kerasforecast.training.fused_adam import FusedAdam
from kerasforecast.training.progress import ProgressBar

# Several steps a call save a millisecond each, but take a second longer to trace. Only long fits gain.
LONG_PATIENCE = 8


def compile_trainer(
    trainer: keras.Model, settings: Settings, loss: Any, steps_per_call: int = 1, **options: Any
) -> None:
    """Compile with Adam. Reads `learning_rate` and, if set, `weight_decay`, `clip_norm` and `averaging`.

    `averaging` is the momentum of a running mean of the weights, which is what gets validated and kept.
    """
    averaging = settings.get("averaging", 0.0)
    optimizer = FusedAdam(
        settings["learning_rate"],
        weight_decay=settings.get("weight_decay") or None,
        global_clipnorm=settings.get("clip_norm") or None,
        use_ema=averaging > 0,
        ema_momentum=averaging,
    )
    # Keras crashes on several steps a call when there are several replicas.
    if tf.distribute.has_strategy() or settings.get("patience", LONG_PATIENCE) < LONG_PATIENCE:
        steps_per_call = 1
    options.setdefault("jit_compile", False)
    trainer.compile(optimizer, loss, steps_per_execution=steps_per_call, **options)
    # Variables made during the first step would have that step traced twice.
    trainer.optimizer.build(trainer.trainable_variables)


def fit(
    trainer: keras.Model,
    batches: tf.data.Dataset,
    validation: tf.data.Dataset | None,
    *,
    steps: int,
    epochs: int,
    patience: int,
    control: FitOptions,
) -> History:
    """Train on `steps` of the endless `batches` an epoch, and end on the weights that validated best.

    `steps` must be a multiple of the trainer's steps per call. Without validation, the last weights stay.
    """
    stopping = ResumableEarlyStopping(patience, control.checkpoint)
    done = stopping.resume(trainer)
    callbacks = [stopping, *control.callbacks]
    if trainer.optimizer.use_ema and validation is not None:
        callbacks.append(keras.callbacks.SwapEMAWeights())
    if control.progress:
        callbacks.append(ProgressBar())
    if tf.distribute.has_strategy():
        batches, validation = _evened(batches), None if validation is None else _evened(validation)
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


def _evened(batches: tf.data.Dataset) -> tf.data.Dataset:
    """Repeat a batch's last sample until the replicas get equal shares, without which Keras crashes."""
    replicas = tf.distribute.get_strategy().num_replicas_in_sync

    def even(*batch: Any) -> Any:
        size = tf.shape(tf.nest.flatten(batch)[0])[0]
        samples = tf.minimum(tf.range(size + -size % replicas), size - 1)
        return tf.nest.map_structure(lambda x: tf.gather(x, samples), batch)

    return batches.map(even)
