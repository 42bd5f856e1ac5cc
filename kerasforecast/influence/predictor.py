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
from kerasforecast.influence.inputs.neighbours import neighbour_labels
from kerasforecast.influence.inputs.pilot import pilot
from kerasforecast.influence.inputs.requests import feature_matrix, make_request
from kerasforecast.influence.inputs.schema import InfluenceSchema
from kerasforecast.influence.options import InfluenceOptions
from kerasforecast.influence.reading.read import read
from kerasforecast.influence.table import BAND, ranking


class InfluencePredictor:
    def __init__(self, schema: InfluenceSchema, runtime: Runtime) -> None:
        self.schema, self.runtime = schema, runtime

    def read(self, source: Any, options: InfluenceOptions) -> GraphSet:
        """Weights, chances and attributes are read only as far as the model, or its labels, need them."""
        schema = self.schema
        if not schema.chances:
            options = replace(options, probability="none")
        if not schema.band:  # a run from before any file was asked about its direction
            options = replace(options, undirected=bool(options.undirected))
        if not schema.encoding:
            options = replace(options, nodes=None)
        simulates = schema.labels == "sir" and schema.chances  # --weight may settle what a column is
        weighs = schema.weights or simulates or options.labels is not None
        data = read(source, options if weighs else replace(options, weight=None), schema.weights)
        if options.labels is None and schema.labels != "sir":
            data.relabel = lambda labels: self.read(source, replace(options, labels=labels))
        checks.check_graph(schema, data)
        for network in data.members if schema.encoding and options.nodes is None else ():
            network.graph.attributes = schema.memory.attributes_of(network.graph)
        checks.check_inputs(schema, data)
        return data

    def predict(self, data: GraphSet, options: InfluenceOptions, future: Any = None) -> Prediction:
        if future is not None:
            raise InputError("An influence model takes no --future.")
        said, values = set(data.notes), self.by_node(data)
        findings = [Finding("estimated_features", note) for note in data.notes.unusual if note not in said]
        findings += checks.doubts(self.schema, data, values["familiarity"])
        return Prediction(ranking(data, np.arange(len(data.graph_of)), values), findings)

    def request(self, data: GraphSet, options: Any = None, future: Any = None) -> Arrays:
        return make_request(data, self.node_inputs(data), self.schema.operators)

    def run(self, request: Arrays) -> Arrays:
        return {name: values for name, values in self.runtime(request).items() if name != "familiarity"}

    def tensor_docs(self) -> dict[str, TensorDoc]:
        return self.schema.tensor_docs()

    def node_inputs(self, data: GraphSet, held_out: bool = False) -> Arrays:
        """The inputs with a row for each node. Labels that are `held_out` to be scored are none of them."""
        schema = self.schema
        graphs = replace(
            data, members=[n.thorough if schema.is_thorough_on(n.graph) else n for n in data.members]
        )
        features = feature_matrix(graphs, schema.columns, schema.noise, schema.encoding, schema.weights)
        inputs = {"features": features}
        if schema.label_scores is not None:
            means = []
            for network in data.members:
                labels = schema.memory.labels_of(network.graph)
                if data.label_kind == "file" and not held_out:
                    labels = np.where(network.labelled, network.labels, labels)
                means.append(neighbour_labels(network.graph, labels, schema.label_scores, schema.weights))
            inputs["neighbour_labels"] = np.concatenate(means)
        if schema.simulated is not None:
            inputs["pilot"] = np.concatenate([pilot(network, schema.simulated) for network in data.members])
        return inputs

    def by_node(self, data: GraphSet, held_out: bool = False) -> Arrays:
        """Each node's "predicted" influence, its band, and the "familiarity" of its graph."""
        parts = []
        for network in data.members:  # one at a time, as padding would only cost memory
            one = GraphSet([network], data.label_kind)
            outputs = self.runtime(make_request(one, self.node_inputs(one, held_out), self.schema.operators))
            familiarity = outputs.get("familiarity", np.ones(len(network.graph))).ravel()
            values = {name: outputs[name][0] for name in ("predicted", *BAND) if name in outputs}
            parts.append({**values, "familiarity": familiarity})
        return joined(parts)
