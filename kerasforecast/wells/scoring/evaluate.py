"""Score forecasts from past origins, beside the baselines."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.core.findings import Finding
from kerasforecast.core.protocol import Arrays, Evaluation, TrainedModel
from kerasforecast.core.wording import quoted
from kerasforecast.errors import InputError
from kerasforecast.forecasting.fitness import band_faults, clearly_worse, fitness_verdict
from kerasforecast.forecasting.quantiles import MEDIAN, QUANTILES
from kerasforecast.forecasting.scores import band_verdict, coverage
from kerasforecast.forecasting.table import nothing_scored
from kerasforecast.training.metrics import compared_with, score
from kerasforecast.wells.algorithms.futures import WELLS
from kerasforecast.wells.data import Field
from kerasforecast.wells.inputs.checks import moved_inputs
from kerasforecast.wells.inputs.requests import months_around
from kerasforecast.wells.predictor import WellPredictor
from kerasforecast.wells.scoring import baselines
from kerasforecast.wells.table import actual_totals, forecast_table, forecast_wells

METRICS = ("mae", "rmse", "mse", "r2")
BASELINES = {"last value": baselines.last_value, "Arps decline": baselines.arps}
WORSE_BY = 1.15  # on real fields, a sound model's lead over the baselines is a few percent
IN_WORDS = {"last value": "the last value", "no edges": "the same model with no edges"}


def backtest(trained: TrainedModel[WellPredictor], data: Field) -> Evaluation:
    """Scores the months after training if the data has enough of them, and otherwise all of it."""
    schema, stop, findings = trained.predictor.schema, len(data.months) - data.horizon, []
    if stop < 1:
        raise InputError(f"A backtest needs {data.horizon + 1} months, but the data has {len(data.months)}.")
    first = int(data.months.searchsorted(pd.Period(schema.trained_until, "M")))
    if first >= stop:
        text = f"The model saw the months up to {schema.trained_until}, so these scores flatter it."
        findings.append(Finding("seen_in_training", text))
        first = 0
    whole = schema.lookback - 1  # the first origin with all the history that the model reads
    if first < whole:
        outcome = "are not scored" if whole < stop else "score worse than they would"
        text = (
            f"The model reads {whole + 1} months, so forecasts made before {data.months[0] + whole} "
            f"{outcome}. Include the earlier months in the data."
        )
        findings.append(Finding("short_history", text))
        first = whole if whole < stop else first
    evaluation = evaluate(trained, data, np.arange(first, stop), {}, judge=True)
    moved = moved_inputs(data, first + 1, schema)
    evaluation.verdict.append(
        f"These inputs have moved beyond what training saw: {quoted(moved)}."
        if moved
        else "No input has moved beyond what training saw."
    )
    if any(finding.kind == "seen_in_training" for finding in findings) and not evaluation.unfit:
        evaluation.verdict.append(
            f"Whether the model is still fit for use takes months after {schema.trained_until} to say."
        )
    else:
        evaluation.verdict.append(fitness_verdict(list(evaluation.unfit)))
    return replace(evaluation, details={**evaluation.details, "moved": moved}, findings=findings)


def evaluate(
    trained: TrainedModel[WellPredictor],
    field: Field,
    origins: np.ndarray,
    others: Arrays,
    judge: bool = False,
) -> Evaluation:
    """Scores are of p50, over the wells that gave the first target in the origin month.

    `others` are further models' medians, by name. To `judge` is to say also why the model may be unfit for
    use.
    """
    name, targets = trained.predictor.schema.model, field.columns.targets
    if not len(origins):
        verdict = ["Nothing was held out, so there are no test scores."]
        return Evaluation(
            nothing_scored(), {}, verdict, {}, partial(_sections, trained, field, origins, {}, {})
        )

    reply = trained.predictor.predict_origins(field, origins)
    actual = months_around(field.values[..., : len(targets)], origins, 1, field.horizon)
    scored = _scored(field, origins)
    medians = {name: reply[MEDIAN]}
    for label, baseline in BASELINES.items():
        medians[label] = np.stack([baseline(field, target, origins) for target in targets], -1)
    medians |= others
    by_target = {
        target: {
            label: score(scored[..., index], values[..., index], METRICS) for label, values in medians.items()
        }
        for index, target in enumerate(targets)
    }
    futures = trained.predictor.futures(reply)
    total = actual_totals(actual, forecast_wells(field, origins, futures[WELLS]))
    details: dict[str, Any] = {
        "origins": len(origins),
        "by_target": by_target,
        "mae_by_step": {
            label: [
                score(scored[:, :, step, 0], values[:, :, step, 0], ["mae"])["mae"]
                for step in range(field.horizon)
            ]
            for label, values in medians.items()
        },
        "coverage": {
            kind: coverage(truth[..., 0], {name: reply[prefix + name][..., 0] for name in QUANTILES.names})
            for kind, prefix, truth in (
                ("wells", "", scored),
                ("field", "field_", total),
                ("cumulative", "cumulative_", total.cumsum(axis=1)),
            )
        },
    }
    scores = by_target[targets[0]]
    return Evaluation(
        forecast_table(field, origins, futures, actual=actual),
        scores,
        _verdict(field, origins, scores, details["coverage"]),
        details,
        partial(_sections, trained, field, origins, reply, details),
        unfit=list(_faults(targets, scored, reply, medians)) if judge else (),
    )


def _faults(targets: list[str], actual: np.ndarray, reply: Arrays, medians: Arrays) -> Iterator[str]:
    # Origins overlap by a horizon, but many wells stand behind each, so that a quarter makes a stretch.
    for index, target in enumerate(targets):
        truth = actual[..., index]
        for label in BASELINES:
            ours, theirs = (np.abs(values[..., index] - truth) for values in (reply[MEDIAN], medians[label]))
            if clearly_worse(ours, theirs, WORSE_BY):
                margin = np.nansum(ours) / max(np.nansum(theirs), 1e-30) - 1
                other = IN_WORDS.get(label, label)
                yield f"Its error in {target} is {min(margin, 99):.0%} above that of {other}."
        yield from band_faults(
            truth, {name: reply[name][..., index] for name in QUANTILES.names}, f"the wells' {target}"
        )


def training_scores(field: Field, medians: np.ndarray, stop: int) -> dict[str, float]:
    """The first target's scores on the months before `stop`. `medians` start at the field's first month."""
    origins = np.arange(stop - 1)
    trained_on = origins[:, None, None] + np.arange(1, field.horizon + 1) < stop
    return score(
        np.where(trained_on, _scored(field, origins)[..., 0], np.nan), medians[origins, ..., 0], METRICS
    )


def _scored(field: Field, origins: np.ndarray) -> np.ndarray:
    actual = months_around(field.values[..., : len(field.columns.targets)], origins, 1, field.horizon)
    return np.where((field.values[:, origins, 0].T > 0)[..., None, None], actual, np.nan).astype(float)


def _verdict(
    field: Field, origins: np.ndarray, scores: dict[str, dict[str, float]], held: dict[str, float]
) -> list[str]:
    (name, own), *others = scores.items()
    period = f"{field.months[origins[0] + 1]} to {field.months[-1]}"
    if np.isnan(own["mae"]):
        return [f"No well was producing at any origin of {period}, so there are no scores."]
    margins = [
        f"{compared_with(own['mae'], other['mae'])} {IN_WORDS.get(label, label)}" for label, other in others
    ]
    unit = field.columns.conventions.units.get(field.columns.targets[0], "")
    error = f"{own['mae']:{',.0f' if own['mae'] >= 100 else '.3g'}} {unit}".strip()
    verdict = [
        f"From {period}, {name}'s {MEDIAN} of {field.columns.targets[0]} was off by "
        f"{error} a well and month: {', '.join(margins)}.",
        band_verdict({"wells' months": held["wells"], "the field's": held["field"]})
        + f" {QUANTILES.low} is the low case, which reserves reports call {QUANTILES.high.upper()}.",
    ]
    if field.columns.gave_rates:
        verdict.append(
            "Forecasts and errors are monthly volumes; the forecasts' `rate` columns are per calendar day."
        )
    if field.columns.known:
        verdict.append(
            f"These forecasts were given the {' and '.join(field.columns.known)} that really followed."
        )
    return verdict


def _sections(*arguments: Any) -> Any:
    from kerasforecast.wells.scoring.plots import (
        sections,  # Matplotlib is slow to import, and predict needs none.
    )

    return sections(*arguments)
