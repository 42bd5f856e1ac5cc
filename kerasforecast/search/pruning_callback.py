import math
import time
from collections.abc import Mapping
from typing import Any

import keras


def watched(logs: Mapping[str, Any], missing: Any) -> Any:
    """What trials are compared by. A task whose loss changes scale with its settings also logs an `error`."""
    return logs.get("val_error", logs.get("val_loss", missing))


class PruningCallback(keras.callbacks.Callback):
    """Stops a fit at `deadline`, or when its best validation loss is above an epoch's limit."""

    def __init__(self, limits: Mapping[int, float], deadline: float = math.inf) -> None:
        super().__init__()
        self.limits, self.deadline = limits, deadline
        self.best = math.inf
        self.stopped = False

    def on_epoch_end(self, epoch: int, logs: dict | None = None) -> None:
        self.best = min(self.best, watched(logs or {}, math.inf))
        is_behind = self.best > self.limits.get(epoch + 1, math.inf)
        if (is_behind or time.monotonic() > self.deadline) and not self.model.stop_training:
            self.stopped = self.model.stop_training = True
