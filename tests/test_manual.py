"""The manual's Python examples, the training scripts and the studies' quick modes run."""

import re
import runpy
import sys
from pathlib import Path

import pytest

import kerasforecast as kf

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(script, *words, monkeypatch):
    monkeypatch.setattr(sys, "argv", [str(script), *words])
    monkeypatch.syspath_prepend(script.parent)
    runpy.run_path(str(script), run_name="__main__")


@pytest.mark.parametrize("page", ["sensors", "wells", "influence", "models/sensors", "development"])
def test_python_examples(page):
    examples = re.findall(
        r"```python\n(.*?)```", (ROOT / f"docs/{page}.md").read_text(encoding="utf-8"), re.S
    )
    assert examples
    exec("\n".join(examples), {})


def test_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("tuning/**/*.md")]:
        for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text(encoding="utf-8")):
            assert (page.parent / link).exists(), f"{page.name}: {link}"


@pytest.mark.parametrize("script", sorted(ROOT.glob("scripts/*.py")), ids=lambda path: path.stem)
def test_training_scripts(script, monkeypatch):
    run(script, "--epochs", "1", "--out", "run", monkeypatch=monkeypatch)
    assert kf.load("run").metrics_["scores"]


@pytest.mark.parametrize("study", ["dse_cnn_bilstm", "attention_seq2seq", "smf_gat", "has_gnn"])
def test_studies(study, monkeypatch):
    run(ROOT / f"tuning/{study}.py", "--quick", monkeypatch=monkeypatch)
    (tables,) = Path("runs").rglob("tables.md")
    assert " beats " in tables.read_text(encoding="utf-8")
