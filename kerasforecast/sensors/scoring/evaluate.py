"""Scoring a sensor model beside the baselines."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
import pandas as pd

from kerasforecast.core.protocol import Evaluation, Section, TrainedModel
from kerasforecast.core.wording import counted
from kerasforecast.errors import InputError
from kerasforecast.forecasting.fitness import fitness_verdict
from kerasforecast.forecasting.scores import band_verdict, coverage
from kerasforecast.forecasting.table import CHANCE_ABOVE, STATUS, nothing_scored
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.inputs import checks
from kerasforecast.sensors.inputs.batches import ages
from kerasforecast.sensors.inputs.origins import measured_rows, observed_rows, origins_within
from kerasforecast.sensors.inputs.windows import Windows
from kerasforecast.sensors.predictor import SensorPredictor
from kerasforecast.sensors.scoring import fitness, introspection
from kerasforecast.sensors.scoring.baselines import naive_forecasts
from kerasforecast.sensors.scoring.importance import importance
from kerasforecast.sensors.scoring.rolling import Rolling, real_targets
from kerasforecast.sensors.table import IMPORTANCE, forecast_table, is_custom, with_quantiles
from kerasforecast.training.metrics import compared_with, score

METRICS = ("rmse", "mae")
Scores = dict[str, dict[str, float]]
_rolling = lru_cache(maxsize=1)(Rolling)  # so that further backtests of a model need no tracing


def backtest(trained: TrainedModel[SensorPredictor], data: Readings) -> Evaluation:
    schema, period = trained.predictor.schema, observed_rows(data)
    shortest = schema.shortest or schema.lookback
    origins = origins_within(data, period, shortest)
    if not len(origins):
        raise InputError(
            f"A backtest needs {shortest + schema.horizon} unbroken rows: "
            f"{shortest} to look back on and {schema.horizon} to score."
        )
    # A file's first rows lack a history that the plant had. A batch's do not.
    if not schema.batch_length and (later := ages(data)[origins] >= schema.lookback - 1).any():
        origins = origins[later]
    findings = [
        *checks.seen_in_training(schema, data.times[origins]),
        *checks.new_series(schema, data),
        *checks.new_labels(schema, data.frame),
    ]
    found = evaluate(
        trained, _rolling(trained.keras_model), Windows(data, schema), origins, period, judge=True
    )
    return replace(found, findings=findings)


def evaluate(
    trained: TrainedModel[SensorPredictor],
    rolling: Rolling,
    windows: Windows,
    origins: np.ndarray,
    period: np.ndarray,
    judge: bool = False,
) -> Evaluation:
    """`period` is the mask of rows that `origins` were to cover. `judge` adds a verdict on fitness."""
    data, schema = windows.data, trained.predictor.schema
    name, actual = schema.model, real_targets(windows)[origins[:, None] + schema.steps]
    if np.isnan(actual).all():
        why = "No target was measured in the test period" if len(origins) else "There is no test period"
        unscored = [f"{why}, so the model has no score."]
        return Evaluation(nothing_scored(), {}, unscored, unfit=unscored if judge else ())

    outputs = [*schema.quantiles.outputs, CHANCE_ABOVE, STATUS, *["quantiles"] * is_custom(schema, data)]
    values = with_quantiles(schema, data, rolling(windows, origins, outputs)) | {"actual": actual}
    forecasts = {name: values["forecast"], **naive_forecasts(windows, origins)}
    if "linear" in values:
        forecasts["linear"] = values.pop("linear")
    elif path := introspection.linear_path(trained.keras_model):
        forecasts["linear"] = np.concatenate(
            [path(windows.window(batch)) for batch in windows.batches(origins)]
        )
    by_target = {
        target: {
            row: score(actual[..., index], forecast[..., index], METRICS)
            for row, forecast in forecasts.items()
        }
        for index, target in enumerate(data.columns.targets)
    }
    scores = {row: score(actual, forecast, METRICS) for row, forecast in forecasts.items()}
    covered, scored = coverage(actual, values), ~np.isnan(actual).all(axis=(1, 2))
    details = {
        "coverage": covered,
        "origins": int(scored.sum()),
        "lookback": schema.lookback,
        "targets": by_target,
    }
    verdict = [
        *_comparisons(name, by_target),
        band_verdict({"the actual values": covered}),
        f"Scored on {counted(scored.sum(), 'forecast')}, with origins from {data.times[origins].min()} on.",
        *_left_out(windows, origins, actual, period),
    ]
    unfit: list[str] = []
    if judge:
        moved = fitness.moved_inputs(windows)
        unfit = list(fitness.faults(windows, origins, values, forecasts, moved))
        verdict += [fitness.movement(moved), fitness_verdict(unfit)]
        details["moved"] = moved

    @cache
    def inputs() -> pd.DataFrame:
        return importance(
            rolling, windows, origins[scored], {key: values[key][scored] for key in ("forecast", "actual")}
        )

    def sections() -> list[Section]:
        from kerasforecast.sensors.scoring.plots import sections

        return sections(trained, rolling, windows, origins, values, forecasts, by_target, inputs())

    table = forecast_table(data, origins, data.times[(origins[:, None] + data.steps).ravel()], values)
    return Evaluation(table, scores, verdict, details, sections, unfit=unfit, files={IMPORTANCE: inputs})


def _left_out(windows: Windows, origins: np.ndarray, actual: np.ndarray, period: np.ndarray) -> Iterator[str]:
    data, blank = windows.data, np.isnan(actual)
    possible = np.sum(period & measured_rows(data)) - data.horizon * len(np.unique(data.series[period]))
    unread = "fell between lab samples" if windows.schema.labs else "had no reading to be compared with"
    counts = {
        f"{{}} {unread}": (blank.all(axis=(1, 2)).sum(), "forecast"),
        "{} only repeated an earlier one, held or frozen": (
            len(
                np.unique(
                    (origins[:, None] + data.steps)[(blank & ~np.isnan(windows.actual(origins))).any(2)]
                )
            ),
            "reading",
        ),
        "{} lay too near a long gap or the start": (possible - len(origins), "origin"),
    }
    if parts := [text.format(counted(*count)) for text, count in counts.items() if count[0] > 0]:
        yield f"Left out of the scores: {'; '.join(parts)}."


def _comparisons(model: str, by_target: dict[str, Scores], most: int = 4) -> list[str]:
    names = {
        "last value": "the last value",
        "seasonal": "the seasonal baseline",
        "linear": "the linear baseline",
    }
    lines = []
    for target, scores in list(by_target.items())[:most]:
        rmse = scores[model]["rmse"]
        if np.isnan(rmse):
            lines.append(f"{target}: not measured in this period, so not scored.")
        else:
            beside = [
                f"{compared_with(rmse, scores[row]['rmse'])} {text}"
                for row, text in names.items()
                if row in scores
            ]
            lines.append(f"{target}: RMSE {rmse:.4g}, which is {', '.join(beside[:-1])} and {beside[-1]}.")
    if len(by_target) > most:
        wins = sum(scores[model]["rmse"] < scores["last value"]["rmse"] for scores in by_target.values())
        lines.append(f"The model beats the last value on {wins} of the {len(by_target)} targets.")
    return lines
