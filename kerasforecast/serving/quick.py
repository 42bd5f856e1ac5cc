"""Run a stored model without importing TensorFlow's Python, which takes far longer than a prediction.

The first process to predict with a model traces it with Keras, and keeps the graph. Later ones hand that
graph to the C++ runtime in TensorFlow's wheel. So the arithmetic is still only that of the Keras layers.
"""

from __future__ import annotations

import sys
import tempfile
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from kerasforecast.core.arrays import refusal
from kerasforecast.core.protocol import Arrays, Runtime, Task
from kerasforecast.errors import InputError
from kerasforecast.serving import cpp_loader, graph_cache

if TYPE_CHECKING:
    import keras


class StoredModel:
    """A run's model file as a `Runtime`. It is read at once, so the run may then be moved or replaced."""

    def __init__(self, file: Path, task: Task) -> None:
        self._file, self._content, self._task = file, file.read_bytes(), task
        can_gain = "tensorflow" not in sys.modules and cpp_loader.find_libraries(cpp_loader.wheel_folder())
        self._entry = graph_cache.entry_for(self._content) if can_gain else None
        self._cached = graph_cache.read(self._entry) if self._entry else None
        if self._cached is None:
            self._model  # noqa: B018  (a file that is refused is refused now; one with a graph has passed)

    def keras_model(self) -> keras.Model:
        self._entry = None  # the caller may change its weights, and predictions must follow them
        return self._model

    def __call__(self, request: Arrays) -> Arrays:
        if self._entry is not None:
            try:
                return self._run_graph(request)
            except (RuntimeError, OSError) as error:
                if refused := refusal(str(error)):
                    raise refused from None
                self._entry = None  # such as a model with a lookup table, which cannot be frozen
        return self._runner(request)

    def _run_graph(self, request: Arrays) -> Arrays:
        graph = self._graph
        feeds = {tensor: np.asarray(request[name], dtype) for name, (tensor, dtype) in graph.inputs.items()}
        return dict(zip(graph.outputs, self._session.run(feeds, list(graph.outputs.values())), strict=True))

    @cached_property
    def _graph(self) -> graph_cache.FrozenGraph:
        if self._cached is not None:
            return self._cached
        from kerasforecast.serving.saved_model import freeze

        graph = freeze(self._task.probed(self._model))
        if self._entry is not None:
            graph_cache.write(self._entry, graph)
        return graph

    @cached_property
    def _session(self) -> cpp_loader.Session:
        return cpp_loader.Session(cpp_loader.wheel_folder(), self._graph.graph_def)

    @cached_property
    def _runner(self) -> Runtime:
        from kerasforecast.training.runner import Runner

        return Runner(self._task.probed(self._model))

    @cached_property
    def _model(self) -> keras.Model:
        with tempfile.TemporaryDirectory() as scratch:
            copy = Path(scratch, self._file.name)
            copy.write_bytes(self._content)
            try:
                return self._task.load_model(copy)
            except InputError as error:
                raise InputError(error.args[0].replace(str(copy), str(self._file))) from None
