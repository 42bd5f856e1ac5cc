"""`fit` on two replicas. Devices must be set up before TensorFlow starts, so this takes its own process."""

import subprocess
import sys
from pathlib import Path

SCRIPT = """
import tensorflow as tf

(cpu,) = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)

import kerasforecast as kf
from tests.sensors.plants import QUICK, plant

with tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"]).scope():
    model = kf.SensorForecaster(target="y", horizon=2, model="gru", settings=QUICK).fit(plant())
assert all(len(weight.value.values) == 2 for weight in model.keras_model.trainable_weights)
assert model.history_["loss"][1] < model.history_["loss"][0]
assert model.predict(plant()).forecast.between(4, 17).all()
"""


def test_fit_under_mirrored_strategy():
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=Path(__file__).parents[2], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
