"""Which settings are tried, and for how long."""

import itertools
from types import SimpleNamespace

import keras_tuner
import pytest
from hypothesis import given
from hypothesis import strategies as st

import kerasforecast as kf
from kerasforecast.core.protocol import TrainingConfig
from kerasforecast.errors import InputError
from kerasforecast.estimators.comparison import tune
from kerasforecast.models.spec import Range
from kerasforecast.search import pruning, pruning_callback, trial
from kerasforecast.search.budget import METHODS
from kerasforecast.search.proposals import propose
from kerasforecast.search.space import Candidate, nearest
from kerasforecast.search.trial import Outcome
from kerasforecast.training.settings import search_space
from tests.search import toy
from tests.search.toy import TABLE, Toy, final_loss

pytestmark = pytest.mark.usefixtures("fitted")


@pytest.mark.parametrize("method", METHODS)
def test_a_search_starts_from_the_defaults_and_returns_its_best(method, fitted, tmp_path):
    winner = tune(Toy(), TABLE, tmp_path, trials=7, method=method)
    tried = [config.settings for config, _ in fitted]
    assert tried[0] == Toy()._config().settings
    assert len({str(settings) for settings in tried}) == 7
    assert tried[0] | winner == min(tried, key=final_loss) != tried[0]
    assert not toy.evaluated


def test_seed_0_is_a_seed_like_any_other(tmp_path):
    first, again, other = (
        tune(Toy(seed=s), TABLE, tmp_path / n, trials=8) for s, n in zip((0, 0, 1), "abc", strict=True)
    )
    assert first == again != other


@pytest.mark.parametrize("method", ["guided", "bayesian"])
def test_a_search_goes_where_the_errors_are_low(method):
    candidate = Candidate(TrainingConfig("m", "default", {"x": 0.0}, 0, None), {"x": Range(0.0, 1.0)})
    tried = [({"x": x / 10}, abs(x - 7.3)) for x in range(10)] + [({"x": 1.0}, None)]
    assert propose(candidate, tried, 11, method)["x"] == pytest.approx(0.73, abs=0.06)


@pytest.mark.parametrize("method", ["random", "hyperband"])
def test_poor_trials_stop_early_and_the_winner_is_the_same(method, fitted, tmp_path):
    in_full = tune(Toy(), TABLE, tmp_path, trials=12, method="random", prune=False)
    assert sum(epochs for _, epochs in fitted) == 12 * 18
    fitted.clear()
    assert tune(Toy(), TABLE, tmp_path, trials=12, method=method) == in_full
    assert sum(epochs for _, epochs in fitted) < 0.75 * 12 * 18


def test_hyperband_trains_the_best_of_a_small_space_in_full(fitted, tmp_path):
    assert tune(Toy(settings={"learning_rate": 0.01}), TABLE, tmp_path, trials=50, method="hyperband") == {
        "units": 8
    }
    epochs = {config.settings["units"]: epochs for config, epochs in fitted}
    assert (len(fitted), epochs[8]) == (4, 18)


def test_limits_by_hand():
    earlier = [
        Outcome(1, curve=[8, 7, 6, 5, 4, 3, 2, 2.5]),
        Outcome(1, curve=[9, 9], stopped=True),  # counts at epoch 2 alone
        Outcome(1, curve=[4, 3, 3.5]),  # converged, so it counts throughout
        Outcome(error="failed"),
    ]
    limits = dict(pruning.cautious_limits(earlier, epochs=16))
    assert [limits[epoch] for epoch in (2, 4, 8)] == [7, 4, 2.5]
    assert limits[6] == 1.25 * 3  # the median is the best, so the margin counts
    assert dict(pruning.hyperband_limits(earlier, 1, epochs=9)) == pytest.approx({1: 20 / 3, 3: 4, 8: 7 / 3})
    assert [epoch for epoch, _ in pruning.hyperband_limits(earlier, 3, epochs=9)] == [3, 8]


def test_a_budget_in_minutes_ends_the_search_within_a_trial(fitted, monkeypatch, tmp_path):
    clock = SimpleNamespace(monotonic=itertools.count().__next__)  # a second for each epoch, and one more
    monkeypatch.setattr(trial, "time", clock)
    monkeypatch.setattr(pruning_callback, "time", clock)
    for _ in range(2):
        tune(Toy(), TABLE, tmp_path, minutes=0.75, prune=False)
    assert [epochs for _, epochs in fitted] == [18, 18, 8]


