"""Numbering, `models.config`, and what is left after a fault. No real model is needed for these."""

import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from google.protobuf import text_format
from hypothesis import given, settings
from hypothesis import strategies as st
from tensorflow_serving.config.model_server_config_pb2 import ModelServerConfig

from kerasforecast.errors import InputError
from kerasforecast.serving.config import ModelsConfig
from kerasforecast.serving.versions import MANIFEST, Versions

BY_HAND = """\
# model_config_list { in a comment
model_config_list: {  # mine
  config { name: "other" base_path: "s3://bucket/other" version_labels { key: "stable" value: 4 } }
  config {
    name: 'pump' base_path: '/models/pump' model_platform: 'tensorflow'
    model_version_policy { specific { versions: 1 } }
  }
}
"""


def publish(folder):
    versions = Versions(folder)
    with versions.draft() as draft:
        (draft / "saved_model.pb").touch()
        (draft / MANIFEST).parent.mkdir()
        (draft / MANIFEST).touch()
        return versions.publish(draft)


def as_the_server_reads(text):
    return {each.name: each for each in text_format.Parse(text, ModelServerConfig()).model_config_list.config}


def test_a_number_is_not_reused_after_a_deletion(tmp_path):
    assert [publish(tmp_path / "pump") for _ in range(2)] == [1, 2]
    shutil.rmtree(tmp_path / "pump" / "2")
    assert publish(tmp_path / "pump") == 3
    shutil.rmtree(tmp_path / "pump")
    assert ModelsConfig(tmp_path).orphans() == ["pump"]
    assert publish(tmp_path / "pump") == 4


def test_exports_at_once_all_get_a_number_and_an_entry(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        numbers = list(pool.map(publish, [tmp_path / name for name in "abababab"]))
    assert sorted(numbers[::2]) == sorted(numbers[1::2]) == [1, 2, 3, 4]
    assert set(ModelsConfig(tmp_path).entries) == {"a", "b"}


def test_a_kill_leaves_no_version_and_blocks_no_later_export(tmp_path):
    publish(tmp_path / "pump")
    script = (
        "import sys; from kerasforecast.serving.versions import Versions\n"
        "with Versions(sys.argv[1]).draft() as draft:\n"
        "    (draft / 'half').touch(); print(flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, tmp_path / "pump"], **pipes) as process:
        assert process.stdout.readline()
        process.kill()
    assert list(Versions(tmp_path / "pump").existing()) == [1]
    assert publish(tmp_path / "pump") == 2
    assert not list(tmp_path.rglob("half"))


def test_edits_and_pins_survive_an_export(tmp_path):
    (tmp_path / "models.config").write_text(BY_HAND)
    for name in ("pump", "pump", "fan"):
        publish(tmp_path / name)
    text = (tmp_path / "models.config").read_text()
    assert text.endswith(BY_HAND[BY_HAND.index("  # mine") :])
    assert Versions(tmp_path / "pump").live(ModelsConfig(tmp_path)) == 1
    models = as_the_server_reads(text)
    assert set(models) == {"other", "pump", "fan"}
    assert (models["fan"].base_path, models["fan"].model_platform) == ("/models/fan", "tensorflow")
    assert models["pump"].model_version_policy.specific.versions == [1]


def test_a_deleted_config_is_written_anew_with_every_model(tmp_path):
    publish(tmp_path / "pump")
    (tmp_path / "models.config").unlink()
    (tmp_path / "photos" / "2024").mkdir(parents=True)
    publish(tmp_path / "fan")
    assert set(as_the_server_reads((tmp_path / "models.config").read_text())) == {"pump", "fan"}


def test_a_broken_config_is_named_and_kept(tmp_path):
    (tmp_path / "models.config").write_text("model_config_list { config { name: ")
    with pytest.raises(InputError, match="models.config cannot be read"):
        publish(tmp_path / "pump")
    assert (tmp_path / "models.config").read_text() == "model_config_list { config { name: "
    assert not (tmp_path / "pump").exists()


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.lists(st.text("a\"'\\\n{}#<: 炉я", min_size=1), min_size=2, max_size=2, unique=True))
def test_any_name_stays_text(tmp_path_factory, names):
    root = tmp_path_factory.mktemp("models")
    for name in names:
        publish(root / name)
    models = as_the_server_reads((root / "models.config").read_text(encoding="utf-8"))
    assert {name: each.base_path for name, each in models.items()} == {n: f"/models/{n}" for n in names}


@pytest.mark.parametrize(
    ("to", "cause"),
    [
        ("pump/1", "not to a version"),
        ("pump/2", "not to a version"),
        (".", "folder for all models"),
        ("saved_models", "folder for all models"),
        ("models.config", "is a file"),
        ("photos", "holds no SavedModel"),
    ],
)
def test_a_wrong_destination_is_refused(tmp_path, to, cause):
    publish(tmp_path / "pump")
    (tmp_path / "photos" / "2024").mkdir(parents=True)
    with pytest.raises(InputError, match=cause):
        Versions(tmp_path / to)
