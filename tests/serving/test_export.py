"""Exporting beside a live version."""

import errno
import os
import resource
import shlex
import shutil
from dataclasses import replace
from functools import partial
from types import SimpleNamespace

import pytest
from click.testing import CliRunner

import kerasforecast
from kerasforecast.cli.export import export as export_command
from kerasforecast.errors import InputError
from kerasforecast.serving import extras
from kerasforecast.serving.config import pin_line
from kerasforecast.serving.export import export
from kerasforecast.serving.signature import Signature, Tensor, breaking_changes
from tests.serving import toys

X = Tensor("float32", [None, 2], "Readings.", columns=["a", "b"])
ID = Tensor("string", [None], ids={"site": ["n", "s"], "mode": ["s"]})
LIVE = Signature({"x": X, "id": ID}, {"y": X})


@pytest.fixture
def live(exported, tmp_path):
    return shutil.copytree(exported.path.parents[1], tmp_path / "my models") / "field"


def contents(folder):
    return {
        path: path.is_file() and path.read_bytes() for path in folder.rglob("*") if path.suffix != ".lock"
    }


@pytest.mark.parametrize(
    ("inputs", "outputs", "change"),
    [
        ({}, {}, None),
        ({"x": replace(X, shape=[None, None])}, {}, None),
        ({"id": replace(ID, ids={"site": ["w", "s", "n"], "mode": ["s"]})}, {}, None),
        ({"id": replace(ID, ids={"site": ["n"], "mode": ["s"]})}, {}, "accepts 1 of its ids for site: 's'"),
        ({"x": replace(X, columns=["b", "a"])}, {}, "had the columns"),
        ({"x": replace(X, dtype="float64")}, {}, "is now float64"),
        ({"x": replace(X, shape=[None, 3])}, {}, "is now float32 [any, 3]"),
        ({"z": X}, {}, "input 'z' is new"),
        ({}, {"y": replace(X, shape=[None, None])}, "output 'y' was"),
        ({}, {"y": replace(X, meaning="Eight steps ahead.", facts=["Eight steps"])}, "now means"),
        ({}, {"z": X}, "one bare output"),
    ],
)
def test_what_breaks_a_client(inputs, outputs, change):
    found = breaking_changes(LIVE, Signature(LIVE.inputs | inputs, LIVE.outputs | outputs))
    assert [change in each for each in found] == ([True] if change else [])


def test_a_breaking_version_needs_leave_and_a_pin_decides_what_is_live(live):
    other, before = toys.line(), contents(live.parent)
    with pytest.raises(InputError, match="(?s)input 'depth' is gone.*`allow_breaking`"):
        export(other, other.example, live, scores={})
    assert contents(live.parent) == before

    config = live.parent / "models.config"
    config.write_text(config.read_text().replace('name: "field"', f'name: "field" {pin_line(1)}'))
    second = export(other, other.example, live, scores={}, allow_breaking=True)
    assert second.version == 2
    assert "pins version 1" in second.notes[-1]
    with pytest.raises(InputError, match="version 1"):
        export(other, other.example, live, scores={})


def test_a_version_from_another_tool_is_protected_too(field, live):
    shutil.rmtree(live / "1" / "assets.extra")
    assert breaking_changes(extras.read(live / "1")[0], Signature.of(field)) == []
    other = toys.line()
    with pytest.raises(InputError, match="'depth' is gone"):
        export(other, other.example, live, scores={})


def test_the_command_shows_both_scores_and_how_to_serve(field, live, monkeypatch):
    estimator = SimpleNamespace(export=partial(export, field, field.example, scores={"mae": 1.25}))
    monkeypatch.setitem(vars(kerasforecast), "load", lambda run: estimator)
    result = CliRunner().invoke(export_command, ["run", "--to", str(live)], catch_exceptions=False)
    lines = [line.strip() for line in result.output.splitlines()]
    assert {"version 2 (new): mae 1.25", "version 1 (live until now): mae 2.5", pin_line(1)} <= set(lines)
    docker, curl = (shlex.split(line) for line in lines if line.startswith(("docker ", "curl ")))
    assert f"{live.parent}:/models:ro" in docker
    assert curl[2:] == [f"@{live / '2' / extras.REQUEST}", "http://127.0.0.1:8501/v1/models/field:predict"]


def test_no_room_for_the_graph_leaves_all_as_it_was(field, live):
    before, limits = contents(live.parent), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (10_000, limits[1]))
    try:
        with pytest.raises(InputError, match="earlier versions are unchanged"):
            export(field, field.example, live, scores={})
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(live.parent) == before


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_fault_at_the_last_moment_leaves_all_as_it_was(field, live, monkeypatch, fault, raised):
    def fail(descriptor):
        raise fault

    before = contents(live.parent)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        export(field, field.example, live, scores={})
    assert contents(live.parent) == before


@pytest.mark.parametrize(
    "facts", [None, ["every hour"]], ids=["facts within the meaning alone", "facts apart"]
)
def test_a_description_may_be_reworded_but_its_facts_may_not_change(facts):
    live = Signature({"x": replace(X, meaning="Readings (every hour).", facts=facts)}, {})
    reworded = replace(X, meaning="The plant's values, taken every hour.", facts=["every hour"])
    assert breaking_changes(live, Signature({"x": reworded}, {})) == []
    daily = replace(X, meaning="Readings (every day).", facts=["every day"])
    assert "now means" in breaking_changes(live, Signature({"x": daily}, {}))[0]
