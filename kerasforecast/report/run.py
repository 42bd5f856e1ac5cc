"""The report on a trained model or a backtest: the parts that all tasks share, around the task's own."""

from collections.abc import Mapping, Sequence

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from kerasforecast.core.history import best_epoch
from kerasforecast.core.protocol import Evaluation, History, Section
from kerasforecast.report.html import render
from kerasforecast.report.tables import score_table


def run_report(
    title: str, evaluation: Evaluation, history: History, facts: Mapping[str, object], notes: Sequence[str]
) -> str:
    def sections() -> list[Section]:
        scores = (
            [Section("Beside the baselines", table=score_table(evaluation.scores))]
            if evaluation.scores
            else []
        )
        return [*scores, *evaluation.sections(), *([_learning_curve(history)] if history else [])]

    return render(title, evaluation.verdict, sections, facts, notes)


def _learning_curve(history: History) -> Section:
    figure = Figure(figsize=(9, 2.6))
    axes = figure.subplots()
    for name, label in (("loss", "training"), ("val_loss", "validation")):
        if name in history:
            axes.plot(range(1, len(history[name]) + 1), history[name], marker=".", label=label)
    axes.axvline(best_epoch(history), color="grey", linestyle=":", label="weights kept")
    losses = [*history["loss"], *history.get("val_loss", [])]
    axes.set(xlabel="epoch", ylabel="loss", yscale="log" if max(losses) > 20 * min(losses) > 0 else "linear")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.legend()
    return Section("Learning curve", "The loss is on scaled values, not in your units.", figure)
