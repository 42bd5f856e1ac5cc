"""Predicting without TensorFlow's Python. This process has imported it, so most tests start others."""

import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import kerasforecast as kf
from kerasforecast.runs import run_folder
from kerasforecast.serving import cpp_loader, graph_cache, quick
from kerasforecast.serving.graph_cache import FrozenGraph
from tests.serving import toys

pytestmark = pytest.mark.skipif(
    not cpp_loader.find_libraries(cpp_loader.wheel_folder()), reason="this wheel has no separate libraries"
)
STORED = Path(__file__).parents[1] / f"stored/format-{run_folder.FORMAT}"
TASKS = ["sensors", "wells", "influence"]
GRAPH = FrozenGraph(b"x" * 1000, {"x": ["x:0", "float32"]}, {"y": "Identity:0"})


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv(graph_cache.VARIABLE, str(tmp_path / "cache"))


def as_in_a_new_process(monkeypatch, run):
    with monkeypatch.context() as fresh:
        fresh.setattr(quick, "sys", type("Fresh", (), {"modules": {}}))
        return kf.load(run)


def python(*words):
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return done


@pytest.mark.parametrize("task", TASKS)
def test_a_second_predict_imports_no_tensorflow_and_gives_the_same(task, tmp_path, monkeypatch):
    run, file = STORED / task / "run", STORED / task / "input.csv"
    before = {path: path.stat().st_mtime_ns for path in [run, *run.iterdir()]}
    first = as_in_a_new_process(monkeypatch, run).predict(file)
    done = python(
        "-X", "importtime", "-m", "kerasforecast", "predict", run, file, "--out", tmp_path / "p.parquet"
    )
    imported = {line.split()[-1] for line in done.stderr.splitlines() if line.startswith("import time")}
    assert "pandas" in imported
    assert not imported & {"tensorflow", "keras", "matplotlib", "sklearn", "scipy.stats"}
    second = pd.read_parquet(tmp_path / "p.parquet").select_dtypes("number")
    pd.testing.assert_frame_equal(second, first.select_dtypes("number"), check_exact=True)
    expected = pd.read_csv(STORED / task / "expected.csv").select_dtypes("float")
    np.testing.assert_allclose(second[expected.columns], expected, rtol=1e-4)
    assert {path: path.stat().st_mtime_ns for path in [run, *run.iterdir()]} == before


def test_refusals_are_the_same_and_keras_can_follow_once_the_run_is_gone(tmp_path, monkeypatch):
    run = shutil.copytree(STORED / "wells/run", tmp_path / "run")
    model = as_in_a_new_process(monkeypatch, run)
    model.trained_.predictor.run(model.example_)
    script = """
import shutil, sys, numpy as np, kerasforecast as kf
model = kf.load(sys.argv[1])
shutil.rmtree(sys.argv[1])
run, good = model.trained_.predictor.run, model.example_

def answers():
    try:
        run(good | {"origin": np.array([202013])})
    except kf.InputError as error:
        print("tensorflow" in sys.modules, error)
    return run(good)["forecast"]

quickly = answers()
weights = model.keras_model.get_weights()
np.testing.assert_allclose(answers(), quickly, rtol=1e-5)
model.keras_model.set_weights([weight + 0.1 for weight in weights])
assert not np.allclose(run(good)["forecast"], quickly)
"""
    message = "The origin must be a year and a month, such as 202403."
    assert python("-c", script, run).stdout.splitlines() == [f"False {message}", f"True {message}"]


def test_a_model_that_cannot_be_frozen_runs_in_keras(tmp_path, monkeypatch):
    toy = toys.field()  # it holds a lookup table
    task = type("Task", (), {"load_model": lambda file: toy.keras_model, "probed": lambda model: model})
    (tmp_path / "model.keras").write_bytes(b"")
    monkeypatch.setattr(quick, "sys", type("Fresh", (), {"modules": {}}))
    got = quick.StoredModel(tmp_path / "model.keras", task)(toy.example)
    np.testing.assert_allclose(got["mean"], toy.run(toy.example)["mean"], rtol=1e-5)


def test_an_entry_belongs_to_one_model_and_one_set_of_libraries(monkeypatch):
    entry = graph_cache.entry_for(b"a")
    assert graph_cache.entry_for(b"a") == entry != graph_cache.entry_for(b"b")
    monkeypatch.setattr(graph_cache, "version", lambda name: "99")
    assert graph_cache.entry_for(b"a") != entry


def test_a_damaged_entry_is_no_entry():
    entry = graph_cache.entry_for(b"a")
    graph_cache.write(entry, GRAPH)
    assert graph_cache.read(entry) == GRAPH
    whole = entry.read_bytes()
    for damaged in (whole[:500], whole.replace(b"xxxx", b"xxyx", 1), b""):
        entry.write_bytes(damaged)
        assert graph_cache.read(entry) is None


def test_no_folder_is_used_that_others_can_reach(tmp_path, monkeypatch):
    folder = graph_cache.entry_for(b"a").parent
    folder.chmod(0o770)
    assert graph_cache.entry_for(b"a") is None
    folder.chmod(0o700)
    monkeypatch.setattr(os, "getuid", lambda: folder.stat().st_uid + 1)
    assert graph_cache.entry_for(b"a") is None


@pytest.mark.parametrize("place", ["", os.devnull], ids=["switched off", "not writable"])
def test_a_run_predicts_without_a_cache(place, monkeypatch):
    monkeypatch.setenv(graph_cache.VARIABLE, place)
    assert graph_cache.entry_for(b"a") is None
    model = as_in_a_new_process(monkeypatch, STORED / "influence/run")
    assert len(model.predict(STORED / "influence/input.csv"))


def test_a_user_without_a_home_gets_no_folder_named_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in (graph_cache.VARIABLE, "HOME", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr("pwd.getpwuid", {}.__getitem__)
    assert graph_cache.entry_for(b"a") is None
    assert list(tmp_path.iterdir()) == []


def test_the_idlest_entries_are_dropped(monkeypatch):
    entries = {days: graph_cache.entry_for(bytes([days])) for days in (40, 3, 2, 1, 0)}

    def add(days):
        graph_cache.write(entries[days], GRAPH)
        os.utime(entries[days], (time.time() - days * 86_400,) * 2)
        return {days for days, entry in entries.items() if entry.exists()}

    assert [add(40), add(3), add(2), add(1)] == [{40}, {3}, {3, 2}, {3, 2, 1}]
    monkeypatch.setattr(graph_cache, "MOST_BYTES", 3 * entries[1].stat().st_size)
    graph_cache.read(entries[3])
    assert add(0) == {3, 1, 0}


def test_the_sessions_settings_are_what_their_comment_says():
    from tensorflow.core.protobuf.config_pb2 import ConfigProto

    settings = {"rewrite_options": {"disable_meta_optimizer": True}}
    assert ConfigProto.FromString(cpp_loader.QUICK_START) == ConfigProto(
        device_count={"GPU": 0}, graph_options=settings
    )
