"""A plant's readings on a regular grid of time steps."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from kerasforecast.core.notes import Notes
from kerasforecast.core.records import added, hashed_fields
from kerasforecast.io.parsing.clock import Clock
from kerasforecast.io.parsing.missing import foreseen, placeholders

Bounds = list[float | None]  # low and high; None leaves a side open


@dataclass(frozen=True)
class LongLayout:
    """How a table with a row for each tag and time was logged. A short later file could not tell."""

    time: list[str] = field(default_factory=list)
    tag: list[str] = field(default_factory=list)
    value: list[str] = field(default_factory=list)
    good: dict[str, float] = field(default_factory=dict)  # by column of quality codes, the usual one
    gaps: dict[str, float] = field(default_factory=dict)  # by tag, the usual seconds between its rows
    on_change: list[str] = field(default_factory=list)  # the tags whose value stands until their next row


@dataclass(frozen=True)
class SensorColumns:
    """The part that each column plays, under the file's own names. A run stores this as JSON."""

    targets: list[str]
    past: list[str]  # neither targets nor known ahead
    known: list[str]
    static: list[str]
    categorical: list[str]  # those of past, known and static that hold labels
    time: list[str]  # empty if rows are simply in order
    series: str | None
    stages: list[list[str]]
    missing: list[float]  # numbers that mean "no reading", in any numeric column
    valid: dict[str, list[float | None]]  # [low, high] by column; None leaves a side open
    day_first: bool | None = None  # as settled from the training file
    placeholders: dict[str, list[float]] | None = added(None)  # like `missing`, but by column
    kept: dict[str, list[float]] | None = added(None)  # by column, values that only look like placeholders
    # The lowest and highest reading of each column that is watched for placeholders not yet seen.
    spans: dict[str, list[float]] | None = added(None)
    long: LongLayout = added(LongLayout())
    quality: dict[str, str] | None = added(None)  # by column such as "flow quality", the tag that it judges

    def codes(self, name: str) -> list[float]:
        """The numbers that a saved model takes for "no reading" in this column, besides `missing`."""
        return list(
            _codes(*(tuple((x or {}).get(name, ())) for x in (self.placeholders, self.kept, self.spans)))
        )


@lru_cache(4_096)  # working them out would take longer than a forecast
def _codes(found: tuple[float, ...], kept: tuple[float, ...], span: tuple[float, ...]) -> list[float]:
    unseen = set(foreseen(list(span)) if span else []) - set(placeholders(kept))
    return placeholders([*found, *unseen])


def value_columns(columns: SensorColumns) -> list[str]:
    return columns.targets + columns.past + columns.known + columns.static


@dataclass
class Values:
    """Columns of floats with NaN for blanks. In a column of labels they are indices into its `labels`."""

    columns: dict[str, np.ndarray] = field(default_factory=dict)
    labels: dict[str, list[str]] = field(default_factory=dict)
    # As declared, and narrowed to shut out absurd values.
    valid: dict[str, Bounds] = field(default_factory=dict)
    placeholders: dict[str, list[float]] = field(default_factory=dict)  # these two as in SensorColumns
    spans: dict[str, list[float]] = field(default_factory=dict)

    def frame(self, length: int) -> pd.DataFrame:
        typed = {
            name: pd.Categorical.from_codes(np.nan_to_num(values, nan=-1).astype(np.int32), self.labels[name])
            if name in self.labels
            else values
            for name, values in self.columns.items()
        }
        return pd.DataFrame(typed, pd.RangeIndex(length), copy=False)


@dataclass
class Readings:
    """All series, stacked in the order of (series, time), a row per time step.

    Short gaps are rows of blanks. A long gap takes no rows: it starts a new stretch.
    """

    columns: SensorColumns
    values: Values
    times: pd.Index  # on the user's calendar, or each series' row numbers from 0
    clock: Clock
    series: np.ndarray  # for each row, an index into series_names
    series_names: list[str]  # [""] without a series column
    stretch: np.ndarray  # for each row, a number that rises at each new series and after each long gap
    horizon: int  # the furthest step ahead
    steps: list[int]  # the steps that are forecast: 1 to horizon, the delay alone, or 0 for a soft sensor
    lookback: int | None  # as the user gave it
    notes: Notes = field(default_factory=Notes)
    validation_size: int | None = None  # in time steps, as the user gave it
    rows_read: int | None = None  # before repeats were merged and gaps filled
    lab_delay: int = 0  # how many steps after its row a soft sensor's target becomes known
    first_rows: np.ndarray | None = None  # where each series begins in the file
    quantiles: list[float] = field(default_factory=list)  # the further levels that the user asked for
    above: float | None = None  # the limit that the user asked the chance of
    # The fitted ridges, by the settings that shape them, so that a search's trials share them.
    ridges: dict[tuple, Any] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """Numbers as float64 with NaN for blanks, declared or not; labels as category."""
        return self.values.frame(len(self.times))

    def summary(self) -> dict[str, Any]:
        return {
            "rows": len(self.frame) if self.rows_read is None else self.rows_read,
            "series": len(self.series_names),
            "columns": self.frame.shape[1],
            "step": str(self.clock),
            "from": str(self.times.min()),
            "to": str(self.times.max()),
        }

    def fingerprint(self) -> str:
        choices = (
            hashed_fields(replace(self.columns, spans=None, long=LongLayout())),  # the frame says as much
            self.series_names,
            self.steps,
            self.lookback,
            self.validation_size,
            *([self.lab_delay] if self.lab_delay else []),
        )
        digest = hashlib.sha256(repr(choices).encode())
        for part in (pd.util.hash_pandas_object(self.frame), pd.util.hash_pandas_object(self.times)):
            digest.update(part.to_numpy().tobytes())
        digest.update((self.clock.zone or "").encode())  # it sets the calendar inputs
        digest.update(self.stretch.tobytes())
        return digest.hexdigest()
