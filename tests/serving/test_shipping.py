"""Exports of each task's stored run: what they hold, padded requests, and clients with strict JSON."""

import json
import re
import shutil
import subprocess
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import tensorflow as tf

import kerasforecast as kf
from kerasforecast.runs import run_folder
from kerasforecast.serving import extras, verify
from kerasforecast.serving.made_up import made_up
from kerasforecast.serving.padding import padded_axes
from kerasforecast.serving.rest import reply_body
from kerasforecast.serving.signature import BLANK, Tensor
from tests.serving.check import assert_same, padded_batch, padded_outcomes

ROOT = Path(__file__).parents[2]
STORED = ROOT / "tests/stored/format-2"  # its examples are real rows
NEWEST = ROOT / f"tests/stored/format-{run_folder.FORMAT}"
TASKS = ["sensors", "wells", "influence"]


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    @cache
    def of(task, stored=STORED):
        model = kf.load(stored / task / "run")
        predictor = model.trained_.predictor
        request = predictor.request(*model._read_new(stored / task / "input.csv", {}))
        version = model.export(tmp_path_factory.mktemp("models") / task).path
        return SimpleNamespace(model=model, trained=model.trained_, request=request, version=version)

    return of


def strict(text):
    return json.loads(text, parse_constant=lambda word: pytest.fail(f"{word} is not JSON"))


def assert_holds_nothing_of(real, invented):
    for name, values in real.items():
        assert np.shape(invented[name]) == values.shape
        if values.dtype.kind == "f":
            assert not np.isin(
                values[np.nan_to_num(values) != 0], np.array(invented[name], values.dtype)
            ).any()
        elif values.dtype.kind in "OU":
            assert set(np.ravel(invented[name])) == {""}
        elif name in ("links", "edges"):
            assert not np.array_equal(invented[name], values)


@pytest.mark.parametrize("task", TASKS)
def test_an_export_is_strict_json_and_holds_no_real_request(shipped, task):
    case = shipped(task)
    files = {path.name: strict(path.read_text("utf-8")) for path in case.version.rglob("*.json")}
    assert len(files) == 3 and files["signature.json"]["blank"] == BLANK
    assert_holds_nothing_of(case.model.example_, files["example_request.json"]["inputs"])
    (record,) = tf.data.TFRecordDataset(str(case.version / extras.WARMUP)).as_numpy_iterator()
    for values in case.model.example_.values():
        if values.dtype.kind == "f":
            assert not any(value.tobytes() in record for value in values[np.nan_to_num(values) != 0])


def test_the_readme_says_which_names_the_model_must_hold(shipped):
    case = shipped("wells")
    count = len(case.trained.predictor.schema.wells) + 1
    assert f'The {count} ids accepted for "well"' in (case.version / extras.DESCRIPTION).read_text()


@pytest.mark.parametrize("task", ["sensors", "wells"])
def test_a_run_is_saved_without_real_rows(shipped, task, tmp_path):
    model = shipped(task).model
    assert_holds_nothing_of(model.example_, np.load(model.save(tmp_path / "run") / "example.npz"))


def test_a_made_up_request_still_exercises_the_network(shipped):
    """Otherwise verifying with it would prove nothing."""
    case = shipped("sensors", NEWEST)
    request = made_up(case.model.example_, case.trained.predictor.tensor_docs())
    network = case.model.keras_model.get_layer("forecaster").get_layer("network")
    before, weights = case.trained.predictor.run(request)["forecast"], network.get_weights()
    network.set_weights([weight * 1.5 for weight in weights])
    after = case.trained.predictor.run(request)["forecast"]
    network.set_weights(weights)
    assert np.abs(after - before).max() > verify.TOLERANCE * np.abs(before).max()


def test_a_model_of_one_graph_is_exported_without_an_example(tmp_path):
    model = kf.InfluenceRanker(recipe="paper", model="gcn", epochs=1).fit(STORED / "influence/input.csv")
    version = model.export(tmp_path / "model").path
    assert {path.name for path in (version / "assets.extra").iterdir()} == {"README.txt", "signature.json"}


