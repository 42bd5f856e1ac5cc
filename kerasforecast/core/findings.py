"""What checks on new data found. A warning, a `status` column and a report's notes are views of it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from kerasforecast.errors import warn

OK = "ok"


@dataclass(frozen=True)
class Finding:
    """One reason to doubt a result."""

    kind: str  # a short name, such as "out_of_range"
    text: str  # the finding as a sentence
    column: str | None = None
    value: float | None = None
    series: Sequence[str] = ()  # the series, wells or graphs that it concerns; none means all


def statuses(findings: Iterable[Finding], series: Sequence[str]) -> list[str]:
    """For each of `series`, the kinds of finding that concern it, or "ok"."""
    kinds: dict[str, dict[str, None]] = {name: {} for name in series}
    for finding in findings:
        for name in finding.series or kinds:
            kinds.get(name, {})[finding.kind] = None
    return [" ".join(kinds[name]) or OK for name in series]


def warn_of(findings: Iterable[Finding]) -> None:
    for finding in findings:
        warn(finding.text)
