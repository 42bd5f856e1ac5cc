"""Reading a directed graph from a file or from another library's object."""

import lzma
import os
import tarfile
import zipfile
import zlib
from pathlib import Path
from typing import Any

import pandas as pd
from scipy.sparse import issparse

from kerasforecast.errors import InputError
from kerasforecast.io.graphs.archives import unpacked
from kerasforecast.io.graphs.edge_lists import read_edge_list
from kerasforecast.io.graphs.files import Choice, GraphFile
from kerasforecast.io.graphs.formats.recognise import reader_of
from kerasforecast.io.graphs.graph import Graph, build_graph
from kerasforecast.io.graphs.objects import from_igraph, from_matrix, from_networkx
from kerasforecast.io.graphs.options import GraphOptions

_DAMAGED = (
    OSError,
    EOFError,
    NotImplementedError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
)


def read_graph(source: Any, options: GraphOptions | None = None, weighted: bool | None = False) -> Graph:
    """Read a path, a DataFrame of edges, a networkx or igraph graph, or a sparse adjacency matrix.

    `weighted` is True if weights are needed, False if they are of no use, and None to take any.
    """
    options = options or GraphOptions()
    if isinstance(source, str | os.PathLike):
        return _read_file(Path(source).expanduser(), options, weighted)
    if isinstance(source, pd.DataFrame):
        listing = read_edge_list(source, options)
    elif issparse(source):
        listing = from_matrix(source, "the matrix")
    elif hasattr(source, "get_edgelist"):  # neither igraph nor networkx is a dependency
        listing = from_igraph(source)
    elif hasattr(source, "is_multigraph"):
        listing = from_networkx(source)
    else:
        raise InputError(
            "Expected a file's path, a DataFrame of edges, a networkx or igraph graph or a SciPy sparse "
            f"matrix, not {type(source).__name__}."
        )
    return build_graph(listing, options, weighted)


def _read_file(path: Path, options: GraphOptions, weighted: bool | None) -> Graph:
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name the file or files in it.")
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    choice = Choice(options)
    try:
        with unpacked(path, choice) as plain:
            file = GraphFile(plain, options, choice)
            reader = reader_of(file)
            return build_graph(reader(file) if reader else read_edge_list(plain, options), options, weighted)
    except UnicodeError as error:
        raise InputError(f"{path.name} cannot be read as text ({error}). Give its --encoding.") from None
    except _DAMAGED as error:
        raise InputError(f"{path} cannot be read: {str(error).rstrip('.')}.") from None
