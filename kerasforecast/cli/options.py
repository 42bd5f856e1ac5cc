"""Command-line options, made from each task's options dataclass."""

from collections.abc import Callable, Iterable
from dataclasses import Field
from pathlib import Path
from typing import Any

import click

from kerasforecast.core.options import Format, option_fields
from kerasforecast.core.wording import some
from kerasforecast.errors import InputError
from kerasforecast.estimators.base import Estimator
from kerasforecast.estimators.loading import TASKS, estimator_class
from kerasforecast.influence.options import InfluenceOptions
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.wells.options import WellOptions

# Not taken from the estimators: a command on one task's run must not wait for the other tasks' libraries.
_OPTIONS: dict[str, Any] = {"sensors": SensorOptions, "wells": WellOptions, "influence": InfluenceOptions}
PATH = click.Path(path_type=Path)
FILES = click.argument("files", metavar="FILE...", nargs=-1, required=True, type=PATH)
OVERWRITE = click.option("--overwrite", is_flag=True, help="Replace earlier results in --out.")
RECIPE = click.option(
    "--recipe", type=click.Choice(["default", "paper"]), default="default", show_default=True
)
REFIT = click.option(
    "--refit/--no-refit",
    default=True,
    show_default=True,
    help="After scoring, train the model that is saved on all the data.",
)
OUT_FILE = click.option(
    "--out", required=True, type=PATH, metavar="FILE", help="The CSV or Parquet file to write."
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
            params=[*flags_of(option_fields(estimator.task.options)), *self.template.params],
            help=self.help,
            short_help=summary,
        )


class LaterCommand(click.Command):
    """A command on a trained run. Its help lists the data options by the tasks that they serve."""

    groups: dict[str, list[click.Parameter]]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        grouped = [flag for flags in self.groups.values() for flag in flags]
        own: list[click.Parameter] = [
            flag for flag in self.get_params(ctx) if isinstance(flag, click.Option) and flag not in grouped
        ]
        for title, flags in {"Options": own, **self.groups}.items():
            with formatter.section(title):
                formatter.write_dl([row for flag in flags if (row := flag.get_help_record(ctx))])


def with_prediction_options(command: click.Command, tasks: Iterable[str] = tuple(TASKS)) -> click.Command:
    """Add the options of those tasks that can be given again for new data."""
    declared: dict[str, tuple[Field, list[str]]] = {}
    for task in tasks:
        for field in option_fields(_OPTIONS[task]):
            if field.metadata["at_predict"]:
                declared.setdefault(field.name, (field, []))[1].append(task)
    groups: dict[str, list[click.Parameter]] = {}
    for field, served in declared.values():
        title = "How the file was saved" if hasattr(Format, field.name) else f"For {some(served)}"
        groups.setdefault(title, []).extend(flags_of([field]))
    flags = [*command.params, *(flag for group in groups.values() for flag in group)]
    later = LaterCommand(command.name, callback=command.callback, params=flags, help=command.help)
    later.groups = groups
    return later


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


def flags_of(declared: Iterable[Field]) -> list[click.Parameter]:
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
