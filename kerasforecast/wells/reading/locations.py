"""Where the wells are, what is fixed about them, and which of them the user says are connected."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np

from kerasforecast.core.notes import Notes
from kerasforecast.core.options import listed
from kerasforecast.core.wording import quoted
from kerasforecast.errors import InputError
from kerasforecast.io.tables.table import Table, read_table
from kerasforecast.limits import check_limit
from kerasforecast.wells.data import Locations
from kerasforecast.wells.options import WellOptions
from kerasforecast.wells.reading.layouts.column_names import required, usual, well_column


def read_locations(
    options: WellOptions, known_as: str, notes: Notes, trained: Locations | None = None
) -> Locations:
    """Read the wells and connections files, on top of what a trained model already knows.

    `known_as` is the heading of the well names in the production table.
    """
    locations = trained or Locations()
    if options.wells is not None:
        table = read_table(options.wells, options.for_other_files(options.wells_sheet))
        locations = _with_wells(
            locations, table, known_as, listed(options.ignore), notes, trained is not None
        )
        notes.extend(table.notes)
    if options.connections is not None:
        table = read_table(options.connections, options.for_other_files())
        locations = replace(locations, connections=_connections(table))
        notes.extend(table.notes)
    return locations


def check_located(locations: Locations, wells: list[str], place: Callable[[int], str]) -> None:
    """`place` says where a well, by its index, is first named."""
    lost = [index for index, well in enumerate(wells) if well not in locations.positions]
    if locations.links_by_distance and lost:
        others = f" Nor have {quoted([wells[index] for index in lost[1:]])}." if lost[1:] else ""
        raise InputError(
            f"Well {wells[lost[0]]!r} ({place(lost[0])}) has no coordinates.{others} "
            "Give them, under the same well name, in the --wells file."
        )


def _with_wells(
    locations: Locations, table: Table, known_as: str, ignore: list[str], notes: Notes, trained: bool
) -> Locations:
    check_limit("wells", len(table), "The wells file")
    key = well_column(table, known_as)
    names = table.text(key)
    planar = [usual(table, "x"), usual(table, "y")]
    spherical = [usual(table, "longitude"), usual(table, "latitude")]
    geographic = all(spherical) and (locations.geographic or not all(planar))
    axes = [axis for axis in (spherical if geographic else planar) if axis]
    if len(axes) == 1:
        raise InputError(f"The wells file has {axes[0]!r} alone. Give x and y, or latitude and longitude.")
    if locations.positions and axes and geographic != locations.geographic:
        wanted = "latitude and longitude" if locations.geographic else "x and y"
        raise InputError(f"The model was trained on {wanted}. Give the wells file in those coordinates.")

    static_names = locations.static_names
    if not trained:
        taken = [key, *planar, *spherical, *(table.find(name) for name in ignore if table.has(name))]
        static_names = [name for name in table.names if name not in taken and table.kind(name) == "number"]
        if unused := [name for name in table.names if name not in taken + static_names]:
            notes.add(f"Left out of the wells file, as they hold no numbers: {quoted(unused)}.")
    numbers = np.array([table.numbers(name, strict=name in axes) for name in axes + static_names]).T.reshape(
        len(names), -1
    )

    positions, static = dict(locations.positions), dict(locations.static)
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
    return Locations(
        positions, locations.geographic or geographic, static_names, static, locations.connections
    )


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
