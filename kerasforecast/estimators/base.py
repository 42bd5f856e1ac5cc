"""What all estimators do: fit, predict, backtest, save and export."""

from __future__ import annotations

import hashlib
import json
import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pyarrow as pa

from kerasforecast import __version__
from kerasforecast.core.findings import warn_of
from kerasforecast.core.history import best_epoch
from kerasforecast.core.options import check_number, listed, option_fields
from kerasforecast.core.progress import showing
from kerasforecast.core.protocol import (
    Data,
    Evaluation,
    FitOptions,
    History,
    Job,
    Task,
    TrainedModel,
    TrainingConfig,
)
from kerasforecast.core.records import from_json
from kerasforecast.core.wording import did_you_mean
from kerasforecast.errors import InputError, warn
from kerasforecast.estimators.side_by_side import side_by_side
from kerasforecast.estimators.stored import evaluation_of, metrics_of
from kerasforecast.io.sources.trained_format import read_with_trained_format, with_trained_format
from kerasforecast.models.spec import ModelSpec
from kerasforecast.runs import backtest_folder, keras_file, run_folder
from kerasforecast.runs.tables import write_csv
from kerasforecast.serving.made_up import made_up
from kerasforecast.serving.quick import StoredModel
from kerasforecast.training.settings import make_config
from kerasforecast.training.splits import check_test_size

if TYPE_CHECKING:
    import keras
    import pandas as pd

    from kerasforecast.serving.export import Export


