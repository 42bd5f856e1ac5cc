"""The next settings to try, from keras-tuner's oracles.

An oracle's own files are not written atomically, and it cannot tell when they are out of date. So
none are kept: each proposal comes from a new oracle that has been told of the trials so far.
"""

import math
import warnings
from collections.abc import Sequence
from typing import Any

import keras_tuner
import numpy as np
from scipy.stats import rankdata

from kerasforecast.core.protocol import Settings
from kerasforecast.search.space import Candidate

# keras-tuner's three for each dimension would use up an ordinary budget before the model had a say.
RANDOM_STARTS = 4


class _InMemoryOracle:
    """Keeps an oracle in memory, and lets past trials be replayed into it."""

    replayed: Settings | None = None

    def populate_space(self, trial_id: str) -> dict[str, Any]:
        if self.replayed is not None:
            return {"status": "RUNNING", "values": self.replayed}
        return super().populate_space(trial_id)  # type: ignore[misc]

    def save(self) -> None:
        pass

    def _save_trial(self, trial: Any) -> None:
        pass


class _Random(_InMemoryOracle, keras_tuner.oracles.RandomSearchOracle):
    pass


class _Bayesian(_InMemoryOracle, keras_tuner.oracles.BayesianOptimizationOracle):
    pass


def propose(
    candidate: Candidate, tried: Sequence[tuple[Settings, float | None]], number: int, bayesian: bool
) -> Settings | None:
    """Values for trial `number`, or None if the space has no new ones.

    `tried` pairs values with their validation error; a failed or unfinished trial has None.
    """
    if number == 0:
        return candidate.defaults
    if not candidate.space:
        return None
    space = keras_tuner.HyperParameters()
    candidate.draw(space)
    # Never 0, which keras-tuner takes for "no seed".
    seed = int(np.random.default_rng([candidate.plan.seed, number]).integers(1, 2**30))
    options = {"max_trials": None, "seed": seed, "hyperparameters": space}
    objective = keras_tuner.Objective("rank", "min")
    if bayesian:
        oracle = _Bayesian(objective, num_initial_points=RANDOM_STARTS, **options)
    else:
        oracle = _Random(objective, **options)
    oracle.verbose = 0
    # Ranks, so that one diverged trial does not flatten the differences among the rest.
    ranks = rankdata([math.inf if error is None else error for _, error in tried])
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the Gaussian process, on fitting so few points
        for (values, _), rank in zip(tried, ranks, strict=True):
            oracle.replayed = candidate.encode(values)
            trial = oracle.create_trial("replay")
            oracle.update_trial(trial.trial_id, {"rank": rank})
            trial.status = "COMPLETED"
            oracle.end_trial(trial)
        oracle.replayed = None
        trial = oracle.create_trial("next")
    if trial.status != "RUNNING":
        return None
    values = candidate.draw(trial.hyperparameters)
    if bayesian and any(values == earlier for earlier, _ in tried):
        return propose(candidate, tried, number, bayesian=False)
    return values
