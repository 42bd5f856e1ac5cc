"""Our search beside a stock keras-tuner random search of the same space. keras-tuner is our own dependency.

The stock tuner is given our HyperModel, and so our networks, ridges and early stopping. Neither side scores
the test data. Both run on one core, and are timed by the processor's seconds.
"""

import tempfile
import time
from dataclasses import replace
from typing import Any

import keras_tuner

import kerasforecast as kf
from benchmarks.datasets import Setup
from kerasforecast.estimators.base import Estimator
from kerasforecast.estimators.search import Search
from kerasforecast.influence.simulator import network
from kerasforecast.search.budget import Budget
from kerasforecast.sensors.furnace import furnace
from kerasforecast.wells.simulator import waterflood

TRIALS = 10
SLACK = 1.005  # errors this close count as the same: seeds alone move them further
Curve = list[tuple[float, float]]  # after each trial, the seconds so far and its validation error


def _case(task: str, draw: int) -> tuple[Estimator, Any]:
    """Simulated, and unlike the real data on which the search's portfolios were chosen."""
    if task == "sensors":
        return kf.SensorForecaster(target="displacement", horizon=4), furnace(draw, rows=2_000)["furnace"]
    if task == "wells":
        field = waterflood(draw, wells=25, months=48)
        return kf.WellForecaster(wells=field["wells"], horizon=3), field["production"]
    return kf.InfluenceRanker(labels="strength", split_seed=draw), network(draw, nodes=500)["edges"]


def race(setup: Setup, task: str, recipe: str, seed: int) -> dict[str, float]:
    """Seconds until each side has the lowest error that both reach, and for all of its trials."""
    estimator, source = _case(task, setup.draw(seed))
    data = estimator.set_params(recipe=recipe, seed=seed).read(source)
    _ours(
        replace(estimator, epochs=1), data, 1
    )  # so that neither side pays for first use, labels or features
    curves = {"ours": _ours(estimator, data, TRIALS), "stock": _stock(estimator, data)}
    best = {side: min(error for _, error in curve) for side, curve in curves.items()}
    found = {"error": best["ours"] / best["stock"], "as good": best["ours"] <= SLACK * best["stock"]}
    for side, curve in curves.items():
        found[side] = next(seconds for seconds, error in curve if error <= SLACK * max(best.values()))
        found[f"{side}, all trials"] = curve[-1][0]
    return found


def _stock(estimator: Any, data: Any) -> Curve:
    curve, start = [], time.process_time()

    class Timed(keras_tuner.RandomSearch):
        def on_trial_end(self, trial: Any) -> None:
            super().on_trial_end(trial)
            curve.append((time.process_time() - start, trial.score))

    with tempfile.TemporaryDirectory() as folder:
        model = kf.hypermodel(estimator, data)
        Timed(model, "val_loss", TRIALS, estimator.seed + 1, directory=folder).search(verbose=0)
    return curve


def _ours(estimator: Any, data: Any, trials: int) -> Curve:
    curve, start = [], time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        for number in range(trials):  # a trial at a time, by resuming
            search = Search(estimator, data, folder, Budget(number + 1), None, 1, None, False)
            with search.folder.opened():
                (model_search,) = search.run(search.candidates([estimator.task.default_model]), seeds=0)
            curve.append((time.process_time() - start, model_search.trials[number].outcome.validation_error))
    return curve
