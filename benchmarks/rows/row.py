"""What is compared with what, and the target for each."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from benchmarks.datasets import SEEDS
from benchmarks.jobs import Job

Figure = tuple[Sequence[Job], str]  # one of these jobs' results: the mean of seeds, or the median of laps


@dataclass(frozen=True)
class Row:
    """The target is a figure of our own to `reach`, or a `lead` over the best peer, as a ratio."""

    title: str
    ours: Figure
    peers: dict[str, Figure] = field(default_factory=dict)
    reach: float | None = None
    lead: float | None = None
    higher_is_better: bool = False
    beside: dict[str, Figure] = field(default_factory=dict)  # shown, but no peer

    def with_repeats(self, most: int) -> Row:
        """This row on no more than `most` seeds or laps."""
        peers, beside = (
            {label: (jobs[:most], name) for label, (jobs, name) in figures.items()}
            for figures in (self.peers, self.beside)
        )
        return replace(self, ours=(self.ours[0][:most], self.ours[1]), peers=peers, beside=beside)

    def jobs(self) -> list[Job]:
        return [job for jobs, _ in (self.ours, *self.peers.values(), *self.beside.values()) for job in jobs]


def seeded(function: str, *arguments: object, timed: int = 0) -> list[Job]:
    """The first `timed` seeds are also timed."""
    return [Job(function, (*arguments, seed), seed < timed) for seed in range(SEEDS)]


def once_timed(function: str, *arguments: object) -> list[Job]:
    return [Job(function, arguments, timed=True)]


def laps(function: str, *arguments: object) -> list[Job]:
    """A short timing is taken three times, as one slow spell of the machine can double it."""
    return [Job(function, arguments, timed=True, lap=lap) for lap in range(3)]


def own(jobs: Sequence[Job], *names: str) -> dict[str, Figure]:
    return {name: (jobs, name) for name in names}
