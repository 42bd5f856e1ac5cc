from dataclasses import dataclass

from kerasforecast.core.options import check_number
from kerasforecast.errors import InputError

METHODS = ("guided", "random", "bayesian", "hyperband")
USUAL_TRIALS = 10


@dataclass
class Budget:
    """What each model's search may spend, and how. It ends at whichever limit comes first."""

    trials: int | None = None
    minutes: float | None = None  # of training, added up over workers
    method: str = "guided"
    prune: bool = True

    def __post_init__(self) -> None:
        if self.trials is None and self.minutes is None:
            self.trials = USUAL_TRIALS
        if self.trials is not None:
            check_number("trials", self.trials, low=0)
        if self.minutes is not None and not 0 < self.minutes < float("inf"):
            raise InputError(f"The budget must be more than 0 minutes, not {self.minutes}.")
        if self.method not in METHODS:
            raise InputError(f"There is no search method {self.method!r}. Choose from: {', '.join(METHODS)}.")
        if self.method == "hyperband" and not self.prune:
            raise InputError("Hyperband works by stopping poor trials. Leave that on, or use another method.")

    def __str__(self) -> str:
        if self.trials == 0:
            return "no search"
        limits = [
            f"{size:g} {unit}" for size, unit in ((self.trials, "trials"), (self.minutes, "minutes")) if size
        ]
        return f"{' or '.join(limits)} of {self.method} search for each model"