def test_a_blank_may_be_sent_as_a_number(shipped):
    case = shipped("wells")
    blank = case.request | {"history": case.request["history"].copy()}
    blank["history"][0, :, -1] = np.nan
    as_number = {**blank, "history": np.nan_to_num(blank["history"], nan=BLANK)}
    whole, with_nan, with_number = verify.run(case.version, [case.request, blank, as_number])
    assert np.array_equal(with_number["forecast"], with_nan["forecast"])
    assert not np.array_equal(with_number["forecast"], whole["forecast"])


def test_padded_wells_are_refused_unless_they_are_idle(shipped):
    case = shipped("wells", NEWEST)
    field, by_well = (
        case.request,
        [name for name in ("history", "well", "static", "plan") if name in case.request],
    )
    larger = field | {name: np.concatenate([field[name]] * 3, axis=1) for name in by_well}
    linked = field | {name: np.concatenate([field[name]] * 2, axis=1) for name in ("links", "distance")}

    def beginning(value, name):
        request = {key: field[key].copy() for key in field}
        request["history"].flat[0], request["well"].flat[0] = value, name
        return request

    name = field["well"].flat[0]
    firsts = [(100.0, name), (100.5, ""), (0.0, name), (np.nan, ""), (0.0, "")]
    pairs = [(beginning(*first), larger) for first in firsts]
    outcomes = padded_outcomes(case.version, case.trained, *pairs, (field, linked), (larger, larger))
    assert outcomes == ["refused", "refused", "refused", "right", "right", "refused", "right"]


def test_padded_graphs_get_the_right_answer(shipped):
    case = shipped("influence")
    small, large = case.model.example_, case.request
    assert small["features"].shape[1] < large["features"].shape[1]
    assert padded_outcomes(case.version, case.trained, (small, large), (large, small)) == ["right", "right"]


def test_a_short_window_is_refused_though_padding_gives_it_the_right_shape(shipped):
    case = shipped("sensors")
    whole = case.request
    short = whole | {"readings": whole["readings"][:, 1:]}
    assert "padded along its steps axis" in verify.run(case.version, [padded_batch(short, whole)])[0]
    stopped = whole | {"readings": whole["readings"].copy()}
    stopped["readings"][0, 0, 0] = stopped["readings"][0, -1] = 0
    assert padded_outcomes(case.version, case.trained, (whole, whole), (stopped, whole)) == ["right", "right"]


@pytest.mark.parametrize("name", ["known", "times"])
def test_a_padded_plan_or_calendar_is_noticed(name):
    whole = {
        "readings": np.arange(12.0).reshape(1, 4, 3) + 0.5,
        "known": np.arange(6.0).reshape(1, 2, 3) + 0.5,
        "times": 60 * np.arange(6)[None],
    }
    expected = {key: Tensor(str(x.dtype), [None, *x.shape[1:]]) for key, x in whole.items()}

    def noticed(request):
        batch = {key: tf.constant(x) for key, x in padded_batch(request, whole).items()}
        return any(padded for _, padded in padded_axes(batch, expected))

    assert noticed(whole | {name: whole[name][:, :-1]})
    assert not noticed(whole)


@pytest.mark.skipif(not shutil.which("node"), reason="node is not on PATH")
def test_the_manuals_javascript_client(shipped, tmp_path):
    case, received = shipped("sensors"), []

    class Server(BaseHTTPRequestHandler):
        """Stands in for TF Serving's REST API, in front of the C++ loader."""

        def do_POST(self):
            body = strict(self.rfile.read(int(self.headers["Content-Length"])))
            received.append((self.path, body["inputs"]))
            (outputs,) = verify.run(case.version, [body["inputs"]])
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(reply_body(outputs), allow_nan=False).encode())

    (code,) = re.findall(r"```js\n(.*?)```", (ROOT / "docs/serving.md").read_text("utf-8"), re.S)
    (tmp_path / "client.mjs").write_text(code, "utf-8")
    with HTTPServer(("127.0.0.1", 0), Server) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/v1/models/sensors"
        done = subprocess.run(
            ["node", tmp_path / "client.mjs", case.version, url], capture_output=True, text=True, timeout=120
        )
    assert done.returncode == 0, done.stderr

    ((path, inputs),) = received
    assert path == "/v1/models/sensors:predict" and inputs["readings"][0][-1][0] == BLANK
    request = {name: np.array(values) for name, values in inputs.items()}
    request["readings"][request["readings"] == BLANK] = np.nan
    assert_same(np.array(strict(done.stdout)), case.trained.predictor.run(request)["forecast"][0])
