import keras
import numpy as np
import pytest
import tensorflow as tf

from kerasforecast.layers.graph.degree_centrality import DegreeCentrality
from kerasforecast.layers.graph.gated_graph import GatedGraph
from kerasforecast.layers.graph.local_global_fusion import LocalGlobalFusion
from kerasforecast.layers.graph.open_edges import OpenEdges
from kerasforecast.layers.graph.residual_gat import ResidualGAT
from kerasforecast.layers.recipe.injection_support import NEW_EDGE_LAG, TIME_CONSTANTS, InjectionSupport
from kerasforecast.layers.sequence.last_step_attention import LastStepAttention
from kerasforecast.wells.assembly.link_ids import LinkIds


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape).astype("float32")


@pytest.mark.parametrize("make", [lambda: ResidualGAT(2), lambda: GatedGraph(4, 2)])
def test_an_injector_moves_its_own_producers_and_not_the_reverse(make):
    layer, x, edges = make(), noise(4, 4), np.array([[0, 1], [0, 2]], "int32")

    def moved(node):
        changed = x + np.eye(4, dtype="float32")[:, [node]]
        return np.flatnonzero(np.abs(layer([changed, edges]) - layer([x, edges])).max(axis=1) > 1e-6).tolist()

    assert moved(0) == [0, 1, 2]
    assert moved(1) == [1]


def test_a_residual_block_with_no_weights_is_the_identity():
    layer, inputs = ResidualGAT(2), [noise(1, 3, 4), np.array([[0, 1]], "int32")]
    layer(inputs)
    layer.set_weights([np.zeros_like(weights) for weights in layer.get_weights()])
    np.testing.assert_array_equal(layer(inputs), inputs[0])


def test_an_idle_injector_has_no_edge_that_month():
    pairs = np.array([[[0, 2], [1, 2]], [[1, 0], [-1, -1]]], "int32")
    sending = np.array([[[1, 0], [0, 1], [0, 0]], [[0, 0], [1, 1], [0, 0]]], "float32")
    receiving = np.array([[[0, 0], [0, 0], [1, 1]], [[1, 0], [0, 0], [1, 1]]], "float32")
    edges, distance = OpenEdges()([pairs, np.array([[10.0, 20.0], [30.0, 0.0]]), sending, receiving])
    assert edges.numpy().tolist() == [[0, 4], [3, 5], [8, 6]]  # (sample * 3 + well) * 2 + month
    assert distance.numpy().tolist() == [10, 20, 30]


@pytest.mark.parametrize("pair", [[0, 3], [-1, 0], [-2, -2]])
def test_an_edge_cannot_leave_its_sample(pair):
    ones = np.ones((2, 3, 1), "float32")
    with pytest.raises(tf.errors.InvalidArgumentError, match="its own sample"):
        OpenEdges()([np.array([[pair], [[0, 1]]], "int32"), np.ones((2, 1)), ones, ones])


def test_degree_centrality_counts_both_directions_among_those_present():
    present = np.array([[1, 1, 1, 0], [1, 1, 0, 0]], "float32")
    edges = np.array([[0, 1], [0, 2], [2, 2], [4, 5]], "int32")
    np.testing.assert_allclose(DegreeCentrality()([present, edges])[..., 0], [[1, 0.5, 0.5, 0], [1, 1, 0, 0]])


def test_fusion_takes_the_mean_of_one_samples_active_nodes():
    x = np.array([[[2.0], [4.0], [99.0]], [[7.0], [0.0], [0.0]]])
    layer, inputs = LocalGlobalFusion(1), [x, np.ones((2, 3, 1)), np.array([[1.0, 1, 0], [1, 0, 0]])]
    layer(inputs)
    layer.set_weights([np.array([[10.0]]), np.array([[2.0]]), np.array([0.5])])
    np.testing.assert_allclose(layer(inputs)[..., 0], [[32.5] * 3, [72.5] * 3])


def test_attention_is_the_last_row_of_keras_multi_head_attention():
    x, present = noise(2, 5, 4), np.array([[1, 1, 1, 1, 1], [0, 0, 1, 0, 1]], "float32")
    ours = LastStepAttention(6, heads=3)
    output = ours([x, present])
    theirs = keras.layers.MultiHeadAttention(3, 2, use_bias=False, output_shape=6)
    theirs(x, x)
    theirs.set_weights([*(part.reshape(4, 3, 2) for part in ours.get_weights()), np.eye(6).reshape(3, 2, 6)])
    np.testing.assert_allclose(output, theirs(x, x, attention_mask=present[:, None] > 0)[:, -1], atol=1e-5)


@pytest.mark.parametrize("positions", [False, True])
def test_only_positions_tell_the_earlier_months_apart(positions):
    layer, x, present = LastStepAttention(6, positions=positions), noise(1, 4, 3), np.ones((1, 4))
    assert np.allclose(layer([x, present]), layer([x[:, [2, 0, 1, 3]], present]), atol=1e-6) != positions


def test_support_adds_up_lagged_injection():
    rates = np.array([[[1, 3, 3, 0], [2, 2, 0, 0], [0, 0, 0, 0]]], "float32")
    inputs = [
        rates,
        np.array([[[0, 2], [1, 2]]], "int32"),
        np.array([[0, -1]], "int32"),
        np.array([[9.0, 1.0]]),
    ]
    layer = InjectionSupport(1)
    layer(inputs)
    layer.set_weights([np.array([[0, 0.5, 0, 0, 0]]), np.array([0.6]), np.array([0.2])])

    def lag(rate, months):
        filtered = [rate[0]]
        for value in rate[1:]:
            filtered.append(value + (filtered[-1] - value) * np.exp(-1 / months))
        return np.array(filtered)

    new = 0.2 * np.exp(-1) * lag(rates[0, 1], TIME_CONSTANTS[NEW_EDGE_LAG])
    expected = [np.ones(4), np.ones(4), 0.4 + 0.5 * lag(rates[0, 0], TIME_CONSTANTS[1]) + new]
    np.testing.assert_allclose(layer(inputs)[0], expected, rtol=1e-5)


def test_links_are_known_by_their_wells_names_wherever_those_stand():
    layer = LinkIds(["I1", "I2", "P1"], [[0, 2], [1, 2]])
    names = tf.constant([["P1", "I2", "I1", ""], ["I1", "P1", "", "I2"]])
    links = np.array([[[1, 0], [2, 0], [2, 3]], [[0, 1], [1, 0], [3, 1]]], "int32")
    assert layer([names, links]).numpy().tolist() == [[1, 0, -1], [0, -1, 1]]
