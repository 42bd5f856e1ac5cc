"""Run a graph as TF Serving does: with TensorFlow's C++ loader and session.

This file imports neither this package nor Keras nor TensorFlow's Python half. Run as a script, it opens a
SavedModel, and an export that needs any of them fails here as it would on the server.

    python cpp_loader.py LIBRARIES SAVED_MODEL < requests > replies

Each line of input is JSON: {"feeds": {TENSOR: {"dtype": ..., "values": ...}}, "fetches": [TENSOR, ...]}.
Each line of output is {"values": [...]}, in the order of the fetches, or {"error": "..."}.
"""

import ctypes
import json
import sys
import weakref
from ctypes import c_char_p, c_int, c_int64, c_size_t, c_void_p
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

# TensorFlow's DataType numbers.
CODES = {"float32": 1, "float64": 2, "int32": 3, "uint8": 4, "int16": 5, "int8": 6, "string": 7, "int64": 9}
CODES |= {"bool": 10, "float16": 19}
DTYPES = {code: name for name, code in CODES.items()}
STRING_BYTES = 24  # sizeof(TF_TString)
# A ConfigProto. For a few requests, starting a GPU or optimising the graph takes longer than it saves.
#   device_count { key: "GPU" value: 0 } graph_options { rewrite_options { disable_meta_optimizer: true } }
QUICK_START = b"\n\x07\n\x03GPU\x10\x00R\x05R\x03\x98\x01\x01"

# Each function of the C API that is used: what it returns, then what it takes.
PROTOTYPES: dict[str, tuple[Any, ...]] = {
    "NewStatus": (c_void_p,),
    "DeleteStatus": (None, c_void_p),
    "GetCode": (c_int, c_void_p),
    "Message": (c_char_p, c_void_p),
    "NewGraph": (c_void_p,),
    "DeleteGraph": (None, c_void_p),
    "NewBufferFromString": (c_void_p, c_char_p, c_size_t),
    "DeleteBuffer": (None, c_void_p),
    "NewImportGraphDefOptions": (c_void_p,),
    "GraphImportGraphDef": (None, *[c_void_p] * 4),
    "NewSessionOptions": (c_void_p,),
    "SetConfig": (None, c_void_p, c_char_p, c_size_t, c_void_p),
    "NewSession": (c_void_p, *[c_void_p] * 3),
    "DeleteSession": (None, c_void_p, c_void_p),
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


def wheel_folder() -> Path:
    """Where TensorFlow is installed, found without importing it."""
    spec = find_spec("tensorflow")
    return Path(spec.origin).parent if spec and spec.origin else Path("tensorflow")


def find_libraries(folder: Path) -> list[Path]:
    """The runtime's libraries, in the order in which they must be opened."""
    patterns = ("libtensorflow_framework.*", "libtensorflow_cc.*")
    return [path for pattern in patterns for path in sorted(folder.glob(pattern))[:1]]


class Session:
    """`model` is the folder of a SavedModel, or a GraphDef whose weights are constants."""

    def __init__(self, libraries: Path, model: Path | bytes) -> None:
        # Not RTLD_GLOBAL: the LLVM and protobuf inside would clash with those of Numba and Arrow.
        for path in find_libraries(libraries):
            self.c = ctypes.CDLL(str(path))
        for name, (returns, *takes) in PROTOTYPES.items():
            function = getattr(self.c, f"TF_{name}")
            function.restype, function.argtypes = returns, takes
        self.graph, options = self.c.TF_NewGraph(), self.c.TF_NewSessionOptions()
        if isinstance(model, bytes):
            self._import(model)
            _call(self.c, "SetConfig", options, QUICK_START, len(QUICK_START))
            self.session = _call(self.c, "NewSession", self.graph, options)
        else:
            arguments = options, None, bytes(model), (c_char_p * 1)(b"serve"), 1, self.graph, None
            self.session = _call(self.c, "LoadSessionFromSavedModel", *arguments)
        weakref.finalize(self, _close, self.c, self.session, self.graph).atexit = False

    def run(self, feeds: dict[str, np.ndarray], fetches: list[str]) -> list[np.ndarray]:
        given = (c_void_p * len(feeds))(*map(self._to_tensor, feeds.values()))
        got = (c_void_p * len(fetches))()
        inputs = self._endpoints(list(feeds)), given, len(feeds)
        outputs = self._endpoints(fetches), got, len(fetches)
        try:
            _call(self.c, "SessionRun", self.session, None, *inputs, *outputs, None, 0, None)
            return [self._to_array(tensor) for tensor in filter(None, got)]
        finally:
            for tensor in filter(None, [*given, *got]):
                self.c.TF_DeleteTensor(tensor)

    def _import(self, graph_def: bytes) -> None:
        buffer = self.c.TF_NewBufferFromString(graph_def, len(graph_def))
        try:
            _call(self.c, "GraphImportGraphDef", self.graph, buffer, self.c.TF_NewImportGraphDefOptions())
        finally:
            self.c.TF_DeleteBuffer(buffer)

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
            array = np.empty(shape, dtype)
            ctypes.memmove(array.ctypes.data, start, size)
            return array
        texts = [
            ctypes.string_at(self.c.TF_StringGetDataPointer(cell), self.c.TF_StringGetSize(cell)).decode()
            for cell in range(start, start + size, STRING_BYTES)
        ]
        return np.array(texts, object).reshape(shape)


def _call(c: ctypes.CDLL, name: str, *arguments: Any) -> Any:
    """Call a function whose last argument is a status. Each call has its own, as threads may share `c`."""
    status = c.TF_NewStatus()
    try:
        result = getattr(c, f"TF_{name}")(*arguments, status)
        if c.TF_GetCode(status):
            raise RuntimeError(c.TF_Message(status).decode(errors="replace"))
        return result
    finally:
        c.TF_DeleteStatus(status)


def _close(c: ctypes.CDLL, session: int, graph: int) -> None:
    _call(c, "DeleteSession", session)
    c.TF_DeleteGraph(graph)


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
