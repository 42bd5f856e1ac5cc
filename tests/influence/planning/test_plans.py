import itertools
import subprocess
import sys

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from kerasforecast.cli.main import main
from kerasforecast.errors import DataWarning, InputError
from kerasforecast.estimators.seeds import seeds
from kerasforecast.influence import simulator
from kerasforecast.influence.algorithms.live_edges import Epidemic, contagion
from kerasforecast.influence.algorithms.sir import outbreak_sizes
from kerasforecast.influence.planning import immunisation, outbreaks, seed_sets
from tests.influence.helpers import as_networkx, matrix, networks, random_matrix, simulated_spread

EDGES = [(0, 1), (0, 2), (1, 0), (1, 2), (2, 3), (3, 1), (3, 4), (5, 4)]
CHANCES = np.array([0.6, 0.3, 0.9, 0.5, 1.0, 0.2, 0.0, 0.7])
EPIDEMICS = {
    "one chance": Epidemic(0.4),
    "own chances": Epidemic(CHANCES),
    "slow recovery": Epidemic(CHANCES / 2, 0.3),
    "threshold": Epidemic(CHANCES, threshold=True),
}


def chance_of(live, epidemic):
    """That just these edges transmit, from the models' definitions."""
    chances, total = np.broadcast_to(epidemic.infection, len(EDGES)), 1.0
    for node in range(6):
        own = np.array([edge[epidemic.threshold] == node for edge in EDGES])
        if epidemic.threshold:
            total *= [1 - chances[own].sum(), chances[own & live].sum(), 0, 0][(own & live).sum()]
        else:
            steps = np.arange(1, 60)
            missed = (1 - chances[own, None]) ** steps
            lasts = epidemic.recovery * (1 - epidemic.recovery) ** (steps - 1)
            total *= lasts @ np.where(live[own, None], 1 - missed, missed).prod(axis=0)
    return total


@pytest.fixture(scope="module", params=EPIDEMICS)
def tiny(request):
    """An epidemic, and its exact spread from any seeds past any immune nodes."""
    epidemic, draws = EPIDEMICS[request.param], np.array(list(itertools.product([False, True], repeat=8)))
    chances = np.array([chance_of(live, epidemic) for live in draws])
    matrices = np.zeros((len(draws), 6, 6))
    matrices[(slice(None), *np.transpose(EDGES))] = draws

    def exact(starts, immune=()):
        is_open = ~np.isin(range(6), immune)
        reach = np.linalg.matrix_power((matrices + np.eye(6)) * is_open * is_open[:, None], 5)
        return chances @ reach[:, list(starts)].any(axis=1).sum(axis=1)

    return epidemic, exact


def test_simulated_spreads_match_exact_values(tiny):
    (epidemic, exact), rng, order = tiny, np.random.default_rng(0), [2, 5, 0]
    spread = contagion(matrix(EDGES), epidemic)
    alone = outbreak_sizes(matrix(EDGES), epidemic, 40_000)[0]
    np.testing.assert_allclose(alone, [exact([node]) for node in range(6)], atol=0.025)
    seeded = outbreaks.seeded_spread(spread, np.array([order]), 40_000, rng)[0]
    np.testing.assert_allclose(seeded, [exact(order[:n]) for n in (1, 2, 3)], atol=0.025)
    immunised = outbreaks.immunised_spread(spread, np.array([order]), 20_000, 6, rng)[0]
    expected = [np.mean([exact([node], order[:n]) for node in range(6)]) for n in range(4)]
    np.testing.assert_allclose(immunised, expected, atol=0.025)


def test_seeds_cover_their_share_of_the_samples(tiny):
    epidemic, exact = tiny
    samples = seed_sets.Samples(contagion(matrix(EDGES), epidemic, backwards=True), np.random.default_rng(0))
    for nodes in ([1], [1, 0], [1, 0, 5]):
        samples.draw(100_000)
        samples.settle(np.array(nodes))
        assert 6 * samples.covered / samples.drawn == pytest.approx(exact(nodes), abs=0.025)


def test_each_seed_is_the_best_addition(tiny):
    epidemic, exact = tiny
    picks = seed_sets.best_seeds(matrix(EDGES), epidemic, 3, np.random.default_rng(0))[0].tolist()
    for n in range(3):
        assert exact(picks[: n + 1]) > 0.98 * max(exact([*picks[:n], node]) for node in range(6))


