"""Run a SavedModel as TF Serving does: with TensorFlow's C++ loader and session.

This is a script for a process of its own. It imports neither this package nor Keras nor TensorFlow's
Python half, so an export that needs any of them fails here as it would on the server.

    python cpp_loader.py LIBRARIES SAVED_MODEL < requests > replies

Each line of input is JSON: {"feeds": {TENSOR: {"dtype": ..., "values": ...}}, "fetches": [TENSOR, ...]}.
Each line of output is {"values": [...]}, in the order of the fetches, or {"error": "..."}.
"""

import ctypes
import json
import sys
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path
from typing import Any

import numpy as np

# TensorFlow's DataType numbers.
CODES = {"float32": 1, "float64": 2, "int32": 3, "uint8": 4, "int16": 5, "int8": 6, "string": 7, "int64": 9}
CODES |= {"bool": 10, "float16": 19}
DTYPES = {code: name for name, code in CODES.items()}
STRING_BYTES = 24  # sizeof(TF_TString)

# Each function of the C API that is used: what it returns, then what it takes.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "NewStatus": (c_void_p,),
    "GetCode": (c_int, c_void_p),
    "Message": (c_char_p, c_void_p),
    "NewGraph": (c_void_p,),
    "NewSessionOptions": (c_void_p,),
    "LoadSessionFromSavedModel": (c_void_p, *[c_void_p] * 4, c_int, *[c_void_p] * 3),
    "GraphOperationByName": (c_void_p, c_void_p, c_char_p),
    "SessionRun": (None, *[c_void_p] * 2, *[c_void_p, c_void_p, c_int] * 2, c_void_p, c_int, *[c_void_p] * 2),
    "AllocateTensor": (c_void_p, c_int, c_void_p, c_int, c_size_t),
    "DeleteTensor": (None, c_void_p),
    "TensorData": (c_void_p, c_void_p),
    "TensorType": (c_int, c_void_p),
    "TensorByteSize": (c_size_t, c_void_p),
    "NumDims": (c_int, c_void_p),
    "Dim": (c_int64, c_void_p, c_int),
    "StringInit": (None, c_void_p),
    "StringCopy": (None, c_void_p, c_char_p, c_size_t),
    "StringGetDataPointer": (c_void_p, c_void_p),
    "StringGetSize": (c_size_t, c_void_p),
}


class Endpoint(ctypes.Structure):
    """TF_Output: one output of one operation."""

    _fields_ = (("operation", c_void_p), ("index", c_int))


def find_libraries(folder: Path) -> list[Path]:
    """The runtime's libraries, in the order in which they must be opened."""
    patterns = ("libtensorflow_framework.*", "libtensorflow_cc.*")
    return [path for pattern in patterns for path in sorted(folder.glob(pattern))[:1]]


class Session:
    def __init__(self, libraries: Path, saved_model: Path) -> None:
        for path in find_libraries(libraries):
            self.c = ctypes.CDLL(str(path), ctypes.RTLD_GLOBAL)
        for name, (returns, *takes) in PROTOTYPES.items():
            function = getattr(self.c, f"TF_{name}")
            function.restype, function.argtypes = returns, takes
        self.status, self.graph = self.c.TF_NewStatus(), self.c.TF_NewGraph()
        options, tags = self.c.TF_NewSessionOptions(), (c_char_p * 1)(b"serve")
        self.session = self.c.TF_LoadSessionFromSavedModel(
            options, None, bytes(saved_model), tags, 1, self.graph, None, self.status
        )
        self._raise_on_error()

    def run(self, feeds: dict[str, np.ndarray], fetches: list[str]) -> list[np.ndarray]:
        given = (c_void_p * len(feeds))(*map(self._to_tensor, feeds.values()))
        got = (c_void_p * len(fetches))()
        inputs = self._endpoints(list(feeds)), given, len(feeds)
        outputs = self._endpoints(fetches), got, len(fetches)
        try:
            self.c.TF_SessionRun(self.session, None, *inputs, *outputs, None, 0, None, self.status)
            self._raise_on_error()
            return [self._to_array(tensor) for tensor in filter(None, got)]
        finally:
            for tensor in filter(None, [*given, *got]):
                self.c.TF_DeleteTensor(tensor)

    def _raise_on_error(self) -> None:
        if self.c.TF_GetCode(self.status):
            raise RuntimeError(self.c.TF_Message(self.status).decode(errors="replace"))

    def _endpoints(self, names: list[str]) -> ctypes.Array[Endpoint]:
        found = []
        for name in names:
            operation, index = name.split(":")
            found.append(Endpoint(self.c.TF_GraphOperationByName(self.graph, operation.encode()), int(index)))
        return (Endpoint * len(found))(*found)

    def _to_tensor(self, array: np.ndarray) -> int:
        is_text = array.dtype == object
        code = CODES["string" if is_text else array.dtype.name]
        size = array.size * STRING_BYTES if is_text else array.nbytes
        tensor = self.c.TF_AllocateTensor(code, (c_int64 * array.ndim)(*array.shape), array.ndim, size)
        start = self.c.TF_TensorData(tensor)
        if is_text:
            for position, text in enumerate(array.flat):
                cell, encoded = start + position * STRING_BYTES, text.encode()
                self.c.TF_StringInit(cell)
                self.c.TF_StringCopy(cell, encoded, len(encoded))
        elif size:
            ctypes.memmove(start, array.tobytes(), size)
        return tensor

    def _to_array(self, tensor: int) -> np.ndarray:
        shape = [self.c.TF_Dim(tensor, axis) for axis in range(self.c.TF_NumDims(tensor))]
        start, size = self.c.TF_TensorData(tensor) or 0, self.c.TF_TensorByteSize(tensor)
        dtype = DTYPES[self.c.TF_TensorType(tensor)]
        if dtype != "string":
            return np.frombuffer(ctypes.string_at(start, size), dtype).reshape(shape)
        texts = [
            ctypes.string_at(self.c.TF_StringGetDataPointer(cell), self.c.TF_StringGetSize(cell)).decode()
            for cell in range(start, start + size, STRING_BYTES)
        ]
        return np.array(texts, object).reshape(shape)


class WheelSession:
    """For Windows, whose wheel has no separate libraries: the same session, opened from Python."""

    def __init__(self, saved_model: Path) -> None:
        import tensorflow as tf

        self.session, self.failure = tf.compat.v1.Session(graph=tf.Graph()), tf.errors.OpError
        with self.session.graph.as_default():
            tf.compat.v1.saved_model.load(self.session, ["serve"], str(saved_model))

    def run(self, feeds: dict[str, np.ndarray], fetches: list[str]) -> list[np.ndarray]:
        try:
            return self.session.run(fetches, feeds)
        except (self.failure, ValueError) as error:
            raise RuntimeError(str(error)) from error


def main(libraries: Path, saved_model: Path) -> None:
    try:
        session = Session(libraries, saved_model) if find_libraries(libraries) else WheelSession(saved_model)
    except RuntimeError as error:
        sys.exit(str(error))
    for line in sys.stdin:
        request = json.loads(line)
        feeds = {
            name: np.array(feed["values"], object if feed["dtype"] == "string" else feed["dtype"])
            for name, feed in request["feeds"].items()
        }
        try:
            reply: Any = {"values": [array.tolist() for array in session.run(feeds, request["fetches"])]}
        except RuntimeError as error:
            reply = {"error": str(error)}
        print(json.dumps(reply, default=bytes.decode))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
