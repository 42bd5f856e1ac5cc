"""Warnings about inputs that are unlike what a model was trained on."""

import warnings

import numpy as np
import pandas as pd

from kerasforecast.errors import DataWarning
from kerasforecast.sensors.layout import Layout
from kerasforecast.sensors.readings import Readings
from kerasforecast.training.protocol import Arrays

FAR = 0.25  # of the training range's width


def of_request(layout: Layout, data: Readings, origins: np.ndarray, request: Arrays) -> None:
    for name in ("readings", "known", "static"):
        if name in request:
            _of_range(layout, layout.inputs[name], request[name])
    blank = np.all(np.isnan(request["readings"]), axis=1)
    for index in np.flatnonzero(blank.any(axis=0)):
        names = [data.series_names[series] for series in np.flatnonzero(blank[:, index])]
        where = f" of series {_some(names)}" if data.columns.series else ""
        column = layout.inputs["readings"][index]
        _warn(f"{column!r} is blank in all of the last {layout.lookback} rows{where}; its mean stands in.")
    if layout.labels:
        of_labels(layout, data.frame.iloc[(origins[:, None] - np.arange(layout.lookback)).ravel()])
    if layout.series and (new := sorted(set(data.series_names) - set(layout.series))):
        _warn(f"The model was not trained on series {_some(new)}; each is scaled by its own recent readings.")


def of_labels(layout: Layout, frame: pd.DataFrame) -> None:
    for name, labels in layout.labels.items():
        if name in frame and (new := sorted(set(frame[name].dropna().astype(str)) - set(labels))):
            _warn(f"{name!r} has labels that training never saw, and which count as blank: {_some(new)}.")


def _of_range(layout: Layout, columns: list[str], values: np.ndarray) -> None:
    flat = values.reshape(-1, len(columns))
    for name, lowest, highest in zip(columns, np.fmin.reduce(flat), np.fmax.reduce(flat), strict=True):
        low, high = layout.ranges.get(name, (-np.inf, np.inf))
        slack = FAR * (high - low)
        if lowest < low - slack or highest > high + slack:
            value = lowest if low - lowest > highest - high else highest
            _warn(
                f"{name!r} reaches {value:.6g}, far outside the {low:.6g} to {high:.6g} seen in training. "
                "Treat this forecast with care."
            )


def _some(names: list[str]) -> str:
    return ", ".join(map(repr, names[:5])) + (f" and {len(names) - 5} more" if len(names) > 5 else "")


def _warn(text: str) -> None:
    warnings.warn(text, DataWarning, stacklevel=2)
