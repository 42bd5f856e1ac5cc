"""Prove that a SavedModel runs without Python and gives the numbers that `predict` gives."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import tensorflow as tf

from kerasforecast.core.protocol import Arrays
from kerasforecast.errors import InputError
from kerasforecast.serving import cpp_loader
from kerasforecast.serving.rest import plain
from kerasforecast.serving.saved_model import read_graph
from kerasforecast.serving.signature import NAME

TOLERANCE = 1e-4
LIBRARIES = cpp_loader.wheel_folder()


class NotServable(InputError):
    """An export failed verification."""


def verify(folder: Path, cases: Sequence[tuple[Arrays, Arrays]]) -> float:
    """Raise NotServable, or return the largest difference relative to its output's largest value.

    Each case is a request and the reply that it must get.
    """
    if found := sorted(set(unservable_ops(folder))):
        raise NotServable(f"TF Serving could not run this model, which holds {' and '.join(found)}.")
    # The server joins requests along the batch axis, so each is also sent joined to itself.
    sent = [(request, reply, "alone") for request, reply in cases]
    sent += [(_doubled(request), _doubled(reply), "in a batch") for request, reply in cases]
    replies = run(folder, [request for request, _, _ in sent])
    return max(_difference(got, reply, how) for got, (_, reply, how) in zip(replies, sent, strict=True))


def unservable_ops(folder: Path) -> Iterator[str]:
    """These load without complaint, then fail at a request or on a host that has no GPU."""
    graph = read_graph(folder).graph_def
    functions = graph.library.function
    nodes = [*graph.node, *(node for function in functions for node in function.node_def)]
    for node in nodes:
        if "PyFunc" in node.op:
            yield f"a Python callback ({node.op})"
        elif node.op.startswith("Cudnn"):
            yield f"a cuDNN kernel ({node.op})"
        elif node.op.startswith("Xla"):
            yield f"an XLA op ({node.op})"
    if any(
        "_XlaMustCompile" in each.attr and each.attr["_XlaMustCompile"].b for each in [*nodes, *functions]
    ):
        yield "a function that forces XLA (jit_compile=True)"


def run(folder: Path, requests: Sequence[Arrays], libraries: Path = LIBRARIES) -> list[Arrays | str]:
    """Each request's outputs, or its error message, from the C++ loader on a CPU.

    Values travel as JSON and take the signature's types, as those of a REST request do.
    """
    definition = read_graph(folder).signature_def[NAME]
    outputs = {name: info.name for name, info in definition.outputs.items()}
    lines = []
    for request in requests:
        feeds = {
            info.name: {"dtype": tf.as_dtype(info.dtype).name, "values": plain(request[name])}
            for name, info in definition.inputs.items()
        }
        lines.append(json.dumps({"feeds": feeds, "fetches": list(outputs.values())}))
    done = subprocess.run(
        [sys.executable, "-P", cpp_loader.__file__, libraries, folder],
        input="\n".join(lines),
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        env={**os.environ, "CUDA_VISIBLE_DEVICES": "-1", "TF_CPP_MIN_LOG_LEVEL": "3"},
    )
    if done.returncode:
        cause = done.stderr.strip()[-1000:] or f"the loader ended with status {done.returncode}"
        raise NotServable(f"TensorFlow's C++ loader could not run the export: {cause}")
    return [
        reply["error"]
        if "error" in reply
        else dict(zip(outputs, map(np.array, reply["values"]), strict=True))
        for reply in map(json.loads, done.stdout.splitlines())
    ]


def _doubled(arrays: Arrays) -> Arrays:
    return {name: np.concatenate([array, array]) for name, array in arrays.items()}


def _difference(got: Arrays | str, expected: Arrays, how: str) -> float:
    if isinstance(got, str):
        raise NotServable(f"The export failed on its example request, sent {how}: {got}")
    largest = 0.0
    for name, value in expected.items():
        wanted = np.array(plain(value))
        problem = f"The export's output {name!r} is not what predict gives, for a request sent {how}"
        if got[name].shape != wanted.shape:
            raise NotServable(f"{problem}: its shape is {got[name].shape}, not {wanted.shape}.")
        if np.array_equal(got[name], wanted):
            continue
        if wanted.dtype.kind != "f":
            raise NotServable(f"{problem}.")
        difference = float(np.abs(got[name] - wanted).max() / (np.abs(wanted).max() or 1.0))
        if not difference <= TOLERANCE:
            raise NotServable(f"{problem}: the relative difference is {difference:.1e}.")
        largest = max(largest, difference)
    return largest
