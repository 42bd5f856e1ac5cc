"""Scores for a ranking, beside those of single centralities and of the linear path."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import kendalltau

from kerasforecast.core.protocol import Evaluation, Section, TrainedModel
from kerasforecast.errors import InputError
from kerasforecast.influence.data import CENTRALITIES, MEANINGS, GraphSet
from kerasforecast.influence.inputs import checks
from kerasforecast.influence.predictor import InfluencePredictor
from kerasforecast.influence.scoring.introspection import heat_weights, linear_values
from kerasforecast.influence.table import ranking
from kerasforecast.training.metrics import compared_with, score

TOP_SHARE = 0.1
_SINGLE_FEATURES = (*CENTRALITIES, "in_degree", "out_degree", "spread")


def kendall(actual: np.ndarray, predicted: np.ndarray) -> float:
    """Kendall's τ-b, or NaN if either side is constant."""
    if len(actual) < 2 or np.ptp(actual) == 0 or np.ptp(predicted) == 0:
        return np.nan
    return float(kendalltau(actual, predicted).statistic)


def top_overlap(actual: np.ndarray, predicted: np.ndarray, k: int) -> float:
    """The share of the predicted top k that belongs there. Predictions that tie at the cut count pro rata."""
    belongs = actual >= np.sort(actual)[-k]
    cut = np.sort(predicted)[-k]
    above = predicted > cut
    return float(belongs[above].sum() + (k - above.sum()) * belongs[predicted == cut].mean()) / k


def fit_baselines(features: np.ndarray, columns: list[str], labels: np.ndarray) -> dict[str, list[float]]:
    """A straight line from each single feature to the label: its slope, intercept and lowest input."""
    lines = {}
    for name in filter(columns.__contains__, _SINGLE_FEATURES):
        x = features[:, columns.index(name)].astype(float)
        slope = np.mean((x - x.mean()) * labels) / x.var() if np.ptp(x) else 0.0
        lines[name] = [float(slope), float(labels.mean() - slope * x.mean()), float(x.min())]
    return lines


def backtest(trained: TrainedModel[InfluencePredictor], data: GraphSet) -> Evaluation:
    schema = trained.predictor.schema
    if data.relabel:
        if schema.labels == "file":
            raise InputError(
                "This model learned from a table of labels. Give one for this graph with --labels."
            )
        data = data.relabel(schema.labels)
    if {data.label_kind, schema.labels} == {"sir", "strength"}:
        raise InputError(f"This model learned {schema.labels} labels, not {data.label_kind}.")
    evaluation = evaluate(trained, data, np.flatnonzero(~np.isnan(data.labels)), "labelled nodes")
    return replace(evaluation, findings=list(checks.seen_in_training(schema, data)))


def evaluate(
    trained: TrainedModel[InfluencePredictor], data: GraphSet, nodes: np.ndarray, noun: str
) -> Evaluation:
    schema, actual, outputs = trained.predictor.schema, data.labels, trained.predictor.by_node(data)
    predicted, familiarity = outputs["predicted"], outputs["familiarity"]
    details: dict[str, Any] = {"label_form": schema.label_form, **heat_weights(trained.keras_model)}

    def sections() -> list[Section]:
        from kerasforecast.influence.scoring.plots import sections

        return sections(trained, data, nodes, predicted)

    table = ranking(data, nodes, predicted, actual=actual)
    if not len(nodes):
        return Evaluation(table, {}, ["No nodes were held out, so there are no scores."], details, sections)

    linear = linear_values(trained.keras_model, schema.linear, trained.predictor.features(data), familiarity)
    rows = {schema.model: predicted, "linear": linear}
    for name, (slope, intercept, lowest) in schema.baselines.items():
        rows[name.replace("_", "-")] = slope * np.maximum(data.feature(name), lowest) + intercept
    graphs = [nodes[data.graph_of[nodes] == graph] for graph in np.unique(data.graph_of[nodes])]
    scores = {name: _mean_scores(actual, values, graphs) for name, values in rows.items()}
    verdict = _verdict(scores, f"{len(nodes):,} {noun}", MEANINGS[data.label_kind], len(graphs))

    sends = np.concatenate([np.diff(network.edges.indptr) > 0 for network in data.members])
    if data.label_kind == "sir" and sends[nodes].any() and not sends[nodes].all():
        senders = [graph[sends[graph]] for graph in graphs if sends[graph].any()]
        details["kendall_tau_with_out_edges"] = tau = _mean_scores(actual, predicted, senders)["kendall_tau"]
        if not np.isnan(tau):
            verdict.append(f"Nodes with no out-edge all tie at 1. Without them, τ-b is {tau:.3f}.")
    if schema.trust == 0:
        verdict.append(
            "The network did not improve on the linear path in validation, so that path alone is used."
        )
    verdict += [finding.text for finding in checks.unfamiliar_graphs(schema, data, familiarity)]
    return Evaluation(table, scores, verdict, details, sections)


def _mean_scores(actual: np.ndarray, predicted: np.ndarray, graphs: list[np.ndarray]) -> dict[str, float]:
    """The mean over graphs. Pooled, a ranking would get credit for telling the graphs apart."""
    rows = [
        {
            **score(actual[nodes], predicted[nodes], ("mae", "mse", "medae", "r2")),
            "kendall_tau": kendall(actual[nodes], predicted[nodes]),
            "top_k_overlap": top_overlap(
                actual[nodes], predicted[nodes], max(1, round(TOP_SHARE * len(nodes)))
            ),
        }
        for nodes in graphs
    ]
    return {str(name): float(value) for name, value in pd.DataFrame(rows).mean().items()}


def _verdict(scores: dict[str, dict[str, float]], scored: str, meaning: str, graphs: int) -> list[str]:
    model, _, *singles = scores
    own, best = scores[model], min(singles, key=lambda name: scores[name]["mae"])
    verdict = [
        f"On {scored}, the MAE of {model} for {meaning} is "
        f"{compared_with(own['mae'], scores['linear']['mae'])} the linear model and "
        f"{compared_with(own['mae'], scores[best]['mae'])} the best single feature, {best}."
    ]
    if not np.isnan(own["kendall_tau"]):
        verdict.append(
            f"Kendall's τ-b is {own['kendall_tau']:.3f}, and {own['top_k_overlap']:.0%} of the predicted top "
            f"{TOP_SHARE:.0%} belongs there."
        )
    return verdict + [f"Scores are means over {graphs} graphs."] * (graphs > 1)
