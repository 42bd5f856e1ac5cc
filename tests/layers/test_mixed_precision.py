"""Every layer and network under `mixed_bfloat16`, against itself in float32."""

import keras
import numpy as np
import pytest
import tensorflow as tf

import kerasforecast.wells.assembly  # noqa: F401
from kerasforecast.layers.precision import FullPrecisionLayer
from kerasforecast.models import WellShape
from kerasforecast.models.registry import registry

NODES = 1200  # A hub joins them all, and a running sum in bfloat16 stops growing after 256 terms.
SPOKES = [(0, node) for node in range(1, NODES)]
EDGES = tf.constant(SPOKES + [(node, hub) for hub, node in SPOKES])
MATRIX = tf.SparseTensor(tf.cast(EDGES, tf.int64), tf.ones(len(EDGES)), (NODES, NODES))
MEAN = MATRIX / NODES


def values(*shape):
    return tf.constant(np.random.default_rng(shape).uniform(size=shape), tf.float32)


X = values(NODES, 4)
LINKS = tf.constant([[[0, 1], [2, 1], [-1, -1]]])
# By layer: the arguments that make it, and those that it is called with.
LAYERS = {
    "BahdanauAttention": ({"units": 4}, values(2, 3), values(2, 5, 4)),
    "ChebyshevConvolution": ({"channels": 4, "K": 3}, [X, MEAN]),
    "Decoder": ({"steps": 2, "width": 2, "fed_back": 1}, values(2, 5, 4), [values(2, 4)] * 2),
    "DegreeCentrality": ({}, [tf.ones((1, NODES)), EDGES]),
    "DiGCNBlock": ({"units": 4}, [X, MEAN, MEAN]),
    "DualSqueezeExcite": ({"ratio": 1}, values(2, NODES, 4)),
    "EachNode": ({}, values(2, 3, 5, 4)),
    "GatedGraph": ({"channels": 4, "n_layers": 1}, [X / NODES, EDGES]),
    "GraphAttention": ({"channels": 2, "attn_heads": 2}, [X, MATRIX]),
    "GraphConvolution": ({"channels": 4}, [X, MEAN]),
    "Heat": ({"softmax_over": "nodes"}, [X, MEAN, tf.zeros(NODES, tf.int32)]),
    "HeatFusion": ({}, [X, X]),
    "HopFeatures": ({"hops": 2}, [X, MEAN]),
    "HopInteraction": ({"units": 8, "rounds": 1}, values(3, 5, 4)),
    "LastStepAttention": ({"units": 6, "positions": True}, [values(1, 3, 4), tf.constant([[0.0, 1, 1]])]),
    "LocalGlobalFusion": ({"units": 4}, [X[None], X[None], tf.ones((1, NODES))]),
    "OpenEdges": ({}, [LINKS, values(1, 3), tf.ones((1, 3, 2)), tf.ones((1, 3, 2))]),
    "ResidualGAT": ({"heads": 2}, [X, EDGES, values(len(EDGES))]),
    "SageConvolution": ({"channels": 4}, [X, MATRIX]),
    "SqueezeExcite": ({"ratio": 1}, values(2, NODES, 4), tf.ones((2, NODES))),
}
REGISTERED = {
    name.removeprefix("kerasforecast>"): kind
    for name, kind in keras.saving.get_custom_objects().items()
    if name.startswith("kerasforecast>")
}


@pytest.fixture(autouse=True)
def float32_afterwards():
    yield
    keras.config.set_dtype_policy("float32")


def assert_near(found, expected):
    for low, full in zip(keras.tree.flatten(found), keras.tree.flatten(expected), strict=True):
        assert np.any(full)
        np.testing.assert_allclose(tf.cast(low, full.dtype), full, atol=0.04 * np.abs(full).max())


@pytest.mark.parametrize(
    "name", [name for name, kind in REGISTERED.items() if not issubclass(kind, FullPrecisionLayer)]
)
def test_a_layer_follows_its_own_policy(name):
    def run(policy, others):
        keras.config.set_dtype_policy(others)
        keras.utils.set_random_seed(0)
        arguments, *inputs = LAYERS[name]
        wrapped = [keras.layers.GRU(4, dtype=policy)] if name == "EachNode" else []
        layer = REGISTERED[name](*wrapped, **arguments, dtype=policy)
        outputs = layer(*inputs)
        assert {each.dtype_policy.name for each in layer._flatten_layers()} == {policy}
        assert {y.dtype.name for y in keras.tree.flatten(outputs)} - {"int32"} == {layer.compute_dtype}
        return outputs

    assert_near(run("mixed_bfloat16", others="float32"), run("float32", others="mixed_bfloat16"))


def test_the_users_units_keep_their_digits():
    keras.config.set_dtype_policy("mixed_bfloat16")
    scaled = REGISTERED["FeatureScale"](mean=[1000.0], gain=[2.0])(tf.constant([[1001.25]]))
    assert scaled.numpy().tolist() == [[2.5]]


RING = tf.SparseTensor([[node, (node + 1) % 5] for node in range(5)], [1.0] * 5, (5, 5))
INPUTS = {
    "window": values(2, 4, 3),
    "future": values(2, 2, 1),
    "teacher": values(2, 2, 1),
    "history": values(1, 3, 4, 5),
    "present": tf.ones((1, 3, 4)),
    "summary": values(1, 3, 2),
    "ahead": values(1, 3, 2, 1),
    "links": LINKS,
    "distance": values(1, 3),
    "sending": tf.ones((1, 3, 2)),
    "receiving": tf.ones((1, 3, 2)),
    "features": values(5, 3),
    "graph": tf.zeros(5, tf.int32),
    **dict.fromkeys(["edges", "first_order", "second_order"], RING),
}
SHAPES = {
    "sensors": {"window": 4, "channels": 3, "horizon": 2, "future": 1},
    "wells": {"shape": WellShape(4, 5, horizon=2, summary=2, ahead=1, graphs=2)},
    "influence": {"features": 3},
}
SETTINGS = {"depth": 1, "gat_layers": 1, "rounds": 1, "hidden": 0, "teacher_forcing": 0.5}


@pytest.mark.parametrize(("task", "name"), [(task, name) for task in SHAPES for name in registry(task)])
def test_a_network_trains_and_reloads(task, name, tmp_path):
    def build(policy):
        keras.config.set_dtype_policy(policy)
        keras.utils.set_random_seed(0)
        spec = registry(task)[name]
        return spec.build(**SHAPES[task], **{key: SETTINGS.get(key, v) for key, v in spec.settings.items()})

    full, network = build("float32"), build("mixed_bfloat16")
    x = {key: INPUTS[key] for key in network.input}
    before = network(x)
    assert before.dtype == tf.bfloat16
    assert_near(before, full(x))

    network.compile(keras.optimizers.SGD(0.01), "mse")
    network.train_on_batch(x, tf.fill(before.shape, 10.0))
    after = network(x)
    assert tf.reduce_mean(after - before) > 0

    network.save(tmp_path / "model.keras")
    keras.config.set_dtype_policy("float32")
    loaded = keras.saving.load_model(tmp_path / "model.keras", compile=False)
    assert tf.reduce_all(loaded(x) == after)
