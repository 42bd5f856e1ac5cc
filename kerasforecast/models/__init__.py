"""Functions that return Functional Keras models, in a folder per task.

The names are in __init__.pyi. They load a task at a time, so that sensor users do not wait for Spektral.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
