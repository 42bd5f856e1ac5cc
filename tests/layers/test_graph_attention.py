import keras
import numpy as np
import pytest
import tensorflow as tf
from spektral.layers import GATConv

from kerasforecast.layers.graph.graph_attention import GraphAttention

EDGES = np.array([[0, 1], [0, 2], [2, 2], [3, 2]])
X = np.random.default_rng(0).normal(size=(5, 4)).astype("float32")


def sparse(edges):
    return tf.SparseTensor(edges, tf.ones(len(edges)), (5, 5))


@pytest.mark.parametrize("loops", [True, False])
@pytest.mark.parametrize("concat", [True, False])
def test_without_distances_it_is_spektrals_layer(loops, concat):
    ours = GraphAttention(3, 2, add_self_loops=loops, concat_heads=concat, bias_initializer="ones")
    from_list = ours([X, EDGES])
    theirs = GATConv(3, 2, dropout_rate=0.0, add_self_loops=loops, concat_heads=concat)
    theirs.build([X.shape, (5, 5)])
    theirs.set_weights(ours.get_weights())
    expected = theirs.call([tf.constant(X), sparse(EDGES)])
    np.testing.assert_allclose(from_list, expected, atol=1e-5)
    np.testing.assert_allclose(ours([tf.constant(X), sparse(EDGES)]), expected, atol=1e-5)


def test_distance_enters_the_logit():
    layer = GraphAttention(1, kernel_initializer="ones", attn_kernel_initializer="zeros")
    inputs = [np.array([[10.0], [20.0], [0.0]]), np.array([[0, 2], [1, 2]]), np.log([2.0, 4.0])]
    layer(inputs)
    layer.distance_kernel.assign([-1.0])
    np.testing.assert_allclose(layer(inputs)[:, 0], [10, 20, (10 / 2 + 20 / 4) / 1.75], rtol=1e-5)


def test_a_dense_matrix_is_refused():
    with pytest.raises(ValueError, match="edge list or a sparse matrix"):
        GraphAttention(2)([X, np.eye(5, dtype="float32")])


def test_it_reloads_with_its_settings(tmp_path):
    inputs = [keras.Input((4,)), keras.Input((2,), dtype="int32"), keras.Input(())]
    model = keras.Model(inputs, GraphAttention(3, 2, add_self_loops=False, activation="elu")(inputs))
    model.layers[-1].distance_kernel.assign([0.5, -1.0])
    model.save(tmp_path / "model.keras")
    data = [X, EDGES, np.arange(4.0)]
    np.testing.assert_array_equal(keras.saving.load_model(tmp_path / "model.keras")(data), model(data))
