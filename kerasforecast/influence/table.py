"""The ranking table."""

import numpy as np
import pandas as pd

from kerasforecast.core.protocol import Arrays
from kerasforecast.forecasting.quantiles import QUANTILES
from kerasforecast.influence.data import GraphSet

BAND = (QUANTILES.low, QUANTILES.high)


def ranking(data: GraphSet, nodes: np.ndarray, outputs: Arrays, **columns: np.ndarray) -> pd.DataFrame:
    """The prediction table for `nodes`, best first within each graph. Ties share their best rank.

    `outputs` has each node's "predicted" value, and the ends of its band if the model gives one.
    """
    predicted = outputs["predicted"]
    ids = np.concatenate([network.graph.ids for network in data.members])
    graph = data.graph_of[nodes]
    table = pd.DataFrame({"node": pd.Series(ids[nodes]).infer_objects(), "predicted": predicted[nodes]})
    table["rank"] = table["predicted"].groupby(graph).rank(method="min", ascending=False).astype(int)
    table = table.assign(**{name: values[nodes] for name, values in columns.items()})
    if len(data.members) > 1:
        table["graph"] = np.array(data.names)[graph]
    table = table.assign(**{name: outputs[name][nodes] for name in BAND if name in outputs})
    return table.iloc[np.lexsort((table["rank"], graph))].reset_index(drop=True)
