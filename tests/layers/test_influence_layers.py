import keras
import numpy as np
import pytest
import tensorflow as tf
from scipy.special import softmax

from kerasforecast.layers.graph.digcn_block import DiGCNBlock
from kerasforecast.layers.graph.graph_filter import GraphFilter
from kerasforecast.layers.graph.heat import Heat
from kerasforecast.layers.graph.heat_fusion import HeatFusion
from kerasforecast.layers.graph.hop_features import HopFeatures
from kerasforecast.layers.graph.hop_interaction import HopInteraction
from kerasforecast.layers.graph.spektral_convolutions import (
    ChebyshevConvolution,
    GraphConvolution,
    SageConvolution,
)
from tests.influence.helpers import random_matrix

A = random_matrix(7, 0.3).toarray().astype("float32")
X = np.random.default_rng(0).normal(size=(7, 3)).astype("float32")


def sparse(dense):
    return tf.sparse.from_dense(np.float32(dense))


def run(layer, inputs):
    """The output and the weights, which are all made random first."""
    inputs = keras.tree.map_structure(lambda x: tf.constant(x) if isinstance(x, np.ndarray) else x, inputs)
    layer(inputs)
    rng = np.random.default_rng(1)
    layer.set_weights([rng.normal(size=weight.shape) / 2 for weight in layer.weights])
    return np.asarray(layer(inputs)), layer.get_weights()


def close(got, expected):
    np.testing.assert_allclose(got, expected, atol=2e-5)


@pytest.mark.parametrize("nodes", [None, 7])
@pytest.mark.parametrize(("over", "axis"), [("channels", 1), ("nodes", 0)])
def test_heat_follows_the_papers_equation(nodes, over, axis):
    got, (wc, bc, wm, bm, wt, bt, q0) = run(Heat(4, nodes, over), [X, sparse(A)])
    topology = A @ wt if nodes else A @ X @ wt
    close(got, softmax(np.tanh(X @ wc + bc) * np.tanh(X @ wm + bm) * (topology + bt), axis) + q0)


@pytest.mark.parametrize("nodes", [None, 7])
def test_a_softmax_over_nodes_stays_within_each_graph(nodes):
    layer = Heat(4, nodes, "nodes")
    alone, _ = run(layer, [X, sparse(A)])
    both = [tf.constant(np.vstack([X, -X])), sparse(np.kron(np.eye(2), A)), tf.repeat([0, 1], 7)]
    close(layer(both)[:7], alone)


@pytest.mark.parametrize("nodes", [None, 7])
def test_every_heat_weight_gets_a_gradient(nodes):
    layer = Heat(4, nodes)
    with tf.GradientTape() as tape:
        loss = tf.reduce_sum(layer([tf.constant(X), sparse(A)])[:, 0])
    assert not layer.q0.numpy().any()
    assert all(np.abs(gradient).max() > 1e-4 for gradient in tape.gradient(loss, layer.trainable_weights))


def test_heat_refuses_a_softmax_that_is_always_one():
    with pytest.raises(ValueError, match="one channel"):
        Heat(1)


def test_fusion():
    got, (alpha, beta) = run(HeatFusion(), [X, X[::-1]])
    close(got, alpha * X + beta * X[::-1])


@pytest.mark.parametrize("units", [5, 70])
def test_digcn_block(units):
    first, second = A / 2, A.T / 3
    got, (kernel, bias) = run(DiGCNBlock(units, "relu"), [X, sparse(first), sparse(second)])
    w0, w1, w2 = np.split(kernel, 3, axis=1)
    close(got, np.maximum(X @ w0 + first @ X @ w1 + second @ X @ w2 + bias, 0))


def test_hop_features():
    close(run(HopFeatures(2), [X, sparse(A)])[0], np.stack([X, A @ X, A @ A @ X], axis=1))


def test_hop_interaction():
    hops, layer = np.stack([X, A @ X, -X], axis=1), HopInteraction(4, heads=2, rounds=1)
    got, _ = run(layer, hops)
    wq, bq, wk, bk, wv, bv, wo, bo = layer.attentions[0].get_weights()
    kernel, bias = layer.encoder.get_weights()
    hidden = hops @ kernel + bias + layer.embedding.numpy()
    q, k, v = (np.einsum("nhf,fad->nahd", hidden, w) + b[:, None] for w, b in ((wq, bq), (wk, bk), (wv, bv)))
    hidden += np.einsum("nahd,adf->nhf", softmax(q @ k.swapaxes(2, 3) / np.sqrt(2), -1) @ v, wo) + bo
    hidden = (hidden - hidden.mean(-1, keepdims=True)) / np.sqrt(hidden.var(-1, keepdims=True) + 1e-3)
    gamma, beta = layer.norms[0].get_weights()
    close(got, (gamma * hidden + beta).mean(axis=1))


def normalised(matrix):
    degree = np.maximum(matrix.sum(axis=1), 1)
    return matrix / np.sqrt(np.outer(degree, degree))


def test_gcn():
    got, (kernel, bias) = run(GraphConvolution(4), [X, GraphFilter("gcn")(sparse(A))])
    close(got, normalised(A + A.T + np.eye(7)) @ X @ kernel + bias)


def test_chebnet():
    got, (kernel, bias) = run(ChebyshevConvolution(4, K=3), [X, GraphFilter("chebyshev")(sparse(A))])
    scaled = -normalised(A + A.T)
    close(got, X @ kernel[0] + scaled @ X @ kernel[1] + (2 * scaled @ scaled @ X - X) @ kernel[2] + bias)


def test_sage_averages_over_in_neighbours():
    got, (kernel, bias) = run(SageConvolution(4), [X, sparse(A)])
    incoming = A.T + np.eye(7)
    expected = np.hstack([X, incoming @ X / incoming.sum(axis=1, keepdims=True)]) @ kernel + bias
    close(got, expected / np.linalg.norm(expected, axis=1, keepdims=True))
