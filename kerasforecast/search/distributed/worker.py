"""A keras-tuner worker, which trains whatever its chief assigns. It takes over the process."""

import json
import os
import sys
import tempfile
import threading
import time
from dataclasses import asdict
from typing import Any

import grpc
from keras_tuner.src import protos
from keras_tuner.src.engine.base_tuner import BaseTuner
from keras_tuner.src.tuners.randomsearch import RandomSearchOracle

from kerasforecast.core.protocol import Data, Task
from kerasforecast.errors import InputError
from kerasforecast.runs.run_folder import as_json
from kerasforecast.search import trial as trials

BEAT_SECONDS = 5.0
PATIENCE_SECONDS = 60.0  # with a chief that does not answer


class Worker(BaseTuner):
    def __init__(self, task: Task, data: Data, directory: str) -> None:
        # BaseTuner swaps this oracle for a client of the chief's, as the environment tells it to.
        super().__init__(RandomSearchOracle("loss"), directory=directory)
        self.task, self.data = task, data
        self.is_idle = False

    def pre_create_trial(self) -> None:
        time.sleep(0.5 * self.is_idle)  # BaseTuner would ask again without a pause
        self.is_idle = True

    def _try_run_and_update_trial(self, trial: Any) -> None:
        assignment = trials.Assignment.from_json(json.loads(trial.hyperparameters.values["assignment"]))
        outcome = trials.run(self.task, self.data, assignment)
        trial.hyperparameters.values = {"outcome": as_json(asdict(outcome))}
        trial.status, self.is_idle = "COMPLETED", False

    def save(self) -> None:
        """The chief keeps all the results."""


def work(task: Task, data: Data, data_key: str, host: str, port: int, name: str) -> None:
    os.environ.update(KERASTUNER_ORACLE_IP=host, KERASTUNER_ORACLE_PORT=str(port), KERASTUNER_TUNER_ID=name)
    os.environ["no_grpc_proxy"] = host.strip("[]")  # noqa: SIM112
    with tempfile.TemporaryDirectory() as directory:
        worker = Worker(task, data, directory)
    done = threading.Event()
    threading.Thread(target=_beat, args=(worker, f"{host}:{port}", done), daemon=True).start()
    try:
        if worker.oracle.get_space().values.get("data") != data_key:
            raise InputError(
                "This worker's data or data options differ from the chief's. Give both the same."
            )
        worker.search()
    except grpc.RpcError as error:
        raise InputError(f"The chief at {host}:{port} has gone: {error.details()}") from None
    finally:
        done.set()


def _beat(worker: Worker, address: str, done: threading.Event) -> None:
    request = protos.get_service().UpdateTrialRequest(trial_id=worker.tuner_id)
    while not done.wait(BEAT_SECONDS):
        try:
            worker.oracle.stub.UpdateTrial(request, wait_for_ready=True, timeout=PATIENCE_SECONDS)
        except grpc.RpcError:
            if not done.is_set():
                # The main thread may be training, or in one of keras-tuner's hour-long waits.
                print(f"Error: no chief answers at {address}.", file=sys.stderr, flush=True)
                os._exit(2)
