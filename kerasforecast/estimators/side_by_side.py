"""An updated model beside the old one, on the forecasts that both have made."""

import pandas as pd

from kerasforecast.forecasting.quantiles import MEAN, MEDIAN, QUANTILES
from kerasforecast.forecasting.scores import coverage
from kerasforecast.forecasting.table import KEYS
from kerasforecast.training.metrics import compared_with, score

Scores = dict[str, dict[str, float]]


def side_by_side(new: pd.DataFrame, old: pd.DataFrame, seen_until: pd.Timestamp | None) -> tuple[Scores, str]:
    """The first target's scores, and a verdict. The old model was trained on times up to `seen_until`."""
    both = (
        new.merge(old, on=list(KEYS), suffixes=("", " old")).dropna(subset="actual")
        if len(new) and len(old)
        else new[:0]
    )
    if both.empty:
        return {}, "The old and the new model share no scored forecast, so they cannot be compared."
    both = both[both["target"] == both["target"].iloc[0]]
    caveat = ""
    if seen_until is not None and (unseen := both["time"] > seen_until).any():
        both = both[unseen]
    elif seen_until is not None:
        caveat = " The old model was trained on these, which flatters it."
    actual, scores = both["actual"].to_numpy(float), {}
    for name, suffix in (("updated", ""), ("old", " old")):
        values = {output: both[output + suffix].to_numpy(float) for output in QUANTILES.outputs}
        errors = score(actual, values[MEAN], ["rmse"]) | score(actual, values[MEDIAN], ["mae"])
        scores[name] = {**errors, "coverage": coverage(actual, values)}
    ours, theirs = scores.values()
    rmse, before = ours["rmse"], theirs["rmse"]
    return scores, (
        f"On the newest {both['origin'].nunique():,} origins, from {both['origin'].min()}, the updated "
        f"model's RMSE is {compared_with(rmse, before)} the old one's ({rmse:.4g} against {before:.4g}), "
        f"and its band held {ours['coverage']:.0%} against {theirs['coverage']:.0%}.{caveat}"
    )
