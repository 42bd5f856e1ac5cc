"""The commands, and what they leave on disk when things go wrong."""

import errno
import hashlib
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pandas as pd
import pytest

import kerasforecast as kf
from kerasforecast.runs import run_folder
from kerasforecast.runs.tables import write_table
from tests.sensors.plants import QUICK, plant

OPTIONS = ["--target", "=1+1", "--horizon", "2", "--known", "feed", "--model", "lstm"]
OPTIONS += [f"--set={name}={value}" for name, value in QUICK.items()]


@pytest.fixture(scope="module")
def home(tmp_path_factory, cli):
    home = tmp_path_factory.mktemp("home")
    table = plant(302).rename(columns={"y": "=1+1"})
    table[:300].to_csv(home / "plant.csv", index=False)
    table[300:][["time", "feed"]].to_csv(home / "future.csv", index=False)
    done = cli(
        "train",
        "sensors",
        home / "plant.csv",
        *OPTIONS,
        "--out",
        home / "run",
        "--tensorboard",
        home / "logs",
    )
    assert done.exit_code == 0, done.output
    (home / "said.txt").write_text(done.stdout)
    return home


@pytest.fixture
def run(home, tmp_path):
    return Path(shutil.copytree(home / "run", tmp_path / "run"))


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_train_writes_a_run_and_prints_the_reports_verdict(home):
    assert set(contents(home / "run")) - {"importance.csv"} == set(run_folder.FILES)
    metrics, said = json.loads((home / "run/metrics.json").read_text()), (home / "said.txt").read_text()
    assert list(metrics["scores"]) == ["lstm", "last value", "seasonal", "linear"]
    for line in metrics["verdict"]:
        assert line in said and line in (home / "run/report.html").read_text(encoding="utf-8")
    assert list((home / "logs").rglob("events.out.*"))


def test_predict_writes_formulas_as_text(home, cli, tmp_path):
    out = tmp_path / "forecast.csv"
    assert (
        cli(
            "predict", home / "run", home / "plant.csv", "--future", home / "future.csv", "--out", out
        ).exit_code
        == 0
    )
    forecast = pd.read_csv(out)
    assert list(forecast.target) == ["'=1+1"] * 2
    assert list(forecast.time) == list(pd.read_csv(home / "future.csv").time)


def test_mistakes_exit_2_and_leave_earlier_results_alone(home, run, cli, tmp_path):
    before, data, forecast = contents(run), home / "plant.csv", tmp_path / "forecast.csv"
    forecast.write_text(earlier := "series,target,origin,time,step,forecast\n")
    pd.read_csv(data)[:15].to_csv(tmp_path / "short.csv", index=False)
    pd.read_csv(data).drop(columns="x").to_csv(tmp_path / "narrow.csv", index=False)
    pd.read_csv(home / "future.csv")[:1].to_csv(tmp_path / "partial.csv", index=False)
    again = ["--out", run, "--overwrite"]
    for words, message in [
        (["train", "sensors", data, "--target", "fed", *again], "feed"),
        (["train", "sensors", tmp_path / "short.csv", *OPTIONS, *again], "has 15 rows and needs"),
        (["train", "sensors", data, *OPTIONS, "--model", "arima", *again], "no sensors model 'arima'"),
        (["train", "sensors", data, *OPTIONS, "--out", run], "already holds a run"),
        (["train", "sensors", data, *OPTIONS, "--out", tmp_path, "--overwrite"], "not a kerasforecast run"),
        (["predict", run, tmp_path / "narrow.csv", "--out", forecast], "'x'"),
        (["predict", run, data, "--future", tmp_path / "partial.csv", "--out", forecast], "2024-01-13 13:00"),
        (["predict", run, data, "--out", data], "one of this command's inputs"),
        (["predict", tmp_path, data, "--out", forecast], "not a run folder"),
        (["backtest", run, data, "--out", run, "--overwrite"], "not a kerasforecast backtest"),
    ]:
        done = cli(*words)
        assert (done.exit_code, message in done.stderr) == (2, True), done.output
    assert contents(run) == before and forecast.read_text() == earlier


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
@pytest.mark.parametrize("step", ["write", "rename"])
def test_a_failed_save_leaves_the_earlier_run_whole(run, monkeypatch, fault, step):
    model, before, rename = kf.load(run), contents(run), Path.rename

    def fail(path, *target):
        if step == "write" or path.name.endswith("unfinished"):
            raise fault
        return rename(path, *target)

    monkeypatch.setattr(*((run_folder, "sync") if step == "write" else (Path, "rename")), fail)
    with pytest.raises(type(fault)):
        model.save(run, overwrite=True)
    assert contents(run) == before and list(run.parent.iterdir()) == [run]


