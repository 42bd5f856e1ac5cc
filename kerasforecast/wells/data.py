"""A field's history as one array of wells, months and columns."""

import hashlib
import re
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.core.notes import Notes
from kerasforecast.core.options import Format
from kerasforecast.core.records import added, hashed_fields

NEW_WELL = ""  # in place of the name of a well that the model was not trained on
CARRY = 3  # months for which a well's last report stands in for a missing one
EARTH_RADIUS = 6_371_000.0
# What a file's column of oil, water, gas or injection can hold. All become monthly volumes.
VOLUME, CUMULATIVE = "volume", "running total"
CALENDAR_RATE, STREAM_RATE = "rate per calendar day", "rate per day on stream"
_POWERS = {3: r"thousand|.*3", 6: r"mil.*|.*6", 9: r"bil.*|.*9"}


@dataclass(frozen=True)
class Locations:
    """A run stores this as JSON, so that `predict` needs the files again only for new wells."""

    positions: dict[str, list[float]] = field(default_factory=dict)  # x, y; or longitude, latitude
    geographic: bool = False
    static_names: list[str] = field(default_factory=list)
    static: dict[str, list[float | None]] = field(default_factory=dict)
    connections: list[list[Any]] | None = None  # injector, producer, distance or None

    @property
    def links_by_distance(self) -> bool:
        return self.connections is None and bool(self.positions)

    @property
    def gives_links(self) -> bool:
        return self.connections is not None or bool(self.positions)

    def points(self, wells: list[str]) -> np.ndarray:
        """Points whose straight-line distances are the wells' own; NaN for a well with no position."""
        flat = np.array([self.positions.get(well, [np.nan, np.nan]) for well in wells], float).reshape(-1, 2)
        if not self.geographic:
            return flat
        longitude, latitude = np.radians(flat).T
        ring = np.cos(latitude)
        return EARTH_RADIUS * np.column_stack(
            [ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)]
        )

    def properties(self, wells: list[str]) -> np.ndarray:
        blank = [None] * len(self.static_names)
        return np.array([self.static.get(well, blank) for well in wells], "float32")


@dataclass(frozen=True)
class Conventions:
    """How the training files gave their numbers. Later files are read alike, unless they say otherwise."""

    kinds: dict[str, str] = field(default_factory=dict)  # by column; VOLUME if it is not there
    units: dict[str, str] = field(default_factory=dict)  # of the volumes, where a heading said
    flag: str | None = None  # "rates" or "volumes", if that option was given
    dated_at_end: bool = False  # whether a row's date closes its period, as a simulator's does
    parts: list[str] = field(default_factory=list)  # columns, such as zone, over which rows were added up
    totals: list[str] = field(default_factory=list)  # names that proved to be sums of wells
    placeholders: dict[str, list[float]] = field(default_factory=dict)  # besides WellColumns.missing
    spans: dict[str, list[float]] = field(default_factory=dict)  # each column's lowest and highest cell
    # For the saved model, which sees monthly values alone: those placeholders, and the usual codes
    # that lie far outside the column's months.
    codes: dict[str, list[float]] = field(default_factory=dict)


@dataclass(frozen=True)
class WellColumns:
    """The part that each column plays, under the file's own names. A run stores this as JSON."""

    well: str
    date: list[str]
    inputs: list[str]  # every column that the model reads, targets first
    targets: list[str]
    known: list[str]
    volumes: list[str]  # inputs that add up over time
    oil: str | None
    water: str | None
    gas: str | None
    injection: str | None
    days_on: str | None
    full_day: float  # what a whole day counts in `days_on`: 1, or 24 for hours
    missing: list[float]
    day_first: bool | None
    conventions: Conventions = added(Conventions())

    @property
    def produced(self) -> list[str]:
        """The volumes that make a well a producer, targets first."""
        return list(dict.fromkeys(name for name in [*self.targets, self.oil, self.water, self.gas] if name))

    @property
    def main(self) -> list[str]:
        """The volumes that a forecast rests on."""
        return [*self.produced, *filter(None, [self.injection])]

    def positions(self, names: list[str]) -> list[int]:
        return [self.inputs.index(name) for name in names]

    def kind(self, name: str) -> str:
        return self.conventions.kinds.get(name, VOLUME)

    def is_rate(self, name: str) -> bool:
        return self.kind(name) in (CALENDAR_RATE, STREAM_RATE)

    @property
    def gave_rates(self) -> bool:
        return any(map(self.is_rate, self.targets))

    def unit(self, name: str, per: str | None = "month") -> str:
        """Such as "bbl/month", or "volume/month" if no heading said. With `per=None`, of a cumulative."""
        unit = self.conventions.units.get(name, "volume")
        return f"{unit}/{per}" if per else unit

    def factor(self, source: str, target: str) -> float:
        """What turns one column's volumes into another's unit; 1 unless both headings gave theirs."""
        units = self.conventions.units
        return conversion(units[source], units[target]) if {source, target} <= units.keys() else 1.0

    def with_implied_zeros(self, known: np.ndarray, idle: np.ndarray | bool = False) -> np.ndarray:
        """A copy of [..., known] with no injection in a well that is shut in, or `idle` as an injector.

        In a plan a blank carries on, so the blanks that mean zero are filled.
        """
        known = known.copy()
        if self.injection in self.known:
            shut = self.days_on in self.known and known[..., self.known.index(self.days_on)] == 0
            injection = known[..., self.known.index(self.injection)]
            injection[np.isnan(injection) & (shut | idle)] = 0
        return known


