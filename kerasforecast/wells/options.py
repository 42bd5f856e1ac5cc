"""The wells task's data options."""

from dataclasses import dataclass
from typing import Any

from kerasforecast.core.options import Format, Names, option
from kerasforecast.errors import InputError
from kerasforecast.forecasting.options import ForecastOptions
from kerasforecast.limits import LIMITS

CHOICES = {"per_day": ("calendar", "stream"), "dated": ("start", "end"), "repeats": ("sum", "last")}


@dataclass(kw_only=True)
class WellOptions(ForecastOptions):
    wells: Any = option(
        None,
        "A table of the wells' coordinates and fixed properties.",
        metavar="FILE",
        file=True,
        at_predict=True,
    )
    connections: Any = option(
        None, "A table of injector-producer pairs.", metavar="FILE", file=True, at_predict=True
    )
    wells_sheet: str | None = option(None, "The sheet to read from --wells.", metavar="NAME", at_predict=True)
    horizon: int = option(
        1, "How many months ahead to forecast.", kind=int, low=1, high=LIMITS["horizon steps"]
    )
    target: Names = option((), "A volume to forecast. Oil, unless given.", many=True, metavar="COL")
    known: Names = option((), "A column that a plan will give.", many=True, metavar="COL")
    well: str | None = option(None, "The column of well names.", metavar="COL")
    date: Names = option((), "The date column; twice if year and month are apart.", many=True, metavar="COL")
    oil: str | None = option(None, "The column of oil volumes.", metavar="COL")
    water: str | None = option(None, "The column of produced water volumes.", metavar="COL")
    gas: str | None = option(None, "The column of produced gas volumes.", metavar="COL")
    injection: str | None = option(None, "The column of injected volumes.", metavar="COL")
    days_on: str | None = option(None, "The column of days, or hours, on stream.", metavar="COL")
    volume: Names = option((), "A further column to sum, not average, over days.", many=True, metavar="COL")
    ignore: Names = option((), "A column to leave out.", many=True, metavar="COL")
    missing: Any = option(
        (), "A value that means 'not reported'.", many=True, metavar="[COL=]VALUE", at_predict=True
    )
    keep: Any = option(
        (), "A real value that looks like a placeholder.", many=True, metavar="[COL=]VALUE", at_predict=True
    )
    wide: Names = option(
        (),
        "What a file with a column for each well holds, such as oil; once for each such file.",
        many=True,
        metavar="NAME",
        at_predict=True,
    )
    rates: bool = option(False, "The columns hold daily rates.", kind=bool, at_predict=True)
    volumes: bool = option(False, "The columns hold each row's volume.", kind=bool, at_predict=True)
    cumulative: Names = option((), "A column that holds a running total.", many=True, metavar="COL")
    per_day: str | None = option(
        None,
        "Whether rates are per calendar day or per day on stream.",
        metavar="calendar|stream",
        at_predict=True,
    )
    dated: str | None = option(
        None, "Whether a row's date opens or closes its period.", metavar="start|end", at_predict=True
    )
    repeats: str | None = option(
        None, "Add up the rows of one well and date, or keep the last.", metavar="sum|last", at_predict=True
    )
    totals: bool = option(
        False, "Add the field's total and cumulative to the forecasts.", kind=bool, at_predict=True
    )
    months: int | None = option(
        None,
        "How many months to forecast, also past the horizon.",
        kind=int,
        at_predict=True,
        low=1,
        high=600,
    )
    economic_limit: float | None = option(
        None,
        "The daily rate of the first target at or below which a well is stopped.",
        kind=float,
        metavar="RATE",
        at_predict=True,
        low=0,
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, choices in CHOICES.items():
            if (given := getattr(self, name)) not in (None, *choices):
                raise InputError(f"--{name.replace('_', '-')} must be {' or '.join(choices)}, not {given!r}.")

    def for_other_files(self, sheet: str | None = None) -> Format:
        """The format options that also hold for the wells, connections and plan files."""
        return Format(
            sheet=sheet,
            decimal=self.decimal,
            encoding=self.encoding,
            timezone=self.timezone,
            day_first=self.day_first,
            from_training=self.from_training & {"decimal", "encoding"},
        )
