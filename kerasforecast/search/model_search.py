"""One model's way through a comparison: its trials, then its winner over the seeds."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace

from kerasforecast.core.protocol import Settings, TrainingConfig
from kerasforecast.models.spec import Range
from kerasforecast.search import pruning
from kerasforecast.search.budget import Budget
from kerasforecast.search.folder import SearchFolder, digest
from kerasforecast.search.space import Candidate
from kerasforecast.search.trial import Assignment, Outcome

# Failing takes no time, so a budget in minutes alone would never run out.
MOST_FAILURES_IN_A_ROW = 5


@dataclass(frozen=True)
class Trial:
    values: Settings
    outcome: Outcome


class ModelSearch:
    def __init__(
        self, candidate: Candidate, budget: Budget, seeds: Sequence[int], folder: SearchFolder, data_key: str
    ) -> None:
        self.candidate, self.budget, self.seeds = candidate, budget, seeds
        self.folder, self.data_key = folder, data_key
        self.name = candidate.config.model
        self.trials: dict[int, Trial] = {}
        self.runs: dict[int, Outcome] = {}  # the winner's, by seed
        self.under_way: list[Assignment] = []
        self._exhausted = False
        space = {
            name: asdict(each) if isinstance(each, Range) else each for name, each in candidate.space.items()
        }
        key = digest(
            data_key,
            {"plan": candidate.hashed(candidate.config), "space": space},
            budget.method,
            budget.prune,
        )
        self._trials_folder = f"trials/{self.name}-{key}"
        self._load_trials()

    def next(self) -> Assignment | None:
        """More to train, or None if all is done or must wait for what is under way."""
        assignment = self._next_trial()
        if not assignment and all(each.number is None for each in self.under_way):
            assignment = self._next_seed()
        if assignment:
            self.under_way.append(assignment)
        return assignment

    def record(self, assignment: Assignment, outcome: Outcome) -> None:
        if assignment.number is not None:
            trial = Trial(self._values(assignment), outcome)
            self.folder.write(self._trial_file(assignment.number), asdict(trial))
            self.trials[assignment.number] = trial
        else:
            if not outcome.error:
                content = {"plan": assignment.config.to_json(), "outcome": asdict(outcome)}
                self.folder.write(self._run_file(assignment.config), content)
            self.runs[assignment.config.seed] = outcome
        self.under_way.remove(assignment)

    def winner(self) -> Settings | None:
        """The values that validated best, or None if every trial failed."""
        if self.budget.trials == 0:
            return self.candidate.defaults
        scored = [trial for _, trial in sorted(self.trials.items()) if not trial.outcome.error]
        return min(scored, key=lambda trial: trial.outcome.validation_error or 0).values if scored else None

    def config(self, seed: int) -> TrainingConfig:
        return replace(self.candidate.configured(self.winner() or {}), seed=seed)

    def errors(self) -> list[str]:
        outcomes = [*self.runs.values(), *(trial.outcome for trial in self.trials.values())]
        return [outcome.error for outcome in outcomes if outcome.error]

    def _next_trial(self) -> Assignment | None:
        from kerasforecast.search.proposals import propose

        running = {each.number: self._values(each) for each in self.under_way if each.number is not None}
        taken = {*self.trials, *running}
        number = min(set(range(len(taken) + 1)) - taken)
        if self._exhausted or not self._affords(number):
            return None
        finished = [trial for _, trial in sorted(self.trials.items())]
        tried = [(trial.values, trial.outcome.validation_error) for trial in finished]
        tried += [(values, None) for values in running.values()]
        values = propose(self.candidate, tried, number, self.budget.method)
        if values is None:
            self._exhausted = True
            return None
        config = self.candidate.configured(values)
        if number == 0:  # the yardstick for the rest, so it always trains in full
            return Assignment(config, number)
        rivals = [trial.outcome for trial in finished] if self.budget.prune else []
        epochs, seconds = config.settings["epochs"], self._seconds_left()
        if self.budget.method == "hyperband":
            return Assignment(config, number, pruning.hyperband_limits(rivals, number, epochs), seconds)
        grace = math.ceil(config.settings.get("patience", 0) / 2)
        return Assignment(config, number, pruning.cautious_limits(rivals, epochs), seconds, grace)

    def _next_seed(self) -> Assignment | None:
        if self.winner() is None:
            return None
        running = {each.config.seed for each in self.under_way}
        for seed in self.seeds:
            if seed not in self.runs and seed not in running:
                stored = self.folder.read(self._run_file(self.config(seed)))
                if not stored:
                    return Assignment(self.config(seed))
                self.runs[seed] = Outcome(**stored["outcome"])
        return None

    def _affords(self, number: int) -> bool:
        seconds = self._seconds_left()
        has_time = seconds is None or seconds > 0 or number == 0
        if self.budget.trials is not None:
            return has_time and number < self.budget.trials
        latest = list(self.trials.values())[-MOST_FAILURES_IN_A_ROW:]
        return has_time and sum(bool(trial.outcome.error) for trial in latest) < MOST_FAILURES_IN_A_ROW

    def _seconds_left(self) -> float | None:
        spent = sum(trial.outcome.seconds for trial in self.trials.values())
        return None if self.budget.minutes is None else 60 * self.budget.minutes - spent

    def _load_trials(self) -> None:
        files = (self.folder.path / self._trials_folder).glob("[0-9]*.json")
        for number in sorted(int(file.stem) for file in files if file.stem.isdecimal()):
            # With a smaller budget than is stored, the rest would make the models' budgets unequal.
            if self._affords(number) and (stored := self.folder.read(self._trial_file(number))):
                self.trials[number] = Trial(stored["values"], Outcome(**stored["outcome"]))
        if self.winner() is None:
            self.trials.clear()  # when all failed, the cause may have been mended since

    def _values(self, assignment: Assignment) -> Settings:
        return {name: assignment.config.settings[name] for name in self.candidate.space}

    def _trial_file(self, number: int) -> str:
        return f"{self._trials_folder}/{number:04}.json"

    def _run_file(self, config: TrainingConfig) -> str:
        key = digest(self.data_key, self.candidate.hashed(config))
        return f"scores/{self.name}-seed{config.seed}-{key}.json"
