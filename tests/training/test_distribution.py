"""`fit` on two replicas. Devices must be set up before TensorFlow starts, so this takes its own process."""

import subprocess
import sys
from pathlib import Path

SCRIPT = """
import tensorflow as tf

(cpu,) = tf.config.list_physical_devices("CPU")
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)

import kerasforecast as kf
from kerasforecast.wells.simulator import waterflood
from tests.sensors.plants import QUICK, plant

strategy = tf.distribute.MirroredStrategy(["CPU:0", "CPU:1"])
with strategy.scope():
    model = kf.SensorForecaster(target="y", horizon=2, model="gru", settings=QUICK).fit(plant())
assert all(len(weight.value.values) == 2 for weight in model.keras_model.trainable_weights)
assert model.history_["loss"][1] < model.history_["loss"][0]
assert model.predict(plant()).forecast.between(4, 17).all()

flood = waterflood(2, wells=12, months=30)
settings = {"gat_layers": 1, "no_edges_baseline": False}
with strategy.scope():
    model = kf.WellForecaster(wells=flood["wells"], epochs=2, settings=settings).fit(flood["production"])
assert model.predict(flood["production"])["forecast"].sum() > 0
"""


def test_fit_under_mirrored_strategy():
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=Path(__file__).parents[2], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr[-3000:]
