"""A model as a `keras_tuner.HyperModel`, for a tuner of the user's own."""

import math
from collections.abc import Sequence
from typing import Any

import keras
import keras_tuner

from kerasforecast.core.protocol import Data, FitOptions, Task
from kerasforecast.layers.precision import full_precision
from kerasforecast.search.pruning_callback import PruningCallback
from kerasforecast.search.space import Candidate


class TaskHyperModel(keras_tuner.HyperModel):
    """Holds its data, so `tuner.search()` takes none.

    The objective is "val_loss", which here is the validation error that `compare` ranks by: the training
    loss may change scale from one trial to the next. `settings(hp)` gives what to pass to an estimator.
    """

    def __init__(self, task: Task, data: Data, candidate: Candidate) -> None:
        super().__init__(name=candidate.config.model)
        self.task, self.data, self.candidate = task, data, candidate

    def settings(self, hp: keras_tuner.HyperParameters) -> dict[str, Any]:
        return self.candidate.configured(self.candidate.draw(hp)).settings

    @full_precision()
    def build(self, hp: keras_tuner.HyperParameters) -> keras.Model:
        self._job = self.task.job(self.data, self.candidate.configured(self.candidate.draw(hp)))
        return self._job.trainer

    @full_precision()
    def fit(
        self,
        hp: keras_tuner.HyperParameters,
        model: keras.Model,
        callbacks: Sequence[keras.callbacks.Callback] = (),
        epochs: int | None = None,
        initial_epoch: int = 0,
        verbose: Any = None,
    ) -> dict[str, float]:
        """Train the model that was built last. `epochs` can shorten the estimator's, not lengthen them."""
        last_epoch = PruningCallback({} if epochs is None else {epochs - initial_epoch: -math.inf})
        self._job.fit(FitOptions([*callbacks, last_epoch]))
        return {"val_loss": float(self._job.validation_error())}
