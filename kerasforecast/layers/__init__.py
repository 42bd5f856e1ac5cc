"""Keras layers, one a file. The papers' are in `sequence/` and `graph/`, and are listed here."""

import importlib
import pkgutil

from kerasforecast.layers.graph.degree_centrality import DegreeCentrality
from kerasforecast.layers.graph.digcn_block import DiGCNBlock
from kerasforecast.layers.graph.graph_attention import GraphAttention
from kerasforecast.layers.graph.heat import Heat
from kerasforecast.layers.graph.heat_fusion import HeatFusion
from kerasforecast.layers.graph.hop_interaction import HopInteraction
from kerasforecast.layers.graph.local_global_fusion import LocalGlobalFusion
from kerasforecast.layers.graph.residual_gat import ResidualGAT
from kerasforecast.layers.sequence.bahdanau_attention import BahdanauAttention
from kerasforecast.layers.sequence.dual_squeeze_excite import DualSqueezeExcite
from kerasforecast.layers.sequence.squeeze_excite import SqueezeExcite

__all__ = [
    "BahdanauAttention",
    "DegreeCentrality",
    "DiGCNBlock",
    "DualSqueezeExcite",
    "GraphAttention",
    "Heat",
    "HeatFusion",
    "HopInteraction",
    "LocalGlobalFusion",
    "ResidualGAT",
    "SqueezeExcite",
]

# Importing a layer registers it with Keras, so that any saved model loads once this package is imported.
for _module in pkgutil.walk_packages(__path__, f"{__name__}."):
    importlib.import_module(_module.name)
