"""One training: what is asked for, and what came of it. Both travel and are stored as JSON."""

import gc
import logging
import math
import time
from dataclasses import dataclass, field
from typing import Any

from kerasforecast.core.protocol import Data, FitOptions, Task, TrainingConfig
from kerasforecast.errors import InputError

# A full collection takes a third of a second. Quicker trials than this leave little, and Python sees to it.
QUICK_SECONDS = 3.0


@dataclass(frozen=True)
class Assignment:
    config: TrainingConfig
    number: int | None = None  # of a trial; None for a winner, which alone is scored on the test data
    limits: list[tuple[int, float]] = field(default_factory=list)  # see `pruning.Limits`
    seconds: float | None = None  # what is left of a budget in minutes
    grace: int = 0  # the epochs without a gain before the limits count

    @classmethod
    def from_json(cls, fields: dict[str, Any]) -> Assignment:
        return cls(**{**fields, "config": TrainingConfig(**fields["config"])})


@dataclass(frozen=True)
class Outcome:
    validation_error: float | None = None
    error: str = ""  # why there is no validation error
    stopped: bool = False  # for falling behind, or for lack of time
    curve: list[float] = field(default_factory=list)  # the validation loss of each epoch
    seconds: float = 0.0
    parameters: int = 0
    scores: dict[str, dict[str, float]] = field(default_factory=dict)  # as in Evaluation
    details: dict[str, Any] = field(default_factory=dict)


def run(task: Task, data: Data, assignment: Assignment) -> Outcome:
    """Train. Settings that fail are an outcome like any other."""
    started = time.monotonic()
    logging.getLogger("tensorflow").addFilter(_is_worth_logging)
    try:
        from kerasforecast.layers.precision import full_precision

        with full_precision():
            return _train(task, data, assignment, started)
    except OSError:
        raise  # the machine's fault, not to be remembered as these settings'
    except Exception as error:
        text = str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        return Outcome(error=text, seconds=time.monotonic() - started)
    finally:
        logging.getLogger("tensorflow").removeFilter(_is_worth_logging)
        _release_memory(time.monotonic() - started)


def _train(task: Task, data: Data, assignment: Assignment, started: float) -> Outcome:
    from kerasforecast.search.pruning_callback import PruningCallback, watched

    deadline = math.inf if assignment.seconds is None else started + assignment.seconds
    pruner = PruningCallback(dict(assignment.limits), deadline, assignment.grace)
    job = task.job(data, assignment.config)
    history = job.fit(FitOptions([pruner]))
    seconds = time.monotonic() - started
    validation_error = float(job.validation_error())
    if not math.isfinite(validation_error):
        raise InputError(f"The validation error is {validation_error}.")
    evaluation = job.evaluate(job.finish()) if assignment.number is None else None
    if evaluation and not evaluation.scores:
        raise InputError(" ".join(evaluation.verdict))
    return Outcome(
        validation_error,
        stopped=pruner.stopped,
        curve=watched(history, []),
        seconds=seconds,
        parameters=sum(math.prod(weight.shape) for weight in job.trainer.trainable_weights),
        scores=evaluation.scores if evaluation else {},
        details=evaluation.details if evaluation else {},
    )


def _is_worth_logging(record: logging.LogRecord) -> bool:
    """TensorFlow takes one trace for each of several models for one model being traced again and again."""
    return "triggered tf.function retracing" not in record.getMessage()


def _release_memory(seconds: float) -> None:
    import keras
    import tensorflow as tf

    if not tf.distribute.has_strategy():  # clearing would end the caller's scope
        keras.backend.clear_session(free_memory=False)
    if seconds > QUICK_SECONDS:
        gc.collect()
