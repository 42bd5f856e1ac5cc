"""The options of every task that forecasts."""

from collections.abc import Sequence
from dataclasses import dataclass

from kerasforecast.core.options import Format, option


@dataclass(kw_only=True)
class ForecastOptions(Format):
    quantile: float | Sequence[float] = option(
        (),
        "A further quantile to give, such as 0.025.",
        kind=float,
        many=True,
        metavar="Q",
        at_predict=True,
        low=0.001,
        high=0.999,
    )
    above: float | None = option(
        None, "Give the chance of being above this limit.", kind=float, metavar="X", at_predict=True
    )