@dataclass(frozen=True)
class Field:
    columns: WellColumns
    wells: list[str]
    months: pd.PeriodIndex
    values: np.ndarray  # [wells, months, inputs]; NaN where nothing was reported
    locations: Locations
    horizon: int
    stamp_day: int = 1  # the day that the file dates a month by; 31 is its last
    with_totals: bool = False
    totals_read: dict[str, float] = field(default_factory=dict)
    notes: Notes = field(default_factory=Notes)
    plan_format: Format = field(default_factory=Format)

    def column(self, name: str | None) -> np.ndarray:
        """[wells, months], all zero if the field has no such column."""
        if name is None:
            return np.zeros(self.values.shape[:2], self.values.dtype)
        return self.values[..., self.columns.inputs.index(name)]

    @property
    def producing(self) -> np.ndarray:
        return (self.values[..., self.columns.positions(self.columns.produced)] > 0).max(axis=-1)

    @property
    def injecting(self) -> np.ndarray:
        return self.column(self.columns.injection) > 0

    @property
    def producers(self) -> np.ndarray:
        """For each well, whether it ever produced."""
        return self.producing.max(axis=1)

    @property
    def injectors(self) -> np.ndarray:
        return self.injecting.max(axis=1)

    @property
    def days(self) -> np.ndarray:
        return self.months.days_in_month.to_numpy()

    @property
    def as_plan(self) -> np.ndarray:
        """[wells, months, known]: what happened, as a plan would give it."""
        columns = self.columns
        shut = (self.column(columns.days_on) == 0) & bool(columns.days_on)
        return columns.with_implied_zeros(
            self.values[..., columns.positions(columns.known)], shut | self.producing
        )

    def usual_uptime(self, origin: int) -> np.ndarray:
        """Each well's share of time on stream, over those of the 12 months to `origin` in which it ran."""
        recent = slice(max(origin - 11, 0), origin + 1)
        days_on = np.nan_to_num(self.column(self.columns.days_on)[:, recent]) / self.columns.full_day
        days = ((days_on > 0) * self.days[recent]).sum(axis=1)
        return np.divide(days_on.sum(axis=1), days, out=np.ones(len(days)), where=days > 0)

    def until(self, stop: int) -> Field:
        """The first `stop` months, and the wells that had been reported by then."""
        values = self.values[:, :stop]
        kept = ~np.isnan(values).all(axis=(1, 2))
        wells = [well for well, keep in zip(self.wells, kept, strict=True) if keep]
        return replace(self, wells=wells, months=self.months[:stop], values=values[kept])

    def stamps(self, index: np.ndarray) -> pd.DatetimeIndex:
        """The dates of months, counted from the first, as the file would write them."""
        months = pd.PeriodIndex.from_ordinals(self.months[0].ordinal + np.asarray(index), freq="M")
        return months.to_timestamp() + pd.to_timedelta(
            np.minimum(months.days_in_month, self.stamp_day) - 1, "D"
        )

    def summary(self) -> dict[str, Any]:
        return {
            "wells": len(self.wells),
            "producers": int(self.producers.sum()),
            "injectors": int(self.injectors.sum()),
            "months": len(self.months),
            "first": str(self.months[0]),
            "last": str(self.months[-1]),
            "targets": self.columns.targets,
            "inputs": self.columns.inputs,
            "known": self.columns.known,
            "static": self.locations.static_names,
            "unit": self.columns.unit(self.columns.targets[0]),
            "total": self.totals_read[self.columns.targets[0]],
            "totals": self.totals_read,
        }

    def fingerprint(self) -> str:
        about = (
            hashed_fields(replace(self.columns, conventions=Conventions())),  # the values show their effect
            hashed_fields(self.locations),
            self.wells,
            str(self.months[0]),
            self.horizon,
        )
        return hashlib.sha256(repr(about).encode() + self.values.tobytes()).hexdigest()


def field_totals(actual: np.ndarray) -> np.ndarray:
    """The sum over the wells' axis, or NaN if no well reported."""
    return np.where(np.isnan(actual).all(axis=1), np.nan, np.nansum(actual, axis=1))


def water_cut(oil: np.ndarray, water: np.ndarray) -> np.ndarray:
    return water / np.where(oil + water > 0, oil + water, np.nan)


def conversion(unit: str, other: str) -> float:
    """How many of `other` make one `unit`. A tonne counts as a cubic metre, as it does for water."""

    def cubic_metres(text: str) -> float:
        word, _, name = text.casefold().rpartition(" ")
        scale = next((10.0**power for power, words in _POWERS.items() if re.fullmatch(words, word)), 1.0)
        if name.endswith("m3"):  # before a metric unit M is a million, and in the oil field a thousand
            return scale * {"k": 1e3, "m": 1e6, "mm": 1e6}.get(name[:-2].removesuffix("s"), 1.0)
        size = 0.0283168 if name.endswith("cf") else 0.158987 if "b" in name else 1.0
        return scale * size * 1e3 ** (len(name) - len(name.lstrip("km")))

    return cubic_metres(unit) / cubic_metres(other)
