"""A trained influence model: graphs in, a ranking out."""

from dataclasses import replace
from typing import Any

import numpy as np

from kerasforecast.core.arrays import joined
from kerasforecast.core.findings import Finding
from kerasforecast.core.protocol import Arrays, Prediction, Runtime, TensorDoc
from kerasforecast.errors import InputError
from kerasforecast.influence.data import GraphSet
from kerasforecast.influence.inputs import checks
from kerasforecast.influence.inputs.requests import feature_matrix, make_request
from kerasforecast.influence.inputs.schema import InfluenceSchema
from kerasforecast.influence.options import InfluenceOptions
from kerasforecast.influence.reading.read import read
from kerasforecast.influence.table import ranking


class InfluencePredictor:
    def __init__(self, schema: InfluenceSchema, runtime: Runtime) -> None:
        self.schema, self.runtime = schema, runtime

    def read(self, source: Any, options: InfluenceOptions) -> GraphSet:
        """Without `labels`, weights are left unread: ranking needs none."""
        data = read(source, options if options.labels is not None else replace(options, weight=None))
        if options.labels is None and self.schema.labels != "sir":
            data.relabel = lambda labels: read(source, replace(options, labels=labels))
        checks.check_graph(self.schema, data)
        return data

    def predict(self, data: GraphSet, options: InfluenceOptions, future: Any = None) -> Prediction:
        if future is not None:
            raise InputError("An influence model takes no --future.")
        said, values = set(data.notes), self.by_node(data)
        findings = [Finding("estimated_features", note) for note in data.notes if note not in said]
        findings += checks.unfamiliar_graphs(self.schema, data, values["familiarity"])
        return Prediction(ranking(data, np.arange(len(data.graph_of)), values["predicted"]), findings)

    def request(self, data: GraphSet, options: Any = None, future: Any = None) -> Arrays:
        return make_request(data, self.features(data), self.schema.operators)

    def run(self, request: Arrays) -> Arrays:
        return {name: values for name, values in self.runtime(request).items() if name != "familiarity"}

    def tensor_docs(self) -> dict[str, TensorDoc]:
        return self.schema.tensor_docs()

    def features(self, data: GraphSet) -> np.ndarray:
        return feature_matrix(data, self.schema.columns, self.schema.noise)

    def by_node(self, data: GraphSet) -> Arrays:
        """Each node's "predicted" influence, and the "familiarity" of its graph."""
        parts = []
        for network in data.members:  # one at a time, as padding would only cost memory
            outputs = self.runtime(self.request(GraphSet([network], data.label_kind)))
            familiarity = outputs.get("familiarity", np.ones(len(network.graph))).ravel()
            parts.append({"predicted": outputs["predicted"][0], "familiarity": familiarity})
        return joined(parts)
