"""The usual names of a well table's columns."""

import re

from kerasforecast.core.wording import quoted
from kerasforecast.errors import InputError
from kerasforecast.io.tables.table import Table

USUAL = {
    "well": ["well", "wellname", "wellborename", "wellbore", "wellid", "uwi", "api", "series", "name"],
    "oil": ["oil", "oilproduction"],
    "water": ["water", "waterproduction"],
    "gas": ["gas", "gasproduction"],
    "injection": [
        "injection",
        "waterinjection",
        "waterinjected",
        "injected",
        "waterinj",
        "winj",
        "inj",
        "wi",
    ],
    "days_on": [
        "dayson",
        "daysonstream",
        "daysonline",
        "producingdays",
        "daysproduced",
        "proddays",
        "hourson",
        "onstream",
        "onstreamhrs",
    ],
    "x": ["x", "easting"],
    "y": ["y", "northing"],
    "latitude": ["latitude", "lat"],
    "longitude": ["longitude", "lon", "long", "lng"],
    "injector": ["injector", "source", "from"],
    "producer": ["producer", "target", "to"],
    "distance": ["distance"],
}
VOLUMES = ("oil", "water", "gas", "injection")
VOLUME_ENDING = re.compile(r"(vol|volume)?(s?m3|bbls?|stb|m?m?s?cf)?$")


def usual(table: Table, part: str) -> str | None:
    """The column that goes by a usual name for `part`, whatever its case, spacing or unit."""
    plain = {re.sub(r"[(\[].*|[\W_]", "", name.casefold()): name for name in reversed(table.names)}
    if part in VOLUMES:
        plain = {VOLUME_ENDING.sub("", short): name for short, name in plain.items()} | plain
    return next((plain[name] for name in USUAL[part] if name in plain), None)


def required(table: Table, part: str, fix: str) -> str:
    name = usual(table, part)
    if name is None:
        raise InputError(f"Found no {part} column among {quoted(table.names, 20)}. {fix}")
    return name


def well_column(table: Table, known_as: str) -> str:
    """The well names in a further file: under the production table's heading, or a usual one."""
    fix = f"In {table.name}, call it {known_as!r}."
    return table.find(known_as) if table.has(known_as) else required(table, "well", fix)
