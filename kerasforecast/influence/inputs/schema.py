"""What a trained influence model expects of its inputs. A run stores this as JSON."""

from dataclasses import dataclass
from typing import Any

from kerasforecast.core.protocol import TensorDoc
from kerasforecast.influence.data import MEANINGS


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

    def tensor_docs(self) -> dict[str, TensorDoc]:
        columns, meaning = self.columns, MEANINGS[self.labels]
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
        for name in self.operators:
            what, axis = f"DiGCN's {name.replace('_', '-')} operator", f"{name}_entries"
            ports[f"{name}_edges"] = TensorDoc(
                f"Where {what} is not 0.", ("row", "column"), axes=(axis, "ends")
            )
            ports[f"{name}_weights"] = TensorDoc(f"The values of {what} there.", axes=(axis,))
            ports[f"{name}_count"] = TensorDoc(f"How many entries of {what} are real.")
        return ports
