"""What a comparison reports, and what it keeps between runs."""

import errno
import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from scipy import stats

from kerasforecast.core.protocol import Evaluation
from kerasforecast.errors import InputError
from kerasforecast.estimators import comparison, worker_config
from kerasforecast.estimators.comparison import compare, tune
from kerasforecast.runs import run_folder
from kerasforecast.search import report, significance
from kerasforecast.search.folder import SearchFolder
from tests.search import toy
from tests.search.toy import TABLE, Toy

pytestmark = pytest.mark.usefixtures("fitted")
SMALL = {"models": "good", "trials": 3, "seeds": 2, "save_best": False}


@pytest.fixture
def quick(monkeypatch):
    """Drawing the report is most of what a toy comparison costs."""
    monkeypatch.setattr(report, "report", lambda *_: "report")


def test_the_results(tmp_path):
    found = compare(Toy(), TABLE, tmp_path, trials=4, seeds=3)
    table = pd.read_csv(tmp_path / "table.csv").set_index("model")
    assert list(table.index) == ["good", "lucky", "broken", "last value"]
    assert list(table.columns[:6]) == [
        "rmse_mean",
        "rmse_std",
        "r2_mean",
        "r2_std",
        "parameters",
        "training_seconds",
    ]
    assert table.loc["good", ["rmse_mean", "rmse_std"]].tolist() == pytest.approx([4.1, 0.1])
    assert table.loc["good", "parameters"] == 3 * found.settings["good"]["units"]
    assert table.loc["last value", ["rmse_mean", "rmse_std"]].tolist() == [9, 0]
    assert table.loc["broken"].dropna().to_dict() == {"seeds": 0}
    assert found.trials.groupby("model").size().tolist() == [4, 4, 4]
    assert [each["train"]["rmse"] for each in found.details["good"]] == [0, 1, 2]

    # The test data has no say in which model is kept, and no trial has seen it.
    assert run_folder.read_manifest(found.best_run)["plan"]["model"] == "good"
    assert run_folder.read_manifest(found.best_run)["plan"]["settings"] == found.settings["good"]
    assert all(config.settings == found.settings[config.model] for config in toy.evaluated)
    assert "lucky leads" in found.verdict[1]
    assert "over good is 1; that is more than the noise" in found.verdict[2]

    markdown, html = ((tmp_path / name).read_text(encoding="utf-8") for name in ("table.md", "report.html"))
    assert "| good | 4.1 ± 0.1 | 0.5 |" in markdown
    assert r"ZeroDivisionError: \<b\>unlucky\</b\> \| =1+1" in markdown
    assert "&lt;b&gt;unlucky" in html
    assert "<script>" not in html


def test_a_failed_trial_shows_its_error_and_never_wins(quick, tmp_path):
    found = compare(
        Toy(settings={"learning_rate": 0.01}), TABLE, tmp_path, space={"units": [7, 13, 40]}, **SMALL
    )
    assert found.settings["good"]["units"] == 40
    assert set(found.trials["error"]) == {
        "",
        "The validation error is nan.",
        "ZeroDivisionError: <b>unlucky</b> | =1+1",
    }


def test_when_all_fails_the_cause_is_raised_and_not_remembered(fitted, monkeypatch, tmp_path):
    with monkeypatch.context() as fault:
        fault.setattr(toy.Job, "validation_error", lambda job: 1 / 0)
        with pytest.raises(InputError, match="No model could be trained. good: ZeroDivisionError"):
            compare(Toy(), TABLE, tmp_path, **SMALL)
    assert tune(Toy(), TABLE, tmp_path, trials=3)


def test_settings_from_one_search_are_scored_for_other_models(quick, fitted, tmp_path):
    winner = tune(Toy(), TABLE, tmp_path, trials=5)
    fitted.clear()
    compare(Toy(settings=winner), TABLE, tmp_path, **SMALL | {"models": ["good", "lucky"], "trials": 0})
    assert len(fitted) == 4
    assert all(winner.items() <= config.settings.items() for config, _ in fitted)


@pytest.mark.parametrize("method", ["random", "hyperband"])
def test_an_interrupted_search_ends_as_an_unbroken_one_does(method, quick, fitted, monkeypatch, tmp_path):
    options = SMALL | {"trials": 8, "method": method}
    unbroken = compare(Toy(), TABLE, tmp_path / "a", **options)
    expected = list(fitted)
    fitted.clear()

    def interrupt(job):
        if len(fitted) == 5:
            raise KeyboardInterrupt

    with monkeypatch.context() as fault, pytest.raises(KeyboardInterrupt):
        fault.setattr(toy.Job, "_blow_fuse", interrupt)
        compare(Toy(), TABLE, tmp_path / "b", **options)
    assert compare(Toy(), TABLE, tmp_path / "b", **options).settings == unbroken.settings
    assert fitted == expected


