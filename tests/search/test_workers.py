"""The chief and its workers, which are real processes on loopback."""

import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from kerasforecast.errors import InputError
from kerasforecast.estimators import worker_config
from kerasforecast.estimators.comparison import compare, tune
from kerasforecast.estimators.search import Search
from kerasforecast.search.budget import Budget
from kerasforecast.search.distributed import chief
from kerasforecast.search.distributed.processes import environment
from kerasforecast.search.model_search import ModelSearch
from kerasforecast.search.schedule import Schedule
from tests.search.toy import TABLE, Toy

pytestmark = pytest.mark.usefixtures("fitted")

JOIN = """
import sys
from kerasforecast.errors import InputError
from kerasforecast.estimators.worker import join
from tests.search.toy import TABLE, Toy

try:
    join(Toy(), TABLE * 2, "127.0.0.1", int(sys.argv[1]))
except InputError as error:
    print(error)
join(Toy(), TABLE, "127.0.0.1", int(sys.argv[1]))
"""


@pytest.fixture(autouse=True)
def toy_is_importable(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


def test_the_search_finishes_though_a_worker_is_killed(fitted, tmp_path, capsys):
    fuse = tmp_path / "fuse"
    fuse.touch()
    options = {"models": ["good", "broken"], "trials": 5, "seeds": 2, "prune": False, "save_best": False}
    found = compare(Toy(fuse=str(fuse)), TABLE, tmp_path / "two", workers=2, progress=True, **options)
    assert not fuse.exists()
    assert not fitted  # not in this process
    assert "its worker was lost" in capsys.readouterr().err

    alone = compare(Toy(), TABLE, tmp_path / "one", **options)
    assert found.trials.drop(columns="seconds").equals(alone.trials.drop(columns="seconds"))
    assert found.scores.equals(alone.scores)
    assert "unlucky" in found.verdict[-1]


def test_a_worker_joins_from_outside_if_its_data_is_the_same(fitted, tmp_path):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]

    def work():
        done = subprocess.run(
            [sys.executable, "-c", JOIN, str(port)], capture_output=True, text=True, timeout=300
        )
        return done.returncode, done.stdout

    with ThreadPoolExecutor(1) as pool:
        worker = pool.submit(work)
        winner = tune(Toy(), TABLE, tmp_path / "joined", trials=3, workers=0, listen=f"127.0.0.1:{port}")
    assert worker.result()[0] == 0
    assert "differ from the chief's" in worker.result()[1]
    assert not fitted
    assert winner == tune(Toy(), TABLE, tmp_path / "alone", trials=3)


def test_workers_that_cannot_start_end_the_search(monkeypatch, tmp_path):
    monkeypatch.setattr(worker_config, "COMMAND", [sys.executable, "-c", "input(); exit(7)"])
    with pytest.raises(InputError, match="status 7"):
        tune(Toy(), TABLE, tmp_path, workers=2)


def test_silence_is_taken_for_death_and_a_trial_that_keeps_killing_fails(tmp_path):
    search = Search(Toy(), TABLE, tmp_path, Budget(1), None, 1, None, False)
    model_search = ModelSearch(
        *search.candidates(["good"]), search.budget, [], search.folder, search.data_key
    )
    oracle = chief.Chief(Schedule([model_search], print), search.data_key)
    for name in "abc":
        assert oracle.create_trial(name).status == "RUNNING"
        assert oracle.create_trial("spare").status == "IDLE"
        oracle.heard[name] -= 2 * chief.SILENCE_SECONDS
        oracle.heard["spare"] -= 2 * chief.SILENCE_SECONDS
        oracle.update_trial("spare", {})
        assert oracle.silent() == [name]
        oracle.lose(name)
    assert oracle.create_trial("spare").status == "STOPPED"
    assert "3 workers died" in model_search.errors()[0]


def test_each_worker_gets_a_gpu():
    def assigned(gpus, inherited):
        return [environment(slot, 3, gpus, inherited).get("CUDA_VISIBLE_DEVICES") for slot in range(3)]

    assert assigned(4, {}) == ["0", "1", "2"]
    assert assigned(2, {"CUDA_VISIBLE_DEVICES": "5,7"}) == ["5", "7", "5"]
    assert assigned(0, {}) == [None, None, None]
