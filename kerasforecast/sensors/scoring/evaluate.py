"""Scoring a sensor model beside the baselines."""

from dataclasses import replace

import numpy as np

from kerasforecast.core.protocol import Evaluation, Section, TrainedModel
from kerasforecast.errors import InputError
from kerasforecast.forecasting.scores import band_verdict, coverage
from kerasforecast.forecasting.table import nothing_scored
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.inputs import checks
from kerasforecast.sensors.inputs.origins import observed_rows, origins_within
from kerasforecast.sensors.inputs.windows import Windows
from kerasforecast.sensors.predictor import SensorPredictor
from kerasforecast.sensors.scoring import introspection
from kerasforecast.sensors.scoring.baselines import naive_forecasts
from kerasforecast.sensors.table import forecast_table
from kerasforecast.training.metrics import compared_with, score

METRICS = ("rmse", "mae")
Scores = dict[str, dict[str, float]]


def backtest(trained: TrainedModel[SensorPredictor], data: Readings) -> Evaluation:
    schema = trained.predictor.schema
    origins = origins_within(data, observed_rows(data), schema.lookback)
    if not len(origins):
        raise InputError(
            f"A backtest needs {schema.lookback + schema.horizon} unbroken rows: "
            f"{schema.lookback} to look back on and {schema.horizon} to score."
        )
    findings = [
        *checks.seen_in_training(schema, data.times[origins]),
        *checks.new_series(schema, data),
        *checks.new_labels(schema, data.frame),
    ]
    return replace(evaluate(trained, Windows(data, schema), origins), findings=findings)


def evaluate(
    trained: TrainedModel[SensorPredictor],
    windows: Windows,
    origins: np.ndarray,
    linear: np.ndarray | None = None,
) -> Evaluation:
    """`linear` is the linear baseline's forecasts, for a model that has no linear path of its own."""
    data, name, actual = windows.data, trained.predictor.schema.model, windows.actual(origins)
    if np.isnan(actual).all():
        why = "No target was measured in the test period" if len(origins) else "There is no test period"
        return Evaluation(nothing_scored(), {}, [f"{why}, so the model has no score."])

    values = windows.map(trained.predictor.run, origins) | {"actual": actual}
    forecasts = {name: values["forecast"], **naive_forecasts(windows, origins)}
    if path := introspection.linear_path(trained.keras_model):
        linear = windows.map(path, origins)["forecast"]
    if linear is not None:
        forecasts["linear"] = linear
    by_target = {
        target: {
            row: score(actual[..., index], forecast[..., index], METRICS)
            for row, forecast in forecasts.items()
        }
        for index, target in enumerate(data.columns.targets)
    }
    scores = {row: score(actual, forecast, METRICS) for row, forecast in forecasts.items()}
    covered = coverage(actual, values)
    details = {
        "coverage": covered,
        "origins": len(origins),
        "lookback": trained.predictor.schema.lookback,
        "targets": by_target,
    }
    verdict = [
        *_comparisons(name, by_target),
        band_verdict({"the actual values": covered}),
        f"Scored on {len(origins):,} forecasts, with origins from {data.times[origins].min()} on.",
    ]

    def sections() -> list[Section]:
        from kerasforecast.sensors.scoring.plots import sections

        return sections(trained, windows, origins, values, forecasts, by_target)

    times = data.times[(origins[:, None] + data.steps).ravel()]
    return Evaluation(forecast_table(data, origins, times, values), scores, verdict, details, sections)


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
