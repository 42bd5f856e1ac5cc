"""What a model is scored beside: its own linear path and stack, and a line through each single feature."""

import numpy as np

from kerasforecast.core.protocol import TrainedModel
from kerasforecast.influence.data import CENTRALITIES, GraphSet
from kerasforecast.influence.inputs.requests import make_request
from kerasforecast.influence.predictor import InfluencePredictor
from kerasforecast.influence.scoring.introspection import linear_values, stack_values

OWN_PARTS = ("linear", "stack")
_SINGLE_FEATURES = (*CENTRALITIES, "in_degree", "out_degree", "out_strength", "spread")


def fit_baselines(features: np.ndarray, columns: list[str], labels: np.ndarray) -> dict[str, list[float]]:
    """A straight line from each single feature to the label: its slope, intercept and lowest input."""
    lines = {}
    for name in filter(columns.__contains__, _SINGLE_FEATURES):
        x = features[:, columns.index(name)].astype(float)
        slope = np.mean((x - x.mean()) * labels) / x.var() if np.ptp(x) else 0.0
        lines[name] = [float(slope), float(labels.mean() - slope * x.mean()), float(x.min())]
    return lines


def baseline_values(
    trained: TrainedModel[InfluencePredictor], data: GraphSet, familiarity: np.ndarray
) -> dict[str, np.ndarray]:
    """Each node's influence by each baseline."""
    schema, inputs = trained.predictor.schema, trained.predictor.node_inputs(data, held_out=True)
    rows = {"linear": linear_values(trained.keras_model, schema.linear, inputs["features"], familiarity)}
    if schema.stacked and len(data.members) == 1:
        request = make_request(data, inputs, schema.operators)
        rows["stack"] = stack_values(trained.keras_model, request, familiarity)
    for name, (slope, intercept, lowest) in schema.baselines.items():
        feature = inputs["features"][:, schema.columns.index(name)].astype(float)
        rows[name.replace("_", "-")] = slope * np.maximum(feature, lowest) + intercept
    return rows
