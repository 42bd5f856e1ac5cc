"""Which quantiles a forecast has, and what they are called."""

from collections.abc import Iterable
from dataclasses import dataclass

MEAN = "forecast"


@dataclass(frozen=True)
class Quantiles:
    """Levels between 0 and 1, in rising order. The outermost two make the band."""

    levels: tuple[float, ...]

    def including(self, further: Iterable[float]) -> Quantiles:
        """These and the user's `further` levels, for a forecast table. Scores keep to the usual band."""
        by_name = {quantile_name(level): float(level) for level in (*further, *self.levels)}
        return Quantiles(tuple(sorted(by_name.values())))

    @property
    def names(self) -> list[str]:
        return [quantile_name(level) for level in self.levels]

    @property
    def outputs(self) -> list[str]:
        """A forecast's columns, and a model's outputs."""
        return [MEAN, *self.names]

    @property
    def low(self) -> str:
        return self.names[0]

    @property
    def high(self) -> str:
        return self.names[-1]

    @property
    def band(self) -> str:
        return f"{self.low}-{self.high}"

    @property
    def share(self) -> float:
        """How much of the actual values the band is meant to hold."""
        return self.levels[-1] - self.levels[0]

    @property
    def meanings(self) -> dict[str, str]:
        """Each output in words."""
        cases = {self.low: " (the low case)", self.high: " (the high case)"}
        return {MEAN: "mean"} | {
            name: "median" if name == MEDIAN else f"{name[1:]}% quantile{cases.get(name, '')}"
            for name in self.names
        }


def quantile_name(level: float) -> str:
    return f"p{100 * level:.10g}"


MEDIAN = quantile_name(0.5)
QUANTILES = Quantiles((0.1, 0.5, 0.9))  # those of every forecast
