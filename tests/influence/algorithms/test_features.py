import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given, settings
from scipy.sparse import block_diag, csr_array
from scipy.stats import spearmanr

from kerasforecast.influence import simulator
from kerasforecast.influence.algorithms import centrality, operators, reach
from kerasforecast.influence.algorithms.control import control_centrality
from kerasforecast.influence.algorithms.neighbourhood import neighbourhood_features
from kerasforecast.influence.algorithms.spread import spread_estimates
from tests.influence.helpers import as_networkx, matrices, matrix, networks, random_matrix

PRIME = 2**31 - 1


def in_order(values):
    return [values[node] for node in range(len(values))]


@given(matrices(loops=True))
def test_centralities_match_networkx(adjacency):
    assume(adjacency.nnz > adjacency.diagonal().sum())
    graph, size = as_networkx(adjacency), adjacency.shape[0]
    ours = networks(adjacency).members[0].centralities
    expected = {
        "degree": in_order(dict(graph.degree)),
        "closeness": in_order(nx.closeness_centrality(graph, wf_improved=False)),
        "betweenness": np.array(in_order(nx.betweenness_centrality(graph, normalized=False))) / size,
        "pagerank": np.array(in_order(nx.pagerank(graph, tol=1e-12, max_iter=1000))) * size,
    }
    for name, values in expected.items():
        np.testing.assert_allclose(ours[name], values, atol=1e-7, err_msg=name)


@given(matrices())
def test_out_closeness_matches_networkx(adjacency):
    expected = np.array(in_order(nx.harmonic_centrality(as_networkx(adjacency).reverse())))
    np.testing.assert_allclose(
        centrality.Distances(adjacency).out_closeness() * (len(expected) - 1), expected
    )


