"""The gated graph network that SMF-GAT is compared with."""

import keras

from kerasforecast.layers.graph.gated_graph import GatedGraph
from kerasforecast.models.spec import ModelSpec, Range
from kerasforecast.models.wells.parts import Inputs, WellShape, head, open_edges, well_nodes


def ggnn(
    shape: WellShape, *, units: int = 24, rounds: int = 3, hidden: int = 0, dropout: float = 0.0
) -> keras.Model:
    """The last month -> gated graph network (Li et al., 2016) -> Dense.

    Args:
        shape: the sizes of the inputs and the output.
        units: the width of each well's state.
        rounds: how many times states are passed along the links.
        hidden, dropout: see `smf_gat`.

    Example:
        >>> from kerasforecast.models import WellShape, ggnn
        >>> ggnn(WellShape(months=4, features=5, horizon=2), units=4).output_shape
        (None, None, 2, 1)
    """
    inputs = Inputs(shape)
    nodes = well_nodes(inputs["history"][:, :, -1], inputs, shape, units, dropout)
    edges, _ = open_edges(inputs)
    x = GatedGraph(units, rounds, name="gated_graph")([nodes, edges])
    output = head(x, inputs, shape, hidden, dropout)
    return keras.Model(dict(inputs), output, name="ggnn")


SPECS = [
    ModelSpec(
        "ggnn",
        ggnn,
        settings={"units": 24, "rounds": 3, "hidden": 96, "dropout": 0.3},
        space={"units": (12, 24, 48), "rounds": (1, 2, 3), "dropout": Range(0.0, 0.4)},
        recipes={"paper": {"hidden": 0, "dropout": 0.0}},
    )
]
