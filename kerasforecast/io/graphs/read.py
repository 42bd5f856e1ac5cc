"""Reading a directed graph from a file or from another library's object."""

import os
from dataclasses import replace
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


def read_graph(source: Any, options: GraphOptions | None = None, weighted: bool = False) -> Graph:
    """Read a path, a DataFrame of edges, a networkx or igraph graph, or a sparse adjacency matrix.

    Weights are read only if `weighted`, so that a column of no use cannot get in the way.
    """
    options = options or GraphOptions()
    if not weighted:
        options = replace(options, weight="none")
    is_path = isinstance(source, str | os.PathLike)
    if is_path and graph_format(Path(source)):
        listing = read_graph_file(Path(source).expanduser(), options.weight)
    elif is_path or isinstance(source, pd.DataFrame):
        listing = read_edge_list(source, options)
    elif isinstance(source, igraph.Graph):
        listing = from_igraph(source, "the graph", options.weight)
    elif issparse(source):
        listing = from_matrix(source, "the matrix", options.weight)
    elif hasattr(source, "is_multigraph"):  # networkx is not a dependency
        listing = from_networkx(source, options.weight)
    else:
        raise InputError(
            "Expected a file's path, a DataFrame of edges, a networkx or igraph graph or a SciPy sparse "
            f"matrix, not {type(source).__name__}."
        )
    listing.directed &= not options.undirected
    return build_graph(listing, bool(options.reverse))
