"""Whether a table is a long one, and which of its columns hold the tags and their values."""

import re

import pyarrow as pa

from kerasforecast.core.options import listed
from kerasforecast.core.wording import key, quoted
from kerasforecast.errors import InputError
from kerasforecast.io.sources.sheet import as_text
from kerasforecast.io.tables.table import Table
from kerasforecast.io.tables.time_columns import holds_coded_dates
from kerasforecast.sensors.data import LongLayout
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.reading.long.quality import is_quality

_TAG = re.compile(
    r"(pi|data)?(tag|point|var|variable|parameter|signal|sensor|item|metric|channel|entity|attribute|node)"
    r"(name|id|path|index)?|name|path|field|measurement|messstelle|тег|параметр|位号|测点"
)
_VALUE = re.compile(
    r"(v|var|tag|raw|int|float|double|real|bool|string|numeric)?(value|val)([(\[].*[)\]])?"
    r"|reading|(mess)?wert|valeur|valor|значение|值|数值"
)


def find_layout(
    table: Table, options: SensorOptions, wanted: list[str], trained: LongLayout
) -> LongLayout | None:
    """None for a table with a column for each reading. `wanted` are names that were given to readings."""
    taken = [key(str(name)) for name in [*listed(options.series), *listed(options.time)]]
    free = [name for name in table.names if key(name) not in taken]
    if trained.tag:  # a later file may have other headings
        tag, value = (
            table.find_all(n) if all(map(table.has, n)) else [] for n in (trained.tag, trained.value)
        )
    else:
        tag, value = table.find_all(options.tag), table.find_all(options.value)
    headed = [name for name in free if _VALUE.fullmatch(key(name))]
    present = [table.find(name) for name in wanted if table.has(name)]
    tag = tag or _holding(table, free, [name for name in wanted if not table.has(name)])
    if not tag and (value or (not present and (headed or len(table.names) == 3))):
        tag = _headed(table, free)
    if tag:
        value = value or [name for name in headed if name not in tag] or _only_numbers(table, free, tag)
        return LongLayout(tag=tag, value=value)
    if options.value and not trained.tag:
        raise InputError(f"Name the column of tag names with --tag. There are {quoted(table.names, 20)}.")
    _check_not_mixed(table, options, free, [name for name in headed if name in present])
    return None


def _tags(table: Table, name: str) -> list[str]:
    return as_text(table.cells(name)).unique().to_pylist()


def _holding(table: Table, names: list[str], wanted: list[str]) -> list[str]:
    """The column in whose cells the names of readings stand."""
    keys = set(map(key, wanted))
    names = [name for name in names if keys and (_TAG.fullmatch(key(name)) or table.kind(name) == "text")]
    return [name for name in names if keys.intersection(map(key, _tags(table, name)))][:1]


def _headed(table: Table, names: list[str]) -> list[str]:
    """The columns headed as tags. Of two that say the same, such as an id and a name, one is enough."""
    counts = {name: len(_tags(table, name)) for name in names if _TAG.fullmatch(key(name))}
    found = [name for name in counts if counts[name] > 1 and table.kind(name) == "text"]
    # "Tag" over numbers is German for the day.
    found = found or [name for name in counts if counts[name] > 1 and re.search("id|index", key(name))]
    if len(found) < 2:
        return found
    together = pa.table({name: table.cells(name) for name in found}).group_by(found).aggregate([])
    return [name for name in found if counts[name] == len(together)][:1] or found


def _only_numbers(table: Table, names: list[str], tag: list[str]) -> list[str]:
    rest = [name for name in names if name not in tag and not is_quality(table, name)]
    found = [name for name in rest if table.kind(name) == "number" and not holds_coded_dates(table, name)]
    found = found or [name for name in rest if table.kind(name) == "text"]
    if len(found) != 1:
        raise InputError(
            f"{quoted(tag)} names the tags of {table.name}. Name the column of their values with --value; "
            f"there are {quoted(found or table.names, 20)}."
        )
    return found


def _check_not_mixed(table: Table, options: SensorOptions, names: list[str], values: list[str]) -> None:
    """Resampling a long table's values as one reading would average different tags."""
    if values and options.resample and not options.series:
        ignored = [key(str(name)) for name in listed(options.ignore)]
        for name in _headed(table, [name for name in names if key(name) not in ignored]):
            raise InputError(
                f"{values[0]!r} holds the values of different tags: {quoted(_tags(table, name))}. Name one "
                f"of those with --target or, if each is a series of one quantity, give --series {name!r}."
            )
