"""Which inputs a model leans on: how much its error grows when each is swapped between windows."""

from collections.abc import Callable

import numpy as np

from kerasforecast.core.protocol import Arrays
from kerasforecast.sensors.inputs.origins import subsample
from kerasforecast.sensors.inputs.windows import Windows


def permutation_importance(
    reply: Callable[[Arrays], Arrays], windows: Windows, origins: np.ndarray
) -> dict[str, float]:
    """By column, the relative rise in RMSE, averaged over the targets."""
    schema = windows.schema
    places: dict[str, list[tuple]] = {}
    for name, columns in schema.inputs.items():
        for index, column in enumerate(columns):
            places.setdefault(column, []).append((name, (..., index)))
    if schema.calendar:
        places["(calendar)"] = [("times", ...)]

    # Every column costs a pass over every column, so wide tables get fewer windows.
    origins = subsample(origins, int(np.clip(200_000_000 // (schema.lookback * len(places) ** 2), 8, 512)))
    request, actual = windows.request(origins), windows.actual(origins)
    order = np.random.default_rng(0).permutation(len(origins))

    def error(inputs: Arrays) -> np.ndarray:
        return np.sqrt(np.nansum((reply(inputs)["forecast"] - actual) ** 2, axis=(0, 1)))

    usual, rises = error(request), {}
    for column, cells in places.items():
        swapped = {**request, **{name: request[name].copy() for name, _ in cells}}
        for name, place in cells:
            swapped[name][place] = request[name][place][order]
        rises[column] = float(
            np.mean(np.divide(error(swapped), usual, out=np.ones_like(usual), where=usual > 0)) - 1
        )
    return rises
