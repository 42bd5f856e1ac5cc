"""How new data differs from what a model was trained on."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.core.findings import Finding
from kerasforecast.core.protocol import Arrays
from kerasforecast.core.wording import quoted
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.inputs.schema import InputSchema

FAR = 0.25  # of the training range's width


def of_request(
    schema: InputSchema, data: Readings, origins: np.ndarray, request: Arrays
) -> Iterator[Finding]:
    for name in ("readings", "known", "static"):
        if name in request:
            yield from out_of_range(schema, data, schema.inputs[name], request[name])
    blank = np.all(np.isnan(request["readings"]), axis=1)
    for index in np.flatnonzero(blank.any(axis=0)):
        names = [data.series_names[series] for series in np.flatnonzero(blank[:, index])]
        where = f" of series {quoted(names)}" if data.columns.series else ""
        column = schema.inputs["readings"][index]
        text = f"{column!r} is blank in all of the last {schema.lookback} rows{where}; its mean stands in."
        yield Finding("blank", text, column, series=names)
    if schema.labels:
        yield from new_labels(
            schema, data.frame.iloc[(origins[:, None] - np.arange(schema.lookback)).ravel()]
        )
    yield from new_series(schema, data)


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
            yield Finding("new_label", text, name)


def out_of_range(
    schema: InputSchema, data: Readings, columns: list[str], values: np.ndarray
) -> Iterator[Finding]:
    """`values` has a row for each series. A column's finding quotes the first series that it concerns."""
    flat = values.reshape(len(values), -1, len(columns))
    lowest, highest = np.fmin.reduce(flat, axis=1), np.fmax.reduce(flat, axis=1)
    ranges = [schema.ranges.get(series if schema.series else "", {}) for series in data.series_names]
    for name, least, most in zip(columns, lowest.T, highest.T, strict=True):
        far: list[tuple[Any, ...]] = [
            (series, below if seen[name][0] - below > above - seen[name][1] else above, *seen[name])
            for series, seen, below, above in zip(data.series_names, ranges, least, most, strict=True)
            if name in seen
            and max(seen[name][0] - below, above - seen[name][1]) > FAR * (seen[name][1] - seen[name][0])
        ]
        for series, value, low, high in far[:1]:
            floor, ceiling = schema.credible(name)
            advice = "Treat this forecast with care."
            if not floor <= value <= ceiling:
                advice = "Declare it with --missing or, if it is real, train with a wider --valid."
            text = (
                f"{name!r} reaches {value:.6g}{f' in series {series!r}' if series else ''}, far outside the "
                f"{low:.6g} to {high:.6g} seen in training. {advice}"
            )
            yield Finding("out_of_range", text, name, float(value), [each[0] for each in far])
