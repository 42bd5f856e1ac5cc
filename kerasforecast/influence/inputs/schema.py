"""What a trained influence model expects of its inputs. A run stores this as JSON."""

from dataclasses import dataclass, field
from typing import Any

from kerasforecast.core.protocol import TensorDoc
from kerasforecast.forecasting.quantiles import QUANTILES
from kerasforecast.influence.data import MEANINGS, THRESHOLD_MEANING
from kerasforecast.influence.inputs.attributes import Encoding
from kerasforecast.influence.inputs.memory import Memory
from kerasforecast.influence.inputs.neighbours import NEIGHBOUR_COLUMNS
from kerasforecast.influence.inputs.pilot import PILOT_COLUMNS
from kerasforecast.io.graphs.graph import Graph


@dataclass(frozen=True)
class InfluenceSchema:
    model: str
    labels: str  # "sir", "strength" or "file"
    label_form: str
    columns: list[str]  # the features
    operators: list[str]  # those of DiGCN's that the model takes
    noise: list[float] | None  # the paper's draw for each node
    only: dict[str, Any] | None  # the fingerprint and size of the one graph that the model can rank
    graphs: list[str]  # the fingerprints of those that it was trained on
    trust: float  # the share of the network's output that is used
    linear: dict[str, Any]  # the linear path's coefficients and intercept
    baselines: dict[str, list[float]]  # by single feature: its line's slope, intercept and lowest input
    thorough: bool = True  # whether any graph gets exact distances up to a large size
    band: bool = False
    threshold: bool = False  # whether simulated labels follow the linear threshold model
    chances: bool = False  # whether it reads the edges' own chances
    weights: bool = False  # whether it has features of the edges' weights
    encoding: Encoding = field(default_factory=dict)  # of the nodes' attributes
    label_scores: list[list[float]] | None = None  # see `neighbours.fit_scores`, if it takes known labels
    stacked: bool = False  # whether a stack stands in for the linear path
    simulated: list[str] | None = None  # if it takes a pilot: the outbreak keys of the graphs that need none
    memory: Memory = field(default_factory=Memory)

    @property
    def meaning(self) -> str:
        return THRESHOLD_MEANING if self.threshold else MEANINGS[self.labels]

    def is_thorough_on(self, graph: Graph) -> bool:
        """A network keeps the kind of distances that it was trained with."""
        if self.thorough or self.labels == "sir":
            return self.thorough
        return graph.fingerprint in self.graphs or self.memory.positions(graph) is not None

    def tensor_docs(self) -> dict[str, TensorDoc]:
        columns, meaning = self.columns, self.meaning
        # In the signature, since another graph would break every client.
        only = [f"Only the graph {self.only['fingerprint'][:12]} is accepted."] if self.only else []
        pair = ("source", "target")
        ports = {
            "features": TensorDoc("Each node's features, unscaled.", columns, axes=("nodes", "features")),
            "node_count": TensorDoc("How many rows of features are real; the rest are padding."),
            "edges": TensorDoc(
                " ".join(["Distinct edges, without self-loops. Nodes count from 0.", *only]),
                pair,
                axes=("edges", "ends"),
                facts=only,
            ),
            "edge_count": TensorDoc("How many rows of edges are real."),
            "predicted": TensorDoc(
                f"Each node's {meaning}; 0 for padding.", axes=("nodes",), facts=[meaning]
            ),
            "predicted_count": TensorDoc("How many values of predicted are real."),
        }
        for name in (QUANTILES.low, QUANTILES.high) if self.band else ():
            ports[name] = TensorDoc(f"The {QUANTILES.meanings[name]} of that value.", axes=("nodes",))
        if self.label_scores is not None:
            ports["neighbour_labels"] = TensorDoc(
                "Means of the known labels round each node, as normal scores; all 0 if none is known.",
                NEIGHBOUR_COLUMNS,
                axes=("nodes", "means"),
            )
        if self.simulated is not None:
            ports["pilot"] = TensorDoc(
                "What a short simulation says of each node; all 0 to go without one.",
                PILOT_COLUMNS,
                axes=("nodes", "estimates"),
            )
        for name in self.operators:
            what, axis = f"DiGCN's {name.replace('_', '-')} operator", f"{name}_entries"
            ports[f"{name}_edges"] = TensorDoc(
                f"Where {what} is not 0.", ("row", "column"), axes=(axis, "ends")
            )
            ports[f"{name}_weights"] = TensorDoc(f"The values of {what} there.", axes=(axis,))
            ports[f"{name}_count"] = TensorDoc(f"How many entries of {what} are real.")
        return ports
