"""Forecast plant sensors and oil wells, and rank network nodes, with Keras."""

import sys

import lazy_loader

__version__ = "0.3.0"

# The names are in __init__.pyi, and load on first use: `--help` must not wait seconds for TensorFlow.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

if "keras" in sys.modules:  # the wait is over already, so let Keras's own load_model find our layers
    __getattr__("layers")
