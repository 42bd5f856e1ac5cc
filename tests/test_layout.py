"""Imports run one way, and tasks do not import one another."""

import ast
from importlib.util import resolve_name
from pathlib import Path

import kerasforecast

PACKAGE = Path(__file__).parents[1] / "kerasforecast"
TASKS = ["sensors", "wells", "influence"]
TIERS = [
    ["cli"],
    ["estimators"],
    ["search"],
    ["serving", "report"],
    TASKS,
    ["training"],
    ["io", "models"],
    ["layers"],
]
TIER = {name: index for index, names in enumerate(TIERS) for name in names}


def imported_names(path):
    package = ".".join(path.relative_to(PACKAGE.parent).parent.parts)
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            yield from (f"{module}.{alias.name}" for alias in node.names)


def imported_folders(path):
    for name in imported_names(path):
        # The package's top level hands out the estimators, so importing it counts as importing them.
        top, folder, *_ = *name.split("."), "estimators"
        folder = kerasforecast._HOMES.get(folder, folder).split(".")[0]
        if top == "kerasforecast" and folder in TIER:
            yield folder


def test_every_folder_has_a_tier():
    assert {path.parent.name for path in PACKAGE.glob("*/*.py")} == set(TIER)


def test_imports_run_one_way():
    pairs = {
        (home, other)
        for home in TIER
        for path in (PACKAGE / home).rglob("*.py")
        for other in imported_folders(path)
    }
    assert ("cli", "estimators") in pairs
    assert {(home, other) for home, other in pairs if home != other and TIER[other] <= TIER[home]} == set()
    assert {
        (home, other) for home, other in pairs if home in ("search", "serving", "report") and other in TASKS
    } == set()


def test_every_check_in_a_graph_holds_a_tensor_back():
    """A bare assertion races with the ops after it, so what it guards would fail only now and then."""
    asserting = [path.name for path in PACKAGE.rglob("*.py") if "tf.debugging" in path.read_text("utf-8")]
    assert asserting == ["checks.py"]
