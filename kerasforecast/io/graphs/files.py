"""GraphML, GML and Pajek files, through igraph, and Matrix Market files, through SciPy."""

import gzip
import re
import tempfile
import warnings
import zlib
from pathlib import Path

import igraph
import scipy.io

from kerasforecast.errors import InputError
from kerasforecast.io.graphs.graph import Listing
from kerasforecast.io.graphs.objects import from_igraph, from_matrix
from kerasforecast.limits import check_limit

_FORMATS = {
    ".graphml": "GraphML",
    ".graphmlz": "GraphML",
    ".xml": "GraphML",
    ".gml": "GML",
    ".net": "Pajek",
    ".paj": "Pajek",
    ".pajek": "Pajek",
    ".mtx": "Matrix Market",
}
# igraph's reader, and the attributes that may hold a node's id, the best first.
_IGRAPH = {
    "GraphML": (igraph.Graph.Read_GraphML, ("name", "id")),
    "GML": (igraph.Graph.Read_GML, ("name", "label", "id")),
    "Pajek": (igraph.Graph.Read_Pajek, ("name", "id")),
}
_NODE = re.compile(rb"<node\b|\bnode\s*\[")
_EDGE = re.compile(rb"<edge\b|\bedge\s*\[")
_VERTICES = re.compile(rb"(?im)^\s*\*vertices\s+(\d+)")
_BLOCK = 1 << 22


def graph_format(path: Path) -> str | None:
    return _FORMATS.get(Path(path.name.lower().removesuffix(".gz")).suffix)


def read_graph_file(path: Path) -> Listing:
    kind = graph_format(path)
    if not path.is_file():
        raise InputError(f"There is no file {path}.")
    try:
        with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)  # igraph's, about attributes of no use here
            plain = Path(folder) / "graph"
            _unpack(path, plain, kind)
            if kind in _IGRAPH:
                reader, id_attributes = _IGRAPH[kind]
                graph = reader(str(plain))
                if kind == "Pajek" and not set(id_attributes) & set(graph.vs.attributes()):
                    graph.vs["name"] = range(1, graph.vcount() + 1)
                return from_igraph(graph, path.name, id_attributes)
            rows, _, entries, *_ = scipy.io.mminfo(plain)
            check_limit("nodes", rows, path.name)
            check_limit("edges", entries, path.name)
            return from_matrix(scipy.io.mmread(plain, spmatrix=False), path.name, first_id=1)
    except InputError:
        raise
    except (igraph.InternalError, OSError, EOFError, ValueError, OverflowError, zlib.error) as error:
        cause = re.sub(r"^Error at \S+ | -- .*$", "", str(error)).rstrip(". ")
        raise InputError(f"{path.name} cannot be read as {kind}: {cause}.") from None


def _unpack(path: Path, plain: Path, kind: str | None) -> None:
    """Copy without gzip or a byte-order mark, and check the limits before a library builds anything."""
    with path.open("rb") as file:
        zipped = file.read(2) == b"\x1f\x8b"
    nodes = edges = 0
    sections: set[bytes] = set()
    with gzip.open(path) if zipped else path.open("rb") as file, plain.open("wb") as copy:
        while block := file.read(_BLOCK) + file.readline(_BLOCK):
            if kind == "Pajek":
                nodes += sum(map(int, _VERTICES.findall(block)))
                edges += block.count(b"\n")
                sections.update(re.findall(rb"(?m)^\s*\*(arcs|edges)\w*\s+(?=\d)", block.lower()))
            else:
                nodes += len(_NODE.findall(block))
                edges += len(_EDGE.findall(block))
            check_limit("nodes", nodes, path.name)
            check_limit("edges", edges - nodes * (kind == "Pajek"), path.name)
            copy.write(block if copy.tell() else block.removeprefix(b"\xef\xbb\xbf"))
    if len(sections) > 1:  # igraph would read them all as one kind
        raise InputError(f"{path.name} mixes *Arcs and *Edges. List each edge as two arcs instead.")
