"""Which format a file has: by how it starts or, failing that, by its name."""

import re
from collections.abc import Callable

from kerasforecast.errors import InputError
from kerasforecast.io.graphs.files import GraphFile
from kerasforecast.io.graphs.formats import lists
from kerasforecast.io.graphs.formats.gexf import read_gexf
from kerasforecast.io.graphs.formats.gml import read_gml
from kerasforecast.io.graphs.formats.graphml import read_graphml
from kerasforecast.io.graphs.formats.matrix_market import read_matrix_market
from kerasforecast.io.graphs.formats.pajek import read_pajek
from kerasforecast.io.graphs.graph import Listing

Reader = Callable[[GraphFile], Listing]

_COMMENTS = r"(?:\s*+(?:[#%]|//).*+)*+\s*+"
_MARKUP = r"\s*+(?=<(?:[?!]|[\w:-]+(?:\s+[\w:-]+=|>\s*[\n<])))"
_SIF_HEADINGS = re.compile(r"(?i)(participant_a|source|from)\s+(interaction|relation|type)")
# A format's reader, or its name if it has none; how it starts; and its suffixes.
_FORMATS: list[tuple[Reader | str, str | None, str]] = [
    (read_graphml, rf"{_MARKUP}[\s\S]*?<(?:\w+:)?graphml\b", ".graphml .graphmlz .xml"),
    (read_gexf, rf"{_MARKUP}[\s\S]*?<(?:\w+:)?gexf\b", ".gexf"),
    (read_matrix_market, r"\s*%+MatrixMarket", ".mtx"),
    (read_pajek, rf"{_COMMENTS}\*(?:network|vertices|partition)\b", ".net .paj .pajek"),
    (read_gml, rf'{_COMMENTS}(?:[a-z]+\s+(?:"[^"]*"|[\d.]+)\s+){{0,5}}graph\s*\[', ".gml"),
    (lists.read_sif, None, ".sif"),
    (lists.read_adjacency_list, r"#.*\n# GMT .*\n#", ".adjlist"),
    ("a web page or other markup", _MARKUP, ".html .htm .xgmml"),
    ("JSON", r'\s*(?:\{\s*"|\[\s*[\[{"])', ".json .jsonl .cyjs"),
    ("a Graphviz file", rf'{_COMMENTS}(?:strict\s+)?(?:di)?graph\b\s*+(?:\w+|"[^"]*")?\s*\{{', ".dot .gv"),
    ("a GUESS file", r"\s*nodedef>", ".gdf"),
    ("a UCINET or NetDraw file", r"\s*(?:dl[\s,]+n[rcm]?\s*=|\*node data|\*tie data)", ".dl .vna"),
    ("a pointer to a file in Git LFS", r"version https://git-lfs", ""),
    ("in a format that is not read", r"\s*(?:\(tlp\b|LEDA\.GRAPH)", ".tgf .lgl .tlp .gw .metis .g6 .gephi"),
]


def reader_of(file: GraphFile) -> Reader | None:
    """None for a table."""
    found = [reader for reader, start, _ in _FORMATS if start and re.match(start, file.head, re.IGNORECASE)]
    found += [reader for reader, _, suffixes in _FORMATS if file.suffix in suffixes.split()]
    if not found:
        return lists.read_networkx_list if lists.is_networkx_list(file.head) else None
    if found[0] is lists.read_sif and _SIF_HEADINGS.match(file.head):
        return None  # further columns would be taken for targets
    if isinstance(found[0], str):
        raise InputError(
            f"{file.name} is {found[0]}. Save the graph as a table of edges, GraphML, GEXF, GML or Pajek."
        )
    return found[0]
