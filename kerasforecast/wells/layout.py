"""Where the wells are, what is fixed about them, and which of them the user says are connected."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from kerasforecast.errors import InputError
from kerasforecast.io.options import listed
from kerasforecast.io.tables import Table, read_table
from kerasforecast.io.wording import quoted
from kerasforecast.limits import check_limit
from kerasforecast.wells.headers import required, usual, well_column
from kerasforecast.wells.options import WellOptions

EARTH_RADIUS = 6_371_000.0


@dataclass(frozen=True)
class Layout:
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


def read_layout(
    options: WellOptions, known_as: str, notes: list[str], trained: Layout | None = None
) -> Layout:
    """Read the wells and connections files, on top of what a trained model already knows.

    `known_as` is the heading of the well names in the production table.
    """
    layout = trained or Layout()
    if options.wells is not None:
        table = read_table(options.wells, options.for_other_files(options.wells_sheet))
        layout = _with_wells(layout, table, known_as, listed(options.ignore), notes, trained is not None)
        notes += table.notes
    if options.connections is not None:
        table = read_table(options.connections, options.for_other_files())
        layout = replace(layout, connections=_connections(table))
        notes += table.notes
    return layout


def check_located(layout: Layout, wells: list[str], rows: np.ndarray, table: Table) -> None:
    """`rows` are where `table` first names each of the wells."""
    lost = [index for index, well in enumerate(wells) if well not in layout.positions]
    if layout.links_by_distance and lost:
        others = f" Nor have {quoted([wells[index] for index in lost[1:]])}." if lost[1:] else ""
        raise InputError(
            f"Well {wells[lost[0]]!r} ({table.place(rows[lost[0]])}) has no coordinates.{others} "
            "Give them, under the same well name, in the --wells file."
        )


def _with_wells(
    layout: Layout, table: Table, known_as: str, ignore: list[str], notes: list[str], trained: bool
) -> Layout:
    check_limit("wells", len(table), "The wells file")
    key = well_column(table, known_as)
    names = table.text(key)
    planar = [usual(table, "x"), usual(table, "y")]
    spherical = [usual(table, "longitude"), usual(table, "latitude")]
    geographic = all(spherical) and (layout.geographic or not all(planar))
    axes = [axis for axis in (spherical if geographic else planar) if axis]
    if len(axes) == 1:
        raise InputError(f"The wells file has {axes[0]!r} alone. Give x and y, or latitude and longitude.")
    if layout.positions and axes and geographic != layout.geographic:
        wanted = "latitude and longitude" if layout.geographic else "x and y"
        raise InputError(f"The model was trained on {wanted}. Give the wells file in those coordinates.")

    static_names = layout.static_names
    if not trained:
        taken = [key, *planar, *spherical, *(table.find(name) for name in ignore if table.has(name))]
        static_names = [name for name in table.names if name not in taken and table.kind(name) == "number"]
        if unused := [name for name in table.names if name not in taken + static_names]:
            notes.append(f"Left out of the wells file, as they hold no numbers: {quoted(unused)}.")
    numbers = np.array([table.numbers(name, strict=name in axes) for name in axes + static_names]).T.reshape(
        len(names), -1
    )

    positions, static = dict(layout.positions), dict(layout.static)
    first: dict[str, int] = {}
    for row, (well, values) in enumerate(zip(names, numbers, strict=True)):
        if not well:
            continue
        if not np.array_equal(values, numbers[first.setdefault(well, row)], equal_nan=True):
            raise InputError(
                f"Well {well!r} differs between {table.place(first[well])} and {table.place(row)}. "
                "Keep one of the rows."
            )
        if geographic and (abs(values[0]) > 360 or abs(values[1]) > 90):
            raise InputError(
                f"Well {well!r} ({table.place(row)}) is at latitude {values[1]:g}, longitude {values[0]:g}. "
                "Give degrees, or call the columns x and y."
            )
        if axes and np.isfinite(values[:2]).all():
            positions[well] = values[:2].tolist()
        static[well] = [float(value) if np.isfinite(value) else None for value in values[len(axes) :]]
    if axes and not positions:
        raise InputError(f"Well {names[0]!r} ({table.place(0)}) has no coordinates, and nor has any other.")
    return Layout(positions, layout.geographic or geographic, static_names, static, layout.connections)


def _connections(table: Table) -> list[list[Any]]:
    check_limit("edges", len(table), "The connections file")
    fix = "A connections file has the columns injector and producer, and may have distance."
    sources, targets = (table.text(required(table, part, fix)) for part in ("injector", "producer"))
    column = usual(table, "distance")
    distances = table.numbers(column, strict=True) if column else np.full(len(table), np.nan)
    pairs = {}
    for row, (source, target, distance) in enumerate(zip(sources, targets, distances, strict=True)):
        if not source or not target or source == target or distance < 0:
            raise InputError(
                f"The connection from {source!r} to {target!r} ({table.place(row)}) must join two different "
                "wells, at a distance that is not negative."
            )
        pairs[source, target] = float(distance) if np.isfinite(distance) else None
    return [[*pair, distance] for pair, distance in sorted(pairs.items())]
