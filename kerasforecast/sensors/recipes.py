"""The settings that all sensor models share. docs/models/sensors.md explains each."""

from typing import Any

from kerasforecast.models.spec import Range

PAPER: dict[str, Any] = {
    "scaling": "symmetric",
    "window": 0,
    "pooling": False,
    "relative": False,
    "linear_path": False,
    "calendar": False,
    "members": 0,
    "network_share": 1.0,
    "faults": 0.0,
    "self_correct": False,
    "learned_band": False,
    "huber": 0.0,
    "averaging": 0.0,
    "weight_decay": 0.0,
    "clip_norm": 0.0,
    "learning_rate": 0.001,
    "batch_size": 256,
    "epochs": 100,
    "epoch_steps": 0,
    "patience": 10,
}
DEFAULT = {
    **PAPER,
    "scaling": "standard",
    "window": 8,
    "pooling": True,
    "relative": True,
    "linear_path": True,
    "calendar": True,
    "members": 5,
    "network_share": 0.3,
    "faults": 0.1,
    "self_correct": True,
    "learned_band": True,
    "huber": 1.5,
    "averaging": 0.99,
    "clip_norm": 1.0,
    "learning_rate": 0.004,
    "batch_size": 128,
    "epochs": 30,
    "epoch_steps": 100,
    "patience": 3,
}
RECIPES = {"default": DEFAULT, "paper": PAPER}
ADDED = {name: PAPER[name] for name in ("members", "network_share", "faults", "self_correct")}

_ON_OFF = (True, False)
SPACES: dict[str, dict[str, Any]] = {
    "paper": {"window": (0, 6, 12), "learning_rate": Range(3e-4, 1e-2, log=True)},
    "default": {
        "window": (8, 12, 24),
        "learning_rate": Range(5e-4, 1e-2, log=True),
        "huber": (1.5, 0.0),
        "averaging": (0.99, 0.0),
        "pooling": _ON_OFF,
        "relative": _ON_OFF,
        "linear_path": _ON_OFF,
        "calendar": _ON_OFF,
    },
}
PORTFOLIO: dict[str, list[dict[str, Any]]] = {
    "paper": [{"learning_rate": 0.007, "window": 12, "kernel_size": 5, "depth": 1}],
    "default": [{"huber": 0.0, "window": 24, "pooling": False, "kernel_size": 5}],
}
