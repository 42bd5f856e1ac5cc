"""How new data differs from what a model was trained on."""

from collections.abc import Iterable, Iterator
from itertools import compress

import numpy as np
import pandas as pd

from kerasforecast.core.findings import OK, Finding
from kerasforecast.core.protocol import Arrays
from kerasforecast.core.wording import quoted
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.inputs.origins import history_length
from kerasforecast.sensors.inputs.schema import InputSchema


def of_request(
    schema: InputSchema, data: Readings, origins: np.ndarray, request: Arrays
) -> Iterator[Finding]:
    readings = request["readings"][:, -schema.lookback :].copy()
    readings[
        :, len(readings[0]) - min(schema.hidden_rows, schema.lookback) :, : len(schema.columns.targets)
    ] = np.nan
    for name, values in {"readings": readings, **{n: request.get(n) for n in ("known", "static")}}.items():
        if values is not None:
            yield from out_of_range(schema, data, name, values)
    if schema.labels:
        rows = origins[:, None] - np.minimum(
            np.arange(schema.lookback), history_length(data, origins)[:, None] - 1
        )
        yield from new_labels(schema, data.frame.iloc[rows.ravel()])
    yield from new_series(schema, data)


def of_reply(schema: InputSchema, data: Readings, reply: Arrays) -> Iterator[Finding]:
    """The model's own status, in words."""
    for index in np.flatnonzero((reply["input_status"] != OK).any(axis=0)):
        column = schema.inputs["readings"][index]
        instead = "its last value stands in"
        if column in schema.columns.targets:
            instead = "it is estimated from the other columns, with a wider band"
        for kind, what in (("blank", "has no fresh reading"), ("frozen", "seems to be frozen")):
            if names := _flagged(data, [kind in status for status in reply["input_status"][:, index]]):
                yield Finding(
                    kind, f"{column!r} {what}{_where(data, names)}; {instead}.", column, series=names
                )
    if names := _flagged(data, ["short_history" in status for status in reply["status"][:, 0]]):
        text = f"Some of the last {schema.lookback} steps are missing{_where(data, names)}"
        yield Finding("short_history", f"{text}, so the forecast rests on fewer rows.", series=names)


def all_blank(schema: InputSchema, data: Readings, request: Arrays) -> Iterator[Finding]:
    blank = np.all(np.isnan(request["readings"]), axis=1)
    for index in np.flatnonzero(blank.any(axis=0)):
        column, names = schema.inputs["readings"][index], _flagged(data, blank[:, index])
        text = f"{column!r} is blank in all of the last {schema.lookback} rows{_where(data, names)}"
        kind = "target_blank" if column in schema.columns.targets else "input_blank"
        yield Finding(kind, f"{text}; its mean stands in.", column, series=names)


def seen_in_training(schema: InputSchema, origins: pd.Index) -> Iterator[Finding]:
    if schema.seen_until is not None and (share := np.mean(schema.wall_seconds(origins) < schema.seen_until)):
        text = f"{share:.0%} of these forecasts are from before training ended, so the scores flatter."
        yield Finding("seen_in_training", text, value=float(share))


def new_series(schema: InputSchema, data: Readings) -> Iterator[Finding]:
    if schema.series and (new := sorted(set(data.series_names) - set(schema.series))):
        text = (
            f"The model was not trained on series {quoted(new)}; each is scaled by its own recent readings."
        )
        yield Finding("new_series", text, series=new)


def new_labels(schema: InputSchema, frame: pd.DataFrame) -> Iterator[Finding]:
    for name, labels in schema.labels.items():
        if name in frame and (new := sorted(set(frame[name].dropna().astype(str)) - set(labels))):
            text = f"{name!r} has labels that training never saw, and which count as blank: {quoted(new)}."
            yield Finding("unknown_label", text, name)


def out_of_range(schema: InputSchema, data: Readings, name: str, values: np.ndarray) -> Iterator[Finding]:
    """`values` of the input `name` have a row for each series. A finding quotes the first of them."""
    flat = values.reshape(len(values), -1, values.shape[-1])
    lowest, highest = np.fmin.reduce(flat, axis=1), np.fmax.reduce(flat, axis=1)
    scales = data.series_names if schema.series else [""] * len(values)
    for column, least, most in zip(schema.inputs[name], lowest.T, highest.T, strict=True):
        low, high = np.array([schema.usual(scale, name, column) for scale in scales]).T
        far = (least < low) | (most > high)
        if not far.any():
            continue
        first = far.argmax()
        series, seen = data.series_names[first], schema.ranges[scales[first]][column]
        value = least[first] if low[first] - least[first] > most[first] - high[first] else most[first]
        (floor, ceiling), is_plan = schema.credible(column), name == "known"
        advice = (
            "The forecast is extrapolated." if is_plan and schema.memory else "Treat this forecast with care."
        )
        if not floor <= value <= ceiling:
            advice = "Declare it with --missing or, if it is real, train with a wider --valid."
        text = (
            f"{column!r} reaches {value:.6g}{f' in series {series!r}' if series else ''}, "
            f"{'beyond' if is_plan else 'far outside'} the {seen[0]:.6g} to {seen[1]:.6g} "
            f"seen in training. {advice}"
        )
        yield Finding(
            "beyond_training" if is_plan else "out_of_range", text, column, float(value), _flagged(data, far)
        )


def _flagged(data: Readings, flags: Iterable[bool]) -> list[str]:
    return list(compress(data.series_names, flags))


def _where(data: Readings, names: list[str]) -> str:
    return f" in series {quoted(names)}" if data.columns.series else ""
