"""Reading tensors from inside a model, for many windows."""

from collections.abc import Callable, Iterator
from typing import Any

import keras
import numpy as np

from kerasforecast.core.protocol import Arrays
from kerasforecast.sensors.inputs.windows import Windows
from kerasforecast.training.runner import Runner, joined


def probe(inputs: dict[str, Any], outputs: dict[str, Any]) -> Runner:
    # Keras wants every input to reach an output.
    model = keras.Model(inputs, {**outputs, **{f"unused_{name}": x for name, x in inputs.items()}})
    return Runner(model, list(outputs))


def each_batch(run: Callable[[Arrays], Arrays], windows: Windows, origins: np.ndarray) -> Iterator[Arrays]:
    return (run(windows.example(batch)) for batch in windows.batches(origins))


def over(run: Callable[[Arrays], Arrays], windows: Windows, origins: np.ndarray) -> Arrays:
    return joined(list(each_batch(run, windows, origins)))