def test_betweenness_stays_finite_where_the_shortest_paths_are_too_many_to_count():
    ladder = matrix([(node, node // 2 * 2 + 2 + side) for node in range(2_200) for side in (0, 1)])
    assert np.isfinite(centrality.Distances(ladder).betweenness()).all()


def krylov_rank(weights, node):
    """The rank of [b, Ab, A²b, ...] modulo a prime, by elimination in whole numbers."""
    vector = np.array([int(other == node) for other in range(len(weights))], dtype=object)
    basis = []
    while True:
        for pivot, row in basis:
            vector = (vector - vector[pivot] * row) % PRIME
        if not vector.any():
            return len(basis)
        pivot = np.flatnonzero(vector)[0]
        basis.append((pivot, vector * pow(vector[pivot], -1, PRIME) % PRIME))
        vector = vector.dot(weights) % PRIME


@settings(max_examples=200)
@given(matrices(16, loops=True) | matrices(16))
def test_control_centrality_is_the_exact_rank_with_random_weights(adjacency):
    draws = np.random.default_rng(1).integers(1, PRIME, adjacency.shape)
    weights = (adjacency.toarray().astype(int) * draws).astype(object)
    values, exact = control_centrality(adjacency)
    assert exact
    assert values.tolist() == [krylov_rank(weights, node) for node in range(len(weights))]


def test_control_centrality_differs_within_a_component():
    assert control_centrality(matrix([(0, 1), (1, 0), (0, 2), (2, 0)]))[0].tolist() == [2, 3, 3]


@settings(max_examples=100)
@given(matrices(30, loops=True))
def test_downstream_sums_match_a_search_from_each_node(adjacency):
    values, graph = np.random.default_rng(0).integers(0, 4, adjacency.shape[0]), as_networkx(adjacency)
    expected = [values[[node, *nx.descendants(graph, node)]].sum() for node in graph]
    assert reach.downstream_sums(adjacency, values)[0].tolist() == expected


def test_sums_past_the_budget_are_estimated_without_bias():
    adjacency = csr_array(np.triu(random_matrix(60, 0.1).toarray()))
    exact, _ = reach.downstream_sums(adjacency, np.ones(60))
    arrays, rng = (adjacency.indptr, adjacency.indices, np.ones(60)), np.random.default_rng(0)
    estimates, flags = zip(*(reach.reachable_sums(*arrays, 0, rng) for _ in range(400)), strict=True)
    assert not any(flags)
    np.testing.assert_allclose(np.mean(estimates, axis=0), exact, rtol=0.025)
    assert (np.array(estimates)[:, exact == 1] == 1).all()


def test_a_large_graph_is_sampled_and_says_so(monkeypatch):
    edges = simulator.network(nodes=900)["edges"][["source", "target"]]
    exact = networks(edges)
    monkeypatch.setattr(centrality, "EXACT_WORK", 0)
    sampled = networks(edges)
    for name in ("closeness", "betweenness", "out_closeness"):
        assert not np.array_equal(sampled.feature(name), exact.feature(name))
        assert spearmanr(sampled.feature(name), exact.feature(name)).statistic > 0.97
        assert sampled.feature(name).mean() == pytest.approx(exact.feature(name).mean(), rel=0.05)
    assert "sample of 512 nodes" in sampled.notes[0] and not exact.notes


@given(matrices())
def test_neighbourhood_features_match_networkx(adjacency):
    graph, ours = as_networkx(adjacency), neighbourhood_features(adjacency)
    ties = graph.to_undirected()
    np.testing.assert_allclose(ours["clustering"], in_order(nx.clustering(ties)))
    for node in graph:
        targets = list(graph.successors(node))
        overlaps = [overlap for *_, overlap in nx.jaccard_coefficient(ties, [(node, t) for t in targets])]
        assert ours["mutual"][node] == sum(graph.has_edge(target, node) for target in targets)
        assert ours["out_overlap"][node] == pytest.approx(np.mean(overlaps or [0]))
        assert ours["targets_in_degree"][node] == pytest.approx(
            np.mean([graph.in_degree(t) for t in targets] or [0])
        )


def test_spread_is_exact_on_a_tree_and_never_turns_back():
    estimates = spread_estimates(matrix([(0, 1), (1, 0), (1, 2), (1, 3)]), 0.5)
    np.testing.assert_allclose(estimates["spread"], [0.5 + 2 * 0.25, 1.5, 0, 0])
    np.testing.assert_allclose(estimates["survival_2"], [0.5 * (1 - 0.25), 0, 0, 0], atol=1e-12)


def test_spread_stays_within_a_part_of_a_disconnected_graph():
    small = random_matrix(10, 0.6)
    together = csr_array(block_diag([small, random_matrix(50, 0.3)]))
    np.testing.assert_allclose(
        spread_estimates(together, 0.8)["spread"][:10], spread_estimates(small, 0.8)["spread"], rtol=0.1
    )


def dense_operators(adjacency):
    size = len(adjacency)
    walk = adjacency + np.eye(size)
    walk /= walk.sum(axis=1, keepdims=True)
    values, vectors = np.linalg.eig((0.9 * walk + 0.1 / size).T)
    root = np.diag(np.sqrt(np.abs(vectors[:, np.argmax(values.real)])))
    first = (root @ walk @ np.linalg.inv(root) + np.linalg.inv(root) @ walk.T @ root) / 2
    inward, outward = walk.T @ walk, walk @ walk.T
    second = np.where((inward > 0) & (outward > 0), (inward + outward) / 2, 0)
    return [each / np.sqrt(np.outer(each.sum(axis=1), each.sum(axis=1))) for each in (first, second)]


@given(matrices())
def test_digcn_operators_match_a_dense_calculation(adjacency):
    first, second = dense_operators(adjacency.toarray())
    np.testing.assert_allclose(operators.first_order(adjacency).toarray(), first, atol=1e-6)
    np.testing.assert_allclose(operators.second_order(adjacency).toarray(), second, atol=1e-6)


def test_a_hub_does_not_link_all_its_neighbours():
    star = csr_array(nx.to_scipy_sparse_array(nx.star_graph(3000), dtype=float))
    second = operators.second_order(star)
    assert second.nnz <= 3 * 3001
    assert (second.diagonal() > 0).all() and abs(second - second.T).max() < 1e-6


def test_shortest_paths_are_sampled_before_their_time_grows_with_the_square():
    ring = csr_array(np.roll(np.eye(centrality.EXACT_NODES + 1, dtype=bool), 1, axis=1))
    assert centrality.Distances(ring).sampled
    assert not centrality.Distances(ring, thorough=True).sampled
    assert not centrality.Distances(ring[1:, 1:]).sampled