def test_a_users_ranges_hold_for_every_trial(fitted, tmp_path):
    space = {"units": "20:30", "learning_rate": [0.5, 0.25], "shortcut": "yes,no"}
    tune(Toy(), TABLE, tmp_path, trials=12, space=space)
    tried = [config.settings for config, _ in fitted]
    assert tried[0] == {"units": 20, "learning_rate": 0.25, "shortcut": False, "epochs": 18, "handicap": 1}
    assert all(type(each["units"]) is int and 20 <= each["units"] <= 30 for each in tried)
    assert {each["learning_rate"] for each in tried} == {0.5, 0.25}
    assert {repr(each["shortcut"]) for each in tried} == {"True", "False"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"space": {"unit": "1,2"}}, "Did you mean 'units'"),
        ({"space": {"units": "1.5:3"}}, "whole number"),
        ({"space": {"units": "8:2"}}, "low to high"),
        ({"space": {"handicap": "0:1:log"}}, "above 0"),
        ({"space": {"units": "1:2:3"}}, "LOW:HIGH"),
        ({"space": {"units": 4}}, "list of choices"),
        ({"space": {"shortcut": "0:1"}}, "not a number"),
        ({"space": {"epochs": "1,2"}}, "both a value and a range"),
        ({"trials": -1}, "0 or more"),
        ({"minutes": 0}, "more than 0"),
        ({"method": "grid"}, "Choose from"),
        ({"method": "hyperband", "prune": False}, "Leave that on"),
        ({"workers": 0}, "1 or more"),
        ({"listen": "8470"}, "HOST:PORT"),
    ],
)
def test_a_mistake_is_named_before_anything_is_written(options, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        tune(Toy(epochs=3), TABLE, tmp_path / "out", **options)
    assert not (tmp_path / "out").exists()


@given(st.lists(st.sampled_from([None, True, 0, 2, 0.5, "mse", (1, 2)]), min_size=1, unique=True), st.data())
def test_any_choice_comes_back_from_keras_tuner_as_it_went(choices, data):
    candidate = Candidate(TrainingConfig("m", "default", {"x": choices[0]}, 0, None), {"x": tuple(choices)})
    value, hp = data.draw(st.sampled_from(choices)), keras_tuner.HyperParameters()
    hp.values = candidate.encode({"x": value})
    assert repr(candidate.draw(hp)["x"]) == repr(value)


@pytest.mark.parametrize(("curve", "stopped_after"), [([9, 8, 7, 6, 5], None), ([9, 8, 8, 8.5, 1], 4)])
def test_a_slow_starter_runs_on_for_as_long_as_it_improves(curve, stopped_after):
    judge = pruning_callback.PruningCallback(dict.fromkeys(range(1, 6), 2.0), grace=2)
    judge.set_model(SimpleNamespace(stop_training=False))
    stops = (
        epoch + 1
        for epoch, loss in enumerate(curve)
        if judge.on_epoch_end(epoch, {"val_loss": loss}) or judge.stopped
    )
    assert next(stops, None) == stopped_after


def test_an_error_on_a_fixed_scale_counts_before_the_loss():
    judge = pruning_callback.PruningCallback({1: 0.5})
    judge.set_model(SimpleNamespace(stop_training=False))
    judge.on_epoch_end(0, {"val_loss": 0.1, "val_error": 0.9})
    assert judge.model.stop_training


def test_a_guided_search_tries_the_portfolio_next_within_the_users_ranges():
    config = TrainingConfig("m", "default", {"x": 0.1, "n": 1, "fixed": 0}, 0, None)
    candidate = Candidate(config, {"x": Range(0.0, 0.5), "n": (1, 2)}, portfolio=[{"x": 0.9, "fixed": 7}])
    tried = [(candidate.defaults, 1.0)]
    second = propose(candidate, tried, 1, "guided")
    assert second == {"x": 0.5, "n": 1} != propose(candidate, tried, 1, "random")
    assert propose(candidate, [*tried, (second, 0.5)], 2, "guided") not in (second, candidate.defaults)


@pytest.mark.parametrize("seed", range(5))
def test_a_guided_search_tries_each_switch_both_ways_and_then_keeps_the_better(seed):
    config = TrainingConfig("m", "default", {"x": 0.1, "on": True}, seed, None)
    candidate = Candidate(config, {"x": Range(0.0, 1.0), "on": (True, False)})
    tried = [(candidate.defaults, 2.0), ({"x": 0.9, "on": True}, 1.0)]
    third = propose(candidate, tried, 2, "guided")
    assert third["on"] is False
    assert propose(candidate, [*tried, (third, 3.0)], 3, "guided")["on"] is True


@pytest.mark.parametrize("estimator", [kf.SensorForecaster, kf.WellForecaster, kf.InfluenceRanker])
def test_a_portfolio_lies_in_its_default_models_space(estimator):
    task = estimator.task
    for recipe, portfolio in task.portfolio.items():
        space = search_space(task, task.default_model, recipe)
        for settings in portfolio:
            varied = settings.keys() & space.keys()
            assert len(varied) > 1 and all(
                nearest(space[name], settings[name]) == settings[name] for name in varied
            )
