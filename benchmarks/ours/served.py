"""Calling an export on TensorFlow's C++ session, as TF Serving does, but without HTTP."""

from collections.abc import Callable
from pathlib import Path

import numpy as np


def caller(folder: Path, request: dict[str, np.ndarray]) -> Callable[[], object]:
    from kerasforecast.serving import cpp_loader, saved_model, verify

    session = cpp_loader.Session(verify.LIBRARIES, folder)
    signature = saved_model.read_graph(folder).signature_def["serving_default"]
    feeds = {info.name: request[name] for name, info in signature.inputs.items()}
    fetches = [info.name for info in signature.outputs.values()]
    return lambda: session.run(feeds, fetches)
