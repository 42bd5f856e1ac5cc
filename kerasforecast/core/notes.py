"""What a reader did to a file, in words."""

from collections.abc import Iterable, Iterator

from kerasforecast.errors import worded


class Notes:
    """Sentences, each once, in the order in which they came.

    A routine note tells how a file was laid out: worth a line when training, but no warning when predicting.
    """

    def __init__(self, *others: Notes) -> None:
        self._routine: dict[str, bool] = {}
        for other in others:
            self.extend(other)

    def add(self, text: str, routine: bool = False) -> None:
        self._routine.setdefault(worded(text), routine)

    def extend(self, other: Iterable[str], prefix: str = "") -> None:
        for text in other:
            self.add(prefix + text, isinstance(other, Notes) and other._routine[text])

    def remove(self, text: str) -> None:
        del self._routine[text]

    @property
    def unusual(self) -> list[str]:
        return [text for text, routine in self._routine.items() if not routine]

    def __getitem__(self, place: int) -> str:
        return list(self)[place]

    def __iter__(self) -> Iterator[str]:
        return iter(self._routine)

    def __len__(self) -> int:
        return len(self._routine)

    def __repr__(self) -> str:
        return f"Notes({list(self)})"
