"""How a plan or a history differs from what a model was trained on."""

from collections.abc import Iterator

import numpy as np

from kerasforecast.core.findings import Finding
from kerasforecast.core.wording import quoted
from kerasforecast.wells.data import CARRY, Field
from kerasforecast.wells.inputs.rates import injects_now, uptime
from kerasforecast.wells.inputs.requests import last_time
from kerasforecast.wells.inputs.schema import WellSchema

WEAK_EVIDENCE = {
    "distance": "The training data did not show which injector supports which producer, so the response to "
    "injection is shared out by distance.",
    "nothing": "The training data showed no sign that producers follow injection, so the forecast does not "
    "respond to the amount injected.",
}


def injection_ranges(field: Field) -> dict[str, list[float]]:
    """Each injector's lowest and highest daily rate since it began."""
    rates = field.column(field.columns.injection) / field.days
    return {
        well: [float(np.nanmin(rate[np.argmax(rate > 0) :])), float(np.nanmax(rate))]
        for well, rate in zip(field.wells, rates, strict=True)
        if (rate > 0).any()
    }


def input_ranges(field: Field) -> dict[str, list[float]]:
    """Each input's lowest and highest value in the wells that ran."""
    ran = {name: _when_running(field, name, 0) for name in field.columns.inputs}
    return {name: [float(values.min()), float(values.max())] for name, values in ran.items() if len(values)}


def moved_inputs(field: Field, first: int, schema: WellSchema) -> list[str]:
    """The inputs that, from the month `first` on, mostly lie beyond their range in training."""
    moved = []
    for name, (low, high) in schema.input_ranges.items():
        values = _when_running(field, name, first)
        if name in field.columns.volumes:  # wells decline and water out, which the model expects
            low, high = low / 3, high * 3
        if np.sum((values < low) | (values > high)) > len(values) / 2:
            moved.append(name)
    low, high = np.array([schema.injection_ranges.get(well, [0.0, np.inf]) for well in field.wells]).T[
        ..., None
    ]
    rates = (field.column(field.columns.injection) / field.days)[:, first:]
    if np.sum((rates > 0) & ((rates > 1.11 * high) | (rates < 0.9 * low))) > np.sum(rates > 0) / 2:
        moved.append(str(field.columns.injection))
    return list(dict.fromkeys(moved))


def _when_running(field: Field, name: str, first: int) -> np.ndarray:
    values = field.column(name)[:, first:][(field.producing | field.injecting)[:, first:]]
    return values[values > 0 if name in field.columns.volumes else ~np.isnan(values)]


def extreme_injection(field: Field, plan: np.ndarray, ranges: dict[str, list[float]]) -> Iterator[Finding]:
    columns = field.columns
    if columns.injection not in columns.known:
        return
    days = field.stamps(len(field.months) + np.arange(plan.shape[1])).days_in_month.to_numpy()
    rates = plan[..., columns.known.index(columns.injection)] / days
    low, high = np.array([ranges.get(well, [0.0, 0.0]) for well in field.wells]).T[..., None]
    # The margin lets a plan repeat a monthly volume in a shorter or longer month.
    outside = np.flatnonzero(((rates > 1.11 * high) | (rates < 0.9 * low)).any(axis=1))
    if len(outside):
        first = outside[0]
        wells = [field.wells[well] for well in outside]
        text = (
            f"The planned injection of {quoted(wells)} is outside what "
            f"was seen in training, so the forecast extrapolates. {field.wells[first]!r} is planned at "
            f"{np.nanmin(rates[first]):.4g} to {np.nanmax(rates[first]):.4g} a day, and was seen at "
            f"{low[first, 0]:.4g} to {high[first, 0]:.4g}."
        )
        yield Finding("out_of_range", text, columns.injection, float(np.nanmax(rates[first])), wells)


def late_restarts(field: Field, plan: np.ndarray, lookback: int) -> Iterator[Finding]:
    columns = field.columns
    if columns.days_on not in columns.known:
        return
    running = plan[..., columns.known.index(columns.days_on)] > 0
    if columns.injection in columns.known:
        running &= ~(plan[..., columns.known.index(columns.injection)] > 0)
    produced = last_time(field.producing)[:, -1]
    forgotten = (produced > last_time(field.injecting)[:, -1]) & (produced < len(field.months) - lookback)
    if wells := [field.wells[well] for well in np.flatnonzero(forgotten & running.any(axis=1))]:
        text = (
            f"Wells that restart after {lookback} months or more are forecast not from their own past, but "
            f"from the field's typical well: {quoted(wells)}."
        )
        yield Finding("late_restart", text, columns.days_on, series=wells)


def report_gaps(field: Field, lookback: int) -> Iterator[Finding]:
    last = len(field.months) - 1
    if len(field.months) < lookback:
        text = f"The model reads {lookback} months, and the data has {len(field.months)}."
        yield Finding("short_history", text, value=len(field.months))
    reported = ~np.isnan(field.values[..., 0]) | field.injecting
    if field.columns.days_on:
        reported |= field.column(field.columns.days_on) == 0
    latest = last_time(reported)[:, -1]
    running = field.producing[np.arange(len(latest)), latest] & (latest >= 0)
    for gap, outcome in (
        ((1, CARRY), "are forecast from their last report"),
        ((CARRY + 1, lookback), f"are taken as closed, after more than {CARRY} months without one"),
    ):
        silent = np.flatnonzero(running & (last - latest >= gap[0]) & (last - latest <= gap[1]))
        if len(silent):
            wells = [field.wells[well] for well in silent]
            text = f"Wells with no report for {field.months[-1]} {outcome}: {quoted(wells)}."
            yield Finding("unreported", text, series=wells)


def stopped_wells(field: Field, plan: np.ndarray | None, lookback: int) -> Iterator[Finding]:
    """Those that have stopped of late, and for which no plan says what comes next."""
    columns, last = field.columns, len(field.months) - 1
    produced = last_time(field.producing)[:, -1]
    stopped = (produced >= max(0, last - lookback + 1)) & (uptime(field)[:, -1] == 0) & ~injects_now(field)
    stopped &= last_time(~np.isnan(field.values).all(axis=2))[:, -1] > produced
    outcome = "may come back, as often as such wells have in this field"
    if plan is not None and columns.days_on in columns.known:
        stopped &= np.isnan(plan[..., columns.known.index(columns.days_on)]).all(axis=1)
        outcome = f"stay shut over the horizon, unless a plan gives their {columns.days_on!r}"
    if wells := [field.wells[well] for well in np.flatnonzero(stopped)]:
        yield Finding("stopped", f"Wells that have stopped {outcome}: {quoted(wells)}.", series=wells)


def weak_links(schema: WellSchema) -> Iterator[Finding]:
    """Why planned injection may not reach the producers as it would in the field."""
    text = WEAK_EVIDENCE.get(schema.gains_from or "")
    if not schema.links:
        text = "This model has no links, so planned injection reaches no producer."
    elif not schema.relative:
        text = "The paper recipe reads past injection only, so planned injection reaches no producer."
    if text:
        yield Finding("weak_links", text, schema.columns.injection)
