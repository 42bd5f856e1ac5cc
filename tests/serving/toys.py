"""Small models that stand in for a task's."""

from dataclasses import dataclass

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.core.protocol import TensorDoc


@dataclass
class Toy:
    keras_model: keras.Model
    example: dict
    known_ports: dict

    @property
    def predictor(self):
        return self

    def tensor_docs(self):
        return self.known_ports

    def run(self, request):
        outputs = self.keras_model({name: tf.constant(value) for name, value in request.items()})
        return {name: value.numpy() for name, value in outputs.items()}


def line(layer=None, columns=("a", "b")):
    x = keras.Input((len(columns),), name="x")
    y = (layer or keras.layers.Dense(1))(x)
    example = {"x": np.arange(1, len(columns) + 1, dtype="float32")[None]}
    ports = {"x": TensorDoc("Readings.", columns=columns), "y": TensorDoc("The forecast.")}
    return Toy(keras.Model({"x": x}, {"y": y}), example, ports)


def recurrent(steps):
    x = keras.Input((steps, 2), name="x")
    hidden = keras.layers.LSTM(2, return_sequences=True)(x)
    hidden = keras.layers.Bidirectional(keras.layers.LSTM(2, return_sequences=True))(hidden)
    y = keras.Sequential([keras.layers.GRU(2)])(hidden)
    example = {"x": np.linspace(-1, 1, 6, dtype="float32").reshape(1, 3, 2)}
    return Toy(
        keras.Model({"x": x}, {"y": y}),
        example,
        {"x": TensorDoc("Readings."), "y": TensorDoc("The forecast.")},
    )


class Mix(keras.layers.Layer):
    def call(self, readings, depth, time, site):
        readings = tf.where(tf.math.is_nan(readings), 0.0, readings)
        extra = tf.cast(time % 7 + site, "float32")[:, None, None]
        return readings * tf.cast(depth, "float32")[..., None] + extra


def field():
    """Every kind of input: text, int64, float64, blanks, and an axis of any length."""
    inputs = {
        "readings": keras.Input((None, 2), name="readings"),
        "depth": keras.Input((None,), dtype="float64", name="depth"),
        "time": keras.Input((), dtype="int64", name="time"),
        "site": keras.Input((), dtype="string", name="site"),
    }
    sites = ["north", "Южный куст, long enough to be kept on the heap"]
    site = keras.layers.StringLookup(vocabulary=sites, num_oov_indices=0)(inputs["site"])
    mean = keras.layers.Dense(1)(Mix()(inputs["readings"], inputs["depth"], inputs["time"], site))
    model = keras.Model(inputs, {"mean": mean, "quantiles": keras.layers.Dense(3)(mean)})
    ports = {
        "readings": TensorDoc("Rates.", columns=["oil", '=1+1\n"water"'], axes=("wells", "columns")),
        "depth": TensorDoc("Metres.", axes=("wells",)),
        "time": TensorDoc("Seconds since 1970."),
        "site": TensorDoc("The site.", ids={"site": sites}),
        "mean": TensorDoc("The mean.", axes=("wells",)),
        "quantiles": TensorDoc("Percentiles.", columns=["p10", "p50", "p90"], axes=("wells",)),
    }
    return Toy(model, field_request(batch=1, wells=3, site=sites[1]), ports)


def field_request(batch, wells, site="north"):
    random = np.random.default_rng(wells)
    readings = random.normal(100, 10, (batch, wells, 2)).astype("float32")
    readings[0, 0, 0] = np.nan
    return {
        "readings": readings,
        "depth": random.uniform(1, 2, (batch, wells)),
        "time": 4_000_000_001 + np.arange(batch),
        "site": np.array([site] * batch, object),
    }
