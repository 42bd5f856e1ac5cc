"""Whether a lead on the test data is more than the difference between seeds."""

import math
import warnings
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from kerasforecast.training.metrics import HIGHER_IS_BETTER


@dataclass(frozen=True)
class Margin:
    lead: float  # of the first over the second; negative if it trails
    noise: float  # half the width of the lead's 95% interval; NaN with one seed

    @property
    def is_real(self) -> bool:
        return abs(self.lead) > self.noise


def welch_margin(scores: pd.DataFrame, metric: str, first: str, second: str) -> Margin:
    """Welch's interval for the difference between two rows' means over seeds."""
    from scipy import stats  # here, as it takes half a second to import

    ours, theirs = (
        scores.loc[scores["model"] == name, metric].dropna().to_numpy() for name in (first, second)
    )
    lead = float(_sign(metric) * (theirs.mean() - ours.mean()))
    if min(len(ours), len(theirs)) < 2:
        return Margin(lead, math.nan)
    if not (np.ptp(ours) or np.ptp(theirs)):
        return Margin(lead, 0.0)
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a baseline does not vary
        low, high = stats.ttest_ind(ours, theirs, equal_var=False).confidence_interval()
    return Margin(lead, float(high - low) / 2)


def verdict(scores: pd.DataFrame, baselines: Collection[str]) -> list[str]:
    """The leader on the first metric, against the runner-up and against the best of the other kind."""
    metric = scores.columns[2]
    means = scores.groupby("model", sort=False)[metric].mean().dropna()
    ranked = list((means * _sign(metric)).sort_values(kind="stable").index)
    if len(ranked) < 2:
        return []
    leader, *rest = ranked
    other_kind = [name for name in rest if (name in baselines) != (leader in baselines)]
    lines = [f"On the test data, {leader} leads with {metric} {means[leader]:.4g}."]
    if leader in baselines:
        lines[0] += " No model beats this baseline."
    for rival in dict.fromkeys(rest[:1] + other_kind[:1]):
        found = welch_margin(scores, metric, leader, rival)
        if math.isnan(found.noise):
            judgement = "one seed cannot say if that is more than noise"
        else:
            side = "more than" if found.is_real else "within"
            judgement = f"that is {side} the noise between seeds (±{found.noise:.2g} at 95%)"
        lines.append(f"Its margin over {rival} is {found.lead:.2g}; {judgement}.")
    return lines


def _sign(metric: str) -> int:
    return -1 if HIGHER_IS_BETTER[metric] else 1
