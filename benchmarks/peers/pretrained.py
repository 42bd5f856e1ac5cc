"""Chronos-2, which forecasts without any training on the plant. Its weights come from huggingface.co."""

import numpy as np
from chronos import Chronos2Pipeline

from benchmarks.datasets import LEVELS, SENSOR_HORIZON, Setup, quantile_loss


def chronos(setup: Setup, name: str) -> dict[str, float]:
    """On the contexts that our own measurement left, in which the target is the first column."""
    given = np.load(setup.handover("contexts", name))
    tasks = [
        {"target": target, "past_covariates": {str(index): column for index, column in enumerate(others)}}
        for target, *others in given["context"].transpose(0, 2, 1)
    ]
    pipeline = Chronos2Pipeline.from_pretrained("amazon/chronos-2")
    quantiles, _ = pipeline.predict_quantiles(tasks, prediction_length=SENSOR_HORIZON, quantile_levels=LEVELS)
    return {"quantile loss": quantile_loss(given["actual"], np.concatenate(quantiles))}
