"""The `kerasforecast` command."""

import atexit
import gc
import logging
import os
import sys
import warnings
from importlib import import_module
from typing import Any

import click

from kerasforecast import __version__
from kerasforecast.core.progress import showing
from kerasforecast.errors import ON_COMMAND_LINE, DataWarning, InputError

# Each lives in the module of its name, which is imported only when the command is run.
COMMANDS = {
    "demo": "Train on simulated data, to see what the results look like.",
    "simulate": "Write simulated data.",
    "inspect": "Say what is read from a file, without training.",
    "train": "Train a model, score it and write a run folder.",
    "predict": "Predict from new data with a trained model.",
    "backtest": "Score a trained model on new data.",
    "update": "Train a run's model again on newer data, beside the old one.",
    "links": "Write how each injector moves each producer.",
    "plan": "Share a water budget among the injectors, for the most oil.",
    "seeds": "Choose the best set of nodes to start a spread from, or to immunise.",
    "compare": "Tune several models, and score the winners side by side.",
    "export": "Write a verified SavedModel for TF Serving.",
}


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, name: str) -> click.Command | None:
        return getattr(import_module(f"kerasforecast.cli.{name}"), name) if name in COMMANDS else None

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def invoke(self, ctx: click.Context) -> Any:
        token = ON_COMMAND_LINE.set(True)
        try:
            with warnings.catch_warnings(), showing(True):
                warnings.simplefilter("always", DataWarning)
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (InputError, OSError) as error:
            _complain(f"Error: {error}", "red")
            sys.exit(2)
        except KeyboardInterrupt:
            _complain(
                "\nInterrupted. Earlier results are untouched; the same command starts or resumes the work."
            )
            sys.exit(130)
        finally:
            ON_COMMAND_LINE.reset(token)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(__version__)
def main() -> None:
    """Forecast plant sensors and oil wells, and rank network nodes, with Keras."""
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ["KERAS_BACKEND"] = "tensorflow"
    logging.getLogger("tensorflow").setLevel(logging.ERROR)  # it takes each new model for a retrace
    # Importing TensorFlow and tracing make millions of lasting objects, which need not be scanned often.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)  # nor at all, as the process ends


def _show_warning(message: Warning | str, category: type[Warning], *_: Any, **__: Any) -> None:
    _complain(f"Note: {message}" if category is DataWarning else f"{category.__name__}: {message}", "yellow")


def _complain(text: str, style: str = "") -> None:
    from kerasforecast.report.terminal import say

    say(text, style, stderr=True)