@pytest.mark.parametrize("seed", range(5))
def test_cases_saved_are_those_lost_by_removing_the_node(seed):
    adjacency, immune = random_matrix(14, 0.16, seed), np.arange(14) == 3
    saved = immunisation._saved(contagion(adjacency, Epidemic(1.0)), immune, 14, 1, np.random.default_rng(0))

    def mean_outbreak(*removed):
        graph = as_networkx(adjacency).subgraph(set(range(14)) - {3, *removed})
        return sum(1 + len(nx.descendants(graph, node)) for node in graph) / 14

    np.testing.assert_allclose(
        saved, [*(mean_outbreak() - mean_outbreak(n) for n in range(14)), mean_outbreak()]
    )


@pytest.mark.parametrize("spreading", ["sir", "threshold"])
def test_the_spread_matches_a_plain_simulation(spreading):
    edges = simulator.network(nodes=80, degree=4)["edges"]
    edges["probability"] = edges["weight"] / edges.groupby("target")["weight"].transform("sum")
    table = seeds(
        edges.drop(columns="probability" if spreading == "threshold" else []), 3, spreading=spreading
    )
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(edges[["source", "target", "probability"]].itertuples(index=False))
    mean, error = simulated_spread(graph, table["node"], 4000, spreading)
    assert mean > 20
    assert table["spread"].iloc[-1] == pytest.approx(mean, abs=4 * error)


def cliques(*sizes):
    return nx.disjoint_union_all(map(nx.complete_graph, sizes))


def test_seeds_do_not_overlap_as_the_top_nodes_do():
    table = seeds(cliques(14, 9, 9, 9, 9), 5, infection=0.5, compare=True, runs=2000)
    assert len(set(np.searchsorted([14, 23, 32, 41], table["node"], side="right"))) == 5
    assert table["spread"].iloc[-1] > 48 and table[["top_rank", "top_degree"]].iloc[-1].max() < 14.1


def test_a_bridge_is_immunised_before_a_hub():
    graph = cliques(8, 8)
    graph.add_edges_from([(0, 16), (1, 16), (8, 16), (9, 16)])
    table = seeds(graph, 1, immunise=True, infection=1, compare=True, runs=4000)
    assert table["node"].tolist() == [16]
    np.testing.assert_allclose(table[["spread", "top_degree"]].iloc[0], [128 / 17, 256 / 17], rtol=0.04)


def test_every_node_can_be_chosen_and_no_more():
    assert seeds(cliques(3), 3, runs=10)["spread"].iloc[-1] == 3
    table = seeds(cliques(3), 3, immunise=True, runs=10)
    assert table["spread"].iloc[-1] == 0 and table["node"].is_unique
    for options, message in (({"count": 4}, "has 3 nodes"), ({"count": 1, "undirect": True}, "'undirected'")):
        with pytest.raises(InputError, match=message):
            seeds(cliques(3), **options)


def test_sampling_that_meets_its_limit_says_so(monkeypatch):
    monkeypatch.setattr(seed_sets, "WORK", 500)
    with pytest.warns(DataWarning, match="met its limit"):
        assert seeds(cliques(14, 9), 4, runs=10)["node"].is_unique


def test_chances_reach_the_labels():
    rows = [("A", f"a{n}", 0.001) for n in range(40)] + [("B", f"b{n}", 0.9) for n in range(6)]
    data = networks(pd.DataFrame(rows, columns=["source", "target", "weight"]), probability="weight")
    np.testing.assert_allclose(data.labels[:2], [1.04, 6.4], atol=0.03)


def test_the_command_needs_no_tensorflow(tmp_path):
    nx.write_gml(cliques(6, 4), path := tmp_path / "a.gml")
    words = ["seeds", str(path), "--count", "2", "--infection", "1", "--out", str(tmp_path / "seeds.csv")]
    code = f"import sys; from kerasforecast.cli.main import main; main({words}, standalone_mode=False)\n"
    done = subprocess.run(
        [sys.executable, "-c", code + "assert 'tensorflow' not in sys.modules"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    assert "the top 2 by rank" in done.stdout and "the top 2 by degree" in done.stdout
    assert (tmp_path / "seeds.csv").read_text() == "node,order,spread\n0,1,6.0\n6,2,10.0\n"
    assert CliRunner().invoke(main, [*words, "--immunise", "--runs", "10"]).exit_code == 0
    assert CliRunner().invoke(main, [*words[:-1], str(path)]).exit_code == 2
