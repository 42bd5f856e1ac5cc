"""GEXF, which Gephi saves."""

from kerasforecast.io.graphs.files import GraphFile
from kerasforecast.io.graphs.formats.markup import MarkupReader
from kerasforecast.io.graphs.formats.records import Records, chosen
from kerasforecast.io.graphs.graph import Listing


def read_gexf(file: GraphFile) -> Listing:
    reader = _Gexf(file)
    reader.parse()
    network = chosen(reader.networks, file, reader.kind)
    defaults = {"weight": "1"} if "weight" in network.values else {}
    return network.listing(("label",), defaults | reader.defaults)


class _Gexf(MarkupReader):
    kind = "GEXF"

    def __init__(self, file: GraphFile) -> None:
        super().__init__(file)
        self.titles: dict[str, str] = {}  # of the edges' attributes, by id
        self.defaults: dict[str, str] = {}
        self.edge_type = "undirected"
        self.about_edges = False  # whether an edge is open, or the list of the edges' attributes
        self.title = ""

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = self.local[tag]
        if tag == "edge":
            directed = attributes.get("type", self.edge_type).lower() not in ("undirected", "mutual")
            network = self.networks[-1]
            network.ends += attributes["source"], attributes["target"]
            network.directed.append(directed)
            if "weight" in attributes:
                network.values["weight"] += len(network.directed), attributes["weight"]
            self.about_edges = True
        elif tag == "attvalue" and self.about_edges:
            name, network = attributes.get("for") or attributes["id"], self.networks[-1]
            network.values[self.titles.get(name, name)] += len(network.directed), attributes.get("value")
        elif tag == "node":
            self.networks[-1].nodes.append((attributes["id"], {"label": attributes.get("label")}))
        elif tag == "graph":
            self.networks.append(Records(self.file))
            self.edge_type = attributes.get("defaultedgetype", "undirected")
            if attributes.get("mode") == "dynamic":
                self.file.notes.add("The graph changes over time. Read every edge that it ever has.")
        elif tag == "attributes":
            self.about_edges = attributes.get("class") == "edge"
        elif tag == "attribute" and self.about_edges:
            title = attributes.get("title", attributes["id"])
            self.title = self.titles[attributes["id"]] = "weight" if title.lower() == "weight" else title
        elif tag == "default":
            self.text.clear()

    def end(self, tag: str) -> None:
        tag = self.local[tag]
        if tag in ("edge", "attributes"):
            self.about_edges = False
        elif tag == "default" and self.about_edges:
            self.defaults[self.title] = "".join(self.text)
