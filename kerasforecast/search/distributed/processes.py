"""Worker processes on this machine."""

import json
import os
import subprocess
from collections.abc import Callable, Mapping, Sequence
from itertools import count
from typing import Any

import joblib

from kerasforecast.errors import InputError

MOST_FALSE_STARTS = 3  # in a row, for each worker


def environment(slot: int, workers: int, gpus: int, inherited: Mapping[str, str]) -> dict[str, str]:
    """A share of the cores, and a GPU. Workers take turns at the GPUs if there are too few."""
    threads = str(max(1, joblib.cpu_count() // workers))
    variables = {"TF_NUM_INTRAOP_THREADS": threads, "OMP_NUM_THREADS": threads, "TF_CPP_MIN_LOG_LEVEL": "3"}
    variables |= inherited
    if gpus:
        visible = inherited.get("CUDA_VISIBLE_DEVICES")
        variables["CUDA_VISIBLE_DEVICES"] = visible.split(",")[slot % gpus] if visible else str(slot % gpus)
        variables["TF_FORCE_GPU_ALLOW_GROWTH"] = "true"
    return variables


class LocalWorkers:
    """Each runs `command` and reads a line of JSON: `setup`, the chief's address and its own name."""

    def __init__(self, workers: int, gpus: int, command: Sequence[str], setup: Mapping[str, Any]) -> None:
        self.workers, self.gpus, self.command, self.setup = workers, gpus, command, setup
        self.running: dict[str, tuple[int, subprocess.Popen[str]]] = {}
        self._numbers = count(1)
        self._false_starts = 0

    def start(self, host: str, port: int) -> None:
        self.setup = {**self.setup, "host": host, "port": port}
        for slot in range(self.workers):
            self._launch(slot)

    def replace_ended(self, lose: Callable[[str], bool], is_needed: Callable[[], bool]) -> None:
        """`lose` is told of each worker that has ended, and answers whether it had work."""
        for name, (slot, process) in list(self.running.items()):
            if process.poll() is None:
                continue
            self._end(name)
            self._false_starts = 0 if lose(name) or process.returncode == 0 else self._false_starts + 1
            if self._false_starts >= MOST_FALSE_STARTS * self.workers:
                raise InputError(f"The workers keep ending as they start, with status {process.returncode}.")
            if is_needed():
                self._launch(slot)

    def kill(self, name: str) -> None:
        if name in self.running:
            self.running[name][1].kill()

    def stop(self) -> None:
        for name in list(self.running):
            self._end(name)

    def _launch(self, slot: int) -> None:
        name = f"local{next(self._numbers)}"
        process = subprocess.Popen(
            self.command,
            stdin=subprocess.PIPE,
            text=True,
            env=environment(slot, self.workers, self.gpus, os.environ),
            start_new_session=True,  # Ctrl-C is for the chief, which then ends its workers
        )
        self.running[name] = slot, process
        print(json.dumps({**self.setup, "name": name}), file=process.stdin, flush=True)

    def _end(self, name: str) -> None:
        _, process = self.running.pop(name)
        process.kill()
        process.communicate()
