"""Our search beside a stock keras-tuner random search of the same space. keras-tuner is our own dependency.

The stock tuner is given our HyperModel, and so our networks and early stopping. On a graph it takes one pass
an epoch, as `fit` does unless it is told otherwise. Neither side scores the test data.
"""

import tempfile
import time
from dataclasses import replace
from typing import Any

import keras_tuner

import kerasforecast as kf
from benchmarks.datasets import SENSOR_HORIZON, SENSORS, Setup
from kerasforecast.estimators.search import Search
from kerasforecast.search.budget import Budget

TRIALS = 10
SLACK = 1.005  # errors this close count as the same: seeds alone move them further
Curve = list[tuple[float, float]]  # after each trial, the seconds so far and its validation error


def race(setup: Setup, name: str, seed: int) -> dict[str, float]:
    """Seconds until each side has the lowest error that both reach, and for all of its trials."""
    if name in SENSORS:
        ours = theirs = kf.SensorForecaster(target=SENSORS[name], horizon=SENSOR_HORIZON, seed=seed)
        data = ours.read(setup.readings(name))
    else:
        ours = kf.InfluenceRanker(split_seed=setup.draw(0), seed=seed)
        data, usual = ours.read(setup.network(name)), ours._config().settings
        passes = {limit: usual[limit] * usual["steps"] for limit in ("epochs", "patience")}
        theirs = replace(ours, settings={"steps": 1, **passes})
    _ours(replace(ours, epochs=1), data, 1)  # so that neither side pays for first use, labels or features
    curves = {"ours": _ours(ours, data, TRIALS), "stock": _stock(theirs, data)}
    level = SLACK * max(min(error for _, error in curve) for curve in curves.values())
    found = {}
    for side, curve in curves.items():
        found[side] = next(seconds for seconds, error in curve if error <= level)
        found[f"{side}, all trials"], found[f"{side}, error"] = curve[-1][0], min(error for _, error in curve)
    return found


def _stock(estimator: Any, data: Any) -> Curve:
    curve, start = [], time.perf_counter()

    class Timed(keras_tuner.RandomSearch):
        def on_trial_end(self, trial: Any) -> None:
            super().on_trial_end(trial)
            curve.append((time.perf_counter() - start, trial.score))

    with tempfile.TemporaryDirectory() as folder:
        model = kf.hypermodel(estimator, data)
        Timed(model, "val_loss", TRIALS, estimator.seed + 1, directory=folder).search(verbose=0)
    return curve


def _ours(estimator: Any, data: Any, trials: int) -> Curve:
    curve, start = [], time.perf_counter()
    with tempfile.TemporaryDirectory() as folder:
        for number in range(trials):  # a trial at a time, by resuming
            search = Search(estimator, data, folder, Budget(number + 1), None, 1, None, False)
            with search.folder.opened():
                (model_search,) = search.run(search.candidates([estimator.task.default_model]), seeds=0)
            curve.append((time.perf_counter() - start, model_search.trials[number].outcome.validation_error))
    return curve
