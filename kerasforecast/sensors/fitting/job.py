"""Training one sensor model on one split."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property
from typing import Any

import keras
import numpy as np
from keras import ops

from kerasforecast.core.arrays import joined
from kerasforecast.core.protocol import Arrays, Evaluation, FitOptions, History, TrainedModel, TrainingConfig
from kerasforecast.sensors.assembly.model import assemble
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.fitting.calibration import calibrate_band, network_reach, network_share
from kerasforecast.sensors.fitting.dataset import WindowDataset
from kerasforecast.sensors.fitting.front import Choices, FittedFront
from kerasforecast.sensors.inputs.origins import subsample
from kerasforecast.sensors.inputs.schema import InputSchema, make_schema
from kerasforecast.sensors.inputs.split import Split, everything, split
from kerasforecast.sensors.inputs.windows import Windows
from kerasforecast.sensors.predictor import SensorPredictor
from kerasforecast.sensors.recipes import DEFAULT
from kerasforecast.sensors.scoring.evaluate import evaluate
from kerasforecast.training import loop
from kerasforecast.training.losses import pinball
from kerasforecast.training.runner import Runner, probe

MOST_VALIDATION_WINDOWS = 4_096
FEWEST_EPOCH_STEPS = 20


class SensorJob:
    def __init__(self, data: Readings, plan: TrainingConfig, scored: "SensorJob | None" = None) -> None:
        """Given the job that was `scored`, this one trains on all rows and reuses that one's choices."""
        keras.utils.set_random_seed(plan.seed)
        self.data, self.plan, settings = data, plan, plan.settings
        self.split: Split = (
            everything(data, scored.split.lookback) if scored else split(data, plan.recipe, plan.test_size)
        )
        self.choices: Choices = scored.choices if scored else Choices()
        by_series = bool(scored.schema.series) if scored else None
        self.schema: InputSchema = make_schema(data, self.split, settings["calendar"], by_series)
        self.windows = Windows(data, self.schema)
        self.validation = subsample(self.split.validation, MOST_VALIDATION_WINDOWS)
        self.front = FittedFront(self.windows, self.split, settings, self.choices)
        parts = assemble(self.front, plan)
        self.model, self.trainer, self.band = parts.model, parts.trainer, parts.band
        self.dataset = WindowDataset(self.windows, parts.front, list(self.trainer.input))

        unit = np.ones(self.front.actual.shape[1:], "float32")
        if self.front.features.guarded:
            sample = self.windows.map(self.dataset.run, subsample(self.split.train, 2_048))
            unit = _typical(sample["actual"] - sample["base"])
        self.band.unit.assign(unit)
        self.steps = self._epoch_steps()
        loss = _loss(unit, settings["huber"], settings["learned_band"])
        # The average spans an epoch at most, or it would lag far behind on small data.
        averaging = min(settings["averaging"], 1 - 1 / self.steps)
        # Made here, not by Keras in the first step, which would then be traced twice.
        metrics = [keras.metrics.MeanMetricWrapper(_squared_error, name="error")]
        loop.compile_trainer(
            self.trainer,
            replace(plan, settings={**settings, "averaging": averaging}),
            loss,
            self.steps,
            metrics=metrics,
        )

    def fit(self, control: FitOptions, epochs: int | None = None) -> History:
        settings = self.plan.settings
        return loop.fit(
            self.trainer,
            self.dataset.shuffled(self.split.train, settings["batch_size"], self.plan.seed),
            self.dataset.in_order(self.validation) if len(self.validation) else None,
            steps=self.steps,
            epochs=epochs or settings["epochs"],
            patience=settings["patience"],
            control=control,
            snapshot=self.snapshot,
        )

    def snapshot(self) -> keras.Model:
        return self.model

    def finish(self) -> TrainedModel[SensorPredictor]:
        found, band = self._validated, self.band
        for name in ("share", "reach"):
            if name in found:
                getattr(band, name).assign(np.broadcast_to(found[name], band.unit.shape))
        calibrate_band(band, found["errors"])
        self.front.learn_from_validation()
        return self._trained()

    def validation_error(self) -> float:
        """RMSE, with each target in units of its spread in training."""
        error = self._validated["errors"][..., 0] * self._validated["scale"]
        spread = np.nanstd(self.windows.targets[self.split.training_rows], axis=0)
        return float(np.sqrt(np.nanmean((error / np.where(spread > 0, spread, 1)) ** 2)))

    def evaluate(self, trained: TrainedModel[SensorPredictor]) -> Evaluation:
        return evaluate(trained, self.windows, self.split.test, self._linear_baseline())

    def refit(
        self, trained: TrainedModel[SensorPredictor], epochs: int, control: FitOptions
    ) -> TrainedModel[SensorPredictor]:
        again = SensorJob(self.data, self.plan, scored=self)
        again.fit(control, epochs)
        for name in ("share", "reach", "shift", "below", "above"):
            getattr(again.band, name).assign(getattr(self.band, name))
        return again._trained()

    def example(self, trained: TrainedModel[SensorPredictor]) -> Arrays:
        return Windows(self.data, self.schema).request(self.validation[[0, -1]])

    @cached_property
    def _validated(self) -> Arrays:
        """The "errors" on validation data and their "scale", given the network's "reach" and "share"."""
        network, parts = probe(self.trainer.input, {"errors": self.trainer.output}), []
        for batch in self.windows.each_batch(self.dataset.run, self.validation):
            parts.append({"base": batch["actual"] - batch["base"], "scale": batch["scale"], **network(batch)})
        found = joined(parts)
        if self.front.features.guarded:
            base, unit = found["base"], self.band.unit.numpy()
            corrections = base - found["errors"][..., 0]
            found["reach"] = reach = network_reach(corrections / unit)
            allowed = corrections.clip(-reach * unit, reach * unit)
            found["share"] = network_share(base, base - allowed)
            found["errors"] += (corrections - found["share"] * allowed)[..., None]
        return found

    def _trained(self) -> TrainedModel[SensorPredictor]:
        last = np.concatenate([self.split.train, self.split.validation]) + self.schema.horizon
        dated = self.schema.clock.seconds is not None
        until = int(self.schema.wall_seconds(self.data.times[last]).max()) if dated else None
        schema = replace(
            self.schema, model=self.plan.model, pooling=self.plan.settings["pooling"], seen_until=until
        )
        model = self.model
        return TrainedModel(SensorPredictor(schema, Runner(model)), lambda: model)

    def _epoch_steps(self) -> int:
        """A pass over the windows, unless `epoch_steps` caps it; then small data gets a few passes."""
        settings = self.plan.settings
        a_pass = math.ceil(len(self.split.train) / settings["batch_size"])
        return min(max(a_pass, FEWEST_EPOCH_STEPS), settings["epoch_steps"]) or a_pass

    def _linear_baseline(self) -> np.ndarray | None:
        """For a model without a linear path, the test forecasts of the default recipe's."""
        if self.plan.settings["linear_path"] or not len(self.split.test):
            return None
        windows = Windows(self.data, make_schema(self.data, self.split, calendar=True))
        linear = FittedFront(windows, self.split, DEFAULT, Choices())
        linear.learn_from_validation()
        forecast = probe(linear.features.inputs, {"forecast": linear.features.unscale_targets(linear.base)})
        return windows.map(forecast, self.split.test)["forecast"]


