"""GraphML. Graphs within nodes, such as yEd's groups, are part of the graph around them."""

from kerasforecast.errors import InputError
from kerasforecast.io.graphs.files import GraphFile
from kerasforecast.io.graphs.formats.markup import MarkupReader
from kerasforecast.io.graphs.formats.records import Records, chosen
from kerasforecast.io.graphs.graph import Listing

_DRAWN = "drawn label"
_ID_NAMES = ("name", _DRAWN, "id")


def read_graphml(file: GraphFile) -> Listing:
    reader = _GraphML(file)
    reader.parse()
    return chosen(reader.networks, file, reader.kind).listing(_ID_NAMES, reader.defaults)


class _GraphML(MarkupReader):
    """A data element belongs to the node or edge that was opened last: it comes before any nested graph."""

    kind = "GraphML"

    def __init__(self, file: GraphFile) -> None:
        super().__init__(file)
        self.titles: dict[str, str] = {}  # by key
        self.defaults: dict[str, str] = {}  # of the edges' values
        self.directed: list[bool] = []  # the default of each graph that is open
        self.owner = ""  # "node" or "edge", if one of those is open, or "key" for one of the edges' keys
        self.title = ""  # of the latest data or key
        self.depth = 0  # within a data element, which counts as 1
        self.in_label = False

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        tag = self.local[tag]
        if self.depth:
            self.depth += 1
            self._end_label()
            self.in_label = tag in ("NodeLabel", "Label.Text")
            if tag == "Label":
                self._drawn(attributes.get("Text", ""))
        elif tag == "edge":
            directed = self.directed[-1]
            if "directed" in attributes:
                directed = attributes["directed"].lower() in ("true", "1")
            network = self.networks[-1]
            network.ends += attributes["source"], attributes["target"]
            network.directed.append(directed)
            self.owner = tag
        elif tag in ("data", "default"):
            self.title, self.depth = attributes.get("key", self.title), 1
            self.text.clear()
        elif tag == "node":
            self.networks[-1].nodes.append((attributes["id"], {}))
            self.owner = tag
        elif tag == "graph":
            if not self.directed:
                self.networks.append(Records(self.file, attributes.get("id", "")))
            said = attributes.get("edgedefault")
            self.directed.append(said.lower() != "undirected" if said else all(self.directed[-1:]))
            self.owner = ""
        elif tag == "key":
            self.title = attributes["id"]
            self.titles[self.title] = attributes.get("attr.name", self.title)
            self.owner = tag if attributes.get("for", "all") in ("edge", "all") else ""
        elif tag == "hyperedge":
            raise InputError(f"{self.file.name} has hyperedges. List each as edges between pairs of nodes.")

    def end(self, tag: str) -> None:
        if not self.depth:
            tag = self.local[tag]
            if tag == self.owner:
                self.owner = ""
            elif tag == "graph":
                self.directed.pop()
            return
        self.depth -= 1
        if self.depth:
            self._end_label()
            return
        title, text = self.titles.get(self.title, self.title), "".join(self.text)
        if self.owner == "edge":
            network = self.networks[-1]
            network.values[title] += len(network.directed), text
        elif self.owner == "node" and title in _ID_NAMES:
            self.networks[-1].nodes[-1][1][title] = text
        elif self.owner == "key":
            self.defaults[title] = text

    def _end_label(self) -> None:
        """A label's text ends at the next tag, which may open the settings of how it is drawn."""
        if self.in_label:
            self._drawn("".join(self.text))
        self.in_label = False
        self.text.clear()

    def _drawn(self, text: str) -> None:
        """The first label that yEd draws on a node."""
        if self.owner == "node" and text.strip():
            self.networks[-1].nodes[-1][1].setdefault(_DRAWN, " ".join(text.split()))
