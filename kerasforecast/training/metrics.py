"""Scores. A blank actual value is never scored."""

from collections.abc import Callable, Sequence

import numpy as np


def _r2(actual: np.ndarray, error: np.ndarray) -> float:
    return 1 - np.mean(error**2) / np.var(actual) if np.ptp(actual) > 0 else np.nan


METRICS: dict[str, Callable[[np.ndarray, np.ndarray], float]] = {
    "rmse": lambda _, error: np.sqrt(np.mean(error**2)),
    "mse": lambda _, error: np.mean(error**2),
    "mae": lambda _, error: np.mean(np.abs(error)),
    "medae": lambda _, error: np.median(np.abs(error)),
    "r2": _r2,
}
# Every score that a task reports, and the way in which it improves.
HIGHER_IS_BETTER = {
    **dict.fromkeys(("rmse", "mse", "mae", "medae"), False),
    **dict.fromkeys(("r2", "kendall_tau", "top_k_overlap"), True),
}


def score(actual: np.ndarray, predicted: np.ndarray, names: Sequence[str]) -> dict[str, float]:
    """The named metrics. One that is undefined is NaN here, and null in metrics.json."""
    seen = ~np.isnan(actual)
    actual, error = actual[seen], (predicted - actual)[seen]
    return {name: float(METRICS[name](actual, error)) if len(actual) else np.nan for name in names}


def compared_with(error: float, baseline: float) -> str:
    """An error beside a baseline's, worded to come before the baseline's name."""
    if error == baseline or (baseline > 0 and abs(error / baseline - 1) < 0.0005):
        return "level with"
    if baseline == 0:
        return "worse than"
    return f"{abs(error / baseline - 1):.1%} {'better' if error < baseline else 'worse'} than"
