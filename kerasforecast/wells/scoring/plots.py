"""The wells task's part of a report."""

import math
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from kerasforecast.core.protocol import Arrays, Section, TrainedModel
from kerasforecast.forecasting.plots import draw_band, draw_errors
from kerasforecast.forecasting.quantiles import MEDIAN, QUANTILES
from kerasforecast.wells.data import Field, field_totals
from kerasforecast.wells.inputs.checks import WEAK_EVIDENCE
from kerasforecast.wells.predictor import WellPredictor
from kerasforecast.wells.scoring.life import life_sections
from kerasforecast.wells.scoring.maps import link_sections
from kerasforecast.wells.scoring.sensitivity import link_table

WELLS_DRAWN = 12
MONTHS_DRAWN = 60
TESTED, COMING = "tab:orange", "tab:blue"


def sections(
    trained: TrainedModel[WellPredictor],
    field: Field,
    origins: np.ndarray,
    tested: Arrays,
    details: dict[str, Any],
) -> list[Section]:
    coming = trained.predictor.predict_origins(field, np.array([len(field.months) - 1]))
    parts = [*_field_total(field, origins, tested, coming), *_by_well(field, origins, tested, coming)]
    parts += life_sections(trained.predictor, field, _largest(field))
    doubt = WEAK_EVIDENCE.get(trained.predictor.schema.gains_from or "", "")
    parts += link_sections(field, link_table(trained, field), doubt)
    if field.horizon > 1 and details:
        parts.append(_by_step(details["mae_by_step"]))
    if len(field.columns.targets) > 1 and details:
        rows = {
            name: {label: row["mae"] for label, row in scores.items()}
            for name, scores in details["by_target"].items()
        }
        parts.append(
            Section("MAE of each target", table=pd.DataFrame(rows).T.rename_axis("target").reset_index())
        )
    return parts


def _draw(
    axes: Axes, field: Field, history: np.ndarray, origins: np.ndarray, tested: Arrays, coming: Arrays
) -> None:
    """One series. `tested` and `coming` are its [origins, steps] by kind."""
    months = len(field.months)
    first = max(0, months - MONTHS_DRAWN)
    axes.plot(
        field.stamps(np.arange(first, months)), history[first:], color="black", linewidth=1, label="reported"
    )
    if tested:
        # Forecasts that follow each other without overlap, ending at the last month.
        chosen = np.arange(len(origins))[:: -field.horizon][::-1]
        steps = (origins[chosen, None] + np.arange(1, field.horizon + 1)).ravel()
        band = {kind: values[chosen].ravel()[steps >= first] for kind, values in tested.items()}
        times = field.stamps(steps[steps >= first])
        axes.plot(
            times,
            band[MEDIAN],
            color=TESTED,
            linewidth=1,
            marker=".",
            markersize=3,
            label=f"test {MEDIAN} and {QUANTILES.band}",
        )
        draw_band(axes, times, band, color=TESTED)
    times = field.stamps(months + np.arange(field.horizon))
    axes.plot(times, coming[MEDIAN][0], color=COMING, marker=".", markersize=4, label="forecast")
    axes.vlines(
        times, coming[QUANTILES.low][0], coming[QUANTILES.high][0], color=COMING, alpha=0.4, linewidth=2
    )
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_formatter(EngFormatter(sep=""))


def _pick(reply: Arrays, prefix: str, *index: int) -> Arrays:
    """[origins, steps] of one target, of the field or of a well."""
    return {
        kind: np.moveaxis(reply[prefix + kind], (0, -2), (-2, -1))[index]
        for kind in QUANTILES.outputs
        if reply
    }


def _field_total(field: Field, origins: np.ndarray, tested: Arrays, coming: Arrays) -> list[Section]:
    targets = field.columns.targets
    figure = Figure(figsize=(9, 0.4 + 2.4 * len(targets)))
    for index, axes in enumerate(figure.subplots(len(targets), squeeze=False)[:, 0]):
        history = field_totals(field.values[..., index].T)
        _draw(axes, field, history, origins, _pick(tested, "field_", index), _pick(coming, "field_", index))
        axes.set(title=targets[index], ylabel=field.columns.unit(targets[index]))
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=3)
    table = pd.DataFrame({"month": [str(field.months[-1] + step) for step in range(1, field.horizon + 1)]})
    for prefix, label in (("field_", ""), ("cumulative_", "cumulative ")):
        for kind, values in _pick(coming, prefix, 0).items():
            table[label + kind] = values[0]
    text = (
        f"Test forecasts start afresh every {field.horizon} months." if tested and field.horizon > 1 else ""
    )
    if field.columns.known:
        text += f" The forecast holds {' and '.join(field.columns.known)} as in {field.months[-1]}."
    return [
        Section("The field's total", text.strip(), figure),
        Section(
            f"The field's {targets[0]} in the coming months",
            "The forecast is the sum of the wells' means. Percentiles do not add, so the field has its own.",
            table=table,
        ),
    ]


def _largest(field: Field) -> list[int]:
    """The wells that produced in the last year, the largest first."""
    recent = np.nansum(field.values[:, -12:, 0], axis=1)
    return [int(well) for well in np.argsort(-recent) if recent[well] > 0]


def _by_well(field: Field, origins: np.ndarray, tested: Arrays, coming: Arrays) -> list[Section]:
    wells = _largest(field)
    if not wells:
        return []
    drawn = wells[:WELLS_DRAWN]
    rows = math.ceil(len(drawn) / 3)
    figure = Figure(figsize=(9, 1.9 * rows))
    for place, well in enumerate(drawn):
        axes = figure.add_subplot(rows, 3, place + 1)
        _draw(
            axes,
            field,
            field.values[well, :, 0],
            origins,
            _pick(tested, "", well, 0),
            _pick(coming, "", well, 0),
        )
        axes.set_title(field.wells[well])
        axes.xaxis.set_major_locator(AutoDateLocator(minticks=2, maxticks=6))
        axes.xaxis.set_major_formatter(
            ConciseDateFormatter(axes.xaxis.get_major_locator(), show_offset=False)
        )
    target = field.columns.targets[0]
    table = pd.DataFrame(
        {"well": [field.wells[well] for well in wells], str(field.months[-1]): field.values[wells, -1, 0]}
    )
    for kind in QUANTILES.outputs:
        table[f"{field.months[-1] + 1} {kind}"] = coming[kind][0, wells, 0, 0]
    return [
        Section(
            "History and forecast by well",
            f"The {len(drawn)} wells with the most {target} in the last year.",
            figure,
        ),
        Section(f"Next month's {target} by well", "Every well that produced in the last year.", table=table),
    ]


def _by_step(errors: dict[str, list[float]]) -> Section:
    figure = Figure(figsize=(9, 2.6))
    axes = figure.subplots()
    draw_errors(axes, range(1, 1 + max(map(len, errors.values()))), errors)
    axes.set(xlabel="months ahead", ylabel="MAE")
    figure.legend(ncols=len(errors), loc="outside upper right")
    return Section("Error by month ahead", figure=figure)
