"""Which labelled nodes train, validate and test."""

from dataclasses import dataclass

import numpy as np

from kerasforecast.core.wording import counted
from kerasforecast.errors import InputError
from kerasforecast.influence.data import GraphSet
from kerasforecast.training.splits import held_out

TEST_SHARE = 0.4
VALIDATION_SHARE = 0.2  # of the nodes that are not for testing
FEWEST_TO_LEARN_FROM = 3


@dataclass(frozen=True)
class Split:
    train: np.ndarray
    validation: np.ndarray
    test: np.ndarray

    @property
    def known(self) -> np.ndarray:
        """The nodes whose labels may be looked at."""
        return np.append(self.train, self.validation)


def split_nodes(data: GraphSet, test_size: float | None, seed: int) -> Split:
    labelled = np.flatnonzero(np.concatenate([network.labelled for network in data.members]))
    tested = held_out(test_size, len(labelled), TEST_SHARE) if len(labelled) > 1 else 0
    known = len(labelled) - tested
    if known < FEWEST_TO_LEARN_FROM:
        raise InputError(
            f"With {counted(len(labelled), 'labelled node')}, {known} would be left to learn from, and at "
            f"least {FEWEST_TO_LEARN_FROM} are needed. Give more, or a smaller --test-size."
        )
    order = np.random.default_rng(seed if data.split_seed is None else data.split_seed).permutation(labelled)
    trained = known - max(1, round(VALIDATION_SHARE * known))
    return Split(*map(np.sort, np.split(order, [trained, known])))


def check_one_graph(data: GraphSet, needs_one: bool) -> None:
    if needs_one and len(data.members) > 1:
        raise InputError(
            "With the setting noise or per_node, as in the paper's recipe, each node has a draw or weights "
            "of its own, so the model trains on one graph. Give one, or turn off whichever is on: "
            "--set noise=false --set per_node=false."
        )
