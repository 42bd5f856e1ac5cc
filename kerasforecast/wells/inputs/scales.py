"""What the model's first layer must know of the columns, measured on the training months."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from kerasforecast.wells.data import Field
from kerasforecast.wells.inputs.links import Links


@dataclass(frozen=True)
class Scales:
    """Columns are given by their place among the inputs. The targets come first."""

    targets: int
    produced: list[int]
    volumes: list[int]
    known: list[int]
    injection: int | None
    days_on: int | None
    full_day: float
    missing: list[float]
    # A column is scaled as (value - centre) / spread. Under relative scaling, a volume's spread is
    # its typical daily rate.
    centre: list[float]
    spread: list[float]
    static_centre: list[float]
    static_spread: list[float]
    distance: float
    codes: list[list[float]] | None = None  # by column, the placeholders that mean 'not reported'

    @property
    def levels(self) -> list[int]:
        """The columns that are neither volumes nor time on stream, such as pressures."""
        return [index for index in range(len(self.centre)) if index not in [*self.volumes, self.days_on]]

    def per_day(self, columns: Sequence[int]) -> tuple[np.ndarray, np.ndarray]:
        """Which of the columns grow with the month's length, and what one day counts in each."""
        grows = [index not in self.levels for index in columns]
        unit = [self.full_day if index == self.days_on else 1 for index in columns]
        return np.array(grows), np.array(unit, "float32")


def measure(field: Field, links: Links, relative: bool) -> Scales:
    columns = field.columns
    measure_column = _standard if relative else _min_max
    scales = [
        _typical_rate(field.column(name) / field.days)
        if relative and name in columns.volumes
        else measure_column(field.column(name))
        for name in columns.inputs
    ]
    static = [measure_column(values) for values in field.locations.properties(field.wells).T]
    return Scales(
        targets=len(columns.targets),
        produced=columns.positions(columns.produced),
        volumes=columns.positions(columns.volumes),
        known=columns.positions(columns.known),
        injection=columns.inputs.index(columns.injection) if columns.injection else None,
        days_on=columns.inputs.index(columns.days_on) if columns.days_on else None,
        full_day=columns.full_day,
        missing=columns.missing,
        centre=[centre for centre, _ in scales],
        spread=[spread for _, spread in scales],
        static_centre=[centre for centre, _ in static],
        static_spread=[spread for _, spread in static],
        distance=_typical_rate(links.distance)[1],
        codes=[columns.conventions.codes.get(name, []) for name in columns.inputs],
    )


def _typical_rate(values: np.ndarray) -> tuple[float, float]:
    running = values[values > 0]
    return 0.0, float(np.median(running)) if len(running) else 1.0


def _standard(values: np.ndarray) -> tuple[float, float]:
    seen = values[~np.isnan(values)].astype(float)
    return (float(seen.mean()), float(seen.std()) or 1.0) if len(seen) else (0.0, 1.0)


def _min_max(values: np.ndarray) -> tuple[float, float]:
    seen = values[~np.isnan(values)]
    return (float(seen.min()), float(np.ptp(seen)) or 1.0) if len(seen) else (0.0, 1.0)
