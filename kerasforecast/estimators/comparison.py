"""Tuning and comparing the models of an estimator's task."""

from __future__ import annotations

import shutil
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kerasforecast import __version__
from kerasforecast.core.options import check_number, listed
from kerasforecast.core.protocol import Settings
from kerasforecast.errors import InputError
from kerasforecast.estimators.base import Estimator
from kerasforecast.estimators.search import Search, candidates_for, read
from kerasforecast.models.registry import registry
from kerasforecast.models.spec import ModelSpec
from kerasforecast.runs import run_folder
from kerasforecast.runs.atomic import replacing, sync
from kerasforecast.runs.tables import write_csv
from kerasforecast.search.budget import Budget
from kerasforecast.search.folder import BEST, REPORT, RESULTS, SearchFolder, digest
from kerasforecast.search.results import Comparison, collect, of_earlier_release
from kerasforecast.search.space import Candidate
from kerasforecast.training.settings import name_of

if TYPE_CHECKING:
    from kerasforecast.search.hypermodel import TaskHyperModel


def compare(
    estimator: Estimator,
    data: Any,
    out: str | Path,
    *,
    models: str | ModelSpec | Sequence[str | ModelSpec] | None = None,
    seeds: int = 3,
    save_best: bool = True,
    overwrite: bool = False,
    trials: int | None = None,
    minutes: float | None = None,
    method: str | None = None,
    prune: bool = True,
    space: Mapping[str, Any] | None = None,
    workers: int = 1,
    listen: str | None = None,
    progress: bool = False,
) -> Comparison:
    """Tune each model on the same budget, train each winner over `seeds`, and score those on the test data.

    The estimator gives the data options, recipe, split and first seed, and is left as it is. Its
    `settings` are fixed, for each model that has them. Called again, this carries on from what is in `out`.

    Args:
        estimator: an estimator of the task, fitted or not.
        data: what the estimator's `fit` takes.
        out: the folder for the trials and the results.
        models: registered names and `ModelSpec`s. None is all that are registered, and the estimator's own.
        seeds: how often each winner is trained.
        save_best: keep the model that is best on validation data as the run folder `out/best`.
        overwrite: replace a comparison in `out` that was made with other data or settings, or is larger.
        trials: how many each model gets; 10 unless `minutes` is given. With 0, nothing is tuned.
        minutes: each model's budget of training time.
        method: "guided", "random", "bayesian" or "hyperband". None is guided; old folders stay random.
        prune: stop trials that fall behind.
        space: by setting, a `Range` or a list of choices to search in place of the usual one.
        workers: how many processes train at once.
        listen: "HOST:PORT", for workers on other machines to join at.
        progress: print a line for each training.

    Example:
        >>> import kerasforecast as kf
        >>> from kerasforecast.sensors.furnace import furnace
        >>> table, base = furnace(rows=600)["furnace"], kf.SensorForecaster(target="displacement")
        >>> kf.compare(base, table, "search", models=["gru", "lstm"], trials=3).table  # doctest: +SKIP
    """
    check_number("seeds", seeds, low=1)
    if estimator.test_size == 0:
        raise InputError("Models are compared on test data, so --test-size cannot be 0.")
    budget = Budget(trials, minutes, method or SearchFolder(out).usual_method, prune)
    search = Search(estimator, data, out, budget, space, workers, listen, progress)
    own = [estimator.model] if isinstance(estimator.model, ModelSpec) else []
    given = listed(models) or [*registry(estimator.task.name), *own]
    by_name = {name_of(model): model for model in given}
    for model in given:
        if by_name[name_of(model)] != model:
            raise InputError(f"Two of the models are called {name_of(model)!r}. Give each a name of its own.")
    extent = {
        "models": list(by_name),
        "seeds": seeds,
        "trials": search.budget.trials,
        "minutes": search.budget.minutes,
    }
    search.folder.check_replaceable(search.setups, extent, overwrite)
    if not overwrite and (kept := of_earlier_release(search.folder, extent)):
        search.say("An earlier release finished this comparison, so it stays. --overwrite makes it anew.")
        return kept
    entered = search.candidates(list(by_name.values()))

    with search.folder.opened():
        comparison = collect(search.run(entered, seeds))
        winner = next(each for each in entered if each.config.model == comparison.best_model)
        try:
            _publish(comparison, search, winner, extent, save_best, overwrite)
        except Exception:
            if save_best and not search.folder.read(RESULTS):  # the tables need not go down with the model
                _publish(comparison, search, winner, extent, False, overwrite)
            raise
    return comparison


