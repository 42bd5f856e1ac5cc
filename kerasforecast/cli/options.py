"""Command-line options, made from each task's options dataclass."""

from collections.abc import Callable, Iterable
from dataclasses import Field
from pathlib import Path
from typing import Any

import click

from kerasforecast.core.options import option_fields
from kerasforecast.errors import InputError
from kerasforecast.estimators.base import Estimator
from kerasforecast.estimators.loading import TASKS, estimator_class

PATH = click.Path(path_type=Path)
FILES = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
OVERWRITE = click.option("--overwrite", is_flag=True, help="Replace earlier results in --out.")
RECIPE = click.option(
    "--recipe", type=click.Choice(["default", "paper"]), default="default", show_default=True
)
TEST_SIZE = click.option("--test-size", type=float, help="A fraction or a count to hold out; 0 for none.")


class TaskGroup(click.Group):
    """Gives `command` a subcommand per task, with that task's data options.

    The command's function receives the task's estimator class first, and the data options as keywords.
    """

    def __init__(self, command: click.Command) -> None:
        super().__init__(command.name, help=command.help, subcommand_metavar="TASK FILE... [OPTIONS]")
        self.template = command

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(TASKS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        if name not in TASKS:
            return None
        estimator = estimator_class(name)
        run: Callable[..., None] = self.template.callback  # type: ignore[assignment]
        summary = (estimator.__doc__ or "").splitlines()[0]
        return click.Command(
            name,
            callback=lambda **values: run(estimator, **values),
            params=[*_flags(option_fields(estimator.task.options)), *self.template.params],
            help=self.help,
            short_help=summary,
        )


def with_prediction_options(command: click.Command) -> click.Command:
    """Add the options, of any task, that can be given again for new data."""
    declared = (field for task in TASKS for field in option_fields(estimator_class(task).task.options))
    command.params += _flags(
        {field.name: field for field in declared if field.metadata["at_predict"]}.values()
    )
    return command


def given(options: dict[str, Any]) -> dict[str, Any]:
    """The options that the user set."""
    return {name: value for name, value in options.items() if value is not None and value != ()}


def configured(estimator: type[Estimator], options: dict[str, Any]) -> Estimator:
    return estimator(**given(options))


def source(files: tuple[Path, ...]) -> Path | list[Path]:
    return files[0] if len(files) == 1 else list(files)


def pairs(flag: str, texts: Iterable[str]) -> dict[str, str]:
    """KEY=VALUE texts, as a dict."""
    for text in texts:
        if "=" not in text:
            raise InputError(f"{flag} takes KEY=VALUE, not {text!r}.")
    return {
        key.strip().replace("-", "_"): value.strip() for key, value in (text.split("=", 1) for text in texts)
    }


def _flags(declared: Iterable[Field]) -> list[click.Parameter]:
    flags: list[click.Parameter] = []
    for field in declared:
        about, name = field.metadata, field.name.replace("_", "-")
        if about["kind"] is bool:
            flag = f"--{name}" if field.default is False else f"--{name}/--no-{name}"
            flags.append(click.Option([flag], is_flag=True, default=None, help=about["help"]))
        else:
            usual = "" if field.default in (None, ()) else f"  [default: {field.default}]"
            how = {"type": about["kind"], "multiple": about["many"], "metavar": about["metavar"]}
            flags.append(
                click.Option(
                    [f"--{name}"], help=about["help"] + " Repeatable." * about["many"] + usual, **how
                )
            )
    return flags
