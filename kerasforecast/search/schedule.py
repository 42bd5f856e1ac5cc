"""The order in which a comparison's trainings are handed out."""

from collections import Counter
from collections.abc import Callable, Sequence

from kerasforecast.core.protocol import Data, Task
from kerasforecast.search import trial
from kerasforecast.search.model_search import ModelSearch
from kerasforecast.search.trial import Assignment, Outcome

MOST_ATTEMPTS = 3


class Schedule:
    def __init__(self, searches: Sequence[ModelSearch], say: Callable[[str], None]) -> None:
        self.searches = {model_search.name: model_search for model_search in searches}
        self.say = say
        self._returned: list[Assignment] = []
        self._losses: Counter[str] = Counter()
        if kept := sum(len(model_search.trials) for model_search in searches):
            say(f"Keeping {kept} finished trials.")

    def next(self) -> Assignment | None:
        """None while there is nothing to do but wait. Once nothing is `under_way` either, all is done."""
        if self._returned:
            return self._returned.pop()
        # The models take turns, so that parallel workers' trials have finished ones to be measured against.
        in_turn = sorted(self.searches.values(), key=lambda each: len(each.trials) + len(each.under_way))
        return next(filter(None, (model_search.next() for model_search in in_turn)), None)

    def has_work(self) -> bool:
        if assignment := self.next():
            self._returned.append(assignment)
        return self.under_way

    @property
    def under_way(self) -> bool:
        return any(model_search.under_way for model_search in self.searches.values())

    def record(self, assignment: Assignment, outcome: Outcome) -> None:
        self.searches[assignment.config.model].record(assignment, outcome)
        if outcome.error:
            self.say(f"{_title(assignment)} failed: {outcome.error}")
        else:
            ending = "stopped after" if outcome.stopped else "in"
            self.say(
                f"{_title(assignment)}: validation error {outcome.validation_error:.4g}, "
                f"{ending} {len(outcome.curve)} epochs ({outcome.seconds:.0f} s)"
            )

    def take_back(self, assignment: Assignment) -> None:
        """Its worker was lost. Try again, unless it seems to be what kills them."""
        title = _title(assignment)
        self._losses[title] += 1
        if self._losses[title] < MOST_ATTEMPTS:
            self.say(f"{title}: its worker was lost, so it will be trained again.")
            self._returned.append(assignment)
        else:
            error = (
                f"{MOST_ATTEMPTS} workers died while training this. It may need more memory than they have."
            )
            self.record(assignment, Outcome(error=error))

    def run_here(self, task: Task, data: Data) -> None:
        while assignment := self.next():
            self.record(assignment, trial.run(task, data, assignment))


def _title(assignment: Assignment) -> str:
    config, number = assignment.config, assignment.number
    return f"{config.model}, seed {config.seed}" if number is None else f"{config.model}, trial {number + 1}"
