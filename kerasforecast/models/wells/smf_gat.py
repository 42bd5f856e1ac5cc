"""SMF-GAT (Zhang, Peng and Xue, 2024) and the three models of its ablation."""

from functools import partial

import keras
from keras import layers, ops

from kerasforecast.layers.graph.degree_centrality import DegreeCentrality
from kerasforecast.layers.graph.local_global_fusion import LocalGlobalFusion
from kerasforecast.layers.graph.residual_gat import ResidualGAT
from kerasforecast.layers.sequence.last_step_attention import LastStepAttention
from kerasforecast.layers.sequence.squeeze_excite import SqueezeExcite
from kerasforecast.models.spec import ModelSpec, Range
from kerasforecast.models.wells.parts import Inputs, WellShape, head, open_edges, well_nodes


def smf_gat(
    shape: WellShape,
    *,
    squeeze: bool = True,
    attend: bool = True,
    fuse: bool = True,
    heads: int = 3,
    head_width: int = 8,
    gat_layers: int = 3,
    ratio: int = 4,
    positions: bool = False,
    hidden: int = 0,
    dropout: float = 0.0,
) -> keras.Model:
    """Algorithm 1 of the paper: months -> squeeze-and-excitation -> self-attention -> GAT -> fusion -> Dense.

    Args:
        shape: the sizes of the inputs and the output.
        squeeze: the paper's S, which weighs the features.
        attend: its M, self-attention over months. Without it only the last month is read.
        fuse: its F: residual connections, degree centrality and the field's mean.
        heads: attention heads, over months and over links.
        head_width: the width of each head.
        gat_layers: how many graph attention layers.
        ratio: how many times narrower than the features the excitation's hidden layer is.
        positions: let the self-attention tell the months apart.
        hidden: the width of a layer before the output, which needs `shape.ahead`. The paper has none.
        dropout: the share dropped in training, before `hidden` and before `shape.summary` joins in.

    Example:
        >>> from kerasforecast.models import WellShape, smf_gat
        >>> smf_gat(WellShape(months=4, features=5, horizon=2), gat_layers=1).output_shape
        (None, None, 2, 1)
    """
    inputs, width = Inputs(shape), heads * head_width
    x = inputs["history"]
    if squeeze:  # equations 3 to 5
        x = SqueezeExcite(ratio, name="squeeze_excite")(x, present=inputs["present"])
    if attend:  # equations 6 to 8
        x = LastStepAttention(width, heads, positions, name="month_attention")([x, inputs["present"]])
    else:
        x = x[:, :, -1]

    nodes = well_nodes(x, inputs, shape, width, dropout)
    edges, distance = open_edges(inputs)
    x = nodes
    for depth in range(gat_layers):  # equations 1 and 2
        x = ResidualGAT(heads, residual=fuse, name=f"gat_{depth}")([x, edges, distance])

    if fuse:  # equations 9 to 12
        active = ops.maximum(inputs["sending"], inputs["receiving"])
        local = layers.Concatenate()([x, DegreeCentrality(name="degree")([active, edges])])
        x = LocalGlobalFusion(width, name="fusion")([nodes, local, active])
    output = head(x, inputs, shape, hidden, dropout)
    return keras.Model(dict(inputs), output, name="smf_gat")


SPECS = [
    ModelSpec(
        name,
        partial(smf_gat, squeeze=parts > 0, attend=parts > 1, fuse=parts > 2),
        settings={
            "heads": 3,
            "head_width": 8,
            "gat_layers": 3,
            "ratio": 4,
            "positions": True,
            "hidden": 96,
            "dropout": 0.3,
        },
        space={"head_width": (4, 8, 16), "ratio": (2, 4), "dropout": Range(0.0, 0.4)},
        recipes={"paper": {"positions": False, "hidden": 0, "dropout": 0.0}},
    )
    for parts, name in enumerate(["gat", "s-gat", "sm-gat", "smf-gat"])
]