def tune(
    estimator: Estimator,
    data: Any,
    out: str | Path,
    *,
    trials: int | None = None,
    minutes: float | None = None,
    method: str | None = None,
    prune: bool = True,
    space: Mapping[str, Any] | None = None,
    workers: int = 1,
    listen: str | None = None,
    progress: bool = False,
) -> Settings:
    """Search for the estimator's own model, without a look at the test data.

    Args:
        estimator: gives the model, data options, recipe, split and seed, and is left as it is.
        data: what the estimator's `fit` takes.
        out: the folder for the trials. Called again, this carries on from what is there.
        trials: how many each model gets; 10 unless `minutes` is given. With 0, nothing is tuned.
        minutes: each model's budget of training time.
        method: "guided", "random", "bayesian" or "hyperband". None is guided; old folders stay random.
        prune: stop trials that fall behind.
        space: by setting, a `Range` or a list of choices to search in place of the usual one.
        workers: how many processes train at once.
        listen: "HOST:PORT", for workers on other machines to join at.
        progress: print a line for each training.

    Returns:
        The winning values of the settings that were varied.

    Example:
        >>> import kerasforecast as kf
        >>> from kerasforecast.sensors.furnace import furnace
        >>> table, base = furnace(rows=600)["furnace"], kf.SensorForecaster(target="displacement")
        >>> base.set_params(settings=kf.tune(base, table, "search")).fit(table)  # doctest: +SKIP
    """
    budget = Budget(trials, minutes, method or SearchFolder(out).usual_method, prune)
    search = Search(estimator, data, out, budget, space, workers, listen, progress)
    entered = search.candidates([estimator.model or estimator.task.default_model])
    with search.folder.opened():
        (model_search,) = search.run(entered, seeds=0)
    winner = model_search.winner()
    if winner is None:
        raise InputError(f"Every trial of {model_search.name} failed. The first: {model_search.errors()[0]}")
    return winner


def hypermodel(estimator: Estimator, data: Any, space: Mapping[str, Any] | None = None) -> TaskHyperModel:
    """The estimator's model on this data, as a `keras_tuner.HyperModel`.

    Args:
        estimator: gives the model, data options, recipe, split and seed.
        data: what the estimator's `fit` takes.
        space: by setting, a `Range` or a list of choices to search in place of the usual one.

    Example:
        >>> import kerasforecast as kf
        >>> from kerasforecast.sensors.furnace import furnace
        >>> table, base = furnace(rows=600)["furnace"], kf.SensorForecaster(target="displacement")
        >>> import keras_tuner
        >>> tuner = keras_tuner.RandomSearch(kf.hypermodel(base, table), "val_loss")  # doctest: +SKIP
    """
    estimator._check_complete()
    data = read(estimator, data)
    from kerasforecast.search.hypermodel import TaskHyperModel

    (candidate,) = candidates_for(estimator, [estimator.model or estimator.task.default_model], space)
    return TaskHyperModel(estimator.task, data, candidate)


def _publish(
    comparison: Comparison,
    search: Search,
    candidate: Candidate,
    extent: dict[str, Any],
    save_best: bool,
    overwrite: bool,
) -> None:
    """Earlier results are replaced only when all of the new ones are on the disk."""
    from kerasforecast.search import report

    folder, estimator = search.folder, search.estimator
    best = replace(
        estimator,
        model=candidate.config.spec or comparison.best_model,
        settings=comparison.settings[comparison.best_model],
        seed=comparison.best_seed,
    )
    best_key = digest(search.data_key, candidate.hashed(best._config()), best.refit)
    saved_key = (folder.read(RESULTS) or {}).get("best_key") if (folder.path / BEST).exists() else None
    facts = {"recipe": estimator.recipe, "budget": str(search.budget), "seeds": extent["seeds"]}
    results = {
        "setup": search.setups[0],
        "extent": extent,
        **facts,
        "best_model": comparison.best_model,
        "best_key": best_key if save_best else saved_key,
        "verdict": comparison.verdict,
        "settings": comparison.settings,
        "scores": comparison.scores.to_dict("records"),
    }
    title = f"Comparison of {estimator.task.name} models"
    texts = {
        RESULTS: run_folder.as_json({**results, "written_by": __version__}) + "\n",
        "table.md": report.markdown_page(comparison),
        REPORT: report.report(comparison, title, facts, list(search.data.notes)),
    }
    must_train = save_best and saved_key != best_key
    if must_train:
        # Workers return scores alone, so the model is trained once more, from the same seed.
        run_folder.check_destination(folder.path / BEST, overwrite=True)
        search.say(f"Training {comparison.best_model}, seed {best.seed}, to keep.")
        best.fit(search.data)
    with ExitStack() as files:
        for name, text in texts.items():
            scratch = files.enter_context(replacing(folder.path / name))
            scratch.write_text(text, encoding="utf-8")
            sync(scratch)
        for name, table in (("table.csv", comparison.table), ("trials.csv", comparison.trials)):
            write_csv(files.enter_context(replacing(folder.path / name)), table)
        if must_train:
            best.save(folder.path / BEST, overwrite=True)
    if overwrite and not save_best and saved_key not in (None, best_key):
        shutil.rmtree(folder.path / BEST)  # it belongs to the comparison that was replaced
    comparison.best_run = folder.path / BEST if save_best else None
