"""Reading XML as a stream. Entities are refused, so a file can neither swell nor bring in another."""

from typing import Any
from xml.parsers import expat

from kerasforecast.errors import InputError
from kerasforecast.io.graphs.files import GraphFile
from kerasforecast.io.graphs.formats.records import Records


class _LocalNames(dict[str, str]):
    def __missing__(self, tag: str) -> str:
        self[tag] = tag.rpartition(":")[2]
        return self[tag]


class MarkupReader:
    """A format's reader has `start` and `end`, which are called with each tag, and gathers `networks`."""

    kind = "XML"

    def __init__(self, file: GraphFile) -> None:
        self.file = file
        self.networks: list[Records] = []
        self.local = _LocalNames()  # a tag without its prefix
        self.text: list[str] = []  # since it was last cleared

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        raise NotImplementedError

    def end(self, tag: str) -> None:
        raise NotImplementedError

    def parse(self) -> None:
        parser = expat.ParserCreate()
        parser.specified_attributes = True  # or a default in a DTD would be repeated for each element
        parser.StartElementHandler, parser.EndElementHandler = self.start, self.end
        parser.buffer_text, parser.CharacterDataHandler = True, self.text.append
        parser.EntityDeclHandler = parser.SkippedEntityHandler = self._refuse_entity
        try:
            for number, block in enumerate(self.file.blocks()):
                parser.Parse(block if number else block.lstrip(), False)
                del self.text[:-100]
                for network in self.networks[-1:]:
                    network.settle()
            parser.Parse("", True)
            return
        except expat.ExpatError as error:
            cause = expat.ErrorString(error.code)
        except KeyError as error:
            cause = f"an element has no {error}"
        except IndexError:
            cause = "an element lies outside any graph"
        raise InputError(
            f"{self.file.name} cannot be read as {self.kind}: {cause}, on line {parser.CurrentLineNumber}."
        )

    def _refuse_entity(self, name: str, *_: Any) -> None:
        raise InputError(
            f"{self.file.name} has the XML entity {name[:40]!r}, which is not safe to expand. "
            "Write its text in its place."
        )
