"""Joins an estimator and its data to a search folder, and trains here or through workers."""

import re
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from kerasforecast.core.options import Format, check_number, listed, option_fields
from kerasforecast.core.protocol import Data
from kerasforecast.errors import InputError, worded
from kerasforecast.estimators import worker_config
from kerasforecast.estimators.base import Estimator, is_read, optimizer_config
from kerasforecast.models.spec import ModelSpec
from kerasforecast.report import terminal
from kerasforecast.search.budget import Budget
from kerasforecast.search.folder import SearchFolder, digest
from kerasforecast.search.model_search import ModelSearch
from kerasforecast.search.schedule import Schedule
from kerasforecast.search.space import Candidate, candidates


class Search:
    """Making one checks the options and reads the data, without TensorFlow."""

    def __init__(
        self,
        estimator: Estimator,
        source: Any,
        out: str | Path,
        budget: Budget,
        space: Mapping[str, Any] | None,
        workers: int,
        listen: str | None,
        progress: bool,
    ) -> None:
        check_number("workers", workers, low=0 if listen else 1)
        estimator._check_complete()
        estimator = with_one_split(estimator, source)
        self.estimator, self.source, self.space = estimator, source, space
        self.workers, self.progress = workers, progress
        self.listen = address(listen) if listen else None
        self.budget = budget
        self.folder = SearchFolder(out)
        self.data = read(estimator, source)
        self.data_key = data_key(estimator, self.data)
        fixed = estimator._given_settings()
        optimizer = [optimizer_config(estimator.optimizer)] if estimator.optimizer else []
        split = estimator.recipe, estimator.test_size, estimator.seed
        # A stored comparison may have been made with or without a refit, which changes no score.
        self.setups = [
            digest(
                self.data_key, (*split, refit, budget.method, budget.prune), fixed, space or {}, *optimizer
            )
            for refit in (False, True)
        ]
        if progress:
            terminal.describe(self.data)

    def candidates(self, models: Sequence[str | ModelSpec]) -> list[Candidate]:
        return candidates_for(self.estimator, models, self.space)

    def run(self, entered: Sequence[Candidate], seeds: int) -> list[ModelSearch]:
        numbers = range(self.estimator.seed, self.estimator.seed + seeds)
        searches = [ModelSearch(each, self.budget, numbers, self.folder, self.data_key) for each in entered]
        schedule = Schedule(searches, self.say)
        if self.workers == 1 and not self.listen:
            schedule.run_here(self.estimator.task, self.data)
        elif schedule.has_work():
            self._run_on_workers(schedule)
        return searches

    def say(self, line: str) -> None:
        if self.progress:
            terminal.say(worded(line), stderr=True)

    def _run_on_workers(self, schedule: Schedule) -> None:
        import tensorflow as tf

        from kerasforecast.search.distributed.chief import serve_trials
        from kerasforecast.search.distributed.processes import LocalWorkers

        if any(each.candidate.config.spec for each in schedule.searches.values()):
            raise InputError(
                "Workers train registered models alone. Compare your own ModelSpec with --workers 1."
            )
        gpus = len(tf.config.list_physical_devices("GPU"))
        with tempfile.TemporaryDirectory() as scratch:
            setup = worker_config.write(self.estimator, self.source, Path(scratch)) if self.workers else {}
            serve_trials(
                schedule,
                self.data_key,
                self.listen,
                LocalWorkers(self.workers, gpus, worker_config.COMMAND, setup),
            )


def with_one_split(estimator: Estimator, source: Any) -> Estimator:
    """If the split moved with the seed, one seed's test data would have been another's tuning data."""
    if getattr(estimator, "split_seed", 0) is not None:
        return estimator
    if is_read(source):
        raise InputError("All seeds must share one split. Set split_seed before `read`, or give the source.")
    return replace(estimator, split_seed=estimator.seed)  # type: ignore[call-arg]


def read(estimator: Estimator, source: Any) -> Data:
    data = estimator._as_read(source)
    estimator.check(data)
    return data


def candidates_for(
    estimator: Estimator, models: Sequence[str | ModelSpec], space: Mapping[str, Any] | None
) -> list[Candidate]:
    fixed = estimator._given_settings()
    return candidates(
        estimator.task,
        models,
        estimator.recipe,
        fixed,
        space or {},
        estimator.seed,
        estimator.test_size,
        optimizer_config(estimator.optimizer),
    )


def data_key(estimator: Estimator, data: Data) -> str:
    """Names the data by its content and meaning, not by its path or by how it was saved."""
    formats = {field.name for field in fields(Format)}
    options = {
        field.name: listed(getattr(estimator, field.name))
        for field in option_fields(estimator.task.options)
        if field.name not in formats
        and not field.metadata["file"]
        # So that an option added by a later release leaves the key as it is.
        and listed(getattr(estimator, field.name)) != listed(field.default)
    }
    return digest(estimator.task.name, data.fingerprint(), options)


def address(text: str) -> tuple[str, int]:
    found = re.fullmatch(r"([\w.-]+|\[[\da-fA-F:]+\]):(\d{1,5})", text)
    if not found or not 0 < int(found[2]) < 2**16:
        raise InputError(f"Write the address as HOST:PORT, such as 127.0.0.1:8470, not {text!r}.")
    return found[1], int(found[2])
