"""Models that give each node of a directed graph a value."""

from kerasforecast.models.influence.has_gnn import SPECS as _HAS_GNN
from kerasforecast.models.influence.has_gnn import digcn, has_gnn
from kerasforecast.models.influence.hopgnn import SPECS as _HOPGNN
from kerasforecast.models.influence.hopgnn import hopgnn, hopgnn_heat
from kerasforecast.models.influence.standard import SPECS as _STANDARD
from kerasforecast.models.influence.standard import chebnet, gcn, mlp, node_gat, sage

SPECS = [*_STANDARD, *_HOPGNN, *_HAS_GNN]
__all__ = ["chebnet", "digcn", "gcn", "has_gnn", "hopgnn", "hopgnn_heat", "mlp", "node_gat", "sage"]
