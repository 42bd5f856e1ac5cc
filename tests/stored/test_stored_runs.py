"""Runs that earlier releases stored must open, and predict what they did then."""

import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from kerasforecast.runs import run_folder
from tests.sensors.plants import two_lines

HERE = Path(__file__).parent
STORED = sorted(HERE.glob("format-*/*"))


def test_each_format_has_a_run_of_each_task():
    for number in range(1, run_folder.FORMAT + 1):
        assert {HERE / f"format-{number}" / task for task in ("sensors", "wells", "influence")} <= set(STORED)


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: str(folder.relative_to(HERE)))
def test_a_stored_run_predicts_the_same(folder, cli, tmp_path):
    done = cli("predict", folder / "run", folder / "input.csv", "--out", tmp_path / "now.csv")
    assert done.exit_code == 0, done.output
    now, then = pd.read_csv(tmp_path / "now.csv"), pd.read_csv(folder / "expected.csv")
    pd.testing.assert_frame_equal(now.iloc[:, : then.shape[1]], then, rtol=1e-4)  # new columns come last


def test_keras_alone_opens_a_run_after_the_documented_imports():
    code = "import sys, keras, kerasforecast.layers, kerasforecast.wells.assembly\n"
    code += "for path in sys.argv[1:]: print(keras.saving.load_model(path).name)"
    files = [HERE / "format-1" / task / "run/model.keras" for task in ("sensors", "wells", "influence")]
    done = subprocess.run([sys.executable, "-c", code, *files], capture_output=True, text=True)
    assert len(done.stdout.split()) == 3, done.stderr[-2000:]


def test_a_stored_sensor_run_backtests_in_a_fresh_process(tmp_path):
    """There Keras numbers its ops from the start again, as it did for those in the file."""
    two_lines(40).to_csv(tmp_path / "new.csv", index=False)
    words = ["backtest", HERE / "format-1/sensors/run", tmp_path / "new.csv", "--out", tmp_path / "out"]
    done = subprocess.run([sys.executable, "-m", "kerasforecast", *words], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    assert "linear" in done.stdout
