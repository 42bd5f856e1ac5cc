"""Which inputs a model leans on, which way, and after how many steps."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from kerasforecast.core.protocol import Arrays
from kerasforecast.sensors.inputs.origins import subsample
from kerasforecast.sensors.inputs.windows import Windows
from kerasforecast.sensors.scoring.rolling import Rolling

TELLING = 0.01  # the rise in error from which an input is said to have an effect
MOST_NUDGED, NUDGED_WINDOWS, NUDGED_LAGS = 15, 8, 32
AGREEMENT = 0.7  # the mean effect over the mean of its size, from which it has a sign
Reply = Callable[[Arrays], np.ndarray]


def importance(rolling: Rolling, windows: Windows, origins: np.ndarray, values: Arrays) -> pd.DataFrame:
    """A row for each input and target. `values` holds the "forecast" and the "actual" at `origins`.

    `rise` is the relative rise in RMSE when the input is swapped between windows. `sign` and `lag` are those
    of the strongest response of the first step to a nudge of one reading.
    """
    schema = windows.schema
    places: dict[str, list[tuple]] = {}
    for name, columns in schema.inputs.items():
        for index, column in enumerate(columns):
            places.setdefault(column, []).append((name, (..., index)))
    if schema.calendar:
        places["(calendar)"] = [("times", ...)]
    if schema.batch_length:
        places["(batch age)"] = [("age", ...)]

    def reply(request: Arrays) -> np.ndarray:
        return rolling.forecast(request)["forecast"][:, -len(schema.steps) :]

    # Every column costs a pass over every column, so wide tables get fewer windows.
    most = int(np.clip(25_000_000 // (schema.lookback * len(places) ** 2), 8, 512))
    rows = subsample(np.arange(len(origins)), most)
    request, order = windows.window(origins[rows]), np.random.default_rng(0).permutation(len(rows))
    alone, actual = reply(request), values["actual"][rows]
    learned = values["forecast"][rows] - alone  # from the model's own recent errors

    def error(forecast: np.ndarray) -> np.ndarray:
        return np.sqrt(np.nansum((forecast - actual) ** 2, axis=(0, 1)))

    usual, rises = error(alone + learned), {}
    for column, cells in places.items():
        swapped = {**request, **{name: request[name].copy() for name, _ in cells}}
        for name, place in cells:
            swapped[name][place] = request[name][place][order]
        kept = (
            np.not_equal(schema.columns.targets, column) | ~schema.is_lab
        )  # a lab value acts through that alone
        rises[column] = (
            np.divide(error(reply(swapped) + kept * learned), usual, np.ones_like(usual), where=usual > 0) - 1
        )

    few = windows.window(subsample(origins, NUDGED_WINDOWS))
    table = []
    for rank, column in enumerate(sorted(rises, key=lambda column: -rises[column].max())):
        nudged = rank < MOST_NUDGED and rises[column].max() > TELLING and column in schema.inputs["readings"]
        effects = _effects(reply, windows, few, column) if nudged else None
        for index, (target, rise) in enumerate(zip(schema.columns.targets, rises[column], strict=True)):
            effect = effects[index] if effects and rise > TELLING else (None, None)
            table.append((column, rise, *effect, target))
    return pd.DataFrame(table, columns=["input", "rise", "sign", "lag", "target"]).astype(
        {"sign": "Int64", "lag": "Int64"}
    )


def _effects(
    reply: Reply, windows: Windows, request: Arrays, column: str
) -> list[tuple[int | None, int | None]]:
    """For each target, the sign of the column's effect, and how many steps it takes."""
    schema, count = windows.schema, len(request["readings"])
    cells = [
        ("readings", -1 - lag, schema.steps[0] + lag) for lag in range(min(NUDGED_LAGS, schema.lookback))
    ]
    if column in schema.inputs.get("known", ()):
        cells += [("known", row, schema.steps[0] - 1 - row) for row in range(schema.steps[0])[-NUDGED_LAGS:]]
    nudged = {name: np.concatenate([x] * (1 + len(cells))) for name, x in request.items()}
    size = 0.1 * np.ma.masked_invalid(request["readings"][..., schema.inputs["readings"].index(column)]).std(
        1
    ).filled(0)
    for number, (name, row, _) in enumerate(cells, 1):
        nudged[name][number * count : (number + 1) * count, row, schema.inputs[name].index(column)] += size
    found = reply(nudged)[:, 0].reshape(1 + len(cells), count, -1)
    means, sizes = (found[1:] - found[0]).mean(1), np.abs(found[1:] - found[0]).mean(1)
    return [
        (int(np.sign(mean[peak])), cells[peak][2])
        if abs(mean[peak]) > AGREEMENT * size[peak]
        else (None, None)
        for mean, size, peak in zip(means.T, sizes.T, np.abs(means).argmax(0), strict=True)
    ]
