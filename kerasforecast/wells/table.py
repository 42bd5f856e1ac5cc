"""Futures as the tables of forecasts and of reserves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.core.findings import OK, Finding, statuses
from kerasforecast.core.options import listed
from kerasforecast.core.protocol import Arrays
from kerasforecast.forecasting.quantiles import MEAN, QUANTILES
from kerasforecast.forecasting.table import CHANCE_ABOVE, STATUS, forecast_rows
from kerasforecast.wells.algorithms.futures import (
    CUMULATIVE,
    FIELD,
    MIDDLE,
    WATER_CUT,
    WELLS,
    chance_above,
    quantile,
)
from kerasforecast.wells.data import STREAM_RATE, Field, WellColumns, field_totals, water_cut
from kerasforecast.wells.inputs.requests import last_time
from kerasforecast.wells.options import WellOptions

WHOLE_FIELD = "(field)"


def cut_places(columns: WellColumns) -> list[int] | None:
    """Those of oil and water among the targets, if both are there."""
    places = [columns.targets.index(name) for name in (columns.oil, columns.water) if name in columns.targets]
    return places if len(places) == 2 else None


def forecast_wells(field: Field, origins: np.ndarray, wells: np.ndarray) -> np.ndarray:
    """[origins, wells]: those that have produced, or are planned to. The field is their sum."""
    return np.maximum.accumulate(field.producing, axis=1)[:, origins].T | (wells[..., 0] > 0).any(axis=(2, 3))


def actual_totals(actual: np.ndarray, counted: np.ndarray) -> np.ndarray:
    return field_totals(np.where(counted[..., None, None], actual, np.nan))


def forecast_table(
    field: Field,
    origins: np.ndarray,
    futures: Arrays,
    options: WellOptions | None = None,
    findings: Sequence[Finding] = (),
    actual: np.ndarray | None = None,
) -> pd.DataFrame:
    """With `actual`, there are rows only where it is reported."""
    targets, options = field.columns.targets, options or WellOptions()
    quantiles = QUANTILES.including(listed(options.quantile))
    shown = forecast_wells(field, origins, futures[WELLS])
    stamps = field.stamps(np.arange(len(field.months) + futures[WELLS].shape[2]))

    def rows(series: list[str], names: list[str], future: np.ndarray, keep: Any, truth: Any) -> pd.DataFrame:
        keep = np.broadcast_to(keep, future.shape[:-1])
        keep = keep if truth is None else keep & ~np.isnan(truth)
        origin, well, step, target = np.nonzero(keep)
        keys = np.array(series, object)[well], np.array(names, object)[target]
        when = stamps[origins[origin]], stamps[origins[origin] + step + 1], step + 1
        values = {name: column[keep] for name, column in _columns(future, options).items()}
        values[STATUS] = np.array(statuses(findings, series), object)[well]
        if options.above is not None:
            values[CHANCE_ABOVE] = chance_above(future, options.above)[keep]
        if truth is not None:
            values["actual"] = truth[keep]
            if series is field.wells:
                rested = ~field.producing[well, origins[origin]] & (future[..., 0][keep] > 0)
                values[STATUS] = np.where(rested, "stopped", OK).astype(object)
        return forecast_rows((*keys, *when), values, quantiles)

    tables = [rows(field.wells, targets, futures[WELLS], shown[..., None, None], actual)]
    if cut := cut_places(field.columns):
        cuts = None if actual is None else water_cut(actual[..., cut[:1]], actual[..., cut[1:]])
        flowing = futures[WELLS][..., 0][..., cut].sum(axis=-1, keepdims=True) > 0
        tables.append(rows(field.wells, ["water_cut"], futures[WATER_CUT][..., None, :], flowing, cuts))
    tables = [pd.concat(tables).sort_values(["series", "target", "origin", "step"])]
    if field.with_totals:
        total = None if actual is None else actual_totals(actual, shown)[:, None]
        summed = None if total is None else total.cumsum(axis=2)
        for prefix, label, truth in ((FIELD, "", total), (CUMULATIVE, "cumulative ", summed)):
            names = [label + name for name in targets]
            table = rows([WHOLE_FIELD], names, futures[prefix][:, None], True, truth)
            tables.append(table.sort_values(["target", "origin", "step"]))
    return _with_units(pd.concat(tables, ignore_index=True), field, [*quantiles.outputs, "actual"])


def _with_units(table: pd.DataFrame, field: Field, volumes: list[str]) -> pd.DataFrame:
    """Each row's unit, and for a user who gave rates the forecast per day."""
    columns = field.columns
    units = {name: columns.unit(name) for name in columns.targets} | {"water_cut": "fraction"}
    units |= {f"cumulative {name}": columns.unit(name, None) for name in columns.targets}
    table["unit"] = table["target"].map(units)
    if columns.gave_rates:
        days = table["time"].dt.days_in_month.where(table["target"].isin(columns.targets))
        for name in table.columns.intersection(volumes):
            table["rate" if name == MEAN else f"rate_{name}"] = table[name] / days
        # Planned time on stream is the user's own, so the usual share would mislead.
        if STREAM_RATE in map(columns.kind, columns.targets) and columns.days_on not in [
            None,
            *columns.known,
        ]:
            uptime = pd.Series(field.usual_uptime(len(field.months) - 1), field.wells)
            table["stream_rate"] = table["rate"] / table["series"].map(uptime)
        table["rate_unit"] = table["target"].map(
            {name: columns.unit(name, "day") for name in columns.targets}
        )
    return table


def reserves_table(
    field: Field, futures: Arrays, remaining: np.ndarray, options: WellOptions, findings: Sequence[Finding]
) -> pd.DataFrame:
    """`remaining` is each well's, as [wells, targets, future]."""
    targets, months = field.columns.targets, len(field.months)
    shown = np.flatnonzero(forecast_wells(field, np.array([months - 1]), futures[WELLS])[0])
    shown = shown[np.argsort(np.array(field.wells)[shown])]
    series = [*(field.wells[well] for well in shown), WHOLE_FIELD]
    produced = np.nansum(field.values[shown, :, : len(targets)], axis=1, dtype=float)
    produced = np.vstack([produced, produced.sum(axis=0)]).ravel()
    future = np.concatenate([remaining[shown], futures[CUMULATIVE][:, -1]])
    last = last_time(np.hstack([field.producing, futures[WELLS][0, :, :, 0, MIDDLE] > 0]))[shown, -1]
    last = np.append(last, last.max(initial=-1))
    values = {name: column.ravel() for name, column in _columns(future, options).items()}
    return pd.DataFrame(
        {
            "series": np.repeat(series, len(targets)),
            "target": targets * len(series),
            "produced": produced,
            **values,
            "last_month": field.stamps(last).where(last >= 0).repeat(len(targets)),
            "ultimate": produced + values[MEAN],
            STATUS: np.repeat(statuses(findings, series), len(targets)),
            "unit": [field.columns.unit(name, None) for name in targets] * len(series),
        }
    )


def _columns(future: np.ndarray, options: WellOptions) -> Arrays:
    quantiles = QUANTILES.including(listed(options.quantile))
    levels = zip(quantiles.names, quantiles.levels, strict=True)
    return {MEAN: future[..., 0], **{name: quantile(future, level) for name, level in levels}}
