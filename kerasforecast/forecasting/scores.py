"""How well a band held. A blank actual value is never scored."""

from collections.abc import Mapping

import numpy as np

from kerasforecast.forecasting.quantiles import QUANTILES, Quantiles


def coverage(
    actual: np.ndarray, forecasts: Mapping[str, np.ndarray], quantiles: Quantiles = QUANTILES
) -> float:
    """The share of actual values that lie within their band."""
    within = (forecasts[quantiles.low] <= actual) & (actual <= forecasts[quantiles.high])
    seen = ~np.isnan(actual)
    return float(np.mean(within[seen])) if seen.any() else np.nan


def band_verdict(held: Mapping[str, float], quantiles: Quantiles = QUANTILES) -> str:
    """`held` is the coverage by what was covered, in words."""
    shares = " and ".join(f"{share:.0%} of {what}" for what, share in held.items())
    return f"The {quantiles.band} band held {shares}; it aims at {quantiles.share:.0%}."
