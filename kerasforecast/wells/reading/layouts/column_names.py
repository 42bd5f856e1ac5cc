"""The usual names of the columns that name and locate wells."""

import re

from kerasforecast.core.wording import quoted
from kerasforecast.errors import InputError
from kerasforecast.io.tables.table import Table

USUAL = {
    "x": ["x", "easting"],
    "y": ["y", "northing"],
    "latitude": ["latitude", "lat"],
    "longitude": ["longitude", "lon", "long", "lng"],
    "injector": ["injector", "source", "from"],
    "producer": ["producer", "target", "to"],
    "distance": ["distance"],
}
# The likeliest first. A name is preferred to a code, as the other files will use it too.
WELL_NAMES = [r"well", r"well(bore)?name", r".*well(bore)?name", r"wellbore"]
WELL_CODES = [r".*well(bore)?(id|code|no|num|number)", r"uwi|uniqueid|(api|uwi){1,2}(no|num|number|1[024])?"]
ANY_NAMES = [r"series", r"name", r"wg?names?", r"(entity|injector|producer)(name|id)?"]
ELAPSED = ("time", "days", "years")  # a simulator's count since its start


def plain(name: str) -> str:
    return re.sub(r"[(\[].*|[\W_]", "", name.casefold())


def usual(table: Table, part: str) -> str | None:
    """The column that goes by a usual name for `part`, whatever its case, spacing or unit."""
    by_plain = {plain(name): name for name in reversed(table.names)}
    return next((by_plain[name] for name in USUAL[part] if name in by_plain), None)


def names_wells(heading: str) -> bool:
    return any(re.fullmatch(pattern, plain(heading)) for pattern in WELL_NAMES + WELL_CODES + ANY_NAMES)


def well_columns(table: Table) -> list[str]:
    """The columns that could name the wells, the likeliest first."""

    def matching(patterns: list[str]) -> list[str]:
        found = [name for pattern in patterns for name in table.names if re.fullmatch(pattern, plain(name))]
        return list(dict.fromkeys(found))

    found = [name for name in matching(WELL_NAMES + WELL_CODES) if len(table.sample(name))]
    # An API number has ten digits or more. A shorter one is the oil's gravity.
    ids = [name for name in found if plain(name) != "api" or len(max(table.text(name)[:200], key=len)) >= 8]
    return ids or matching(ANY_NAMES)[:1] or found


def required(table: Table, part: str, fix: str) -> str:
    name = usual(table, part)
    if name is None:
        raise InputError(f"Found no {part} column among {quoted(table.names, 20)}. {fix}")
    return name


def well_column(table: Table, known_as: str) -> str:
    """The well names in a further file: under the production table's heading, or a usual one."""
    for name in [table.find(known_as)] if table.has(known_as) else well_columns(table):
        return name
    raise InputError(
        f"Found no well column among {quoted(table.names, 20)}. In {table.name}, call it {known_as!r}."
    )
