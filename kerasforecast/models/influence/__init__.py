"""Models that give each node of a directed graph a value."""

from kerasforecast.models.influence import baselines, hops, inception
from kerasforecast.models.influence.baselines import chebnet, gcn, mlp, node_gat, sage
from kerasforecast.models.influence.hops import hopgnn, hopgnn_heat
from kerasforecast.models.influence.inception import digcn, has_gnn

SPECS = [*baselines.SPECS, *hops.SPECS, *inception.SPECS]
__all__ = ["chebnet", "digcn", "gcn", "has_gnn", "hopgnn", "hopgnn_heat", "mlp", "node_gat", "sage"]
