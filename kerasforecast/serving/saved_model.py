"""Write a Keras model as a SavedModel, and read one's graph and signature back."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import keras
import tensorflow as tf
from tensorflow.core.protobuf import meta_graph_pb2, saved_model_pb2

from kerasforecast.serving.guards import Tensors, checked_inputs, checked_outputs
from kerasforecast.serving.signature import NAME, Signature, Tensor

# At one request a time, a loop's bookkeeping costs as much as its arithmetic. Longer windows stay
# loops, because a large graph is slow to write and to load.
MOST_UNROLLED_STEPS = 64


def write(model: keras.Model, signature: Signature, folder: Path) -> None:
    def serve(inputs: Tensors) -> Tensors:
        return checked_outputs(model(checked_inputs(inputs, signature.inputs), training=False))

    specs = {name: tf.TensorSpec(each.shape, each.dtype, name) for name, each in signature.inputs.items()}
    # Not a tf.Module around the model: the C++ loader would not find the variables.
    archive = keras.export.ExportArchive()
    archive.track(model)
    with _for_serving(model):
        archive.add_endpoint(NAME, serve, [specs])
        options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
        archive.write_out(str(folder), options, verbose=False)


@contextmanager
def _for_serving(model: keras.Model) -> Iterator[None]:
    """Change, for the length of the block, how recurrent layers are traced. Their results stay the same."""
    changes = [
        (layer, name, value, getattr(layer, name))
        for layer in model._flatten_layers()
        if isinstance(layer, keras.layers.RNN)
        for name, value in _serving_attributes(layer).items()
    ]
    for layer, name, value, _ in changes:
        setattr(layer, name, value)
    try:
        yield
    finally:
        for layer, name, _, before in changes:
            setattr(layer, name, before)


def _serving_attributes(layer: keras.layers.RNN) -> dict[str, bool]:
    # On a GPU host Keras would trace kernels that no CPU can run.
    attributes = {"use_cudnn": False} if hasattr(layer, "use_cudnn") else {}
    built = layer.get_build_config() or {}
    shape = built.get("input_shape") or built.get("shapes_dict", {}).get("sequences_shape")
    if shape and shape[1] is not None and shape[1] <= MOST_UNROLLED_STEPS:
        attributes["unroll"] = True
    return attributes


def read_graph(folder: Path) -> meta_graph_pb2.MetaGraphDef:
    return saved_model_pb2.SavedModel.FromString((folder / "saved_model.pb").read_bytes()).meta_graphs[0]


def read_signature(folder: Path) -> Signature:
    """Names, types and shapes alone, for a version that something else exported."""

    def tensors(infos: Any) -> dict[str, Tensor]:
        return {
            name: Tensor(
                tf.as_dtype(info.dtype).name,
                [axis.size if axis.size >= 0 else None for axis in info.tensor_shape.dim],
            )
            for name, info in infos.items()
        }

    definition = read_graph(folder).signature_def[NAME]
    return Signature(tensors(definition.inputs), tensors(definition.outputs))
