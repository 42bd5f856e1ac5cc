"""Reading a directed graph from a file or from another library's object."""

import os
from pathlib import Path
from typing import Any

import igraph
import pandas as pd
from scipy.sparse import issparse

from kerasforecast.errors import InputError
from kerasforecast.io.graphs.edge_lists import read_edge_list
from kerasforecast.io.graphs.files import graph_format, read_graph_file
from kerasforecast.io.graphs.graph import Graph, build_graph
from kerasforecast.io.graphs.objects import from_igraph, from_matrix, from_networkx
from kerasforecast.io.graphs.options import GraphOptions


def read_graph(source: Any, options: GraphOptions | None = None, weighted: bool | None = False) -> Graph:
    """Read a path, a DataFrame of edges, a networkx or igraph graph, or a sparse adjacency matrix.

    `weighted` is True if weights are needed, False if they are of no use, and None to take any.
    """
    options = options or GraphOptions()
    is_path = isinstance(source, str | os.PathLike)
    if is_path and graph_format(Path(source)):
        listing = read_graph_file(Path(source).expanduser())
    elif is_path or isinstance(source, pd.DataFrame):
        listing = read_edge_list(source, options)
    elif isinstance(source, igraph.Graph):
        listing = from_igraph(source, "the graph")
    elif issparse(source):
        listing = from_matrix(source, "the matrix")
    elif hasattr(source, "is_multigraph"):  # networkx is not a dependency
        listing = from_networkx(source)
    else:
        raise InputError(
            "Expected a file's path, a DataFrame of edges, a networkx or igraph graph or a SciPy sparse "
            f"matrix, not {type(source).__name__}."
        )
    return build_graph(listing, options, weighted)
