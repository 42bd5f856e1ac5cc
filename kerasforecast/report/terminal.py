"""The terminal's view of a result. Users' text is never read as markup or as control codes."""

import re
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from kerasforecast.core.protocol import Data, Evaluation
from kerasforecast.report.tables import cell, score_table


def say(lines: str | Iterable[str], style: str = "", stderr: bool = False) -> None:
    console = Console(stderr=stderr, soft_wrap=True)
    for line in [lines] if isinstance(lines, str) else lines:
        console.print(_text(line, style))


def show(table: pd.DataFrame) -> None:
    view = Table(box=box.SIMPLE_HEAD)
    for index, name in enumerate(table.columns):
        view.add_column(_text(str(name)), justify="right" if index else "left", overflow="fold")
    for row in table.itertuples(index=False):
        view.add_row(*(_text(cell(value)) for value in row))
    Console().print(view)


def describe(data: Data) -> None:
    """What was read, and what was done to it."""
    facts = [
        f"{name.replace('_', ' ')}: {_brief(value)}"
        for name, value in data.summary().items()
        if _brief(value)
    ]
    say("Read " + "; ".join(facts))
    say((f"Note: {note}" for note in data.notes), "yellow")


def conclude(evaluation: Evaluation, report: Path) -> None:
    if evaluation.scores:
        show(score_table(evaluation.scores))
    say(evaluation.verdict)
    say(f"Report: {report}", "bold")


def _brief(value: object, most: int = 8) -> str:
    if isinstance(value, dict):
        value = [f"{name} {_brief(item)}" for name, item in value.items()]
    if isinstance(value, list | tuple):
        return ", ".join(map(_brief, value[:most])) + (
            f" and {len(value) - most} more" if len(value) > most else ""
        )
    return cell(value)


def _text(line: str, style: str = "") -> Text:
    return Text(re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "\ufffd", line), style)
