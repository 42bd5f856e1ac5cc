from pathlib import Path
from typing import Any

import click

from kerasforecast.cli.options import (
    FILES,
    OVERWRITE,
    PATH,
    RECIPE,
    REFIT,
    TEST_SIZE,
    TaskGroup,
    configured,
    pairs,
    source,
)
from kerasforecast.estimators import comparison, worker
from kerasforecast.estimators.base import Estimator
from kerasforecast.estimators.search import address
from kerasforecast.report import terminal
from kerasforecast.search.budget import METHODS, USUAL_TRIALS
from kerasforecast.search.folder import REPORT
from kerasforecast.search.space import parse

_PASSED_ON = ("trials", "minutes", "method", "prune", "seeds", "workers", "listen", "overwrite")


@TaskGroup
@click.command("compare")
@FILES
@click.option("--out", type=PATH, metavar="DIR", help="The folder for trials and results.  [required]")
@OVERWRITE
@click.option("--models", metavar="A,B", help="The models to compare.  [default: all]")
@click.option(
    "--trials", type=int, help=f"Trials for each model; 0 tunes nothing.  [default: {USUAL_TRIALS}]"
)
@click.option("--minutes", type=float, help="Minutes of trials for each model.")
@click.option("--seeds", type=int, default=3, show_default=True, help="How often each winner is trained.")
@click.option("--method", type=click.Choice(METHODS), help="How trials are chosen.  [default: guided]")
@click.option("--prune/--no-prune", default=True, show_default=True, help="Stop trials that fall behind.")
@click.option(
    "--space", multiple=True, metavar="KEY=RANGE", help="LOW:HIGH, LOW:HIGH:log or A,B,C. Repeatable."
)
@click.option(
    "--set", "settings", multiple=True, metavar="KEY=VALUE", help="Fix a hyperparameter. Repeatable."
)
@RECIPE
@click.option("--epochs", type=click.IntRange(1), help="The most epochs to train for.")
@click.option("--seed", type=int, default=0, show_default=True, help="The search's, and the winners' first.")
@TEST_SIZE
@REFIT
@click.option("--workers", type=int, default=1, show_default=True, help="Processes that train at once.")
@click.option("--listen", metavar="HOST:PORT", help="Let other machines join. There is no authentication.")
@click.option("--join", metavar="HOST:PORT", help="Be a worker for the comparison that listens there.")
def compare(
    estimator: type[Estimator],
    files: tuple[Path, ...],
    out: Path | None,
    models: str | None,
    space: tuple[str, ...],
    settings: tuple[str, ...],
    join: str | None,
    **options: Any,
) -> None:
    """Tune several models, and score the winners side by side. Run again, it keeps finished trials."""
    passed_on = {name: options.pop(name) for name in _PASSED_ON}
    model = configured(estimator, {**options, "settings": pairs("--set", settings)})
    if join:
        worker.join(model, source(files), *address(join))
        return
    if out is None:
        raise click.UsageError("Missing option '--out'.")
    found = comparison.compare(
        model,
        source(files),
        out,
        models=(models or "").replace(",", " ").split(),
        space={name: parse(name, text) for name, text in pairs("--space", space).items()},
        progress=True,
        **passed_on,
    )
    from kerasforecast.search.report import readable

    terminal.show(readable(found, found.metrics[:2]).drop(columns=["parameters", "seconds"]))
    terminal.say(found.verdict)
    terminal.say([f"Best run: {found.best_run}", f"Report: {out / REPORT}"], "bold")
