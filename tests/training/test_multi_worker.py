"""`fit` under MultiWorkerMirroredStrategy, in two processes that talk over loopback."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import numpy as np

WORKER = """
import json, sys
import tensorflow as tf

strategy = tf.distribute.MultiWorkerMirroredStrategy()

import kerasforecast as kf
from kerasforecast.wells.simulator import waterflood
from tests.sensors.plants import QUICK, plant

flood = waterflood(seed=1, wells=12, months=48)
once = {"epochs": 2, "no_edges_baseline": False}
cases = {
    "sensors": (kf.SensorForecaster(target="y", settings=QUICK), plant()),
    "wells": (kf.WellForecaster(wells=flood["wells"], settings=once), flood["production"]),
}
found = {}
for task, (model, table) in cases.items():
    with strategy.scope():
        model.set_params(model="gru", horizon=2, refit=False).fit(table)
    assert all(weight.value.distribute_strategy is strategy for weight in model.keras_model.trainable_weights)
    weights = [float(weight.numpy().sum()) for weight in model.keras_model.trainable_weights]
    found[task] = {"weights": weights, "forecast": list(model.predict(table).forecast), **model.history_}
if strategy.cluster_resolver.task_id == 0:
    model.save(sys.argv[1])  # alone, so it must not wait for the other
print(json.dumps({"replicas": strategy.num_replicas_in_sync, **found}))
"""


def free_addresses(count):
    with ExitStack() as stack:
        listeners = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [f"127.0.0.1:{listener.getsockname()[1]}" for listener in listeners]


def test_two_workers_train_one_model(tmp_path):
    cluster, workers = {"worker": free_addresses(2)}, []
    logs = [tmp_path / f"{index}.log" for index in range(2)]
    with ExitStack() as stack:
        for index, log in enumerate(logs):
            config = json.dumps({"cluster": cluster, "task": {"type": "worker", "index": index}})
            worker = subprocess.Popen(
                [sys.executable, "-c", WORKER, tmp_path / "run"],
                cwd=Path(__file__).parents[2],
                env={**os.environ, "TF_CONFIG": config, "no_grpc_proxy": "127.0.0.1"},
                stdout=subprocess.PIPE,
                stderr=stack.enter_context(log.open("w")),
            )
            stack.enter_context(worker)
            stack.callback(worker.kill)
            workers.append(worker)
        said = [worker.communicate(timeout=600)[0] for worker in workers]
    assert [worker.returncode for worker in workers] == [0, 0], [log.read_text()[-3000:] for log in logs]

    first, second = map(json.loads, said)
    assert first["replicas"] == 2
    for task in ("sensors", "wells"):
        # Each worker sees its own half of every batch, so only shared gradients keep them alike.
        for name in ("weights", "val_loss", "forecast"):
            np.testing.assert_allclose(first[task][name], second[task][name], rtol=1e-5)
        assert first[task]["loss"][1] < first[task]["loss"][0]
    assert (tmp_path / "run" / "model.keras").exists()