def test_only_what_is_new_or_damaged_is_trained(quick, fitted, tmp_path):
    compare(Toy(), TABLE, tmp_path, **SMALL | {"save_best": True})
    fitted.clear()
    compare(Toy(), TABLE, tmp_path, **SMALL | {"save_best": True})
    assert not fitted
    next(tmp_path.glob("trials/*/0001.json")).write_text('{"val')
    compare(Toy(), TABLE, tmp_path, **SMALL | {"seeds": 3})
    assert [config.seed for config, _ in fitted] == [0, 2]
    assert len(compare(Toy(), TABLE, tmp_path, **SMALL | {"trials": 2}, overwrite=True).trials) == 2


@pytest.mark.parametrize(
    ("estimator", "table", "options"),
    [
        (Toy(), TABLE * 2, {}),
        (Toy(shift=1), TABLE, {}),
        (Toy(test_size=0.4), TABLE, {}),
        (Toy(epochs=5), TABLE, {}),
        (Toy(), TABLE, {"space": {"units": [4, 5]}}),
    ],
    ids=["data", "option", "split", "setting", "space"],
)
def test_a_change_never_returns_old_trials_nor_replaces_results_unasked(
    estimator, table, options, quick, fitted, tmp_path
):
    compare(Toy(), TABLE, tmp_path, **SMALL)
    fitted.clear()
    with pytest.raises(InputError, match="`overwrite`"):
        compare(estimator, table, tmp_path, **SMALL, **options)
    found = compare(estimator, table, tmp_path, **SMALL, **options, overwrite=True)
    assert len(fitted) >= 3  # every trial; a winner that is the same in all respects keeps its scores
    assert found.table["rmse_mean"][0] == pytest.approx(table["level"].sum() + 1.05)


@pytest.mark.parametrize(
    "change",
    [{"models": "lucky"}, {"trials": 0}, {"seeds": 1}, {"minutes": 5}, {"method": "hyperband"}],
    ids=str,
)
def test_a_lesser_comparison_does_not_replace_a_greater_unasked(change, quick, tmp_path):
    compare(Toy(), TABLE, tmp_path, **SMALL)
    with pytest.raises(InputError, match="`overwrite`"):
        compare(Toy(), TABLE, tmp_path, **SMALL | change)
    assert len(compare(Toy(), TABLE, tmp_path, **SMALL | {"models": ["lucky", "good"]}).settings) == 2


def test_a_replaced_comparison_takes_its_best_run_with_it(quick, tmp_path):
    compare(Toy(), TABLE, tmp_path, **SMALL | {"save_best": True})
    compare(Toy(), TABLE * 2, tmp_path, **SMALL, overwrite=True)
    assert not (tmp_path / "best").exists()


def test_the_tables_outlive_a_failure_to_train_the_best_run(quick, tmp_path, monkeypatch):
    monkeypatch.delattr("tests.search.toy.Job.refit")
    with pytest.raises(AttributeError, match="refit"):  # the toy has none
        compare(Toy(refit=True), TABLE, tmp_path, **SMALL | {"save_best": True})
    assert "good" in (tmp_path / "table.csv").read_text()


def test_a_budget_in_minutes_ends_when_trials_keep_failing(tmp_path):
    with pytest.raises(InputError, match="Every trial"):
        tune(Toy(model="broken"), TABLE, tmp_path, minutes=60)
    assert len(list(tmp_path.glob("trials/*/*.json"))) == 5


def test_a_test_period_without_readings_is_named(monkeypatch, tmp_path):
    monkeypatch.setattr(toy.Job, "evaluate", lambda *_: Evaluation(pd.DataFrame(), {}, ["Nothing to score."]))
    with pytest.raises(InputError, match="Nothing to score"):
        compare(Toy(), TABLE, tmp_path, **SMALL)


def test_workers_refuse_what_cannot_be_sent_to_them(tmp_path):
    with pytest.raises(InputError, match="Give source as such, not as a list"):
        worker_config.write(Toy(), [TABLE, TABLE], tmp_path)


