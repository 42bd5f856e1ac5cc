"""Exports that would load on a server and then fail, or mislead, must not get that far."""

import shutil

import keras
import numpy as np
import pytest
import tensorflow as tf

from kerasforecast.serving import saved_model, verify
from kerasforecast.serving.cpp_loader import WheelSession
from kerasforecast.serving.export import export
from kerasforecast.serving.signature import Signature
from kerasforecast.serving.verify import NotServable
from tests.serving import toys
from tests.serving.check import check_export


class Callback(keras.layers.Layer):
    def call(self, x):
        return tf.ensure_shape(tf.py_function(lambda value: value * 2, [x], "float32"), x.shape)


class Compiled(keras.layers.Layer):
    def call(self, x):
        return tf.function(lambda value: value * 2, jit_compile=True)(x)


class SumsTheBatch(keras.layers.Layer):
    def call(self, x):
        return x + tf.reduce_sum(x, axis=0)


@pytest.mark.parametrize(
    ("layer", "cause"),
    [(Callback, "Python callback"), (Compiled, "forces XLA"), (SumsTheBatch, "sent in a batch")],
)
def test_a_model_that_cannot_be_served_is_not_published(layer, cause, tmp_path):
    toy = toys.line(layer())
    with pytest.raises(NotServable, match=cause):
        export(toy, toy.example, tmp_path / "model", scores={})
    assert [path.name for path in tmp_path.glob("[!.]*")] == []


def test_an_export_without_its_variables_fails(field, exported, tmp_path):
    copy = shutil.copytree(exported.path, tmp_path / "1", ignore=shutil.ignore_patterns("variables"))
    with pytest.raises(NotServable, match="variable"):
        verify.verify(copy, [(field.example, field.run(field.example))])


def test_numbers_that_are_a_thousandth_off_fail(field, exported):
    reply = field.run(field.example)
    with pytest.raises(NotServable, match="'quantiles'.*1.0e-03"):
        verify.verify(exported.path, [(field.example, reply | {"quantiles": reply["quantiles"] * 1.001})])


def test_a_wheel_without_separate_libraries_can_verify_too(field, exported):
    definition = saved_model.read_graph(exported.path).signature_def["serving_default"]
    feeds = {info.name: field.example[name] for name, info in definition.inputs.items()}
    (got,) = WheelSession(exported.path).run(feeds, [definition.outputs["mean"].name])
    np.testing.assert_allclose(got, field.run(field.example)["mean"], rtol=1e-4)


def test_an_export_from_a_gpu_host_runs_on_a_cpu(monkeypatch, tmp_path):
    toy = toys.recurrent(steps=None)  # loops, as unrolling alone would rule cuDNN out
    expected = toy.run(toy.example)
    with monkeypatch.context() as host:
        # Keras asks this question alone before it traces cuDNN kernels.
        devices = tf.config.list_logical_devices
        host.setattr(tf.config, "list_logical_devices", lambda kind=None: devices("CPU"))
        saved_model.write(toy.keras_model, Signature.of(toy), tmp_path / "ours")
        # Afterwards the layers are as they were, and Keras's own export falls into the trap.
        toy.keras_model.export(tmp_path / "plain", verbose=False)
    assert verify.verify(tmp_path / "ours", [(toy.example, expected)]) <= 1e-4
    with pytest.raises(NotServable, match="cuDNN"):
        verify.verify(tmp_path / "plain", [(toy.example, expected)])


def test_a_short_window_is_unrolled_in_the_export_alone(tmp_path):
    toy = toys.recurrent(steps=3)
    functions = saved_model.read_graph(check_export(toy, toy.example, tmp_path)).graph_def.library.function
    assert not any("While" in node.op for function in functions for node in function.node_def)
    assert not toy.keras_model.layers[1].unroll
