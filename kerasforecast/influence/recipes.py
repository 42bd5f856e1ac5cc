"""The settings that all influence models share. An epoch is `steps` passes over the whole graph."""

from typing import Any

from kerasforecast.models.spec import Range

ADDED = {"attributes": False, "stack": False, "neighbour_labels": False, "pilot": False}
_PAPER = {
    "epochs": 36,  # 900 passes
    "steps": 25,
    "patience": 8,
    "learning_rate": 0.01,
    "weight_decay": 0.0,
    "noise": True,
    "directed": False,
    "log_features": False,
    "label_form": "plain",
    "linear": False,
    **ADDED,
}
_DEFAULT = {
    "epochs": 40,
    "steps": 10,
    "patience": 5,
    "learning_rate": 0.005,
    "weight_decay": 0.0,
    "noise": False,
    "directed": True,
    "log_features": True,
    "label_form": "auto",
    "linear": True,
    **dict.fromkeys(ADDED, True),
}
RECIPES: dict[str, dict[str, Any]] = {"default": _DEFAULT, "paper": _PAPER}

_RATE = {"learning_rate": Range(1e-3, 3e-2, log=True)}
SPACES: dict[str, dict[str, Any]] = {
    "default": {**_RATE, "linear": (True, False), "log_features": (True, False)},
    "paper": _RATE,
}
PORTFOLIO: dict[str, list[dict[str, Any]]] = {
    "default": [{"linear": False, "depth": 2, "heat_channels": 4}],
    "paper": [{"learning_rate": 0.005, "depth": 1, "width": 64, "dropout": 0.1, "heat_channels": 4}],
}
