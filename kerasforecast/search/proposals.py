"""The next settings to try, from keras-tuner's oracles and its draws.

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
from sklearn.kernel_ridge import KernelRidge

from kerasforecast.core.protocol import Settings
from kerasforecast.search.space import Candidate

# keras-tuner's three for each dimension would use up an ordinary budget before the model had a say.
RANDOM_STARTS = 4
GUIDED_STARTS = 2
DRAWS = 32  # that a guided trial is the best of. More would stay too close to the trials so far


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
    candidate: Candidate, tried: Sequence[tuple[Settings, float | None]], number: int, method: str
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
    seed = int(np.random.default_rng([candidate.config.seed, number]).integers(1, 2**30))
    # Ranks, so that one diverged trial does not flatten the differences among the rest.
    ranks = rankdata([math.inf if error is None else error for _, error in tried])
    if method == "guided":
        earlier = [values for values, _ in tried]
        for values in map(candidate.within_space, candidate.portfolio):
            if values not in earlier:
                return values
        if len(tried) >= GUIDED_STARTS and (guess := _most_promising(candidate, space, earlier, ranks, seed)):
            return guess
    options = {"max_trials": None, "seed": seed, "hyperparameters": space}
    objective = keras_tuner.Objective("rank", "min")
    if method == "bayesian":
        oracle = _Bayesian(objective, num_initial_points=RANDOM_STARTS, **options)
    else:
        oracle = _Random(objective, **options)
    oracle.verbose = 0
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
    if method == "bayesian" and any(values == each for each, _ in tried):
        return propose(candidate, tried, number, "random")
    return values


def _most_promising(
    candidate: Candidate,
    space: keras_tuner.HyperParameters,
    tried: list[Settings],
    ranks: np.ndarray,
    seed: int,
) -> Settings | None:
    """Of some random draws, the new one that a kernel regression on the trials expects to rank best.

    A Gaussian process needs more trials than a usual budget has to fit its own kernel, so this one is fixed.
    """
    drawn = []
    for shares in np.random.default_rng(seed).random((DRAWS, len(space.space))):
        point = space.copy()
        point.values = {
            each.name: each.prob_to_value(share) for each, share in zip(space.space, shares, strict=True)
        }
        if (values := candidate.draw(point)) not in tried:
            drawn.append(values)
    if not drawn:
        return None
    # The regression knows nothing of a switch that every trial had the same way, and would leave it so.
    seen = set().union(*map(_switches, tried))
    drawn = [values for values in drawn if _switches(values) - seen] or drawn

    def places(settings: list[Settings]) -> list[list[float]]:
        return [
            [each.value_to_prob(row[each.name]) for each in space.space]
            for row in map(candidate.encode, settings)
        ]

    # A setting that is spread evenly from 0 to 1 has a standard deviation of 1 / sqrt(12).
    model = KernelRidge(alpha=0.2, kernel="laplacian", gamma=math.sqrt(12) / len(space.space))
    return drawn[model.fit(places(tried), ranks - ranks.mean()).predict(places(drawn)).argmin()]


def _switches(values: Settings) -> set[tuple[str, bool]]:
    return {(name, value) for name, value in values.items() if isinstance(value, bool)}
