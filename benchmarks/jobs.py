"""Runs each measurement in a process of its own, and keeps its result so that a stopped run carries on."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import joblib

from benchmarks.datasets import Setup

ROOT = Path(__file__).parent.parent
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "NUMBA_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"], "1"
)


@dataclass(frozen=True)
class Job:
    """A call of `benchmarks.<function>(setup, *arguments)`. A timed one has the machine to itself."""

    function: str
    arguments: tuple[object, ...] = ()
    timed: bool = False
    lap: int = 0  # which repeat of the same timing

    def __str__(self) -> str:
        return "-".join([self.function, *map(str, self.arguments)]) + (f"-lap{self.lap}" if self.lap else "")


@dataclass(frozen=True)
class Runner:
    setup: Setup
    peers: Path  # a virtual environment

    def result(self, job: Job) -> dict[str, float]:
        """What the job returned, with its whole process's `wall` seconds and peak `gib`."""
        return json.loads(self._file(job, "json").read_text())

    def run_all(self, jobs: Iterable[Job]) -> None:
        """Ours come first, since a peer may be handed their inputs."""
        waiting = [job for job in dict.fromkeys(jobs) if not self._file(job, "json").exists()]
        self.setup.out.mkdir(parents=True, exist_ok=True)
        for side in ("ours.", "peers."):
            own = [job for job in waiting if job.function.startswith(side)]
            if own and side == "peers.":
                self._install_peers()
            with ThreadPoolExecutor(joblib.cpu_count()) as pool:
                list(pool.map(self.run, [job for job in own if not job.timed]))
            for job in own:
                if job.timed:
                    self.run(job)

    def run(self, job: Job) -> None:
        python = self.peers / "bin" / "python" if job.function.startswith("peers.") else sys.executable
        setup, answer, log = self.setup, self._file(job, "answer"), self._file(job, "log")
        call = [job.function, setup.data, setup.out, setup.test, job.arguments, answer]
        command = [str(python), "-m", "benchmarks.measure", json.dumps(call, default=str)]
        environment = {**os.environ, **({} if job.timed else ONE_THREAD)}
        start = time.perf_counter()
        with log.open("w") as output:
            child = subprocess.Popen(command, cwd=ROOT, env=environment, stdout=output, stderr=output)
            _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode:
            raise SystemExit(f"{job} failed. See {log}")
        gib = usage.ru_maxrss / 2 ** (30 if sys.platform == "darwin" else 20)
        found = {"wall": time.perf_counter() - start, "gib": gib, **json.loads(answer.read_text())}
        answer.write_text(json.dumps(found))
        answer.replace(self._file(job, "json"))
        print(f"{job}: {found['wall']:.0f} s", file=sys.stderr, flush=True)

    def _install_peers(self) -> None:
        if not self.peers.exists():
            subprocess.run([sys.executable, "-m", "venv", self.peers], check=True)
        requirements = ROOT / "benchmarks" / "peers" / "requirements.txt"
        subprocess.run([self.peers / "bin" / "pip", "install", "-q", "-r", requirements], check=True)

    def _file(self, job: Job, suffix: str) -> Path:
        return self.setup.out / f"{job}.{suffix}"
