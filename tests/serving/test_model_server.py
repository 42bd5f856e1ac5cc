"""The real server, where it is installed."""

import json
import shutil
import socket
import subprocess
import time
import urllib.error
import urllib.request

import numpy as np
import pytest

from kerasforecast.serving import extras

SERVER = shutil.which("tensorflow_model_server")
pytestmark = pytest.mark.skipif(not SERVER, reason="tensorflow_model_server is not on PATH")


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


def post(url, body):
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(url, json.dumps(body).encode(), timeout=30) as response:
        return json.load(response)


def first_reply(url, body):
    for _ in range(120):
        try:
            return post(url, body)
        except OSError:
            time.sleep(0.5)
    return post(url, body)


@pytest.fixture
def url(exported, tmp_path):
    root, config, port = exported.path.parents[1], tmp_path / "models.config", free_port()
    config.write_text((root / "models.config").read_text().replace('"/models/', f'"{root}/'))
    flags = [f"--port={free_port()}", f"--rest_api_port={port}", f"--model_config_file={config}"]
    with subprocess.Popen([SERVER, *flags, "--enable_batching"]) as server:
        yield f"http://127.0.0.1:{port}/v1/models/field:predict"
        server.kill()


def test_both_rest_forms_and_a_wrong_shape(exported, url):
    body = json.loads((exported.path / extras.REQUEST).read_text())
    expected = json.loads((exported.path / extras.REPLY).read_text())["outputs"]
    columns = first_reply(url, body)["outputs"]
    (row,) = post(url, {"instances": [{name: value[0] for name, value in body["inputs"].items()}]})[
        "predictions"
    ]
    for name, value in expected.items():
        np.testing.assert_allclose(columns[name], value, rtol=1e-4)
        np.testing.assert_allclose(row[name], value[0], rtol=1e-4)

    with pytest.raises(urllib.error.HTTPError) as refused:
        post(url, {"inputs": body["inputs"] | {"depth": [[1.0]]}})
    assert refused.value.code == 400
    assert "must agree on the wells axis" in json.load(refused.value)["error"]
