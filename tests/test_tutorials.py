"""The tutorials run, and bear out what their text says. The site's lists are complete."""

import json
import re
import shlex
from pathlib import Path
from types import SimpleNamespace

import matplotlib.pyplot as plt
import pytest

import kerasforecast as kf

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
SLOW = ("train", "plan")  # the cells have just done these, so only their options are checked


def cells(name, kind):
    notebook = json.loads((DOCS / f"tutorials/{name}.ipynb").read_text(encoding="utf-8"))
    return [cell for cell in notebook["cells"] if cell["cell_type"] == kind]


@pytest.fixture
def follow(tmp_path, monkeypatch, cli):
    """Runs a tutorial's cells and then its commands, and gives its variables."""

    def show():
        plt.gcf().canvas.draw()
        plt.close()

    def follow(name):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(plt, "show", show)
        plt.switch_backend("agg")
        variables = {}
        for cell in cells(name, "code"):
            exec(compile("".join(cell["source"]), f"{name}.ipynb, {cell['id']}", "exec"), variables)

        monkeypatch.chdir(variables["folder"])
        text = "".join(cells(name, "markdown")[-1]["source"])
        commands = [shlex.split(line) for line in re.findall(r"^kerasforecast (.*)", text, re.M)]
        assert commands
        for words in commands:
            done = cli(*words, *["--help"] * (words[0] in SLOW))
            assert done.exit_code == 0, f"{words}: {done.output}"
        return SimpleNamespace(**variables)

    return follow


def test_the_alarm_beats_waiting_for_the_lab(follow):
    with pytest.warns(kf.DataWarning, match="furnace load"):
        done = follow("sensors")
    alarm, lab = done.counts.loc["risk over 25%"], done.counts.loc["latest lab result"]
    assert alarm["missed"] < lab["missed"] / 2 and alarm["false alarms"] < lab["false alarms"]
    assert not done.check.unfit
    assert (done.answers["status"] == "ok").tolist() == [True, False]


def test_the_wells_forecast_holds_and_the_plan_gains(follow, capsys):
    with pytest.warns(kf.DataWarning):
        done = follow("wells")
    assert "wide=" in capsys.readouterr().out
    failed = done.past[done.past["well"].str.startswith("P")]["oil"].iloc[[30, 200, 410]].sum()
    assert done.data.summary()["total"] + failed == pytest.approx(done.past["oil"].sum(), rel=1e-4)
    oil = done.kept_back["oil"].sum()
    assert done.monthly["forecast"].sum() == pytest.approx(oil, rel=0.1)
    assert done.reserves["p10"].drop("(field)").sum() < done.reserves.loc["(field)", "p10"]
    assert done.plan.attrs["gain"]["p10"] > 0 and 0.01 < done.plan.attrs["gain"]["forecast"] / oil < 0.1
    assert done.changes["planned"].sum() == pytest.approx(done.changes["today"].sum(), rel=1e-3)


def test_the_seeds_beat_the_simpler_choices(follow, capsys):
    done = follow("seeds")
    assert "`source` and `target`" in capsys.readouterr().out
    last = done.seeds.iloc[-1]
    assert last["spread"] > 1.05 * max(last["top_rank"], last["top_degree"])
    assert 0 < len(done.kept) < len(done.chosen) < len(done.seeds)
    assert done.warned["spread"].is_monotonic_decreasing


@pytest.mark.parametrize("path", sorted(DOCS.glob("tutorials/*.ipynb")), ids=lambda path: path.stem)
def test_a_stored_tutorial_is_small_and_whole(path):
    text, code = path.read_text(encoding="utf-8"), cells(path.stem, "code")
    assert len(text) < 60_000
    assert [cell["execution_count"] for cell in code] == list(range(1, len(code) + 1))
    assert not re.search(r"site-packages|ipykernel_|[ \"']/(tmp|home|Users)/", text)
    for link in re.findall(r"\]\(([^)#]+)", text):
        assert (path.parent / link).exists()


def test_the_reference_has_every_public_name():
    assert set(re.findall(r"^::: kerasforecast\.(\w+)$", (DOCS / "api.md").read_text("utf-8"), re.M)) == set(
        kf.__all__
    )


@pytest.mark.parametrize("listing", ["README.md", "mkdocs.yml"])
def test_every_page_is_listed(listing):
    listed = re.findall(r"[\w/-]+\.(?:md|ipynb)", (ROOT / listing).read_text(encoding="utf-8"))
    pages = [*DOCS.glob("*.md"), *DOCS.glob("models/*.md"), *DOCS.glob("tutorials/*.ipynb")]
    assert {page.relative_to(DOCS).as_posix() for page in pages} <= {
        name.removeprefix("docs/") for name in listed
    }
