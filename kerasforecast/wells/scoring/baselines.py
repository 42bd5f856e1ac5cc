"""What an engineer would forecast without a network. Each returns [origins, wells, horizon]."""

import numpy as np

from kerasforecast.wells.data import Field
from kerasforecast.wells.inputs.requests import last_time, months_around

FIT_MONTHS = 24
EXPONENTS = (0.01, 0.5, 1.0)  # exponential, hyperbolic and harmonic
DECLINES = np.concatenate([[0.0], np.geomspace(0.002, 0.5, 24)])  # a month, at the peak


def last_value(field: Field, target: str, origins: np.ndarray) -> np.ndarray:
    values = field.column(target)
    latest = np.take_along_axis(values, last_time(~np.isnan(values)).clip(0), axis=1)
    return np.repeat(np.nan_to_num(latest[:, origins].T)[..., None], field.horizon, axis=2)


def arps(field: Field, target: str, origins: np.ndarray) -> np.ndarray:
    """Arps's decline, q = q0 / (1 + b D t)^(1/b), fitted to log rates since the last two years' peak.

    If time on stream is planned, the curve is fitted to the rate on stream and follows the plan.
    """
    columns = field.columns
    days = np.broadcast_to(field.days.astype(float), field.producing.shape)
    if columns.days_on in columns.known:
        recorded = field.column(columns.days_on) / columns.full_day
        days = np.where(np.isnan(recorded), days, recorded)
    rates = field.column(target) / np.where(days > 0, days, np.nan)
    age = np.arange(FIT_MONTHS + field.horizon)
    curves = np.concatenate([-np.log1p(b * DECLINES[:, None] * age) / b for b in EXPONENTS])
    forecasts = [
        _extend(recent, curves, field.horizon) for recent in months_around(rates, origins, 1 - FIT_MONTHS, 0)
    ]
    return np.array(forecasts) * months_around(days, origins, 1, field.horizon)


def _extend(rates: np.ndarray, curves: np.ndarray, horizon: int) -> np.ndarray:
    peak = np.nan_to_num(rates).argmax(axis=1)[:, None]
    months = peak + np.arange(FIT_MONTHS)
    since_peak = np.take_along_axis(rates, months.clip(max=FIT_MONTHS - 1), axis=1)
    used = (since_peak > 0) & (months < FIT_MONTHS)
    logs = np.log(np.where(used, since_peak, 1.0))
    # Later months weigh more, as they do for anyone who draws the curve by eye.
    weights = used * 0.8 ** (FIT_MONTHS - 1.0 - months)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-12)
    past = curves[:, :FIT_MONTHS].T
    start = (weights * logs).sum(axis=1, keepdims=True) - weights @ past
    misfit = weights @ past**2 - 2 * (weights * logs) @ past - start**2
    best = np.argmin(misfit + 1e-9 * np.arange(len(curves)), axis=1)[:, None]
    later = curves[best, FIT_MONTHS - peak + np.arange(horizon)]
    return np.exp(np.take_along_axis(start, best, axis=1) + later) * used.any(axis=1, keepdims=True)
