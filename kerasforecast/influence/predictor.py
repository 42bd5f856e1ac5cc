"""A trained influence model."""

from dataclasses import replace
from typing import Any

import keras
import numpy as np
import pandas as pd

from kerasforecast.core.protocol import Arrays, Evaluation, TensorDoc
from kerasforecast.errors import InputError, warn
from kerasforecast.influence.data import MEANINGS, GraphSet
from kerasforecast.influence.inputs.requests import describe_ports, feature_matrix, make_request
from kerasforecast.influence.options import InfluenceOptions
from kerasforecast.influence.reading.read import read
from kerasforecast.influence.scoring.evaluate import evaluate
from kerasforecast.influence.table import ranking
from kerasforecast.training.runner import Runner


class InfluencePredictor:
    def __init__(self, keras_model: keras.Model, state: dict[str, Any]) -> None:
        self.keras_model = keras_model
        self.state = state
        self._run = Runner(keras_model)

    def read(self, source: Any, options: InfluenceOptions) -> GraphSet:
        """Without `labels`, weights are left unread: ranking needs none."""
        data = read(source, options if options.labels is not None else replace(options, weight=None))
        if options.labels is None and self.state["labels"] != "sir":
            data.relabel = lambda labels: read(source, replace(options, labels=labels))
        self._check_graph(data)
        return data

    def predict(self, data: GraphSet, future: Any = None) -> pd.DataFrame:
        if future is not None:
            raise InputError("An influence model takes no --future.")
        said = data.notes
        table = ranking(data, np.arange(len(data.graph_of)), self.values(data))
        for note in [note for note in data.notes if note not in said] + self.doubts(data):
            warn(note)
        return table

    def backtest(self, data: GraphSet) -> Evaluation:
        if data.relabel:
            if self.state["labels"] == "file":
                raise InputError(
                    "This model learned from a table of labels. Give one for this graph with --labels."
                )
            data = data.relabel(self.state["labels"])
        if {data.label_kind, self.state["labels"]} == {"sir", "strength"}:
            raise InputError(f"This model learned {self.state['labels']} labels, not {data.label_kind}.")
        if any(network.graph.fingerprint in self.state["graphs"] for network in data.members):
            warn("The model was trained on this graph, so these scores flatter it; see its own report.")
        return evaluate(self, data, np.flatnonzero(~np.isnan(data.labels)), "labelled nodes")

    def request(self, data: GraphSet, future: Any = None) -> Arrays:
        return make_request(data, self.features(data), self.keras_model.input)

    def reply(self, request: Arrays) -> Arrays:
        return self._run(request)

    def ports(self) -> dict[str, TensorDoc]:
        ports = describe_ports(self.state["columns"], self.keras_model.input, MEANINGS[self.state["labels"]])
        if only := self.state["only"]:  # in the signature, since another graph would break every client
            meaning = f"{ports['edges'].meaning} Only the graph {only['fingerprint'][:12]} is accepted."
            ports["edges"] = replace(ports["edges"], meaning=meaning)
        return ports

    def features(self, data: GraphSet) -> np.ndarray:
        return feature_matrix(data, self.state["columns"], self.state["noise"])

    def values(self, data: GraphSet) -> np.ndarray:
        """Each node's predicted influence. Graphs go in one at a time, as padding would only cost memory."""
        requests = (self.request(GraphSet([network], data.label_kind)) for network in data.members)
        return np.concatenate([self.reply(request)["predicted"][0] for request in requests])

    def linear_values(self, data: GraphSet) -> np.ndarray:
        """The same from the linear path alone."""
        features, linear, layer = self.features(data), self.state["linear"], self.keras_model.get_layer
        scores = np.asarray(layer("feature_scale")(features)) @ linear["coefficients"] + linear["intercept"]
        scores = (scores * self.familiarity(data))[:, None].astype(np.float32)
        return np.asarray(layer("label_scale")([scores, features]))

    def familiarity(self, data: GraphSet) -> np.ndarray:
        """For each node, the share of the learned correction that its graph gets."""
        layers, features = {layer.name: layer for layer in self.keras_model.layers}, self.features(data)
        if "familiarity" not in layers:
            return np.ones(len(features))
        scaled = layers["feature_scale"](features)
        return np.asarray(layers["familiarity"]([scaled, features, data.graph_of]))[:, 0]

    def doubts(self, data: GraphSet) -> list[str]:
        guide = (
            "a message-passing estimate of spread" if self.state["label_form"] == "outbreak" else "in-degree"
        )
        return [
            f"The ranking of {data.names[graph]} rests mostly on {guide}, since it is unlike the graphs "
            "that the model was trained on. Train on it, or on graphs like it, for a better one."
            for graph in np.unique(data.graph_of[self.familiarity(data) < 0.5])
        ]

    def heat_weights(self) -> dict[str, float]:
        """Has-GNN's alpha and beta, or nothing for a model without heat."""
        fusions = [layer for layer in self.keras_model.layers if layer.name == "fusion"]
        return {weight.name: float(weight.numpy()) for fusion in fusions for weight in fusion.weights}

    def _check_graph(self, data: GraphSet) -> None:
        only = self.state["only"]
        if only and [network.graph.fingerprint for network in data.members] != [only["fingerprint"]]:
            raise InputError(
                f"This model can rank only the graph that it was trained on, of {only['nodes']:,} nodes and "
                f"{only['edges']:,} edges, and {' + '.join(data.names)} is another. The paper's recipe "
                "gives each node a noise draw and heat weights of its own. To rank other graphs, train "
                "with the default recipe."
            )
