from dataclasses import dataclass
from typing import Any

from kerasforecast.estimators.base import Estimator
from kerasforecast.influence.options import InfluenceOptions
from kerasforecast.influence.task import TASK


@dataclass(kw_only=True, eq=False)
class InfluenceRanker(Estimator, InfluenceOptions):
    """Ranks the nodes of a directed network.

        model = InfluenceRanker(labels="sir").fit(edges)
        model.predict(other_edges)

    A graph is a path, a DataFrame of edges, a networkx or igraph graph or a sparse matrix, and a
    list holds several. The parameters are those of `Estimator` and of `InfluenceOptions`.
    """

    task = TASK

    def _recall_files(self, state: dict[str, Any]) -> None:
        if state["labels"] == "strength":
            self.labels = "strength"
        self._lost_files = ["labels"] if state["labels"] == "file" else []