def test_replacing_a_run_keeps_the_users_own_files(run):
    (run / "notes.txt").write_text("mine")
    before = contents(run)
    kf.load(run).save(run, overwrite=True)
    for name in ("notes.txt", "report.html", "test_predictions.csv", "metrics.json"):
        assert contents(run)[name] == before[name]


@pytest.mark.parametrize("name", ["model.keras", "run.json", "metrics.json", "example.npz"])
def test_a_truncated_run_is_named(run, name):
    (run / name).write_bytes((run / name).read_bytes()[:100])
    with pytest.raises(kf.InputError, match=name):
        kf.load(run)


def edit_manifest(run, **changes):
    (run / "run.json").write_text(json.dumps({**json.loads((run / "run.json").read_text()), **changes}))


def test_a_newer_format_asks_for_an_upgrade(run):
    edit_manifest(run, format=run_folder.FORMAT + 1)
    with pytest.raises(kf.InputError, match="Upgrade"):
        kf.load(run)


def test_a_run_with_windows_line_ends_opens(run):
    before = kf.load(run).metrics_
    for name in ("run.json", "metrics.json"):
        (run / name).write_bytes(b"\xef\xbb\xbf" + (run / name).read_bytes().replace(b"\n", b"\r\n"))
    assert kf.load(run).metrics_ == before


@pytest.mark.parametrize("key", ["sha256", "options", "plan", "schema", "schema.lookback", "plan.seed"])
def test_a_missing_key_is_named(run, key):
    manifest = json.loads((run / "run.json").read_text())
    outer, _, inner = key.rpartition(".")
    del (manifest[outer] if outer else manifest)[inner]
    (run / "run.json").write_text(json.dumps(manifest))
    with pytest.raises(kf.InputError, match=f"run.json is damaged.*'{inner}'"):
        kf.load(run)


def test_a_model_of_a_newer_keras_asks_for_an_upgrade(run):
    with zipfile.ZipFile(run / "model.keras") as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    parts["metadata.json"] = json.dumps({"keras_version": "3.99.0"})
    parts["config.json"] = parts["config.json"].replace(b'"use_bias"', b'"novelty": 1, "use_bias"')
    with zipfile.ZipFile(run / "model.keras", "w") as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    edit_manifest(
        run, sha256={name: hashlib.sha256(data).hexdigest() for name, data in contents(run).items()}
    )
    with pytest.raises(kf.InputError, match="keras>=3.99.0") as refusal:
        kf.load(run).keras_model  # noqa: B018
    assert len(str(refusal.value)) < 400


@pytest.mark.parametrize("name", ["forecast.csv", "forecast.parquet"])
def test_an_output_replaces_only_an_earlier_output_of_its_kind(home, cli, tmp_path, name):
    out = tmp_path / name
    read = pd.read_csv if name.endswith("csv") else pd.read_parquet
    words = ["predict", home / "run", home / "plant.csv", "--future", home / "future.csv", "--out", out]
    for precious in ("plant.csv", "run/test_predictions.csv"):
        write_table(out, pd.read_csv(home / precious))
        before, done = out.read_bytes(), cli(*words)
        assert (done.exit_code, "--overwrite" in done.stderr, out.read_bytes()) == (2, True, before)
    assert (cli(*words, "--overwrite").exit_code, cli(*words).exit_code) == (0, 0)
    assert read(out)["step"].tolist() == [1, 2]


