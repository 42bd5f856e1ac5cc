"""What an export answers and what it refuses, on the runtime that TF Serving is built from."""

import json

import numpy as np
import pytest
import tensorflow as tf
from tensorflow_serving.apis.prediction_log_pb2 import PredictionLog

from kerasforecast.serving import extras, saved_model, verify
from kerasforecast.serving.rest import reply_body, request_body
from kerasforecast.serving.signature import BLANK
from tests.serving.check import assert_reply
from tests.serving.toys import field_request

GOOD = field_request(batch=2, wells=3)
BAD = {
    "a column short": (
        {"readings": GOOD["readings"][..., :1]},
        "readings must be float32 [batch, wells, 2 columns], but its shape is] [2 3 1]",
    ),
    "no batch axis": ({"readings": GOOD["readings"][0]}, "but its shape is] [3 2]"),
    "an axis too many": ({"readings": GOOD["readings"][..., None]}, "but its shape is] [2 3 2 1]"),
    "a scalar": ({"time": np.array(5)}, "time must be int64 [batch]"),
    "a batch that would broadcast": ({"time": GOOD["time"][:1]}, "must agree on the batch axis"),
    "wells that would broadcast": ({"depth": GOOD["depth"][:, :1]}, "must agree on the wells axis"),
    "an unknown id": ({"site": np.array(["north", "west"])}, "west"),
    "an overflow": ({"depth": GOOD["depth"] * 1e38}, "is not finite"),
}


@pytest.fixture(scope="module")
def refusals(exported):
    replies = verify.run(exported.path, [GOOD | change for change, _ in BAD.values()])
    return dict(zip(BAD, replies, strict=True))


@pytest.mark.parametrize("mistake", BAD)
def test_a_wrong_request_gets_a_message(refusals, mistake):
    assert BAD[mistake][1] in refusals[mistake]


def test_other_sizes_than_the_examples_match_predict(field, exported):
    requests = [field_request(batch=4, wells=7), field_request(batch=1, wells=1)]
    for got, request in zip(verify.run(exported.path, requests), requests, strict=True):
        assert_reply(got, field, request)


def test_the_signature_declares_names_types_and_shapes(exported):
    signature = saved_model.read_signature(exported.path)
    assert {name: each.layout() for name, each in (signature.inputs | signature.outputs).items()} == {
        "readings": "float32 [any, any, 2]",
        "depth": "float64 [any, any]",
        "time": "int64 [any]",
        "site": "string [any]",
        "mean": "float32 [any, any, 1]",
        "quantiles": "float32 [any, any, 3]",
    }


def test_the_example_request_gets_the_example_reply_in_python_too(exported):
    request = json.loads((exported.path / extras.REQUEST).read_text())
    loaded = tf.saved_model.load(str(exported.path))
    serve = loaded.signatures[request["signature_name"]]
    specs = serve.structured_input_signature[1]
    got = serve(**{name: tf.constant(value, specs[name].dtype) for name, value in request["inputs"].items()})
    expected = json.loads((exported.path / extras.REPLY).read_text())["outputs"]
    assert set(got) == set(expected)
    for name in expected:
        np.testing.assert_allclose(got[name], expected[name], rtol=1e-4)


def test_bodies_follow_the_servers_json_rules():
    request = {"x": np.array([[np.nan, 1]], "float32"), "t": np.array([2**40]), "id": np.array([b"007"])}
    assert json.dumps(request_body(request)["inputs"]) == (
        '{"x": [[NaN, 1.0]], "t": [1099511627776], "id": ["007"]}'
    )
    assert json.dumps(request_body(request, BLANK)["inputs"]["x"], allow_nan=False) == "[[-1e+30, 1.0]]"
    assert reply_body({"y": np.array([1.5])}) == {"outputs": [1.5]}


def test_the_description_gives_column_order_and_keeps_names_on_their_line(exported):
    lines = (exported.path / extras.DESCRIPTION).read_text(encoding="utf-8").splitlines()
    assert "  readings: float32 [batch, wells, 2 columns]" in lines
    assert r'    Last axis, in order: ["oil", "=1+1\n\"water\""]' in lines


def test_the_warmup_file_holds_a_real_prediction_log(field, exported):
    (record,) = tf.data.TFRecordDataset(str(exported.path / extras.WARMUP)).as_numpy_iterator()
    request = PredictionLog.FromString(record).predict_log.request
    assert (request.model_spec.name, request.model_spec.signature_name) == ("field", "serving_default")
    assert set(request.inputs) == set(field.example)
    shown = json.loads((exported.path / extras.REQUEST).read_text())["inputs"]
    for name, value in field.example.items():
        got, wanted = (
            tf.make_ndarray(request.inputs[name]),
            tf.constant(shown[name], tf.as_dtype(value.dtype)).numpy(),
        )
        np.testing.assert_array_equal(got, wanted, strict=True)
