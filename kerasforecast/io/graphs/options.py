"""How a graph is to be read."""

from dataclasses import dataclass

from kerasforecast.core.options import Format, Names, option


@dataclass(kw_only=True)
class GraphOptions(Format):
    network: Names | None = option(
        None, "Which network to read, if a file holds several.", many=True, metavar="NAME", at_predict=True
    )
    source: str | None = option(None, "The column of edges' sources.", metavar="COL", at_predict=True)
    target: str | None = option(None, "The column of edges' targets.", metavar="COL", at_predict=True)
    weight: str | None = option(
        None, "The column of edges' weights, or none.", metavar="COL", at_predict=True
    )
    probability: str | None = option(
        None, "The column of edges' chances of passing something on, or none.", metavar="COL", at_predict=True
    )
    # None, not False, so that the command line offers --no-reverse for a model that was trained with it.
    reverse: bool | None = option(None, "Turn edges round, as for 'follows'.", kind=bool, at_predict=True)
    undirected: bool | None = option(None, "Whether edges run both ways.", kind=bool, at_predict=True)
