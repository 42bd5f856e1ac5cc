"""The settings that all well models share."""

from typing import Any

from kerasforecast.models.spec import Range

DEFAULT: dict[str, Any] = {
    "lookback": 12,  # months that a forecast reads
    "neighbours": 16,  # injectors linked to a producer, on average; 0 for no links
    "relative": True,  # scale each well by its own peak, and forecast the change from its last rate
    "injection_path": True,
    "quantiles": True,  # learn the band; otherwise fit the mean by MSE
    "size_weight": 0.5,  # a well's weight in the loss is its rate to this power
    "batch_months": 4,
    "learning_rate": 0.003,
    "weight_decay": 0.1,
    "averaging": 0.98,
    "epochs": 60,
    "patience": 6,
    "no_edges_baseline": True,  # also train the same model without links, to report what they add
}
PAPER = {
    **DEFAULT,
    "neighbours": 4,
    "relative": False,
    "injection_path": False,
    "quantiles": False,
    "size_weight": 0.0,
    "learning_rate": 0.002,
    "weight_decay": 0.0,
    "averaging": 0.0,
    "epochs": 800,
    "patience": 40,
}
RECIPES = {"default": DEFAULT, "paper": PAPER}

SPACES: dict[str, dict[str, Any]] = {
    "default": {
        "lookback": (6, 12, 24),
        "injection_path": (True, False),
        "learning_rate": Range(1e-3, 1e-2, log=True),
    },
    "paper": {"lookback": (3, 6, 12), "learning_rate": Range(5e-4, 8e-3, log=True)},
}
PORTFOLIO: dict[str, list[dict[str, Any]]] = {
    "default": [{"lookback": 24, "learning_rate": 0.007, "head_width": 16, "dropout": 0.1}],
    "paper": [{"lookback": 3, "learning_rate": 0.006, "head_width": 16}],
}
