"""Warnings about inputs that are unlike what a model was trained on."""

import numpy as np
import pandas as pd

from kerasforecast.core.protocol import Arrays
from kerasforecast.core.wording import quoted
from kerasforecast.errors import warn
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.inputs.schema import InputSchema

FAR = 0.25  # of the training range's width


def of_request(schema: InputSchema, data: Readings, origins: np.ndarray, request: Arrays) -> None:
    for name in ("readings", "known", "static"):
        if name in request:
            _of_range(schema, data, schema.inputs[name], request[name])
    blank = np.all(np.isnan(request["readings"]), axis=1)
    for index in np.flatnonzero(blank.any(axis=0)):
        names = [data.series_names[series] for series in np.flatnonzero(blank[:, index])]
        where = f" of series {quoted(names)}" if data.columns.series else ""
        column = schema.inputs["readings"][index]
        warn(f"{column!r} is blank in all of the last {schema.lookback} rows{where}; its mean stands in.")
    if schema.labels:
        of_labels(schema, data.frame.iloc[(origins[:, None] - np.arange(schema.lookback)).ravel()])
    of_series(schema, data)


def of_overlap(schema: InputSchema, origins: pd.Index, seen_until: int | None) -> None:
    if seen_until is not None and (early := schema.wall_seconds(origins) < seen_until).any():
        warn(f"{early.mean():.0%} of these forecasts are from before training ended, so the scores flatter.")


def of_series(schema: InputSchema, data: Readings) -> None:
    if schema.series and (new := sorted(set(data.series_names) - set(schema.series))):
        warn(f"The model was not trained on series {quoted(new)}; each is scaled by its own recent readings.")


def of_labels(schema: InputSchema, frame: pd.DataFrame) -> None:
    for name, labels in schema.labels.items():
        if name in frame and (new := sorted(set(frame[name].dropna().astype(str)) - set(labels))):
            warn(f"{name!r} has labels that training never saw, and which count as blank: {quoted(new)}.")


def _of_range(schema: InputSchema, data: Readings, columns: list[str], values: np.ndarray) -> None:
    """`values` has a row for each series. One warning a column is enough."""
    flat = values.reshape(len(values), -1, len(columns))
    lowest, highest = np.fmin.reduce(flat, axis=1), np.fmax.reduce(flat, axis=1)
    ranges = [schema.ranges.get(series if schema.series else "", {}) for series in data.series_names]
    for index, name in enumerate(columns):
        for series, seen, least, most in zip(
            data.series_names, ranges, lowest[:, index], highest[:, index], strict=True
        ):
            low, high = seen.get(name, (-np.inf, np.inf))
            if max(low - least, most - high) > FAR * (high - low):
                floor, ceiling = schema.credible(name)
                advice = "Treat this forecast with care."
                if least < floor or most > ceiling:
                    advice = (
                        "So absurd a value counts as missing, unless the model predates 0.2.0. "
                        "If it is real, train with a wider --valid."
                    )
                warn(
                    f"{name!r} reaches {least if low - least > most - high else most:.6g}"
                    f"{f' in series {series!r}' if series else ''}, far outside the {low:.6g} to {high:.6g} "
                    f"seen in training. {advice}"
                )
                break
