"""`kerasforecast export`."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

import kerasforecast

if TYPE_CHECKING:
    from kerasforecast.serving.export import Export


@click.command()
@click.argument("run", type=click.Path(path_type=Path))
@click.option(
    "--to",
    type=click.Path(path_type=Path),
    metavar="saved_models/NAME",
    help="The model's folder, which gets a new version. By default NAME is the run's or search's.",
)
@click.option("--allow-breaking", is_flag=True, help="Export even if the live version's clients must change.")
def export(run: Path, to: Path | None, allow_breaking: bool) -> None:
    """Export a run to TF Serving, after checking that it gives the same predictions."""
    from kerasforecast.search.folder import BEST
    from kerasforecast.serving.versions import Versions

    # Every comparison's run has the same name, and one plant's model must not go live over another's.
    named = run.resolve().parent if run.resolve().name == BEST else run.resolve()
    to = to or Path("saved_models", named.name)
    Versions(to)  # a wrong folder is reported before TensorFlow loads
    exported = kerasforecast.load(run).export(to, allow_breaking=allow_breaking)
    click.echo("\n".join(summary(exported)))


def summary(exported: Export) -> Iterator[str]:
    from kerasforecast.serving import config, extras

    yield f"Exported version {exported.version} of {exported.name} to {exported.path}"
    yield f"Run without Python, it matches predict (relative difference {exported.difference:.1g})."
    yield f"Inputs and outputs: {exported.path / extras.DESCRIPTION}"
    yield "\nTest scores, each on its own run's test data:"
    yield f"  version {exported.version} (new): {_scores(exported.scores)}"
    if exported.previous is not None:
        state = "pinned, and still live" if exported.pinned else "live until now"
        yield f"  version {exported.previous} ({state}): {_scores(exported.previous_scores)}"
    if exported.previous is not None and not exported.pinned:
        yield f"\nTo stay on version {exported.previous}, its model's entry in {config.FILE} needs the line"
        yield f"  {config.pin_line(exported.previous)}"
    yield f"\nServe it:\n  {exported.docker_command}"
    if (exported.path / extras.REQUEST).exists():
        yield f"Call it:\n  {exported.curl_command}"
    for note in exported.notes:
        yield f"\nNote: {note}"


def _scores(scores: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.4g}" for name, value in scores.items() if value is not None) or "none"
