"""CPU time for our search to reach the validation error of a stock keras-tuner random search.

    python benchmarks/search_speed.py sensors FILE --target COL [--horizon 12] [--trials 10] [--seeds 3]
    python benchmarks/search_speed.py influence FILE [--plain-fit]

Both search the same space of the task's default model. The stock tuner is given our HyperModel, so it
has our training loop and early stopping, and the ratio shows what the search itself adds. With
--plain-fit it validates after every full-graph pass instead, as `fit` does unless told otherwise.
The test data is not scored.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from typing import Any

import keras_tuner

import kerasforecast as kf
from kerasforecast.estimators.search import Search

# Errors this close count as the same: seeds alone move them further.
SLACK = 1.005
Curve = list[tuple[float, float]]  # after each trial, the CPU seconds so far and its validation error


def stock_search(estimator: Any, data: Any, trials: int) -> Curve:
    curve, start = [], time.process_time()

    class Timed(keras_tuner.RandomSearch):
        def on_trial_end(self, trial: Any) -> None:
            super().on_trial_end(trial)
            curve.append((time.process_time() - start, trial.score))

    with tempfile.TemporaryDirectory() as folder:
        tuner = Timed(
            kf.hypermodel(estimator, data), "val_loss", trials, estimator.seed + 1, directory=folder
        )
        tuner.search(verbose=0)
    return curve


def our_search(estimator: Any, data: Any, method: str, target: float, seconds: float) -> Curve:
    curve, start = [(0.0, float("inf"))], time.process_time()
    with tempfile.TemporaryDirectory() as folder:
        while curve[-1][1] > target and curve[-1][0] < seconds:  # a trial at a time, by resuming
            search = Search(estimator, data, folder, trials=len(curve), method=method)
            with search.folder.opened():
                (entrant,) = search.run(search.candidates([estimator.task.default_model]), seeds=0)
            error = entrant.trials[len(curve) - 1].outcome.validation_error
            curve.append((time.process_time() - start, error or float("inf")))
    return curve[1:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["sensors", "influence"])
    parser.add_argument("file")
    parser.add_argument("--target")
    parser.add_argument("--horizon", type=int, default=12)
    parser.add_argument("--recipe", default="default")
    parser.add_argument("--method", default="random")
    parser.add_argument("--trials", type=int, default=10)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--plain-fit", action="store_true")
    args = parser.parse_args()
    if args.task == "sensors":
        base = kf.SensorForecaster(target=args.target, horizon=args.horizon, recipe=args.recipe)
    else:
        base = kf.InfluenceRanker(split_seed=1000, recipe=args.recipe)
    data = base.read(args.file)
    with (
        tempfile.TemporaryDirectory() as folder
    ):  # so that neither side pays for first use, labels or features
        kf.tune(replace(base, epochs=1), data, folder, trials=1)
    for seed in range(args.seeds):
        ours = theirs = replace(base, seed=seed)
        if args.plain_fit:
            usual = base.plan().settings
            passes = {name: usual[name] * usual["steps"] for name in ("epochs", "patience")}
            theirs = replace(ours, settings={"steps": 1, **passes})
        stock = stock_search(theirs, data, args.trials)
        target = SLACK * min(error for _, error in stock)
        needed = next(seconds for seconds, error in stock if error <= target)
        curve = our_search(ours, data, args.method, target, stock[-1][0])
        spent, best = curve[-1][0], min(error for _, error in curve)
        ratio = f"{needed / spent:.1f}x" if best <= target else "not reached"
        print(
            f"seed {seed}: stock reaches {target:.4g} after {needed:.0f} of its {stock[-1][0]:.0f} s; "
            f"ours has {best:.4g} after {len(curve)} trials and {spent:.0f} s: {ratio}. "
            f"Seconds a trial: stock {stock[-1][0] / len(stock):.1f}, ours {spent / len(curve):.1f}",
            flush=True,
        )


if __name__ == "__main__":
    main()
