"""What all estimators do: fit, predict, backtest, save and export."""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np

from kerasforecast import __version__
from kerasforecast.core.history import best_epoch
from kerasforecast.core.options import option_fields
from kerasforecast.core.protocol import (
    Data,
    Evaluation,
    FitOptions,
    History,
    Job,
    Predictor,
    Task,
    TrainingConfig,
)
from kerasforecast.errors import InputError, warn
from kerasforecast.io.sources.trained_format import read_with_trained_format, remembered
from kerasforecast.runs import backtest_folder, run_folder
from kerasforecast.runs.atomic import write_csv
from kerasforecast.training.settings import make_config
from kerasforecast.training.splits import check_test_size

if TYPE_CHECKING:
    import keras
    import pandas as pd


@dataclass(kw_only=True, eq=False)
class Estimator:
    """A subclass names its task, and inherits that task's data options as further parameters.

    Args:
        model: a name from the task's registry; None is the task's default.
        recipe: "default", or "paper" for the published settings with nothing added.
        settings: hyperparameters that replace the recipe's.
        epochs: the most epochs to train for.
        test_size: a fraction or a count to hold out; 0 holds nothing out.
        refit: after scoring, train again on all the data.
    """

    task: ClassVar[Task]
    from_training: ClassVar[frozenset[str]] = frozenset()  # so that it is no parameter

    model: str | None = None
    recipe: str = "default"
    settings: Mapping[str, Any] | None = None
    epochs: int | None = None
    seed: int = 0
    test_size: float | None = None
    refit: bool = False

    # The options' dataclass would otherwise make two differently trained estimators equal.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        for name, value in params.items():
            if name not in self.get_params():
                raise InputError(f"{type(self).__name__} has no parameter {name!r}.")
            setattr(self, name, value)
        return self

    def read(self, source: Any) -> Data:
        """Read training data: a path, several paths or a table. This does not import TensorFlow."""
        if self.test_size is not None:
            check_test_size(self.test_size)
        if not 0 <= self.seed < 2**31:
            raise InputError(f"The seed must be between 0 and {2**31 - 1}, not {self.seed}.")
        return self.task.read(source, self._options())

    def check(self, data: Data) -> None:
        """Refuse data that is too short to train on. This does not import TensorFlow either."""
        self.task.check(data, self.recipe, self.test_size)

    def check_files(self) -> None:
        """A run does not store its file options, so a loaded one would quietly train without them."""
        for name in getattr(self, "_lost_files", []):
            if getattr(self, name) is None:
                raise InputError(
                    f"This run was trained with a table of {name}. To train again, give that with "
                    f"set_params({name}=...), or make a new {type(self).__name__}."
                )

    def plan(self) -> TrainingConfig:
        model = self.model or self.task.default_model
        return make_config(
            self.task, model, self.recipe, self.given_settings(), int(self.seed), self.test_size
        )

    def given_settings(self) -> dict[str, Any]:
        return {**(self.settings or {}), **({} if self.epochs is None else {"epochs": self.epochs})}

    def fit(
        self,
        data: Any,
        *,
        callbacks: Sequence[keras.callbacks.Callback] = (),
        checkpoints: str | Path | None = None,
        progress: bool = False,
    ) -> Self:
        """Train and score. `data` is what `read` takes, or what it returned.

        With a `checkpoints` folder, an interrupted fit of the same data and settings carries on from there.
        """
        self.check_files()
        if not is_read(data):
            data = self.read(data)
        plan = self.plan()

        def control(stage: str) -> FitOptions:
            if checkpoints is None:
                return FitOptions(callbacks, None, progress)
            key = hashlib.sha256(repr((data.fingerprint(), plan, __version__)).encode()).hexdigest()[:16]
            return FitOptions(callbacks, Path(checkpoints) / f"{stage}-{key}.npz", progress)

        job = self.task.job(data, plan)
        history = job.fit(control("fit"))
        self.adopt(data, plan, job, job.finish(), history)
        if self.refit:
            self._refit(job, control("refit"))
        return self

    def adopt(self, data: Data, plan: TrainingConfig, job: Job, trained: Predictor, history: History) -> Self:
        """Score a finished job, and become its estimator."""
        evaluation = job.evaluate(trained)
        self.plan_, self.history_, self.options_, self.notes_ = (
            plan,
            history,
            self._options(),
            list(data.notes),
        )
        self.trained_: Predictor = trained
        self.evaluation_: Evaluation = evaluation
        self.example_ = job.example(trained)
        self.metrics_: dict[str, Any] = {**_metrics(evaluation), "refit": False, "history": history}
        self._fitted_params = self.get_params()
        report = cache(lambda: self._render("", evaluation, history, self.notes_))
        self._results: dict[str, Callable[[Path], object]] = {
            run_folder.REPORT: lambda path: path.write_text(report(), encoding="utf-8"),
            run_folder.PREDICTIONS: lambda path: write_csv(path, evaluation.predictions),
        }
        return self

    def _refit(self, job: Job, control: FitOptions) -> None:
        self.trained_ = job.refit(self.trained_, best_epoch(self.history_), control)
        self.example_ = job.example(self.trained_)
        self.metrics_["refit"] = True
        self.evaluation_.verdict.append("The saved model was then trained again, on all the data.")

    @property
    def keras_model(self) -> keras.Model:
        """A plain Functional model that takes and returns the user's units."""
        return self._trained().keras_model

    def predict(self, data: Any, future: Any = None, **options: Any) -> pd.DataFrame:
        """Predict from a path or a table. `options` say how this file differs from the training file."""
        return self._trained().predict(self._read_new(data, options), future)

    def backtest(
        self, data: Any, out: str | Path | None = None, overwrite: bool = False, **options: Any
    ) -> Evaluation:
        """Score the trained model on new data and, given `out`, write the results there."""
        if out is not None:
            backtest_folder.check_destination(Path(out), overwrite)
        new = self._read_new(data, options)
        evaluation = self._trained().backtest(new)
        if out is not None:
            report = self._render("Backtest of ", evaluation, {}, new.notes.unusual)
            backtest_folder.write(Path(out), _metrics(evaluation), evaluation.predictions, report)
        return evaluation

    def request_body(self, data: Any, future: Any = None, **options: Any) -> dict[str, Any]:
        """The body of a REST request to this model's export, ready for `json.dumps`."""
        from kerasforecast.serving.rest import request_body

        return request_body(self._trained().request(self._read_new(data, options), future))

    def export(self, to: str | Path, allow_breaking: bool = False) -> Any:
        """Write the next version of a SavedModel under the folder `to`, once it has been verified."""
        from kerasforecast.serving.export import export

        trained = self._trained()
        scores: dict[str, float] = next(iter(self.metrics_["scores"].values()), {})
        scores = {name: value for name, value in scores.items() if value is not None and np.isfinite(value)}
        return export(trained, self.example_, Path(to), scores=scores, allow_breaking=allow_breaking)

    def save(self, path: str | Path, overwrite: bool = False) -> Path:
        """Write a run folder. An earlier run is replaced only with `overwrite`, and anything else never."""
        trained = self._trained()
        files = {field.name for field in fields(self) if field.metadata.get("file")}
        params = {name: None if name in files else value for name, value in self._fitted_params.items()}
        manifest = {
            "task": self.task.name,
            "options": params,
            "plan": asdict(self.plan_),
            "state": trained.state,
        }
        with run_folder.writing(Path(path), {**manifest, "notes": self.notes_}, overwrite) as folder:
            trained.keras_model.save(folder / run_folder.MODEL)
            run_folder.write_json(folder / run_folder.METRICS, self.metrics_)
            arrays: dict[str, Any] = {
                name: array.astype(str) if array.dtype == object else array
                for name, array in self.example_.items()
            }
            np.savez_compressed(folder / run_folder.EXAMPLE, allow_pickle=False, **arrays)
            for name, write in self._results.items():
                write(folder / name)
        return Path(path)

    @classmethod
    def restore(cls, path: Path, manifest: dict[str, Any]) -> Self:
        """Open a run folder of this task. `kerasforecast.load` opens one of any task."""
        self = cls(**manifest["options"])
        self.plan_, self.notes_ = TrainingConfig(**manifest["plan"]), manifest["notes"]
        self.options_, self._fitted_params = self._options(), self.get_params()
        self.metrics_ = run_folder.read_json(path / run_folder.METRICS)
        self.history_ = self.metrics_["history"]
        with np.load(path / run_folder.EXAMPLE, allow_pickle=False) as example:
            self.example_ = dict(example)
        self._results = {
            name: _copier((path / name).read_bytes())
            for name in (run_folder.REPORT, run_folder.PREDICTIONS)
            if (path / name).is_file()
        }
        self.trained_ = cls.task.restore(path / run_folder.MODEL, manifest["state"])
        self._recall_files(manifest["state"])
        return self

    def _recall_files(self, state: dict[str, Any]) -> None:
        """Set the file options that `state` holds, and note the others that training used."""
        self._lost_files: list[str] = []

    def _options(self) -> Any:
        return self.task.options(
            **{field.name: getattr(self, field.name) for field in option_fields(self.task.options)}
        )

    def _trained(self) -> Predictor:
        if not hasattr(self, "trained_"):
            raise InputError(
                f"This {type(self).__name__} is not trained yet: call fit, or kerasforecast.load."
            )
        return self.trained_

    def _read_new(self, source: Any, overrides: Mapping[str, Any]) -> Any:
        trained = self._trained()
        about: dict[str, Any] = {field.name: field.metadata for field in fields(self.options_)}
        for name in overrides:
            if not about.get(name, {}).get("at_predict"):
                raise InputError(f"The option {name!r} does not apply to a trained {self.task.name} model.")
        forgotten = {name: None for name in about if about[name].get("file")}
        options = remembered(self.options_, {**forgotten, **overrides})
        data = read_with_trained_format(partial(trained.read, source), options)
        for note in data.notes.unusual:
            warn(note)
        return data

    def _render(self, prefix: str, evaluation: Evaluation, history: History, notes: Sequence[str]) -> str:
        from kerasforecast.report.run import run_report

        plan = self.plan_
        settings = ", ".join(f"{name}={value}" for name, value in plan.settings.items())
        facts = {"recipe": plan.recipe, "seed": str(plan.seed), "settings": settings}
        return run_report(f"{prefix}{plan.model} ({self.task.name})", evaluation, history, facts, notes)


def is_read(source: Any) -> bool:
    return callable(getattr(type(source), "fingerprint", None))


def _metrics(evaluation: Evaluation) -> dict[str, Any]:
    return {"scores": evaluation.scores, "verdict": evaluation.verdict, **evaluation.details}


def _copier(content: bytes) -> Callable[[Path], object]:
    return lambda path: path.write_bytes(content)