def test_a_full_disk_leaves_the_earlier_results_whole(quick, monkeypatch, tmp_path):
    def results():
        files = [*tmp_path.glob("*.*"), *tmp_path.glob("best/*")]
        return {path: path.read_bytes() for path in files}

    def full(path, value):
        raise OSError(errno.ENOSPC, "No space left")

    compare(Toy(), TABLE, tmp_path, **SMALL | {"save_best": True})
    before = results()
    monkeypatch.setattr(run_folder, "write_json", full)
    with pytest.raises(OSError, match="No space"):
        compare(Toy(), TABLE * 2, tmp_path, **SMALL | {"save_best": True}, overwrite=True)
    assert results() == before


def test_folders_that_are_not_ours_to_use(tmp_path):
    (tmp_path / "table.csv").write_text("mine")
    with pytest.raises(InputError, match="not a kerasforecast search"):
        compare(Toy(), TABLE, tmp_path, **SMALL, overwrite=True)
    with SearchFolder(tmp_path / "out").opened(), pytest.raises(InputError, match="Another search"):
        compare(Toy(), TABLE, tmp_path / "out", **SMALL)
    (tmp_path / "out" / "search.json").write_text(json.dumps({"product": "kerasforecast", "format": 99}))
    with pytest.raises(InputError, match="Upgrade"):
        compare(Toy(), TABLE, tmp_path / "out", **SMALL)


def test_a_folder_from_the_first_release_needs_no_training(quick, fitted, tmp_path):
    out = shutil.copytree(Path(__file__).parent / "format_1", tmp_path / "out")
    found = compare(Toy(), TABLE, out, **SMALL)
    assert not fitted
    assert found.table["rmse_mean"].tolist() == pytest.approx([4.05, 9])


def test_a_comparison_of_an_earlier_release_stays_whole_when_the_recipe_has_changed(
    quick, fitted, tmp_path, monkeypatch
):
    with monkeypatch.context() as earlier:
        earlier.setattr(comparison, "__version__", "0.0.1")
        before = compare(Toy(refit=False), TABLE, tmp_path, **SMALL)
    files = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    monkeypatch.setitem(Toy.task.recipes["default"], "epochs", 5)
    fitted.clear()
    found = compare(Toy(), TABLE, tmp_path, **SMALL)
    assert not fitted and {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == files
    pd.testing.assert_frame_equal(found.scores, before.scores)
    assert (found.details, found.best_seed, found.verdict) == (
        before.details,
        before.best_seed,
        before.verdict,
    )


def test_an_added_setting_at_its_old_behaviour_orphans_no_trial(quick, fitted, tmp_path, monkeypatch):
    out = shutil.copytree(Path(__file__).parent / "format_1", tmp_path / "out")
    monkeypatch.setitem(Toy.task.recipes["default"], "novelty", 0)
    monkeypatch.setitem(Toy.task.added, "novelty", 0)
    compare(Toy(), TABLE, out, **SMALL)
    assert not fitted


def test_a_fixed_setting_that_the_best_model_lacks_is_no_mistake(quick, tmp_path, monkeypatch):
    monkeypatch.setitem(toy.SPECS[1].settings, "luck", 1)
    found = compare(Toy(settings={"luck": 2}), TABLE, tmp_path, **SMALL | {"models": ["good", "lucky"]})
    assert (found.best_model, found.settings["lucky"]["luck"]) == ("good", 2)


def scores_of(metric, **values):
    rows = [(name, seed, value) for name in values for seed, value in enumerate(values[name])]
    return pd.DataFrame(rows, columns=["model", "seed", metric])


def test_the_margin_is_welchs_interval():
    a, b = [1.0, 1.4, 1.1], [1.3, 2.4, 1.9, 1.6]
    low, high = stats.ttest_ind(b, a, equal_var=False).confidence_interval()
    found = significance.welch_margin(scores_of("mae", a=a, b=b), "mae", "a", "b")
    assert (found.lead - found.noise, found.lead + found.noise) == pytest.approx((low, high))


@pytest.mark.parametrize(
    ("scores", "words"),
    [
        (
            scores_of("mae", a=[1, 3], naive=[2.5, 2.5]),
            "a leads with mae 2. Its margin over naive is 0.5; that is within",
        ),
        (scores_of("r2", a=[0.1, 0.1], naive=[0.3, 0.3]), "No model beats this baseline"),
        (scores_of("mae", a=[1], naive=[2]), "one seed cannot say"),
    ],
)
def test_verdicts(scores, words):
    assert words in " ".join(significance.verdict(scores, {"naive"}))
