"""Drawing a forecast's band."""

from collections.abc import Mapping
from typing import Any

from kerasforecast.forecasting.quantiles import QUANTILES


def draw_band(axes: Any, times: Any, forecasts: Mapping[str, Any], **style: Any) -> None:
    low, high = forecasts[QUANTILES.low], forecasts[QUANTILES.high]
    axes.fill_between(times, low, high, alpha=0.25, linewidth=0, **style)