@dataclass(kw_only=True, eq=False)
class Estimator:
    """A subclass names its task, and inherits that task's data options as further parameters.

    Args:
        model: A name from the task's registry, or a `ModelSpec` of your own. None is the task's default.
        recipe: "default", or "paper" for the published settings with nothing added.
        settings: Hyperparameters that replace the recipe's.
        optimizer: A Keras optimiser's name, which takes the recipe's learning rate, or an optimiser,
            which is copied as it is. None is Adam.
        epochs: The most epochs to train for.
        seed: The same seed repeats a result on the same CPU and library versions.
        test_size: A fraction or a count to hold out; 0 holds nothing out.
        refit: After scoring, train again on all the data, so that the model has seen the newest.

    Attributes:
        keras_model: A plain Functional model that takes and returns the user's units.
        evaluation_: The `scores`, `verdict` and `predictions` on the held-out data.
        metrics_: The content of the run's metrics.json.
        history_: The losses by epoch.
        notes_: What reading the training data filled, dropped or found suspect.
        config_: The model's name, recipe and complete `settings`.
    """

    task: ClassVar[Task]
    from_training: ClassVar[frozenset[str]] = frozenset()  # so that it is no parameter

    model: str | ModelSpec | None = None
    recipe: str = "default"
    settings: Mapping[str, Any] | None = None
    optimizer: str | keras.Optimizer | None = None
    epochs: int | None = None
    seed: int = 0
    test_size: float | None = None
    refit: bool = True

    # The options' dataclass would otherwise make two differently trained estimators equal.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __post_init__(self) -> None:
        """As in scikit-learn, parameters are checked when they are used."""
        self._not_stored: list[str] = []  # what a loaded run was trained with, but does not hold

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name, as scikit-learn's `clone` wants them.

        Args:
            deep: Has no effect, as no parameter is an estimator.

        Example:
            >>> twin = type(model)(**model.get_params())  # doctest: +SKIP
        """
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        """Change parameters. They take effect at the next `fit`.

        Args:
            **params: Any of the constructor's.

        Example:
            >>> model.set_params(epochs=5).fit(table)  # doctest: +SKIP
        """
        for name, value in params.items():
            if name not in self.get_params():
                hint = did_you_mean(name, self.get_params())
                raise InputError(f"{type(self).__name__} has no parameter {name!r}.{hint}")
            setattr(self, name, value)
        return self

    def read(self, source: Any) -> Data:
        """Read training data, and check it. This does not import TensorFlow.

        Args:
            source: A path, several paths or a table.

        Example:
            >>> model.read("plant.csv").summary()  # doctest: +SKIP
        """
        if self.test_size is not None:
            check_test_size(self.test_size)
        check_number("seed", self.seed, low=0, high=2**31 - 1)
        data = self.task.read(source, options := self._options())
        vars(data)["read_with"] = options
        pa.default_memory_pool().release_unused()  # or Arrow holds on to the room that the file's text took
        return data

    def check(self, data: Data) -> None:
        """Refuse data that is too short to train on. This does not import TensorFlow either.

        Args:
            data: What `read` returned.

        Example:
            >>> model.check(model.read("plant.csv"))  # doctest: +SKIP
        """
        self.task.check(data, self.recipe, self.test_size)

    def fit(
        self,
        data: Any,
        y: None = None,
        *,
        callbacks: Sequence[keras.callbacks.Callback] = (),
        checkpoints: str | Path | None = None,
        progress: bool = False,
    ) -> Self:
        """Train, and score on held-out data.

        Args:
            data: What `read` takes, or what it returned.
            y: Always None, as `data` holds what is to be learned. It is there for scikit-learn.
            callbacks: Keras callbacks, for the fit that is scored and not for the refit, which has no
                validation loss. A ModelCheckpoint saves the model in the user's units.
            checkpoints: A folder from which an interrupted fit of the same data and settings carries on.
            progress: Show progress on standard error.

        Example:
            >>> model.fit("plant.csv", callbacks=[keras.callbacks.CSVLogger("log.csv")])  # doctest: +SKIP
        """
        if y is not None:
            raise InputError("`y` must be None: the parameters say which part of `data` is to be learned.")
        self._check_complete()
        data = self._as_read(data)
        config = self._config()
        from kerasforecast.layers.precision import full_precision

        def options(stage: str) -> FitOptions:
            watching = callbacks if stage == "fit" else ()
            if checkpoints is None:
                return FitOptions(watching, None, progress)
            about = repr((data.fingerprint(), config.to_json(), __version__))
            key = hashlib.sha256(about.encode()).hexdigest()[:16]
            return FitOptions(watching, Path(checkpoints) / f"{stage}-{key}.npz", progress)

        with showing(progress), full_precision():
            job = self.task.job(data, config)
            history = job.fit(options("fit"))
            self._adopt(data, config, job, history)
            if self.refit:
                self._refit(job, options("refit"))
        return self

    @property
    def keras_model(self) -> keras.Model:
        """A plain Functional model that takes and returns the user's units."""
        return self._trained().keras_model

    @property
    def evaluation_(self) -> Evaluation:
        """How the model did on the held-out data."""
        if not self.__sklearn_is_fitted__():
            raise AttributeError("evaluation_")
        return self._evaluation()

    def predict(self, data: Any, future: Any = None, **options: Any) -> pd.DataFrame:
        """Predict from new data. Doubts about the data are raised as `DataWarning`.

        Args:
            data: A path, several paths or a table.
            future: For a forecast, the columns that are known ahead, for the steps to come.
            **options: The options of `kerasforecast predict`, such as how this file was saved.

        Example:
            >>> model.predict("today.csv", future="plan.csv", decimal=",")  # doctest: +SKIP
        """
        prediction = self._trained().predictor.predict(*self._read_new(data, options), future)
        warn_of(prediction.findings)
        return prediction.table

    def backtest(
        self, data: Any, out: str | Path | None = None, overwrite: bool = False, **options: Any
    ) -> Evaluation:
        """Score the trained model on new data.

        Args:
            data: A path, several paths or a table, which training has not seen.
            out: A folder to write the scores, the predictions and a report to.
            overwrite: Replace an earlier backtest there.
            **options: As for `predict`.

        Example:
            >>> model.backtest("last_month.csv").verdict  # doctest: +SKIP
        """
        if out is not None:
            backtest_folder.check_destination(Path(out), overwrite)
        new, chosen = self._read_new(data, options)
        evaluation = self.task.backtest(self._trained(), new, chosen)
        warn_of(evaluation.findings)
        if out is not None:
            notes = [*new.notes.unusual, *(finding.text for finding in evaluation.findings)]
            report = self._render("Backtest of ", evaluation, {}, notes)
            backtest_folder.write(
                Path(out),
                {**metrics_of(evaluation), "unfit": evaluation.unfit},
                evaluation.predictions,
                report,
            )
        return evaluation

    def update(self, data: Any, *, progress: bool = False, **options: Any) -> Self:
        """A new estimator: the same model and options, trained on newer data. This one is left as it is.

        The verdict of a forecaster sets it beside this one, on the newest data, which neither had seen.

        Args:
            data: All that the new model is to learn from, usually the old data with the new after it.
            progress: Show progress on standard error.
            **options: As for `predict`.

        Example:
            >>> kf.load("run").update("plant.csv").save("run-2")  # doctest: +SKIP
        """
        later = self._later_options(options)
        params = self._fitted_params | {name: getattr(self, name) for name in ("model", *self._tables())}
        params |= {**options, "refit": True}
        updated = type(self)(**params)
        updated._not_stored = self._not_stored
        updated._check_complete()
        tables = {name: getattr(updated, name) for name in self._tables()}
        new = read_with_trained_format(partial(self.task.read, data), replace(later, **tables))
        updated.fit(new, progress=progress)
        if "origin" in updated.evaluation_.predictions:
            old = self.task.backtest(self._trained(), *self._read_new(data, options))
            updated._note_update(
                *side_by_side(updated.evaluation_.predictions, old.predictions, self._seen_until())
            )
        return updated

    def request_body(self, data: Any, future: Any = None, **options: Any) -> dict[str, Any]:
        """The body of a REST request to this model's export, ready for `json.dumps`.

        Args:
            data: As for `predict`.
            future: As for `predict`.
            **options: As for `predict`.

        Example:
            >>> requests.post(url, data=json.dumps(model.request_body("today.csv")))  # doctest: +SKIP
        """
        from kerasforecast.serving.rest import request_body

        return request_body(self._trained().predictor.request(*self._read_new(data, options), future))

    def export(self, to: str | Path, allow_breaking: bool = False) -> Export:
        """Write the next version of a SavedModel for TF Serving, once it has been verified.

        Args:
            to: The model's folder, which holds its versions.
            allow_breaking: Export even if the live version's clients must change.

        Example:
            >>> model.export("saved_models/plant").docker_command  # doctest: +SKIP
        """
        from kerasforecast.serving.export import export

        trained = self._trained()
        scores: dict[str, float] = next(iter(self.metrics_["scores"].values()), {})
        scores = {name: value for name, value in scores.items() if value is not None and np.isfinite(value)}
        return export(trained, self.example_, Path(to), scores=scores, allow_breaking=allow_breaking)

    def save(self, path: str | Path, overwrite: bool = False) -> Path:
        """Write a run folder, which `kerasforecast.load` opens.

        Args:
            path: A new or an empty folder.
            overwrite: Replace an earlier run there. Anything else is never replaced.

        Example:
            >>> model.save("run")  # doctest: +SKIP
        """
        trained, config = self._trained(), self.config_
        params = self._fitted_params | dict.fromkeys(self._tables()) | {"optimizer": config.optimizer}
        if self._own_model:
            params["model"] = None
            keras_file.check_config(json.loads(trained.keras_model.to_json()), "This model")
        manifest = {
            "task": self.task.name,
            "options": params,
            "plan": {name: value for name, value in vars(config).items() if name != "spec"},
            "own_model": self._own_model,
            "schema": asdict(trained.predictor.schema),
            "notes": self.notes_,
            "tables": [name for name in self._results if name not in run_folder.FILES],
        }
        with run_folder.writing(Path(path), manifest, overwrite) as folder:
            trained.keras_model.save(folder / run_folder.MODEL)
            run_folder.write_json(folder / run_folder.METRICS, self.metrics_)
            invented = self.example_ and made_up(self.example_, trained.predictor.tensor_docs())
            arrays: dict[str, Any] = {
                name: array.astype(str) if array.dtype == object else array
                for name, array in (invented or self.example_).items()
            }
            np.savez_compressed(folder / run_folder.EXAMPLE, allow_pickle=False, **arrays)
            for name, write in self._results.items():
                write(folder / name)
        return Path(path)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "trained_")

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import Tags, TargetTags  # here, as scikit-learn takes a second to import

        return Tags(estimator_type=None, target_tags=TargetTags(required=False))

    def __getstate__(self) -> dict[str, Any]:
        """For pickle and joblib, a fitted estimator is its parameters and the files of its run."""
        if not self.__sklearn_is_fitted__():
            return {"params": self.get_params()}
        with tempfile.TemporaryDirectory() as scratch:
            files = {file.name: file.read_bytes() for file in self.save(scratch).iterdir()}
        return {"params": self.get_params(), "run": files}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__post_init__()
        if "run" in state:
            with tempfile.TemporaryDirectory() as scratch:
                for name, content in state["run"].items():
                    Path(scratch, name).write_bytes(content)
                loaded = self._restore(Path(scratch), run_folder.read_manifest(Path(scratch)))
            vars(self).update(vars(loaded))
        vars(self).update(state["params"])

    def _options(self) -> Any:
        return self.task.options(
            **{each.name: getattr(self, each.name) for each in option_fields(self.task.options)}
        )

    def _as_read(self, source: Any) -> Any:
        """Data that is read already keeps the options that it was read with, so ours must not differ."""
        if not is_read(source):
            return self.read(source)
        for each in option_fields(self):
            ours = getattr(self, each.name)
            theirs = getattr(vars(source).get("read_with", self), each.name)
            if not each.metadata["at_predict"] and listed(ours) not in (listed(theirs), listed(each.default)):
                raise InputError(
                    f"This data was read with {each.name}={theirs!r}, not {ours!r}. Read it again."
                )
        return source

    def _given_settings(self) -> dict[str, Any]:
        return {**(self.settings or {}), **({} if self.epochs is None else {"epochs": self.epochs})}

    def _config(self) -> TrainingConfig:
        model, optimizer = self.model or self.task.default_model, optimizer_config(self.optimizer)
        settings = self._given_settings()
        return make_config(self.task, model, self.recipe, settings, int(self.seed), self.test_size, optimizer)

    def _check_complete(self) -> None:
        """A run stores neither tables nor code, so a loaded one would quietly train without them."""
        for name in self._not_stored:
            if getattr(self, name) is None:
                what, how = f"a table of {name}", f"--{name}"
                if name == "model":
                    what, how = "a ModelSpec of your own", "`model`, with set_params in Python"
                raise InputError(f"This run was trained with {what}. To train again, give that as {how}.")

    def _adopt(self, data: Data, config: TrainingConfig, job: Job, history: History) -> None:
        """Score a fitted job, and become its estimator."""
        trained = job.finish()
        evaluation = job.evaluate(trained)
        self.config_, self.history_, self.notes_ = config, history, list(data.notes)
        self.options_, self._fitted_params = self._options(), self.get_params()
        self.trained_: TrainedModel = trained
        self.example_ = job.example(trained)
        self.metrics_: dict[str, Any] = {**metrics_of(evaluation), "refit": False, "history": history}
        self._own_model = config.spec is not None
        self._evaluation: Callable[[], Evaluation] = lambda: evaluation
        report = cache(lambda: self._render("", self.evaluation_, history, self.notes_))
        self._results: dict[str, Callable[[Path], object]] = {
            run_folder.REPORT: lambda path: path.write_text(report(), encoding="utf-8"),
            run_folder.PREDICTIONS: lambda path: write_csv(path, evaluation.predictions),
            **{name: partial(_write_made, cache(make)) for name, make in evaluation.files.items()},
        }

    def _seen_until(self) -> pd.Timestamp | None:
        """The last time that training saw, if the data had stamps and a test period."""
        tested = self.evaluation_.predictions
        if tested.empty or tested["time"].dtype.kind != "M":
            return None
        return tested["time"].max() if self.metrics_["refit"] else tested["origin"].min()

    def _note_update(self, scores: dict[str, dict[str, float]], verdict: str) -> None:
        self.evaluation_.verdict.append(verdict)
        self.evaluation_.details["update"] = self.metrics_["update"] = scores

    def _tables(self) -> list[str]:
        """The options that hold a file or a table, and so are not stored."""
        return [each.name for each in option_fields(self) if each.metadata["file"]]

    def _refit(self, job: Job, options: FitOptions) -> None:
        self.trained_ = job.refit(self.trained_, best_epoch(self.history_), options)
        self.example_ = job.example(self.trained_)
        self.metrics_["refit"] = True
        self.evaluation_.verdict.append("The saved model was then trained again, on all the data.")

    @classmethod
    def _restore(cls, path: Path, manifest: dict[str, Any]) -> Self:
        task, metrics = cls.task, run_folder.read_json(path / run_folder.METRICS)
        with run_folder.intact(path):
            self, schema = cls(**manifest["options"]), from_json(task.schema, manifest["schema"])
            self.config_, self.notes_ = TrainingConfig(**manifest["plan"]), manifest["notes"]
            self.options_, self._fitted_params = self._options(), self.get_params()
            self._own_model = manifest["own_model"]
            results = [path / Path(name).name for name in (*run_folder.RESULTS, *manifest["tables"])]
        self.metrics_, self.history_ = metrics, metrics["history"]
        with np.load(path / run_folder.EXAMPLE, allow_pickle=False) as example:
            self.example_ = dict(example)
        contents = {file.name: file.read_bytes() for file in results if file.is_file()}
        self._results = {name: partial(Path.write_bytes, data=content) for name, content in contents.items()}
        self._evaluation = cache(partial(evaluation_of, metrics, contents))
        self._not_stored = ["model"] * self._own_model + self._recall_tables(schema)

        stored = StoredModel(path / run_folder.MODEL, task)
        self.trained_ = TrainedModel(task.predictor(schema, stored), stored.keras_model)
        return self

    def _recall_tables(self, schema: Any) -> list[str]:
        """Set the file options that the schema holds, and return the others that training used."""
        return []

    def _trained(self) -> TrainedModel:
        if not self.__sklearn_is_fitted__():
            raise InputError(
                f"This {type(self).__name__} is not trained yet: call fit, or kerasforecast.load."
            )
        return self.trained_

    def _later_options(self, overrides: Mapping[str, Any]) -> Any:
        """Training's options, without its tables, and with the `overrides` on top."""
        self._trained()
        allowed = [each.name for each in option_fields(self) if each.metadata["at_predict"]]
        for name in overrides.keys() - set(allowed):
            flag, hint = name.replace("_", "-"), "" if hasattr(self, name) else did_you_mean(name, allowed)
            raise InputError(f"--{flag} does not apply to a trained {self.task.name} model.{hint}")
        return with_trained_format(self.options_, {**dict.fromkeys(self._tables()), **overrides})

    def _read_new(self, source: Any, overrides: Mapping[str, Any]) -> tuple[Any, Any]:
        """New data, and the options that it was read with."""
        predictor, options = self._trained().predictor, self._later_options(overrides)
        data = read_with_trained_format(partial(predictor.read, source), options)
        for note in data.notes.unusual:
            warn(note)
        return data, options

    def _render(self, prefix: str, evaluation: Evaluation, history: History, notes: Sequence[str]) -> str:
        from kerasforecast.report.run import run_report

        config = self.config_
        settings = ", ".join(f"{name}={value}" for name, value in config.settings.items())
        facts = {"recipe": config.recipe, "seed": str(config.seed), "settings": settings}
        return run_report(f"{prefix}{config.model} ({self.task.name})", evaluation, history, facts, notes)


def is_read(source: Any) -> bool:
    return callable(getattr(type(source), "fingerprint", None))


def optimizer_config(optimizer: Any) -> str | dict[str, Any] | None:
    """An optimiser as JSON. Each fit makes its own from that, as an optimiser serves one model only."""
    if optimizer is None or isinstance(optimizer, str):
        return optimizer
    import keras

    if isinstance(optimizer, keras.Optimizer):
        optimizer = keras.optimizers.serialize(optimizer)
        optimizer["config"].pop("name")  # numbered anew in each process, so it would change a search's key
    if not isinstance(optimizer, dict):
        raise InputError(f"--optimizer takes a Keras optimiser or its name, not {optimizer!r}.")
    keras_file.check_config(optimizer, "The optimiser")
    return optimizer


def _write_made(make: Callable[[], pd.DataFrame], path: Path) -> None:
    write_csv(path, make())
