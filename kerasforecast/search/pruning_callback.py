import math
import time
from collections.abc import Mapping
from typing import Any

import keras


def watched(logs: Mapping[str, Any], missing: Any) -> Any:
    """What trials are compared by. A task whose loss changes scale with its settings also logs an `error`."""
    return logs.get("val_error", logs.get("val_loss", missing))


class PruningCallback(keras.callbacks.Callback):
    """Stops a fit at `deadline`, or when its best validation loss is above an epoch's limit.

    A fit that has improved within its last `grace` epochs is left to run.
    """

    def __init__(self, limits: Mapping[int, float], deadline: float = math.inf, grace: int = 0) -> None:
        super().__init__()
        self.limits, self.deadline, self.grace = limits, deadline, grace
        self.best, self.best_epoch = math.inf, 0
        self.stopped = False

    def on_epoch_end(self, epoch: int, logs: dict | None = None) -> None:
        if (loss := watched(logs or {}, math.inf)) < self.best:
            self.best, self.best_epoch = loss, epoch
        is_behind = self.best > self.limits.get(epoch + 1, math.inf) and epoch - self.best_epoch >= self.grace
        if (is_behind or time.monotonic() > self.deadline) and not self.model.stop_training:
            self.stopped = self.model.stop_training = True
