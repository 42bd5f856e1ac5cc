"""The callback that stops a fit, remembers its best weights and lets it resume."""

import json
import math
import time
from pathlib import Path

import keras
import numpy as np

from kerasforecast.core.history import best_epoch
from kerasforecast.core.protocol import History
from kerasforecast.errors import InputError
from kerasforecast.runs.atomic import replacing

SECONDS_BETWEEN_CHECKPOINTS = 10.0


class ResumableEarlyStopping(keras.callbacks.Callback):
    """One callback, because Keras's BackupAndRestore forgets what its EarlyStopping had found."""

    def __init__(self, patience: int, checkpoint: Path | None) -> None:
        super().__init__()
        self.patience = patience
        self.checkpoint = checkpoint
        self.history: History = {}
        self._best: list[np.ndarray] = []
        self._saved_at = time.monotonic()

    @property
    def epochs(self) -> int:
        return len(self.history.get("loss", []))

    @property
    def stalled(self) -> bool:
        return "val_loss" in self.history and self.epochs - best_epoch(self.history) >= self.patience

    def on_test_end(self, logs: dict | None = None) -> None:
        # Taken here, while averaged weights are still swapped in.
        if (logs or {})["loss"] < min(self.history.get("val_loss", [math.inf])):
            self._best = self.model.get_weights()

    def on_epoch_end(self, epoch: int, logs: dict | None = None) -> None:
        for name, value in (logs or {}).items():
            if name.endswith("loss") and not math.isfinite(value):
                raise InputError(
                    f"The {'validation' if name.startswith('val_') else 'training'} loss became {value} in "
                    f"epoch {epoch + 1}. The likely cause is a learning rate that is too high (lower it with "
                    "--set learning_rate=...) or absurdly large values in the data (see `inspect`)."
                )
            self.history.setdefault(name, []).append(float(value))
        if self.stalled:
            self.model.stop_training = True
        if self.checkpoint and time.monotonic() - self._saved_at >= SECONDS_BETWEEN_CHECKPOINTS:
            self._save(self.checkpoint)

    def keep_best(self) -> None:
        if self._best:
            self.model.set_weights(self._best)

    def resume(self, trainer: keras.Model) -> int:
        """Load the checkpoint, if there is one, and return how many epochs it had finished."""
        self.set_model(trainer)
        if self.checkpoint and self.checkpoint.exists():
            with np.load(self.checkpoint, allow_pickle=False) as saved:
                for index, variable in enumerate(self._variables()):
                    variable.assign(saved[f"now{index}"])
                self._best = [saved[name] for name in saved.files if name.startswith("best")]
                self.history = json.loads(str(saved["history"]))
        return self.epochs

    def _variables(self) -> list[keras.Variable]:
        return [*self.model.variables, *self.model.optimizer.variables]

    def _save(self, path: Path) -> None:
        arrays = {f"now{index}": variable.numpy() for index, variable in enumerate(self._variables())}
        arrays |= {f"best{index}": array for index, array in enumerate(self._best)}
        with replacing(path) as scratch, scratch.open("wb") as file:
            np.savez(file, history=json.dumps(self.history), **arrays)
        self._saved_at = time.monotonic()
