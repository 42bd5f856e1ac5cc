import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from kerasforecast.errors import InputError
from kerasforecast.influence import simulator
from kerasforecast.influence.inputs.split import split_nodes
from tests.influence.helpers import networks

EDGES = pd.DataFrame(
    {"source": ["01", "1", "b", "b"], "target": ["1", "b", "b", "1"], "weight": [2, -3, 1, 4]}
)


@pytest.fixture
def labels_from(tmp_path):
    def read(text):
        (tmp_path / "labels.csv").write_text(text)
        return networks(EDGES, labels=str(tmp_path / "labels.csv")).labels

    return read


def test_strength_is_the_signed_weight_that_comes_in():
    assert networks(EDGES, labels="strength").labels.tolist() == [6, 0, -2]


@pytest.mark.parametrize(
    "text",
    [
        "node,value\nb,2.5\n01,7\n",
        "b,2.5\n01,7\n",
        "Value;Node\n2,5;b\n7;01\nNA;1\n",
        "who,reach\nb,2.5\n01,7\nb,2.5\n",
    ],
)
def test_a_file_labels_some_nodes(labels_from, text):
    np.testing.assert_equal(labels_from(text), [np.nan, 7, 2.5])


def test_labels_from_python():
    for labels in ({"b": 2.5, 1: 7}, pd.Series([2.5, 7], ["b", "1"])):
        np.testing.assert_equal(networks(EDGES, labels=labels).labels, [7, np.nan, 2.5])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("node,value\nb,1\nzed,2\n", "'zed' in column 'node' on line 3 of labels.csv is not a node"),
        ("node,value\nb,1\nb,2\n", "line 3 of labels.csv already has another value"),
        ("node,value\nb,1\n1,2\n01,high\n", "'high'.* is not a number"),
        ("who,a,b\nb,1,2\n1,2,3\n", "two columns"),
    ],
)
def test_bad_labels_get_their_cause(labels_from, text, message):
    with pytest.raises(InputError, match=message):
        labels_from(text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"labels": "sirr"}, "no file sirr"),
        ({"infection": 0}, "`infection` must be a number from"),
        ({"runs": 0}, "`runs`"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(InputError, match=message):
        networks(EDGES, **options)


def test_the_fingerprint_covers_labels_and_epidemic():
    options = [{}, {"infection": 0.1}, {"labels": "strength"}, {"labels": {"b": 1}}, {"labels": {"b": 2}}]
    assert len({networks(EDGES, **each).fingerprint() for each in options}) == len(options)


def test_the_split_follows_the_seed_unless_it_has_its_own():
    edges = simulator.network(nodes=100)["edges"]
    free, pinned = networks(edges), networks(edges, split_seed=1)
    split = split_nodes(free, None, 1)
    assert (len(split.train), len(split.validation), len(split.test)) == (48, 12, 40)
    assert sorted([*split.known, *split.test]) == list(range(100))
    assert split_nodes(free, None, 2).test.tolist() != split.test.tolist()
    assert split_nodes(pinned, None, 2).test.tolist() == split.test.tolist()


def test_the_simulator_is_seeded_and_has_the_size_asked_for():
    edges = simulator.network(3, nodes=400, degree=5)["edges"]
    assert edges.equals(simulator.network(3, nodes=400, degree=5)["edges"])
    assert not edges.equals(simulator.network(4, nodes=400, degree=5)["edges"])
    summary = networks(edges).summary()
    assert (summary["nodes"], summary["self_loops"]) == (400, 0)
    assert 1500 < summary["edges"] <= 2100


def test_reading_and_checking_import_no_tensorflow():
    code = (
        "import sys, kerasforecast as kf; from kerasforecast.influence.simulator import network;"
        "model = kf.InfluenceRanker(); data = model.read(network(nodes=30)['edges']); model.check(data);"
        "data.summary(); sys.exit('tensorflow' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
