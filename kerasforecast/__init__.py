"""Forecast plant sensors and oil wells, and rank network nodes, with Keras."""

import sys
from importlib import import_module
from typing import Any

__version__ = "0.2.0"

# Loaded on first use: importing TensorFlow takes seconds, and `--help` must not wait for it.
_HOMES = {
    "SensorForecaster": "estimators.sensors",
    "WellForecaster": "estimators.wells",
    "InfluenceRanker": "estimators.influence",
    "load": "estimators.loading",
    "compare": "estimators.comparison",
    "tune": "estimators.comparison",
    "hypermodel": "estimators.comparison",
    "Range": "models.spec",
    "InputError": "errors",
    "DataWarning": "errors",
}
__all__ = [*_HOMES, "layers", "models"]

if "keras" in sys.modules:  # the wait is over already, so let Keras's own load_model find our layers
    import_module(f"{__name__}.layers")


def __getattr__(name: str) -> Any:
    if name in _HOMES:
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    if name in __all__:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
