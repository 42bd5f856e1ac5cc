"""The manual's examples, the training scripts and the studies' quick modes run."""

import json
import re
import runpy
import shlex
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pandas as pd
import pytest

import kerasforecast as kf
from tests.sensors.plants import plant

ROOT = Path(__file__).parents[1]
TASKS = ["sensors", "wells", "influence"]
pytestmark = pytest.mark.usefixtures("briefly")


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(script, *words, monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(script), *words])
    monkeypatch.syspath_prepend(script.parent)
    runpy.run_path(str(script), run_name="__main__")


def commands(page):
    text = page.read_text(encoding="utf-8").replace("\\\n", "")
    return [shlex.split(line, comments=True) for line in re.findall(r"^ *kerasforecast (.*)", text, re.M)]


@pytest.mark.parametrize(
    "page", [*TASKS, *(f"models/{task}" for task in TASKS), "tuning", "own-network", "seeds"]
)
def test_python_examples(page):
    examples = re.findall(
        r"```python\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(encoding="utf-8"), re.S
    )
    assert examples
    exec("\n".join(examples), {})


def test_the_serving_example(monkeypatch):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/serving.md").read_text("utf-8"), re.S)
    stored, sent = ROOT / "tests/stored/format-1/sensors", []
    shutil.copytree(stored / "run", "run")

    def post(url, data):
        sent.append(json.loads(data))
        return SimpleNamespace(json=lambda: {"outputs": {"forecast": []}})

    monkeypatch.setitem(sys.modules, "requests", SimpleNamespace(post=post))
    exec(example, {"table": stored / "input.csv"})
    assert set(sent[0]["inputs"]) == set(kf.load("run").keras_model.input)


def test_the_readmes_commands(cli):
    plant(200).rename(columns={"y": "temperature"}).to_csv("plant.csv", index=False)
    for words in commands(ROOT / "README.md"):
        done = cli(*words)
        assert done.exit_code == 0, done.output
    assert len(list(Path("demo").glob("*/report.html"))) == 3 and len(pd.read_csv("demo/seeds.csv")) == 5
    assert len(pd.read_csv("forecast.csv")) == 12
    assert Path("saved_models/plant/1/saved_model.pb").exists()


@pytest.mark.parametrize("task", ["wells", "influence"])  # the README's are those of sensors
def test_a_tasks_first_commands(task, cli):
    for words in commands(ROOT / f"docs/{task}.md")[:3]:
        done = cli(*words)
        assert done.exit_code == 0, done.output
    assert words[0] == "predict" and len(pd.read_csv(words[-1]))


def test_every_command_in_the_docs_has_valid_options(cli):
    found = [words for page in ROOT.glob("docs/**/*.md") for words in commands(page)]
    assert len(found) > 10
    for words in found:
        done = cli(*words, "--help")
        assert done.exit_code == 0, f"{words}: {done.output}"


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("tuning/**/*.md")]:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


@pytest.mark.parametrize("script", sorted(ROOT.glob("scripts/*.py")), ids=lambda path: path.stem)
def test_training_scripts(script, monkeypatch):
    small = ["--wells", "16"] if "smf_gat" in script.name else []
    run(script, "--epochs", "1", "--out", "run", *small, monkeypatch=monkeypatch)
    assert kf.load("run").metrics_["scores"]


@pytest.mark.parametrize("study", ["dse_cnn_bilstm", "attention_seq2seq", "smf_gat", "has_gnn"])
def test_studies(study, monkeypatch):
    run(ROOT / f"tuning/{study}.py", "--quick", monkeypatch=monkeypatch)
    (tables,) = Path("runs").rglob("tables.md")
    assert " beats " in tables.read_text(encoding="utf-8")