def test_an_unwritable_place_is_found_before_training(home, cli, tmp_path, monkeypatch):
    def refuse(**_):
        raise OSError(errno.EROFS, "Read-only file system")

    monkeypatch.setattr("tempfile.TemporaryFile", refuse)
    monkeypatch.setattr(kf.SensorForecaster, "fit", None)
    done = cli("train", "sensors", home / "plant.csv", *OPTIONS, "--out", tmp_path / "new" / "run")
    assert (done.exit_code, f"Nothing can be written in {tmp_path}: Read-only" in done.stderr) == (2, True)


@pytest.mark.parametrize("swapped", [False, True], ids=["between the renames", "after them"])
def test_the_next_save_clears_what_a_killed_one_left(run, swapped):
    model = kf.load(run)
    shutil.copytree(run, run.with_name(".run.0123abcd.unfinished"))
    previous = (shutil.copytree if swapped else shutil.move)(run, run.with_name("run.previous-0123abcd"))
    (previous / "notes.txt").write_text("mine")
    model.save(run, overwrite=True)
    assert list(run.parent.iterdir()) == [run] and (run / "notes.txt").read_text() == "mine"


def test_update_learns_a_new_regime_and_says_what_that_gains(home, cli, tmp_path):
    table = plant(700)
    table.loc[300:, "y"] -= 3 * table["feed"]
    table.rename(columns={"y": "=1+1"}).to_csv(tmp_path / "newer.csv", index=False)
    done = cli("update", home / "run", tmp_path / "newer.csv", "--out", tmp_path / "new")
    old, new = kf.load(home / "run"), kf.load(tmp_path / "new")
    assert new.config_ == old.config_ and new.metrics_["refit"]
    scores = new.metrics_["update"]
    assert scores["updated"]["rmse"] == pytest.approx(new.metrics_["scores"]["lstm"]["rmse"])
    assert scores["updated"]["rmse"] < 0.7 * scores["old"]["rmse"]
    assert "better than the old one's" in done.stdout and "flatters" not in done.stdout
    assert "the old one" in (tmp_path / "new/report.html").read_text(encoding="utf-8")


def test_a_model_file_that_holds_code_is_not_opened(run):
    import keras

    keras.Sequential([keras.Input((1,)), keras.layers.Lambda(lambda x: x + 1)]).save(run / "model.keras")
    assert zipfile.is_zipfile(run / "model.keras")
    edit_manifest(
        run, sha256={name: hashlib.sha256(data).hexdigest() for name, data in contents(run).items()}
    )
    with pytest.raises(kf.InputError, match="refers to code"):
        kf.load(run)


@pytest.mark.parametrize("kind", ["furnace", "phosphorus", "waterflood", "network"])
def test_simulate_never_replaces_a_file_unasked(kind, cli, tmp_path):
    assert cli("simulate", kind, "--out", tmp_path).exit_code == 0
    before = contents(tmp_path)
    assert before and cli("simulate", kind, "--out", tmp_path, "--seed", 1).exit_code == 2
    assert contents(tmp_path) == before


def test_help_inspect_and_mistakes_do_not_wait_for_tensorflow(home):
    code = """
import sys
from click.testing import CliRunner
from kerasforecast.cli.main import COMMANDS, main

lines = ["--help", "train wells --help", "inspect sensors plant.csv --json"]
lines += [f"{name} --help" for name in COMMANDS]
assert [CliRunner().invoke(main, line).exit_code for line in lines] == [0] * len(lines)
for mistake in ("--target nope", "--target x --horizon 200"):
    assert CliRunner().invoke(main, f"train sensors plant.csv {mistake} --out x").exit_code == 2
assert not {"tensorflow", "keras"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", code], cwd=home, check=True)
