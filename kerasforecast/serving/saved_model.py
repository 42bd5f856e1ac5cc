"""Write a Keras model as a SavedModel or a frozen graph, and read a SavedModel's signature back."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from tensorflow.core.protobuf import meta_graph_pb2, saved_model_pb2
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from kerasforecast.serving.graph_cache import FrozenGraph
from kerasforecast.serving.guards import Tensors, checked_inputs, checked_outputs
from kerasforecast.serving.signature import NAME, Signature, Tensor
from kerasforecast.training.runner import input_specs

# At one request a time, a loop's bookkeeping costs as much as its arithmetic. Longer windows stay
# loops, because a large graph is slow to write and to load.
MOST_UNROLLED_STEPS = 64


def write(model: keras.Model, signature: Signature, folder: Path) -> None:
    def serve(inputs: Tensors) -> Tensors:
        return checked_outputs(model(checked_inputs(inputs, signature.inputs), training=False))

    specs = {name: tf.TensorSpec(each.shape, each.dtype, name) for name, each in signature.inputs.items()}
    # Not a tf.Module around the model: the C++ loader would not find the variables.
    archive = keras.export.ExportArchive()
    for layer in dict.fromkeys(_layers_of(model)):
        archive.track(layer)
    with _for_serving(model, MOST_UNROLLED_STEPS):
        archive.add_endpoint(NAME, serve, [specs])
        options = tf.saved_model.SaveOptions(experimental_custom_gradients=False)
        archive.write_out(str(folder), options, verbose=False)


def _layers_of(model: keras.Model) -> Iterator[keras.Layer]:
    """Given a whole model, the archive traces it and each model within it, which doubles an export's time."""
    for layer in model.layers:
        yield from _layers_of(layer) if isinstance(layer, keras.Model) else [layer]


def freeze(model: keras.Model) -> FrozenGraph:
    """The model as one graph that holds its weights, which opens four times as fast as a SavedModel."""
    specs = input_specs(model)
    with _for_serving(model, most_unrolled=0):
        traced = tf.function(lambda inputs: model(inputs, training=False), autograph=False)
        frozen = convert_variables_to_constants_v2(traced.get_concrete_function(specs), False)
    # Tracing lays out a dict's tensors in the order of their keys.
    inputs = zip(sorted(specs), frozen.inputs, strict=False)
    outputs = zip(sorted(model.output), frozen.outputs, strict=True)
    return FrozenGraph(
        frozen.graph.as_graph_def().SerializeToString(),
        {name: (tensor.name, np.dtype(tensor.dtype.as_numpy_dtype).name) for name, tensor in inputs},
        {name: tensor.name for name, tensor in outputs},
    )


@contextmanager
def _for_serving(model: keras.Model, most_unrolled: int) -> Iterator[None]:
    """Change, for the length of the block, how recurrent layers are traced. Their results stay the same."""
    changes = [
        (layer, name, value, getattr(layer, name))
        for layer in model._flatten_layers()
        if isinstance(layer, keras.layers.RNN)
        for name, value in _serving_attributes(layer, most_unrolled).items()
    ]
    for layer, name, value, _ in changes:
        setattr(layer, name, value)
    try:
        yield
    finally:
        for layer, name, _, before in changes:
            setattr(layer, name, before)


def _serving_attributes(layer: keras.layers.RNN, most_unrolled: int) -> dict[str, bool]:
    # On a GPU host Keras would trace kernels that no CPU can run.
    attributes = {"use_cudnn": False} if hasattr(layer, "use_cudnn") else {}
    built = layer.get_build_config() or {}
    shape = built.get("input_shape") or built.get("shapes_dict", {}).get("sequences_shape")
    if shape and shape[1] is not None and shape[1] <= most_unrolled:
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