def _squared_error(measured: Any, errors: Any) -> Any:
    """Logged as `val_error`. A search compares trials by it, as the loss's scale moves with the settings."""
    return ops.mean(ops.square(ops.where(measured > 0, errors[..., 0], 0.0)), (1, 2))


def _typical(errors: np.ndarray) -> np.ndarray:
    """The root mean square by step and target, and never 0."""
    count = np.isfinite(errors).sum(0)
    size = np.sqrt(np.nansum(errors**2, 0) / np.maximum(count, 1))
    return np.where(count > 0, np.maximum(size, 1e-4), 1).astype("float32")


def _loss(unit: np.ndarray, huber: float, learned_band: bool) -> Callable[[Any, Any], Any]:
    """Squared error, plus the quantile loss if the band is learned. Blank targets count for nothing.

    Beyond `huber` typical errors, if that is set, the square carries on as a straight line.
    """
    size = np.sqrt(np.mean(unit**2, axis=0))[:, None]

    def loss(measured: Any, errors: Any) -> Any:
        errors = ops.where(measured[..., None] > 0, errors, 0.0) / size
        miss = ops.abs(errors[..., 0])
        within = ops.minimum(miss, huber) if huber else miss
        each = within * (2 * miss - within)
        if learned_band:
            each += pinball(ops.zeros_like(each), -errors[..., 1:])
        return ops.sum(each, (1, 2)) / ops.maximum(ops.mean(ops.sum(measured, (1, 2))), 1e-6)

    return loss
