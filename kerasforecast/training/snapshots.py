"""Letting a stock ModelCheckpoint save the model that users want, not the trainer behind it."""

from collections.abc import Callable, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any

import keras


class SaveSnapshots(keras.callbacks.Callback):
    """Other callbacks, such as BackupAndRestore and a tuner's, keep the trainer: they load it again."""

    def __init__(
        self, snapshot: Callable[[], keras.Model], others: Sequence[keras.callbacks.Callback]
    ) -> None:
        super().__init__()
        self.snapshot, self.others = snapshot, others

    def on_train_begin(self, logs: dict | None = None) -> None:
        savers = {method: partial(self._save, method) for method in ("save", "save_weights")}
        for callback in self.others:
            if isinstance(callback, keras.callbacks.ModelCheckpoint):
                callback.set_model(SimpleNamespace(**savers, metrics=self.model.metrics))

    def _save(self, method: str, *arguments: Any, **options: Any) -> None:
        trainer, weights = self.model, self.model.get_weights()
        trainer.optimizer.finalize_variable_values(
            trainer.trainable_variables
        )  # the average, as is validated
        try:
            getattr(self.snapshot(), method)(*arguments, **options)
        finally:
            trainer.set_weights(weights)
