"""Imports run one way, and tasks do not import one another."""

import ast
from pathlib import Path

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


def imported_folders(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                parts = (
                    f"{node.module}.{alias.name}" if isinstance(node, ast.ImportFrom) else alias.name
                ).split(".")
                if parts[0] == "kerasforecast" and parts[1:] and parts[1] in TIER:
                    yield parts[1]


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
