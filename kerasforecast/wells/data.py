"""A field's history as one array of wells, months and columns."""

import hashlib
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.core.notes import Notes
from kerasforecast.core.options import Format
from kerasforecast.core.records import hashed_fields

NEW_WELL = ""  # in place of the name of a well that the model was not trained on
CARRY = 3  # months for which a well's last report stands in for a missing one
EARTH_RADIUS = 6_371_000.0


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

    @property
    def produced(self) -> list[str]:
        """The volumes that make a well a producer, targets first."""
        return list(dict.fromkeys(name for name in [*self.targets, self.oil, self.water, self.gas] if name))

    def positions(self, names: list[str]) -> list[int]:
        return [self.inputs.index(name) for name in names]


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

    def until(self, stop: int) -> "Field":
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
            "total": self.totals_read[self.columns.targets[0]],
            "totals": self.totals_read,
        }

    def fingerprint(self) -> str:
        about = (
            hashed_fields(self.columns),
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
