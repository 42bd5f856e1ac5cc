"""Imports run one way, folders stay small, and tasks do not import one another."""

import ast
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "kerasforecast"
TASKS = ["sensors", "wells", "influence"]
TIERS = [
    ["cli"],
    ["estimators"],
    ["search"],
    ["serving", "report"],
    TASKS,
    ["training"],
    ["forecasting"],
    ["io", "models", "runs"],
    ["layers"],
    ["core"],
]
WITHIN_A_TASK = [
    ["task"],
    ["fitting"],
    ["scoring"],
    ["planning"],
    ["assembly"],
    ["predictor"],
    ["table"],
    ["inputs"],
    ["reading"],
    ["data"],
    ["algorithms", "options", "recipes"],
]
FILES = {path.relative_to(PACKAGE).with_suffix("").parts: path for path in PACKAGE.rglob("*.py")}


def imported_files(path):
    """Also those imported within a function, or only for type checking."""
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            assert not getattr(node, "level", 0), f"{path} has a relative import"
            for alias in node.names:
                top, *parts = ".".join(filter(None, [getattr(node, "module", ""), alias.name])).split(".")
                if top == "kerasforecast" and not parts:  # the top level hands out the estimators
                    yield ("estimators", "__init__")
                elif top == "kerasforecast":
                    candidates = [
                        tuple(parts),
                        (*parts, "__init__"),
                        tuple(parts[:-1]),
                        (*parts[:-1], "__init__"),
                    ]
                    yield next(each for each in candidates if each in FILES)


IMPORTS = {name: set(imported_files(path)) - {name} for name, path in FILES.items()}


def against(tiers, pairs):
    """The imports that run up the tiers, or along one."""
    tier = {name: index for index, names in enumerate(tiers) for name in names}
    return {(a, b) for a, b in pairs if a != b and a in tier and b in tier and tier[b] <= tier[a]}


def test_every_folder_has_a_tier():
    assert {name[0] for name in FILES if len(name) > 1} == {name for names in TIERS for name in names}
    inner = {name[1] for name in FILES if name[0] in TASKS and len(name) > 2}
    assert inner <= {name for names in WITHIN_A_TASK for name in names}


def test_imports_run_one_way():
    pairs = {(home[0], other[0]) for home in IMPORTS for other in IMPORTS[home]}
    assert ("cli", "estimators") in pairs
    assert against(TIERS, pairs) == set()
    assert {(a, b) for a, b in pairs if a in ("search", "serving", "report") and b in TASKS} == set()


@pytest.mark.parametrize("task", TASKS)
def test_imports_run_one_way_within_a_task(task):
    pairs = {
        (home[1], other[1]) for home in IMPORTS for other in IMPORTS[home] if home[0] == other[0] == task
    }
    assert ("predictor", "inputs") in pairs
    assert against(WITHIN_A_TASK, pairs) == set()


def test_no_files_import_one_another_in_a_circle():
    assert len(list(TopologicalSorter(IMPORTS).static_order())) == len(FILES)


def test_no_folder_is_crowded():
    sizes = Counter("/".join(name[:-1]) for name in FILES if name[-1] != "__init__")
    assert {folder: size for folder, size in sizes.items() if size > 15} == {}


def test_predictors_and_estimators_import_without_tensorflow():
    code = "".join(f"import kerasforecast.{t}.predictor, kerasforecast.estimators.{t}\n" for t in TASKS)
    code += "import sys; print(sorted({'tensorflow', 'keras'} & set(sys.modules)))"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.stdout.strip() == "[]", done.stderr


def test_every_check_in_a_graph_holds_a_tensor_back():
    """A bare assertion races with the ops after it, so what it guards would fail only now and then."""
    asserting = [path.name for path in FILES.values() if "tf.debugging" in path.read_text("utf-8")]
    assert asserting == ["checks.py"]
