"""Scores for a ranking, beside those of single centralities and of the linear path."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import kendalltau

from kerasforecast.core.protocol import Evaluation, Section, TrainedModel
from kerasforecast.errors import InputError
from kerasforecast.forecasting.fitness import fitness_verdict
from kerasforecast.forecasting.scores import band_verdict, coverage
from kerasforecast.influence.data import GraphSet
from kerasforecast.influence.inputs import checks
from kerasforecast.influence.predictor import InfluencePredictor
from kerasforecast.influence.scoring.baselines import OWN_PARTS, baseline_values
from kerasforecast.influence.scoring.introspection import heat_weights
from kerasforecast.influence.table import BAND, ranking
from kerasforecast.training.metrics import compared_with, score

TOP_SHARE = 0.1
_FEWEST_TO_JUDGE, _WORST_RATIO, _LEAST_COVERAGE = 30, 1.1, 0.5
OVERLAP = (
    "Each node is ranked alone, and the top nodes overlap: they reach many of the same others. For the best "
    "set to start from, use `kerasforecast seeds`."
)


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
    evaluation = replace(evaluation, findings=list(checks.seen_in_training(schema, data)))
    if len(evaluation.predictions) < _FEWEST_TO_JUDGE:
        return evaluation
    unfit = list(_unfit(evaluation))
    return replace(evaluation, unfit=unfit, verdict=[*evaluation.verdict, fitness_verdict(unfit)])


def _unfit(evaluation: Evaluation) -> Iterator[str]:
    model, best = next(iter(evaluation.scores)), _best_single(evaluation.scores)
    if evaluation.scores[model]["mae"] > _WORST_RATIO * evaluation.scores[best]["mae"]:
        yield f"A straight line through {best} errs less than {model}."
    if (held := evaluation.details.get("coverage", 1)) < _LEAST_COVERAGE:
        yield f"The band held only {held:.0%} of the labels."


def evaluate(
    trained: TrainedModel[InfluencePredictor], data: GraphSet, nodes: np.ndarray, noun: str
) -> Evaluation:
    schema, actual = trained.predictor.schema, data.labels
    outputs = trained.predictor.by_node(data, held_out=True)
    predicted, familiarity = outputs["predicted"], outputs["familiarity"]
    details: dict[str, Any] = {"label_form": schema.label_form, **heat_weights(trained.keras_model)}

    def sections() -> list[Section]:
        from kerasforecast.influence.scoring.plots import sections

        return sections(trained, data, nodes, outputs)

    table = ranking(data, nodes, outputs, actual=actual)
    if not len(nodes):
        return Evaluation(table, {}, ["No nodes were held out, so there are no scores."], details, sections)

    rows = {schema.model: predicted, **baseline_values(trained, data, familiarity)}
    graphs = [nodes[data.graph_of[nodes] == graph] for graph in np.unique(data.graph_of[nodes])]
    scores = {name: _mean_scores(actual, values, graphs) for name, values in rows.items()}
    verdict = _verdict(scores, f"{len(nodes):,} {noun}", schema.meaning, len(graphs))
    if schema.label_form == "log" and min(actual[nodes].min(), predicted[nodes].min()) >= 0:
        logs = score(np.log1p(actual[nodes]), np.log1p(predicted[nodes]), ["r2"])["r2"]
        if not np.isnan(logs):
            details["r2_of_logs"] = logs
            verdict.append(f"A few large labels rule the other scores. For log(1 + label), R² is {logs:.3f}.")
    if schema.band:
        details["coverage"] = coverage(actual[nodes], {name: outputs[name][nodes] for name in BAND})
        verdict.append(band_verdict({f"the {noun}": details["coverage"]}))

    sends = np.concatenate([np.diff(network.edges.indptr) > 0 for network in data.members])
    if data.label_kind == "sir" and sends[nodes].any() and not sends[nodes].all():
        senders = [graph[sends[graph]] for graph in graphs if sends[graph].any()]
        details["kendall_tau_with_out_edges"] = tau = _mean_scores(actual, predicted, senders)["kendall_tau"]
        if not np.isnan(tau):
            verdict.append(f"Nodes with no out-edge all tie at 1. Without them, τ-b is {tau:.3f}.")
    if schema.trust == 0:
        base = "the stack" if schema.stacked else "the linear path"
        verdict.append(f"The network did not improve on {base} in validation, so {base} alone is used.")
    verdict += [finding.text for finding in checks.unfamiliar_graphs(schema, data, familiarity)]
    if schema.labels == "sir":
        verdict.append(OVERLAP)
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


def _best_single(scores: dict[str, dict[str, float]]) -> str:
    singles = [name for name in list(scores)[1:] if name not in OWN_PARTS]
    return min(singles, key=lambda name: scores[name]["mae"])


def _verdict(scores: dict[str, dict[str, float]], scored: str, meaning: str, graphs: int) -> list[str]:
    model, *others = scores
    own, best = scores[model], _best_single(scores)
    verdict = [
        f"On {scored}, the MAE of {model} for {meaning} is "
        f"{compared_with(own['mae'], scores['linear']['mae'])} the linear model and "
        f"{compared_with(own['mae'], scores[best]['mae'])} the best single feature, {best}."
    ]
    if "stack" in others:
        verdict.append(
            f"It is {compared_with(own['mae'], scores['stack']['mae'])} its stack without the network."
        )
    if not np.isnan(own["kendall_tau"]):
        verdict.append(
            f"Kendall's τ-b is {own['kendall_tau']:.3f}, and {own['top_k_overlap']:.0%} of the predicted top "
            f"{TOP_SHARE:.0%} belongs there."
        )
    return verdict + [f"Scores are means over {graphs} graphs."] * (graphs > 1)
