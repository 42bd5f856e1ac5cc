"""keras-tuner's chief, serving a schedule to its workers over gRPC.

Its protocol has no field for a config or for an error's text, so assignments and outcomes travel as
JSON in a hyperparameter's value. It has no heartbeat either, so `update_trial` is used as one.
"""

import json
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from typing import Any

import grpc
import keras_tuner
from keras_tuner.src import protos
from keras_tuner.src.distribute.oracle_chief import OracleServicer
from keras_tuner.src.engine.trial import Trial

from kerasforecast.errors import InputError
from kerasforecast.runs.run_folder import as_json
from kerasforecast.search.distributed.processes import LocalWorkers
from kerasforecast.search.schedule import Schedule
from kerasforecast.search.trial import Assignment, Outcome

SILENCE_SECONDS = 120.0  # after which a worker is taken for dead
FAREWELL_SECONDS = 5.0


class Chief(keras_tuner.Oracle):
    def __init__(self, schedule: Schedule, data_key: str) -> None:
        space = keras_tuner.HyperParameters()
        space.Fixed("data", data_key)  # for workers to compare their own with
        super().__init__(keras_tuner.Objective("validation_error", "min"), hyperparameters=space)
        self.schedule = schedule
        self.holding: dict[str, Assignment] = {}  # by worker
        self.heard: dict[str, float] = {}
        self.finished = False
        self.fault: Exception | None = None
        self._lock = threading.RLock()

    def create_trial(self, tuner_id: str) -> Trial:
        self.heard[tuner_id] = time.monotonic()
        with self._guarded():
            assignment = self.holding.get(tuner_id) or self.schedule.next()
            self.finished = not self.schedule.under_way
            if assignment:
                self.holding[tuner_id] = assignment
                return _trial(tuner_id, "RUNNING", assignment=as_json(asdict(assignment)))
        if self.finished:
            self.heard.pop(tuner_id, None)
        return _trial(tuner_id, "STOPPED" if self.finished else "IDLE")

    def update_trial(self, trial_id: str, metrics: Any, step: int = 0) -> Trial:
        if trial_id in self.heard:
            self.heard[trial_id] = time.monotonic()
        return _trial(trial_id, "RUNNING")

    def end_trial(self, trial: Trial) -> None:
        with self._guarded():
            # A worker that was given up for dead holds nothing, and its late outcome is dropped.
            if assignment := self.holding.pop(trial.trial_id, None):
                self.schedule.record(
                    assignment, Outcome(**json.loads(trial.hyperparameters.values["outcome"]))
                )

    def lose(self, worker: str) -> bool:
        """Forget a worker, and say whether it had work."""
        with self._lock:
            self.heard.pop(worker, None)
            if assignment := self.holding.pop(worker, None):
                self.schedule.take_back(assignment)
        return assignment is not None

    def silent(self) -> list[str]:
        return [worker for worker, at in list(self.heard.items()) if time.monotonic() - at > SILENCE_SECONDS]

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """gRPC would send an error, such as a full disk, to the worker. It must end the search instead."""
        with self._lock:
            try:
                yield
            except Exception as error:
                self.fault = error


def serve_trials(
    schedule: Schedule, data_key: str, listen: tuple[str, int] | None, workers: LocalWorkers
) -> None:
    """Serve the schedule until it is done."""
    chief, (host, port) = Chief(schedule, data_key), listen or ("127.0.0.1", 0)
    # Not keras-tuner's `start_server`, which never closes its port and waits for ever for a dead worker.
    options = [("grpc.so_reuseport", 0), ("grpc.max_receive_message_length", 2**27)]
    server = grpc.server(ThreadPoolExecutor(16), options=options)
    protos.get_service_grpc().add_OracleServicer_to_server(OracleServicer(chief), server)
    try:
        port = server.add_insecure_port(f"{host}:{port}")
    except RuntimeError:
        raise InputError(f"Cannot listen on {host}:{port}: it is in use, or not this machine's.") from None
    server.start()
    if listen:
        schedule.say(f"Workers can join at {host}:{port}. Anyone who reaches that port can.")
    try:
        workers.start({"0.0.0.0": "127.0.0.1", "[::]": "[::1]"}.get(host, host), port)
        while not chief.finished:
            if chief.fault:
                raise chief.fault
            for worker in chief.silent():
                chief.lose(worker)
                workers.kill(worker)
            workers.replace_ended(chief.lose, lambda: not chief.finished)
            time.sleep(0.1)
        parting = time.monotonic() + FAREWELL_SECONDS
        while chief.heard and time.monotonic() < parting:
            time.sleep(0.1)
    finally:
        workers.stop()
        server.stop(grace=1).wait()


def _trial(worker: str, status: str, **values: str) -> Trial:
    hyperparameters = keras_tuner.HyperParameters()
    hyperparameters.values = values
    return Trial(hyperparameters, trial_id=worker, status=status)
