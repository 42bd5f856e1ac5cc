"""Runs that earlier releases stored must open, and predict what they did then."""

from pathlib import Path

import pandas as pd
import pytest

from kerasforecast.io import run_folder

HERE = Path(__file__).parent
STORED = sorted(HERE.glob("format-*/*"))


def test_each_format_has_a_run_of_each_task():
    for number in range(1, run_folder.FORMAT + 1):
        assert {HERE / f"format-{number}" / task for task in ("sensors", "wells", "influence")} <= set(STORED)


@pytest.mark.parametrize("folder", STORED, ids=lambda folder: str(folder.relative_to(HERE)))
def test_a_stored_run_predicts_the_same(folder, cli, tmp_path):
    done = cli("predict", folder / "run", folder / "input.csv", "--out", tmp_path / "now.csv")
    assert done.exit_code == 0, done.output
    pd.testing.assert_frame_equal(
        pd.read_csv(tmp_path / "now.csv"), pd.read_csv(folder / "expected.csv"), rtol=1e-4
    )
