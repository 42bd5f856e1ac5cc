"""A comparison, for people: a table, in Markdown too, and the HTML report."""

import re
from collections.abc import Mapping, Sequence

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from kerasforecast.core.protocol import Section
from kerasforecast.report.html import render
from kerasforecast.report.tables import cell, score_table
from kerasforecast.search.results import Comparison
from kerasforecast.training.metrics import HIGHER_IS_BETTER

HOPELESS_GAP = 4  # times the gap between the leader and the third
_FURTHER = {"validation": "validation_error", "parameters": "parameters", "seconds": "training_seconds"}


def readable(comparison: Comparison, metrics: Sequence[str] = ()) -> pd.DataFrame:
    """The table with each metric as `mean ± standard deviation`."""
    table = comparison.table.set_index("model")
    rows = {
        name: {
            metric: with_spread(row[f"{metric}_mean"], row[f"{metric}_std"])
            for metric in metrics or comparison.metrics
        }
        | {heading: _blank_or(row[column]) for heading, column in _FURTHER.items()}
        for name, row in table.iterrows()
    }
    return score_table(rows)  # type: ignore[arg-type]


def with_spread(mean: float, spread: float) -> str:
    # Averaging equal values can leave a spread in the last bit.
    return f"{cell(mean)} ± {cell(float(f'{spread:.2g}'))}" if spread > 1e-12 * abs(mean) else cell(mean)


def markdown(table: pd.DataFrame) -> str:
    rows = [[_escaped(cell(value)) for value in row] for row in [table.columns, *table.to_numpy()]]
    rows.insert(1, ["---", *["---:"] * (len(table.columns) - 1)])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)


def markdown_page(comparison: Comparison) -> str:
    return markdown(readable(comparison)) + "".join(f"\n{_escaped(line)}\n" for line in comparison.verdict)


def report(comparison: Comparison, title: str, facts: Mapping[str, object], notes: Sequence[str]) -> str:
    def sections() -> list[Section]:
        about = (
            "Each model's best settings, trained anew for each seed: mean ± standard deviation. The noise is "
            "that between seeds; another test period could rank the models differently."
        )
        found = [Section("Test scores", about, table=readable(comparison)), _seeds(comparison)]
        if len(comparison.trials):
            found.append(_progress(comparison.trials))
        settings = pd.DataFrame(comparison.settings, dtype=object).rename_axis("setting").reset_index()
        found.append(Section("Winning settings", table=settings))
        failed = comparison.trials[comparison.trials["status"] == "failed"]
        if len(failed):
            found.append(Section("Failed trials", table=failed[["model", "trial", "settings", "error"]]))
        return found

    return render(title, comparison.verdict, sections, facts, notes)


def _seeds(comparison: Comparison) -> Section:
    metric, groups = comparison.metrics[0], comparison.scores.groupby("model", sort=False)
    figure = Figure(figsize=(9, 0.8 + 0.28 * len(groups)))
    axes = figure.subplots()
    means = groups[metric].mean()
    best = means.max() if HIGHER_IS_BETTER[metric] else means.min()
    behind = (means - best).abs()
    reach = max(HOPELESS_GAP * behind.nsmallest(3).max(), abs(best) / 4)
    axes.set_yticks(range(len(groups)), list(means.index))
    for place, (name, rows) in enumerate(groups):
        colour = "C0" if name in comparison.settings else "grey"
        if behind[name] > reach:  # drawn, it would squeeze the others into one spot
            side = {"x": 0.99, "ha": "right"} if means[name] > best else {"x": 0.01}
            text, across = f"off the scale, at {cell(means[name])}", axes.get_yaxis_transform()
            axes.text(y=place, s=text, transform=across, va="center", color=colour, **side)
        else:
            axes.plot(rows[metric], [place] * len(rows), "o", color=colour, alpha=0.6)
    axes.set(xlabel=f"test {metric}", ylim=(len(groups) - 0.5, -0.5))
    axes.grid(axis="y", alpha=0.3)
    return Section("Seed by seed", "A dot is one seed. Baselines are grey.", figure)


def _progress(trials: pd.DataFrame) -> Section:
    figure = Figure(figsize=(9, 3))
    axes = figure.subplots()
    for name, rows in trials.groupby("model", sort=False):
        best = rows["validation_error"].cummin().ffill()
        axes.plot(rows["trial"], best, drawstyle="steps-post", marker=".", label=name)
    axes.set(xlabel="trial", ylabel="lowest validation error so far")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    figure.legend(loc="outside right upper")
    stopped = (trials["status"] == "stopped").sum()
    text = f"Trial 1 is the default settings. {stopped} of {len(trials)} trials were stopped early."
    return Section("The search", text, figure)


def _blank_or(value: float) -> str:
    return "" if pd.isna(value) else cell(value)


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", " ".join(text.split()))
