"""Results as Markdown."""

from collections.abc import Callable, Iterable, Sequence
from statistics import fmean, median

import pandas as pd

from benchmarks.jobs import Job
from benchmarks.rows.row import Figure, Row
from kerasforecast.search.report import markdown

Results = Callable[[Job], dict[str, float]]


def compared(rows: Iterable[Row], result: Results) -> str:
    table = pd.DataFrame([line(row, result) for row in rows])
    return markdown(table.loc[:, (table != "").any()])


def line(row: Row, result: Results) -> dict[str, str]:
    def value(figure: Figure) -> float:
        jobs, name = figure
        values = [result(job)[name] for job in jobs]
        return median(values) if jobs[-1].lap else fmean(values)

    def listed(figures: dict[str, Figure]) -> str:
        return "; ".join(f"{label} {_number(value(figure))}" for label, figure in figures.items())

    ours, peers, ratio, target = value(row.ours), list(map(value, row.peers.values())), None, ""
    if peers:
        ratio = ours / max(peers) if row.higher_is_better else min(peers) / ours
    if row.reach is not None:
        met = ours >= row.reach if row.higher_is_better else ours <= row.reach
        target = f"{row.reach:,g}: {'met' if met else 'missed'}"
    elif row.lead and ratio:
        target = f"{row.lead:.3g}x: {'met' if ratio >= row.lead else 'missed'}"
    return {
        "measure": row.title,
        "ours": _number(ours),
        "peers": listed(row.peers),
        "lead": "" if ratio is None else f"{ratio:.2f}x",
        "target": target,
        "beside": listed(row.beside),
    }


def by_operation(jobs: Sequence[Job], result: Results) -> str:
    """A row for each task and operation, and a column for each interface and size, in the jobs' order."""
    cells: dict[tuple[object, str], dict[str, list[str]]] = {}
    for job in jobs:
        interface = job.function.rpartition(".")[2].replace("_", " ")
        for name, value in result(job).items():
            if name not in ("wall", "gib"):
                row = cells.setdefault((job.arguments[0], name), {})
                row.setdefault(interface, []).append(f"{value:.3g}")
    rows = [
        {"task": task, "operation": name, **{label: " → ".join(each) for label, each in row.items()}}
        for (task, name), row in cells.items()
    ]
    order = list(dict.fromkeys(job.arguments[0] for job in jobs))
    return markdown(pd.DataFrame(sorted(rows, key=lambda row: order.index(row["task"]))).fillna(""))


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"
