"""Drawing a forecast's band, and its errors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from kerasforecast.forecasting.quantiles import QUANTILES

HOPELESS = 2.0  # times the error of the model, or of the best baseline if that is higher


def draw_band(axes: Any, times: Any, forecasts: Mapping[str, Any], **style: Any) -> None:
    low, high = forecasts[QUANTILES.low], forecasts[QUANTILES.high]
    axes.fill_between(times, low, high, alpha=0.25, linewidth=0, **style)


def draw_errors(axes: Any, steps: Sequence[int], errors: Mapping[str, Any]) -> None:
    """Errors by step, the model's first. A hopeless baseline runs off the top, and is named there."""
    peaks = {name: np.fmax.reduce(np.asarray(values, float), initial=0) for name, values in errors.items()}
    own, *others = peaks.values()
    top = min(max(peaks.values()), HOPELESS * max(own, min(others, default=0)))
    for place, (name, values) in enumerate(errors.items()):
        if len(steps) == 1:
            axes.bar(place, values, label=name, hatch="//" if peaks[name] > top else None)
        else:
            axes.plot(steps, values, "--" if place else "-", marker="." * (len(steps) <= 24), label=name)
    if beyond := [f"{name} reaches {peak:,.4g}" for name, peak in peaks.items() if peak > top]:
        box = {"facecolor": "white", "alpha": 0.8, "linewidth": 0}
        axes.text(0.02, 0.97, "\n".join(beyond), transform=axes.transAxes, va="top", size="small", bbox=box)
    axes.set_ylim(0, 1.05 * top or None)
    if len(steps) == 1:
        axes.set_xticks([])
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
