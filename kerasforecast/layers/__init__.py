"""Keras layers, one a file. The papers' layers are listed here; the rest prepare data inside saved models."""

import importlib
import pkgutil

from kerasforecast.layers.bahdanau_attention import BahdanauAttention
from kerasforecast.layers.degree_centrality import DegreeCentrality
from kerasforecast.layers.digcn_block import DiGCNBlock
from kerasforecast.layers.dual_squeeze_excite import DualSqueezeExcite
from kerasforecast.layers.graph_attention import GraphAttention
from kerasforecast.layers.heat import Heat
from kerasforecast.layers.heat_fusion import HeatFusion
from kerasforecast.layers.hop_interaction import HopInteraction
from kerasforecast.layers.local_global_fusion import LocalGlobalFusion
from kerasforecast.layers.residual_gat import ResidualGAT
from kerasforecast.layers.squeeze_excite import SqueezeExcite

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
for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
