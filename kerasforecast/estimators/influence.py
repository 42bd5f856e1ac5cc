from dataclasses import dataclass

from kerasforecast.estimators.base import Estimator
from kerasforecast.estimators.docstrings import documented
from kerasforecast.influence.inputs.schema import InfluenceSchema
from kerasforecast.influence.options import InfluenceOptions
from kerasforecast.influence.task import TASK


@documented
@dataclass(kw_only=True, eq=False)
class InfluenceRanker(Estimator, InfluenceOptions):
    """Ranks the nodes of a directed network.

    A graph is a path, a DataFrame of edges, a networkx or igraph graph or a sparse matrix, and a list holds
    several.

    Example:
        >>> from kerasforecast.influence.simulator import network
        >>> edges = network(nodes=60)["edges"]
        >>> InfluenceRanker(epochs=1).fit(edges).predict(edges)["rank"].iloc[0].item()
        1
    """

    task = TASK

    def _recall_tables(self, schema: InfluenceSchema) -> list[str]:
        if schema.labels == "strength":
            self.labels = "strength"
        return ["labels"] * (schema.labels == "file") + ["nodes"] * bool(schema.encoding)
