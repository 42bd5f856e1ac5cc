"""The sensor report's figures."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from kerasforecast.core.protocol import Arrays, Section, TrainedModel
from kerasforecast.core.wording import counted
from kerasforecast.forecasting.plots import draw_band, draw_errors
from kerasforecast.forecasting.quantiles import QUANTILES
from kerasforecast.forecasting.scores import coverage
from kerasforecast.layers.preprocessing.lag_pooling import LagPooling
from kerasforecast.sensors.inputs.origins import subsample
from kerasforecast.sensors.inputs.windows import Windows
from kerasforecast.sensors.predictor import SensorPredictor
from kerasforecast.sensors.scoring import introspection
from kerasforecast.sensors.scoring.rolling import Rolling

MOST_TARGETS, MOST_ORIGINS, MOST_INPUTS, MOST_STRETCHES = 4, 400, 15, 24


def sections(
    trained: TrainedModel[SensorPredictor],
    rolling: Rolling,
    windows: Windows,
    origins: np.ndarray,
    values: Arrays,
    forecasts: Arrays,
    by_target: dict,
    inputs: pd.DataFrame,
) -> list[Section]:
    found = [
        _by_target(by_target) if len(by_target) > 1 else None,
        _against_actual(windows, origins, values),
        _band_over_time(windows, origins, values),
        _by_step(windows, values["actual"], forecasts),
        _importance(inputs),
        _weights(trained, rolling, windows.window(subsample(origins, 256))),
    ]
    return [section for section in found if section]


def _by_target(by_target: dict) -> Section:
    rows = [[target, *(row["rmse"] for row in scores.values())] for target, scores in by_target.items()]
    table = pd.DataFrame(rows, columns=["target", *next(iter(by_target.values()))])
    return Section("RMSE by target", "The table above pools the targets, whatever their units.", table=table)


def _against_actual(windows: Windows, origins: np.ndarray, values: Arrays) -> Section:
    data, targets = windows.data, windows.schema.columns.targets[:MOST_TARGETS]
    stretch = data.stretch[origins]
    shown = np.flatnonzero(stretch == np.bincount(stretch).argmax())[-MOST_ORIGINS:]
    steps = sorted({0, len(data.steps) - 1} if len(targets) == 1 else {len(data.steps) - 1})
    panels = [(target, step) for target in range(len(targets)) for step in steps]
    figure = Figure(figsize=(9, 0.5 + 2.2 * len(panels)))
    for axes, (target, step) in zip(
        figure.subplots(len(panels), squeeze=False, sharex=True)[:, 0], panels, strict=True
    ):
        times = data.times[origins[shown] + data.steps[step]]
        times = times.tz_localize(None) if isinstance(times, pd.DatetimeIndex) else times
        line = {name: array[shown, step, target] for name, array in values.items() if array.ndim == 3}
        marker = "." if len(shown) < 50 or np.isnan(line["actual"]).mean() > 0.2 else ""
        draw_band(axes, times, line, label=QUANTILES.band)
        axes.plot(times, line["actual"], color="black", linewidth=0.9, marker=marker, label="actual")
        axes.plot(times, line["forecast"], linewidth=1.2, marker="." * (len(shown) < 50), label="forecast")
        ahead = f"{counted(data.steps[step], 'step')} ahead" if data.horizon else "estimated"
        axes.set_title(f"{targets[target]}, {ahead}")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=3)
    of = f" of series {data.series_names[data.series[origins[shown[0]]]]}" if data.columns.series else ""
    text = f"The last {len(shown)} forecasts{of}. {QUANTILES.low} is the low case."
    return Section("Forecast against actual", text, figure)


def _band_over_time(windows: Windows, origins: np.ndarray, values: Arrays) -> Section | None:
    data, actual = windows.data, values["actual"]
    scored = np.flatnonzero(~np.isnan(actual).all(axis=(1, 2)))
    dated = isinstance(data.times, pd.DatetimeIndex)
    times = data.times[origins].tz_localize(None) if dated else pd.RangeIndex(len(origins))
    count = min(MOST_STRETCHES, len(scored) // max(20, 2 * len(data.steps)))
    if count < 2:
        return None
    stretches = np.array_split(scored[times[scored].argsort(kind="stable")], count)
    held = [
        coverage(actual[rows], {name: values[name][rows] for name in QUANTILES.names}) for rows in stretches
    ]
    figure = Figure(figsize=(9, 2.4))
    axes = figure.subplots()
    axes.plot(times[[rows[len(rows) // 2] for rows in stretches]], held, marker="o")
    axes.axhline(QUANTILES.share, color="grey", linestyle="--")
    axes.set(ylim=(0, 1.02), xlabel="" if dated else "forecast", ylabel=f"within {QUANTILES.band}")
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    text = f"The share of actual values within the band, in {count} stretches. The dashed line is its aim."
    return Section("How the band held", text, figure)


def _by_step(windows: Windows, actual: np.ndarray, forecasts: Arrays) -> Section:
    steps, targets = windows.schema.steps, windows.schema.columns.targets[:MOST_TARGETS]
    figure = Figure(figsize=(9, 2.9))
    for index, axes in enumerate(figure.subplots(1, len(targets), squeeze=False)[0]):
        errors = {name: pd.DataFrame(x[..., index] - actual[..., index]) for name, x in forecasts.items()}
        draw_errors(axes, steps, {name: (x**2).mean() ** 0.5 for name, x in errors.items()})
        axes.set(title=targets[index], xlabel="steps ahead" if len(steps) > 1 else f"step {steps[0]}")
        axes.set_ylabel("" if index else "RMSE")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper right", ncols=4)
    text = f"The seasonal baseline repeats what was read {windows.schema.season} steps earlier."
    if "linear" in forecasts:
        text += " The linear baseline is a ridge regression on the same inputs."
    return Section("Error by step", text, figure)


def _importance(inputs: pd.DataFrame) -> Section:
    top = inputs.groupby("input")["rise"].mean().nlargest(MOST_INPUTS)[::-1]
    figure = Figure(figsize=(9, 0.8 + 0.24 * len(top)))
    axes = figure.subplots()
    axes.barh(range(len(top)), top, tick_label=[name[:60] for name in top.index])
    axes.set_xlabel("rise in RMSE")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    text = "Each input in turn is swapped between forecasts. This shows what the model leans on, not causes."
    return Section("Which inputs mattered", text, figure)


def _weights(trained: TrainedModel[SensorPredictor], rolling: Rolling, request: Arrays) -> Section | None:
    found = introspection.weights(rolling.forecaster, request)
    if found is None:
        return None
    kind, weights = found
    figure = Figure(figsize=(9, 2.9))
    axes = figure.subplots()
    if kind == "excite":
        low, middle, high = np.quantile(weights, [0.1, 0.5, 0.9], axis=0)
        axes.bar(range(len(middle)), middle, yerr=[middle - low, high - middle], ecolor="grey")
        axes.set(xlabel="convolution filter", ylabel="weight", ylim=(0, 1))
        text = "How far each learned filter is let through: the median, with the range of 80% of forecasts."
        return Section("Squeeze-and-excitation weights", text, figure)
    schema, (steps, tokens) = trained.predictor.schema, weights.shape[1:]
    figure.colorbar(axes.imshow(weights.mean(0), aspect="auto", vmin=0, cmap="Blues"), label="mean weight")
    if schema.columns.stages:
        reads = writes = [", ".join(stage)[:30] for stage in schema.columns.stages]
        axes.set(xlabel="stage read", ylabel="stage forecast")
    else:
        pooled = schema.pooling
        lags = LagPooling(tokens).edges(schema.lookback)[:-1] if pooled else np.arange(tokens)
        reads, writes = list(map(str, lags[::-1])), list(map(str, schema.all_steps[-steps:]))
        axes.set(xlabel="steps before the origin", ylabel="steps ahead")
    axes.set_xticks(range(0, tokens, tokens // 25 + 1), reads[:: tokens // 25 + 1])
    axes.set_yticks(range(0, steps, steps // 13 + 1), writes[:: steps // 13 + 1])
    return Section("Attention weights", "Where the decoder looks while it writes each output.", figure)
