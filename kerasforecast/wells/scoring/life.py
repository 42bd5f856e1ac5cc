"""The report's long view: rates to come on a logarithmic axis, and a hindcast beside Arps's decline."""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from kerasforecast.core.protocol import Section
from kerasforecast.forecasting.plots import draw_band
from kerasforecast.forecasting.quantiles import MEDIAN, QUANTILES
from kerasforecast.wells.algorithms.futures import CUMULATIVE, FIELD, HIGH, LOW, MIDDLE, PLACES, WELLS
from kerasforecast.wells.data import Field, field_totals
from kerasforecast.wells.inputs.requests import Requests
from kerasforecast.wells.long_range import days_ahead
from kerasforecast.wells.predictor import Outlook, WellPredictor
from kerasforecast.wells.scoring.baselines import arps

MONTHS_AHEAD = 120
HINDCAST_MONTHS = 60  # at most, and no more than a third of the history
WELLS_DRAWN = 6


def life_sections(predictor: WellPredictor, field: Field, largest: list[int]) -> list[Section]:
    """`largest` are the places of the wells that are worth drawing."""
    target, drawn = field.columns.targets[0], largest[:WELLS_DRAWN]
    outlook = _carrying_on(predictor, field, MONTHS_AHEAD)
    figure = Figure(figsize=(9, 3 + 1.9 * math.ceil(len(drawn) / 3)))
    grid = figure.add_gridspec(
        1 + math.ceil(len(drawn) / 3), 3, height_ratios=[1.6] + [1] * math.ceil(len(drawn) / 3)
    )
    total = field_totals(field.values[..., 0].T)
    _draw(
        figure.add_subplot(grid[0, :]),
        field,
        total,
        outlook.futures[FIELD][0, :, 0],
        len(field.months),
        "the field",
    )
    for place, well in enumerate(drawn):
        axes = figure.add_subplot(grid[1 + place // 3, place % 3])
        future = outlook.futures[WELLS][0, well, :, 0]
        _draw(axes, field, field.values[well, :, 0], future, len(field.months), field.wells[well])
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=2)
    left = {name: outlook.futures[CUMULATIVE][0, -1, 0, place] for name, place in PLACES.items()}
    text = (
        f"In the next {MONTHS_AHEAD // 12} years, today's wells give {left[MEDIAN]:,.0f} of {target} "
        f"({QUANTILES.band}: {left[QUANTILES.low]:,.0f} to {left[QUANTILES.high]:,.0f}), with no economic "
        f"limit. {QUANTILES.low} is the low case, which a reserves report calls {QUANTILES.high.upper()}."
    )
    return [Section(f"Daily {target} in the long run", text, figure), *_hindcast(predictor, field)]


def _hindcast(predictor: WellPredictor, field: Field) -> list[Section]:
    months, target = min(HINDCAST_MONTHS, len(field.months) // 3), field.columns.targets[0]
    stop = len(field.months) - months
    scored = (field.values[:, max(stop - 3, 0) : stop, 0] > 0).any(axis=1)
    actual = np.nansum(field.values[scored, stop:, 0], axis=1)
    if months <= field.horizon or not actual.any():
        return []
    early = replace(field, months=field.months[:stop], values=field.values[:, :stop])
    outlook = _carrying_on(predictor, early, months)
    remaining = predictor.remaining(outlook)[scored, 0]
    unplanned = replace(field, horizon=months, columns=replace(field.columns, known=[]))
    declined = arps(unplanned, target, np.array([stop - 1]))[0]
    forecasts = {predictor.schema.model: remaining[:, MIDDLE], "Arps decline": declined[scored].sum(axis=1)}
    table = pd.DataFrame(
        {
            "forecast": list(forecasts),
            "sum of the wells": [each.sum() for each in forecasts.values()],
            "actual": actual.sum(),
            "error by well, %": [
                100 * np.abs(each - actual).sum() / actual.sum() for each in forecasts.values()
            ],
        }
    )
    figure = Figure(figsize=(9, 3))
    axes = figure.subplots()
    total = field_totals(field.values[early.producers, :, 0].T)
    _draw(
        axes,
        field,
        total,
        outlook.futures[FIELD][0, :, 0],
        stop,
        f"daily {target} of the wells drilled by then",
    )
    rates = declined[scored].sum(axis=0) / field.days[stop:]
    axes.plot(
        field.stamps(np.arange(stop, len(field.months))), rates, "--", color="tab:red", label="Arps decline"
    )
    axes.legend(ncols=3)
    held = np.mean((remaining[:, LOW] <= actual) & (actual <= remaining[:, HIGH]))
    text = (
        f"From {field.months[stop - 1]}, for {months} months. The declines were learned from the months "
        f"before, but the network, which starts the forecast, has seen later ones. The {QUANTILES.band} "
        f"band held the cumulative {target} of {held:.0%} of the wells that were then producing."
    )
    return [Section("A hindcast beside Arps", text, figure, table)]


def _carrying_on(predictor: WellPredictor, field: Field, months: int) -> Outlook:
    plan = np.full((len(field.wells), field.horizon, len(field.columns.known)), np.nan, "float32")
    return predictor.outlook(Requests(field, predictor.schema, plan), [], months)


def _draw(axes: Axes, field: Field, history: np.ndarray, future: np.ndarray, start: int, title: str) -> None:
    """`future` is [months, future], from the month `start` on."""
    rates = np.where(history > 0, history, np.nan) / field.days
    days = days_ahead(replace(field, months=field.months[:start]), len(future))
    band = {name: future[:, place] / days for name, place in PLACES.items()}
    times, middle = (
        field.stamps(start + np.arange(len(future))),
        np.where(band[MEDIAN] > 0, band[MEDIAN], np.nan),
    )
    axes.plot(field.stamps(np.arange(len(rates))), rates, color="black", linewidth=1, label="reported")
    axes.plot(times, middle, color="tab:blue", label=f"{MEDIAN} and {QUANTILES.band}")
    draw_band(axes, times, band, color="tab:blue")
    shown = np.concatenate([rates[rates > 0], middle[middle > 0]])
    if len(shown):
        top = 1.5 * max(shown.max(), band[QUANTILES.high].max())
        axes.set(yscale="log", ylim=(min(max(np.quantile(shown, 0.01) / 2, top / 1e4), top / 20), top))
        axes.yaxis.set_minor_formatter(NullFormatter())
    axes.set(title=title, ylabel=field.columns.unit(field.columns.targets[0], "day"))
    axes.xaxis.set_major_locator(AutoDateLocator(minticks=2, maxticks=6))
    axes.xaxis.set_major_formatter(ConciseDateFormatter(axes.xaxis.get_major_locator(), show_offset=False))
