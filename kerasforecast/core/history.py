"""Reading a fit's history."""

import numpy as np

from kerasforecast.core.protocol import History


def best_epoch(history: History) -> int:
    """The epoch whose weights were kept, counted from 1."""
    return int(np.argmin(history["val_loss"])) + 1 if "val_loss" in history else len(history["loss"])
