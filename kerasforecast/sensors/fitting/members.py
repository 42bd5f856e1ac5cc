"""Training the dense path. Each member holds out one fold, and keeps the epoch that did best on it."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import keras
import numpy as np
from keras import ops

from kerasforecast.core.progress import progress
from kerasforecast.core.protocol import Arrays, FitOptions, Settings, TrainingConfig
from kerasforecast.sensors.assembly.networks import DensePath
from kerasforecast.sensors.fitting.examples import Batch, in_order, shuffled
from kerasforecast.sensors.fitting.losses import averaged, member_loss
from kerasforecast.sensors.inputs.origins import subsample
from kerasforecast.sensors.inputs.split import FOLDS
from kerasforecast.training import loop

FEW_OUTPUTS, MOST_CHECKED = 25, 300_000


def held_by(members: int) -> np.ndarray:
    """The fold that each member holds out."""
    return np.arange(members) % FOLDS


def schedule(settings: Settings, steps: int) -> tuple[int, int]:
    """The members' most epochs, and their patience.

    Short data has short epochs, so both count in batches. `epochs` within the patience are a quick try.
    """
    epochs, patience = settings["epochs"], settings["patience"]
    longer = max(1, settings["epoch_steps"] / steps)
    return math.ceil(epochs * longer) if epochs > patience else epochs, math.ceil(patience * longer)


def fit_members(
    dense: DensePath, config: TrainingConfig, training: Arrays, held_out: Arrays, steps: int, epochs: int
) -> int:
    """Returns the members' mean best epoch. Without `held_out` examples, that is the last."""
    settings, count = config.settings, dense.members.count
    huber, folds = settings["huber"], held_by(count)

    def batches(examples: Arrays, held: bool) -> Batch:
        def batch(rows: np.ndarray) -> tuple[Any, np.ndarray]:
            counted = (examples["fold"][rows, None] == folds) == held
            wanted = np.where(counted[..., None, None], examples["wanted"][rows, None], np.float32("nan"))
            return examples["summary"][rows], wanted

        return batch

    summary = keras.Input(dense.summary.shape[1:])
    trainer = keras.Model(summary, dense.outputs(summary))
    metrics = [_LossByMember(count, huber)] if held_out else None
    loop.compile_trainer(trainer, config, averaged(partial(member_loss, huber=huber)), steps, metrics=metrics)
    # A window with many steps and targets costs more, and teaches more.
    outputs, rows = training["wanted"][0].size, np.arange(len(training["fold"]))
    size = math.ceil(settings["batch_size"] * min(1, math.sqrt(FEW_OUTPUTS / outputs)))
    some = subsample(np.arange(len(held_out.get("fold", ()))), max(100, MOST_CHECKED // outputs))
    checked = in_order(batches(held_out, True), some) if held_out else None
    with progress("Training the dense path") as advance:
        best = _BestOfEach(dense, lambda: advance(1 / epochs))
        history = loop.fit(
            trainer,
            shuffled(batches(training, False), rows, size, config.seed),
            checked,
            steps=steps,
            epochs=epochs,
            patience=schedule(settings, steps)[1],
            options=FitOptions([best]),
        )
    if not held_out:
        return len(history["loss"])
    dense.members.set_weights(best.weights)
    return round(best.epochs.mean())


class _LossByMember(keras.metrics.Metric):
    def __init__(self, count: int, huber: float) -> None:
        super().__init__(name="members")
        self.huber, self.totals = huber, self.add_variable((count,), "zeros", name="totals")

    def update_state(self, wanted: Any, outputs: Any, sample_weight: Any = None) -> None:
        self.totals.assign_add(ops.sum(member_loss(wanted, outputs, self.huber), (0, 2, 3)))

    def result(self) -> dict[str, Any]:
        return {f"member{index}": total for index, total in enumerate(ops.unstack(self.totals))}


class _BestOfEach(keras.callbacks.Callback):
    def __init__(self, dense: DensePath, advance: Callable[[], None]) -> None:
        super().__init__()
        self.dense, self.advance = dense, advance
        self.weights, count = dense.members.get_weights(), dense.members.count
        self.losses, self.epochs, self.epoch = np.full(count, np.inf), np.ones(count), 1

    def on_epoch_end(self, epoch: int, logs: dict | None = None) -> None:
        self.epoch += 1
        self.advance()

    def on_test_end(self, logs: dict | None = None) -> None:
        """Taken here, while averaged weights are still swapped in."""
        losses = np.array([(logs or {})[f"member{index}"] for index in range(len(self.losses))])
        better = losses < self.losses
        self.losses[better], self.epochs[better] = losses[better], self.epoch
        for kept, weight in zip(self.weights, self.dense.members.get_weights(), strict=True):
            kept[better] = weight[better]
