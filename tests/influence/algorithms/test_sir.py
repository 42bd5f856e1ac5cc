import itertools
import os
from functools import cache

import numpy as np
import pytest

from kerasforecast.core import progress
from kerasforecast.influence import simulator
from kerasforecast.influence.algorithms import sir
from tests.influence.helpers import as_networkx, matrix, networks, simulated_spread

TINY = [(0, 1), (1, 0), (0, 2), (1, 2), (2, 3), (3, 1), (3, 4)]


def enumerated(edges, size, infection, recovery):
    """Mean final sizes, from every transition of the step-by-step chain over S, I and R."""

    @cache
    def final_size(state):
        if "I" not in state:
            return state.count("R")
        changes = []
        for node, status in enumerate(state):
            attackers = sum(state[source] == "I" for source, target in edges if target == node)
            chance = {"S": 1 - (1 - infection) ** attackers, "I": recovery, "R": 0}[status]
            options = [(status, 1 - chance), ("I" if status == "S" else "R", chance)]
            changes.append([option for option in options if option[1] > 0])
        total = moves = 0
        for outcome in itertools.product(*changes):
            after, chance = "".join(status for status, _ in outcome), np.prod([p for _, p in outcome])
            if after != state:
                total, moves = total + chance * final_size(after), moves + chance
        return total / moves

    return [final_size("S" * node + "I" + "S" * (size - node - 1)) for node in range(size)]


@pytest.mark.parametrize(("infection", "recovery"), [(0.4, 1), (0.2, 0.25), (0.7, 0.6), (1, 0.5)])
def test_outbreaks_match_exact_enumeration(infection, recovery):
    sizes, _ = sir.outbreak_sizes(matrix(TINY), sir.Epidemic(infection, recovery), 60_000)
    np.testing.assert_allclose(sizes, enumerated(TINY, 5, infection, recovery), atol=0.025)
    assert sizes[4] == 1


def test_outbreaks_match_a_plain_simulation():
    adjacency = networks(simulator.network(nodes=80, degree=4)["edges"]).members[0].edges
    graph = as_networkx(0.3 * (adjacency != 0))
    theirs = [simulated_spread(graph, [node], 3000) for node in range(0, 80, 4)]
    means, errors = np.transpose(theirs)
    ours, _ = sir.outbreak_sizes(adjacency, sir.Epidemic(0.3), 30_000)
    assert means.max() > 10
    assert (np.abs(ours[::4] - means) <= 4 * errors).all()


def test_the_usual_infection_is_half_again_the_threshold():
    complete = matrix(list(itertools.permutations(range(5), 2)))
    assert sir.usual_infection(complete) == pytest.approx(1.5 * 4 / 16)
    assert sir.usual_infection(matrix([(0, 1), (0, 2)])) == 1


def test_labels_do_not_depend_on_the_number_of_cores(monkeypatch):
    def simulate(cores):
        monkeypatch.setattr(os, "process_cpu_count", lambda: cores)
        return sir.outbreak_sizes(matrix(TINY), sir.Epidemic(0.5), 500)[0].tolist()

    assert simulate(1) == simulate(3)


def test_slow_labels_show_progress(monkeypatch, capsys):
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    assert len(networks(matrix(TINY), runs=100, infection=0.5).labels) == 5
    assert not capsys.readouterr().err
    with progress.showing(True):
        assert len(networks(matrix(TINY), runs=100, infection=0.5).labels) == 5
    assert "Simulating 100 epidemics from every node: 2%" in capsys.readouterr().err


def test_reverse_turns_the_epidemic_round():
    chain = matrix([(0, 1), (1, 2)])
    assert networks(chain, infection=1).labels.tolist() == [3, 2, 1]
    assert networks(chain, infection=1, reverse=True).labels.tolist() == [1, 2, 3]
