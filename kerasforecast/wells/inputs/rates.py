"""A field's whole history as daily rates, with blanks read as the saved model reads them."""

import numpy as np
import pandas as pd

from kerasforecast.wells.data import CARRY, Field
from kerasforecast.wells.inputs.requests import last_time


def daily_rates(field: Field, name: str | None) -> np.ndarray:
    """[wells, months] of a produced volume. A last report stands in for a few months; then it is zero."""
    return _carried(field, name, field.injecting & ~field.producing)


def injection_rates(field: Field) -> np.ndarray:
    return _carried(field, field.columns.injection, field.producing)


def uptime(field: Field) -> np.ndarray:
    """The share of each month for which a well produced."""
    columns = field.columns
    producing = np.any([daily_rates(field, name) > 0 for name in columns.produced], axis=0)
    recorded = field.column(columns.days_on) / columns.full_day / field.days
    return producing * np.where(recorded > 0, np.minimum(recorded, 1), 1)


def injects_now(field: Field) -> np.ndarray:
    """For each well, whether its latest role is injector."""
    return last_time(field.injecting)[:, -1] > last_time(field.producing)[:, -1]


def _carried(field: Field, name: str | None, known_zero: np.ndarray) -> np.ndarray:
    rates = field.column(name) / field.days
    if field.columns.days_on:
        known_zero = known_zero | (field.column(field.columns.days_on) == 0)
    rates[np.isnan(rates) & known_zero] = 0
    return pd.DataFrame(rates.T).ffill(limit=CARRY).fillna(0).to_numpy().T
