"""The sensors task's data options."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from kerasforecast.core.options import Names, option
from kerasforecast.forecasting.options import ForecastOptions
from kerasforecast.limits import LIMITS


@dataclass(kw_only=True)
class SensorOptions(ForecastOptions):
    target: Names = option((), "A column to forecast.", many=True, metavar="COL")
    horizon: int = option(
        1,
        "How many steps ahead to forecast; 0 estimates the present.",
        kind=int,
        low=0,
        high=LIMITS["horizon steps"],
    )
    lab_delay: int = option(
        0,
        "With --horizon 0, how many steps late a result arrives.",
        kind=int,
        low=0,
        high=LIMITS["look-back steps"],
    )
    delay: int | None = option(
        None, "Forecast this one step alone.", kind=int, low=1, high=LIMITS["horizon steps"]
    )
    lookback: int | None = option(
        None, "How many past steps a forecast reads.", kind=int, low=1, high=LIMITS["look-back steps"]
    )
    validation_size: int | None = option(
        None, "How many time steps to validate on.", kind=int, low=1, high=LIMITS["rows"]
    )
    time: Names = option((), "The time column; twice if date and time are apart.", many=True, metavar="COL")
    series: str | None = option(None, "The column that tells series apart, or 'file'.", metavar="COL")
    tag: Names = option((), "In a long table, the column of tag names, or 'file'.", many=True, metavar="COL")
    value: Names = option((), "In a long table, the column of the tags' values.", many=True, metavar="COL")
    known: Names = option((), "A column whose future is known.", many=True, metavar="COL")
    static: Names = option((), "A column that is fixed within a series.", many=True, metavar="COL")
    categorical: Names = option((), "A column of codes that look like numbers.", many=True, metavar="COL")
    ignore: Names = option((), "A column to leave out.", many=True, metavar="COL")
    missing: Any = option(
        (), "A value that means 'no reading'.", many=True, metavar="[COL=]VALUE", at_predict=True
    )
    keep: Any = option(
        (),
        "A value that is real, though it looks like a placeholder.",
        many=True,
        metavar="[COL=]VALUE",
        at_predict=True,
    )
    valid: Any = option((), "Readings outside this range are missing.", many=True, metavar="COL=LOW:HIGH")
    resample: str | None = option(None, "Average to this step, such as 15min.", metavar="STEP")
    stage: Sequence[Names] = option(
        (), "The columns of a plant stage, in order.", many=True, metavar="COL,COL"
    )
