"""What the four studies share: their options, their budget and the files that they write."""

import argparse
import gc
import math
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

import kerasforecast as kf
from kerasforecast.estimators.base import Estimator
from kerasforecast.runs.atomic import write_text
from kerasforecast.runs.run_folder import as_json
from kerasforecast.runs.tables import write_csv
from kerasforecast.search.report import markdown, readable, with_spread
from kerasforecast.search.results import Comparison
from kerasforecast.search.significance import welch_margin

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
gc.set_threshold(100_000)  # as the command line does: tracing makes millions of lasting objects


class Study:
    """`budget` states the study's own economies. `data` maps each option that names real data to its help.

    Data that is not given is left out.
    """

    def __init__(self, name: str, about: str, budget: str = "", **data: str) -> None:
        parser = argparse.ArgumentParser(description=about, formatter_class=argparse.RawTextHelpFormatter)
        for option, text in data.items():
            parser.add_argument(f"--{option.replace('_', '-')}", type=Path, metavar="PATH", help=text)
        parser.add_argument("--trials", type=int, default=6)
        parser.add_argument("--seeds", type=int, default=5)
        parser.add_argument("--workers", type=int, default=1)
        parser.add_argument("--epochs", type=int, help="another cap than the study's")
        parser.add_argument("--out", type=Path, default=Path("runs/tuning"), help="where searches are kept")
        parser.add_argument("--quick", action="store_true", help="only check that the study runs")
        self.args = args = parser.parse_args()
        for option in data:  # or a slip would show only after the simulated data's turn
            if (path := getattr(args, option)) and not path.exists():
                parser.error(f"There is no {path}.")
        self.quick, self.searches = args.quick, args.out / name
        self.results = Path(__file__).parent / "results" / name
        if self.quick:
            args.trials, args.seeds, args.epochs = 1, 1, 1
            self.searches = self.results = args.out / f"{name}-quick"
        cap = f", at most {args.epochs} epochs" if args.epochs else ""
        self.page = [
            f"# {name}",
            f"Budget: {args.trials} trials a search, {args.seeds} seeds{cap}. {budget}".strip(),
        ]
        self.settings: dict[str, Any] = {}
        self.claims: list[tuple[str, ...]] = []

    def tune(self, label: str, estimator: Estimator, data: Any) -> Estimator:
        """The estimator with the settings that won a search of its own model, to share with others."""
        winner = kf.tune(
            self._capped(estimator), data, self.searches / label, **self._options(self.args.trials)
        )
        return replace(estimator, settings={**(estimator.settings or {}), **winner})

    def compare(
        self,
        label: str,
        estimator: Estimator,
        data: Any,
        models: Sequence[str],
        search: bool = False,
        **options: Any,
    ) -> Comparison:
        """Score models, each with a search of its own or all with the estimator's settings."""
        options |= self._options(self.args.trials if search and not self.quick else 0)
        options |= {"models": models, "seeds": self.args.seeds, "save_best": False, "overwrite": True}
        found = kf.compare(self._capped(estimator), data, self.searches / label, **options)
        if len(found.settings) < len(models):
            raise SystemExit("\n".join(found.verdict))
        return found

    def show(self, label: str, title: str, found: Comparison, metrics: Sequence[str], **beside: Any) -> None:
        """`beside` maps the heading of a further column to its values, by model."""
        # Times depend on what else the machine was doing, so they stay in the search's folder.
        write_csv(self.results / f"{label}.csv", found.table.drop(columns="training_seconds"))
        self.settings[label] = found.settings
        table = readable(found, metrics).drop(columns="seconds")
        self.table(
            title, table.assign(**{heading: table["model"].map(values) for heading, values in beside.items()})
        )

    def other_reading(
        self,
        label: str,
        estimator: Estimator,
        data: Any,
        found: Comparison,
        metric: str,
        models: Sequence[str],
        setting: str,
        readings: tuple[Any, Any],
    ) -> pd.DataFrame:
        """The scores of `found`, with each of `models` in the one of two `readings` that validates better."""
        scores, rows = found.scores, []
        for model in models[-1:] if self.quick else models:
            settings = found.settings[model]
            (other,) = set(readings) - {settings[setting]}
            again = self.compare(
                label, replace(estimator, settings=settings | {setting: other}), data, [model]
            )
            both = {settings[setting]: found, other: again}
            lines = {
                value: each.table.set_index("model").to_dict("index")[model] for value, each in both.items()
            }
            chosen = min(lines, key=lambda value: lines[value]["validation_error"])
            for value in readings:
                tested = with_spread(lines[value][f"{metric}_mean"], lines[value][f"{metric}_std"])
                rows.append(
                    (model, str(value), lines[value]["validation_error"], tested, "yes" * (value == chosen))
                )
            kept = both[chosen].scores
            scores = pd.concat([scores[scores["model"] != model], kept[kept["model"] == model]])
        headings = ["model", setting, "validation error", f"test {metric}", "chosen"]
        self.table(f"{label}: the paper's other reading", pd.DataFrame(rows, columns=headings))
        return scores

    def table(self, title: str, table: pd.DataFrame) -> None:
        self.page += [f"## {title}", markdown(table).strip()]

    def claim(self, data: str, scores: pd.DataFrame, metric: str, better: str, worse: str) -> None:
        """Test the paper's finding that one model beats another."""
        lead = welch_margin(scores, metric, better, worse)
        answer = "within noise" if not lead.is_real else "held" if lead.lead > 0 else "did not hold"
        if math.isnan(lead.noise):
            answer = "needs more seeds"
        self.claims.append(
            (f"{better} beats {worse}", data, metric, with_spread(lead.lead, lead.noise), answer)
        )

    def finish(self) -> None:
        headings = ["claim", "data", "metric", "lead, with its 95% interval over seeds", "result"]
        self.table("The paper's findings", pd.DataFrame(self.claims, columns=headings))
        write_text(self.results / "settings.json", as_json(self.settings) + "\n")
        write_text(self.results / "tables.md", "\n\n".join(self.page) + "\n")
        print(f"Results: {self.results / 'tables.md'}")

    def _capped(self, estimator: Estimator) -> Estimator:
        return replace(estimator, epochs=self.args.epochs or estimator.epochs)

    def _options(self, trials: int) -> dict[str, Any]:
        return {"trials": trials, "workers": self.args.workers, "progress": True}
