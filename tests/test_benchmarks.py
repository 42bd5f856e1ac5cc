"""The benchmarks' bookkeeping. Their measurements need real data and the peers, and are not run here."""

import pytest

from benchmarks import tables
from benchmarks.datasets import Setup, sensor_cuts
from benchmarks.jobs import Job, Runner
from benchmarks.rows.row import Row
from kerasforecast import SensorForecaster
from kerasforecast.sensors.inputs.split import split
from tests.sensors.plants import plant

JOBS = [Job("ours.toy", (seed,)) for seed in (1, 3)]
PEERS = {"a": (JOBS, "a"), "b": (JOBS, "b")}


@pytest.mark.parametrize(
    ("options", "lead", "target"),
    [
        ({"lead": 2}, "1.50x", "2x: missed"),
        ({"lead": 1.5}, "1.50x", "1.5x: met"),
        ({"reach": 1.9}, "1.50x", "1.9: missed"),
        ({"reach": 1.9, "higher_is_better": True}, "0.25x", "1.9: met"),
    ],
)
def test_a_row_is_the_mean_over_seeds_beside_the_best_peer(options, lead, target):
    row = Row("toy", (JOBS, "ours"), PEERS, **options)
    found = tables.line(row, lambda job: {"ours": job.arguments[0], "a": 3, "b": 8})
    assert (found["ours"], found["peers"], found["lead"], found["target"]) == ("2", "a 3; b 8", lead, target)


def test_the_peers_split_where_we_do():
    ours = split(SensorForecaster(target="y").read(plant(1003)), "default", None)
    assert sensor_cuts(1003) == (ours.validation[0] + 1, ours.test[0] + 1)


def test_a_finished_measurement_is_kept(tmp_path, monkeypatch):
    runner, job = (
        Runner(Setup(tmp_path, tmp_path, False), tmp_path),
        Job("ours.interfaces.tensorflow_imports"),
    )
    runner.run_all([job])
    monkeypatch.setattr(Runner, "run", lambda *_: pytest.fail("measured again"))
    runner.run_all([job])
    assert runner.result(job)["count"] == 0
