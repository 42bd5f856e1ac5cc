import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kerasforecast.influence.inputs import neighbours, pilot
from kerasforecast.influence.inputs.attributes import weight_features
from kerasforecast.io.graphs.read import read_graph
from tests.influence.helpers import matrices, matrix, networks, random_matrix

AS_THEY_ARE = [[-100.0, 100.0], [-100.0, 100.0]]


def means(graph, labels):
    return neighbours.neighbour_labels(graph, np.array(labels, float), AS_THEY_ARE, False)


def test_neighbours_labels_by_hand():
    graph = read_graph(matrix([(0, 2), (0, 3), (1, 2), (2, 4), (3, 0)]))
    row = dict(zip(neighbours.NEIGHBOUR_COLUMNS, means(graph, [9, 2, 4, np.nan, 8])[0], strict=True))
    assert row["targets"] == pytest.approx(4 / 1.5)
    assert row["targets_by_rarity"] == pytest.approx(row["shared_targets"] * 2) == 4 * 0.5 / 0.55
    assert row["second_targets"] == pytest.approx(8 / 1.05)  # and not its own 9, by way of node 3
    assert row["alike_in_targets"] == pytest.approx(2 * 0.25 / 0.3)
    assert row["most_alike_in_targets"] == pytest.approx(2 / 1.05)
    assert (row["sources"], row["labelled_share"]) == (0, pytest.approx(0.8))


@settings(max_examples=25, deadline=None)
@given(matrices(loops=True).filter(lambda a: a.nnz > a.diagonal().sum()), st.integers(0, 99))
def test_no_node_is_told_its_own_label(adjacency, seed):
    graph, rng = read_graph(adjacency), np.random.default_rng(seed)
    labels, node = rng.normal(size=len(graph)), rng.integers(len(graph))
    changed = np.where(np.arange(len(graph)) == node, 50, labels)
    np.testing.assert_array_equal(means(graph, labels)[node], means(graph, changed)[node])


def test_walks_are_taken_in_blocks_and_past_their_budget_avoid_hubs(monkeypatch):
    graph, labels = read_graph(random_matrix(30, 0.2)), np.arange(30)
    star = read_graph(matrix([(leaf, 0) for leaf in range(1, 30)]))
    whole, shared = means(graph, labels), neighbours.NEIGHBOUR_COLUMNS.index("shared_targets")
    assert means(star, labels)[1:, shared].all()
    monkeypatch.setattr(neighbours, "_STEPS_AT_ONCE", 20)
    np.testing.assert_allclose(means(graph, labels), whole, rtol=1e-6)
    monkeypatch.setattr(neighbours, "_STEPS_AT_LEAST", 0)
    monkeypatch.setattr(neighbours, "_STEPS_AN_EDGE", 10)
    assert not means(star, labels)[:, shared].any()


def test_weights_of_either_sign_by_hand():
    weights = matrix([(0, 1), (0, 2), (1, 2)]).multiply(np.array([[0, 2, -5], [0, 0, 3], [0, 0, 0]]))
    found = weight_features(networks(weights.tocsr(), labels={0: 1.0}).members[0].graph)
    assert [found[name][0] for name in ("out_strength", "negative_out_strength", "mean_out_weight")] == [
        2,
        5,
        1,
    ]
    assert (found["second_out_strength"][0], found["second_in_strength"][2]) == (6, 6)


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 999), st.integers(1, 200))
def test_the_guide_keeps_the_ranks_of_spread_whatever_was_simulated(seed, size):
    spread, first, second = np.random.default_rng(seed).lognormal(0, 2, (3, size))
    guide = pilot.guide(spread, first, second)
    assert (guide > 0).all() and (np.diff(guide[np.argsort(spread)]) > 0).all()


def test_the_guide_takes_the_sizes_that_both_halves_agree_on_and_no_others():
    spread = np.linspace(1, 100, 60)
    np.testing.assert_allclose(pilot.guide(spread, spread / 2, spread / 2), spread / 2, rtol=0.002)
    np.testing.assert_allclose(pilot.guide(spread, spread * 0.9, spread * 1.2), spread)
