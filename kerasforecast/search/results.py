"""What a comparison found."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast import __version__
from kerasforecast.core.protocol import Settings
from kerasforecast.errors import InputError
from kerasforecast.search import significance
from kerasforecast.search.folder import BEST, RESULTS, SearchFolder
from kerasforecast.search.model_search import ModelSearch
from kerasforecast.search.trial import Outcome


@dataclass
class Comparison:
    table: pd.DataFrame  # table.csv: a row for each model, then for each baseline
    scores: pd.DataFrame  # what it averages: model, seed and each test metric
    trials: pd.DataFrame  # trials.csv
    settings: dict[str, Settings]  # by model, all of its winner's
    details: dict[str, list[dict[str, Any]]]  # by model, what else the task measured for each seed
    best_model: str  # on validation data
    best_seed: int
    verdict: list[str]
    best_run: Path | None = None

    @property
    def metrics(self) -> list[str]:
        return list(self.scores.columns[2:])


def collect(searches: Sequence[ModelSearch]) -> Comparison:
    runs = {
        model_search.name: {seed: run for seed, run in sorted(model_search.runs.items()) if not run.error}
        for model_search in searches
    }
    scored = [name for name in runs if runs[name]]
    if not scored:
        raise InputError(f"No model could be trained. {searches[0].name}: {searches[0].errors()[0]}")
    # A model that fails on some seeds does not beat one that never does.
    scored.sort(key=lambda name: (-len(runs[name]), _mean(runs[name], "validation_error")))
    best = scored[0]
    scores = _scores(runs, scored)
    trials = _trials(searches)
    verdict = [
        f"{best} is the best model on validation data.",
        *significance.verdict(scores, baselines=set(scores["model"]) - set(runs)),
        *(_failures(model_search) for model_search in searches if model_search.errors()),
    ]
    return Comparison(
        table=_table(scores, runs),
        scores=scores,
        trials=trials,
        settings={each.name: each.config(0).settings for each in searches if runs[each.name]},
        details={name: [run.details for run in runs[name].values()] for name in runs},
        best_model=best,
        best_seed=min(runs[best], key=lambda seed: runs[best][seed].validation_error or 0),
        verdict=verdict,
    )


def of_earlier_release(folder: SearchFolder, extent: dict[str, Any]) -> Comparison | None:
    """The folder's comparison, if another release finished it to this extent. Today's recipes may differ."""
    stored, tables = folder.read(RESULTS) or {}, [folder.path / name for name in ("table.csv", "trials.csv")]
    if (
        stored.get("extent") != extent
        or stored.get("written_by") == __version__
        or not all(map(Path.exists, tables))
    ):
        return None
    runs: dict[str, dict[int, dict[str, Any]]] = {name: {} for name in extent["models"]}
    for file in sorted(folder.path.glob("scores/*.json")):
        run = folder.read(f"scores/{file.name}")
        if run and stored["settings"].get(run["plan"]["model"]) == run["plan"]["settings"]:
            runs[run["plan"]["model"]][run["plan"]["seed"]] = run["outcome"]
    best = runs[stored["best_model"]]
    if not best:
        return None
    return Comparison(
        table=pd.read_csv(tables[0]),
        scores=pd.DataFrame(stored["scores"]),
        trials=pd.read_csv(tables[1]),
        settings=stored["settings"],
        details={name: [run["details"] for run in runs[name].values()] for name in runs},
        best_model=stored["best_model"],
        best_seed=min(best, key=lambda seed: best[seed]["validation_error"]),
        verdict=stored["verdict"],
        best_run=folder.path / BEST if (folder.path / BEST).exists() else None,
    )


def _scores(runs: dict[str, dict[int, Outcome]], best_first: Sequence[str]) -> pd.DataFrame:
    rows = [
        {"model": name, "seed": seed, **next(iter(run.scores.values()))}
        for name in runs
        for seed, run in runs[name].items()
    ]
    # Every model brings baselines, and some depend on its settings. Each is shown once, from the best.
    baselines: dict[tuple[str, int], dict[str, float]] = {}
    for name in best_first:
        for seed, run in runs[name].items():
            for baseline, metrics in list(run.scores.items())[1:]:
                if baseline not in runs:
                    baselines.setdefault((baseline, seed), metrics)
    rows += [{"model": name, "seed": seed, **metrics} for (name, seed), metrics in baselines.items()]
    scores = pd.DataFrame(rows)
    return scores.astype(dict.fromkeys(scores.columns[2:], float))


def _table(scores: pd.DataFrame, runs: dict[str, dict[int, Outcome]]) -> pd.DataFrame:
    table = scores.drop(columns="seed").groupby("model", sort=False).agg(["mean", "std"])
    table.columns = [f"{metric}_{statistic}" for metric, statistic in table.columns]
    table = table.reindex(list(dict.fromkeys([*runs, *table.index])))
    for column, field in (
        ("parameters", "parameters"),
        ("training_seconds", "seconds"),
        ("validation_error", "validation_error"),
    ):
        table[column] = pd.Series({name: _mean(runs[name], field) for name in runs})
    table["seeds"] = pd.Series({name: len(runs[name]) for name in runs})
    table = table.round({"parameters": 0, "training_seconds": 1})
    return table.astype({"parameters": "Int64", "seeds": "Int64"}).reset_index()


def _trials(searches: Sequence[ModelSearch]) -> pd.DataFrame:
    columns = ["model", "trial", "status", "validation_error", "epochs", "seconds", "settings", "error"]
    rows = []
    for model_search in searches:
        for number, trial in sorted(model_search.trials.items()):
            outcome = trial.outcome
            status = "failed" if outcome.error else "stopped" if outcome.stopped else "finished"
            settings = " ".join(f"{name}={value}" for name, value in trial.values.items())
            measured = outcome.validation_error, len(outcome.curve), round(outcome.seconds, 1)
            rows.append((model_search.name, number + 1, status, *measured, settings, outcome.error))
    return pd.DataFrame(rows, columns=columns).astype({"validation_error": float})


def _failures(model_search: ModelSearch) -> str:
    errors, trainings = model_search.errors(), len(model_search.trials) + len(model_search.runs)
    first_line = errors[0].strip().partition("\n")[0]
    return f"{model_search.name} failed in {len(errors)} of its {trainings} trainings: {first_line}"


def _mean(runs: dict[int, Outcome], field: str) -> float:
    return float(np.mean([getattr(run, field) for run in runs.values()])) if runs else np.nan
