"""A field's months as requests to the saved model."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from kerasforecast.core.protocol import Arrays
from kerasforecast.wells.data import NEW_WELL, Field
from kerasforecast.wells.inputs.links import find_links
from kerasforecast.wells.inputs.schema import WellSchema

CELLS_AT_ONCE = 1_000_000


def months_around(values: np.ndarray, origins: np.ndarray, first: int, last: int) -> np.ndarray:
    """[origins, wells, months, ...] from `first` to `last` months after each origin; NaN beyond the data."""
    months = np.asarray(origins)[:, None] + np.arange(first, last + 1)
    taken = np.moveaxis(values[:, months.clip(0, values.shape[1] - 1)], 0, 1)
    outside = (months < 0) | (months >= values.shape[1])
    return np.where(outside.reshape(len(months), 1, -1, *[1] * (values.ndim - 2)), np.nan, taken)


def last_time(happened: np.ndarray) -> np.ndarray:
    """For [wells, months]: the latest month so far in which it happened, or -1."""
    return np.maximum.accumulate(np.where(happened, np.arange(happened.shape[1]), -1), axis=1)


class Requests:
    """Without a `plan`, of [wells, months, known], the field's own later months serve as one."""

    def __init__(self, field: Field, schema: WellSchema, plan: np.ndarray | None = None) -> None:
        self.field, self.plan, self.lookback = field, plan, schema.lookback
        columns = field.columns
        injects, produces = field.injectors, field.producers
        if plan is not None and columns.injection in columns.known:
            injects |= (plan[..., columns.known.index(columns.injection)] > 0).any(axis=1)
        # A well that has done nothing yet may be about to come on stream.
        self.links = find_links(field, schema.radius, injects, produces | ~injects)
        known = set(schema.wells)
        # One row of padding, because JSON cannot give an empty list a shape.
        self.fixed = {
            "links": np.vstack([self.links.pairs, [-1, -1]]).astype("int32"),
            "distance": np.append(self.links.distance, 0).astype("float32"),
            "well": np.array([well if well in known else NEW_WELL for well in field.wells], object),
            "static": field.locations.properties(field.wells),
        }
        self.names = schema.request
        self.reported = np.maximum.accumulate(~np.isnan(field.values).all(axis=2), axis=1)
        self.injector = last_time(field.injecting) > last_time(field.producing)

    def at(self, origins: Any, plan: np.ndarray | None = None) -> Arrays:
        """A `plan` of [wells, horizon, known] replaces the first months of the requests' own."""
        field, columns = self.field, self.field.columns
        months = field.months[origins]
        request = {
            "history": months_around(field.values, origins, 1 - self.lookback, 0),
            "origin": (100 * months.year + months.month).to_numpy("int32"),
            **{name: np.repeat(values[None], len(months), 0) for name, values in self.fixed.items()},
        }
        if columns.known:
            if self.plan is None:
                plan = months_around(self._as_plan, origins, 1, field.horizon)
            else:
                plan = np.repeat(
                    (self.plan if plan is None else plan)[None, :, : field.horizon], len(months), 0
                )
            if columns.days_on in columns.known:
                # An injector that has been idle for the whole look-back would pass for a new producer.
                plan[self.injector[:, origins].T, :, columns.known.index(columns.days_on)] = 0
            elif columns.injection in columns.known:
                # An injection of zero brings on a well with no history, so it is left out for any other.
                injection = plan[..., columns.known.index(columns.injection)]
                forgotten = np.isnan(request["history"]).all(axis=(2, 3)) & self.reported[:, origins].T
                injection[forgotten[..., None] & (injection == 0)] = np.nan
            request["plan"] = plan
        return {name: request[name] for name in self.names}

    @cached_property
    def _as_plan(self) -> np.ndarray:
        """What happened, but for the zeros of a well that has yet to begin, which would bring it on."""
        field, columns, known = self.field, self.field.columns, self.field.as_plan
        if columns.injection in columns.known:
            begun = np.maximum.accumulate(field.producing | field.injecting, axis=1)
            known[~begun, columns.known.index(columns.injection)] = np.nan
        return known

    def in_parts(self, origins: np.ndarray) -> Iterator[Arrays]:
        field = self.field
        cells = (self.lookback + field.horizon) * (field.values[:, 0].size + len(self.links.pairs))
        size = max(1, CELLS_AT_ONCE // cells)
        return (self.at(origins[start : start + size]) for start in range(0, len(origins), size))
