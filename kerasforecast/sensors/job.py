"""Training one sensor model on one split."""

import math
from collections.abc import Callable
from typing import Any

import keras
import numpy as np
from keras import ops

from kerasforecast.sensors import feed
from kerasforecast.sensors.calibration import calibrate_band, network_share
from kerasforecast.sensors.evaluation import evaluate
from kerasforecast.sensors.forecaster import Choices, Forecaster
from kerasforecast.sensors.layout import Layout, make_layout
from kerasforecast.sensors.probe import over, probe
from kerasforecast.sensors.readings import Readings
from kerasforecast.sensors.recipes import DEFAULT
from kerasforecast.sensors.rows import evenly
from kerasforecast.sensors.split import Split, everything, split
from kerasforecast.sensors.trained import TrainedSensors
from kerasforecast.sensors.windows import Windows
from kerasforecast.training import loop
from kerasforecast.training.protocol import Arrays, Control, Evaluation, History, Plan
from kerasforecast.training.quantiles import pinball

MOST_VALIDATION_WINDOWS = 4_096
FEWEST_EPOCH_STEPS = 20


class SensorJob:
    def __init__(self, data: Readings, plan: Plan, scored: "SensorJob | None" = None) -> None:
        """Given the job that was `scored`, this one trains on all rows and reuses that one's choices."""
        keras.utils.set_random_seed(plan.seed)
        self.data, self.plan, settings = data, plan, plan.settings
        self.split: Split = (
            everything(data, scored.split.lookback) if scored else split(data, plan.recipe, plan.test_size)
        )
        self.choices: Choices = scored.choices if scored else Choices()
        by_series = bool(scored.layout.series) if scored else None
        self.layout: Layout = make_layout(data, self.split, settings["calendar"], by_series)
        self.windows = Windows(data, self.layout)
        self.validation = evenly(self.split.validation, MOST_VALIDATION_WINDOWS)
        self.forecaster = Forecaster(self.windows, self.split, settings, self.choices)

        unit = np.ones(self.forecaster.actual.shape[1:], "float32")
        if self.forecaster.features.guarded:
            unit = _typical(self.forecaster.base_errors(self.windows, evenly(self.split.train, 2_048)))
        self.model, self.trainer = self.forecaster.add_network(plan.model, unit)
        self.steps = self._epoch_steps()
        loss = _loss(unit, settings["learned_band"])
        # The average spans an epoch at most, or it would lag far behind on small data.
        averaging = min(settings["averaging"], 1 - 1 / self.steps)
        # Made here, not by Keras in the first step, which would then be traced twice.
        metrics = [keras.metrics.MeanMetricWrapper(_squared_error, name="error")]
        loop.compile_trainer(
            self.trainer, {**settings, "averaging": averaging}, loss, self.steps, metrics=metrics
        )

    def fit(self, control: Control, epochs: int | None = None) -> History:
        settings, codes = self.plan.settings, self.forecaster.label_codes()
        return loop.fit(
            self.trainer,
            feed.shuffled(self.windows, self.split.train, codes, settings["batch_size"], self.plan.seed),
            feed.in_order(self.windows, self.validation, codes) if len(self.validation) else None,
            steps=self.steps,
            epochs=epochs or settings["epochs"],
            patience=settings["patience"],
            control=control,
        )

    def finish(self) -> TrainedSensors:
        forecaster, band = self.forecaster, self.forecaster.band
        errors = {"all": forecaster.errors, "base": forecaster.scaled_actual - forecaster.base}
        found = over(probe(forecaster.with_actual, errors), self.windows, self.validation)
        if forecaster.features.guarded:
            share = network_share(found["base"], found["all"][..., 0])
            band.share.assign(np.broadcast_to(share, band.share.shape))
            found["all"] += ((1 - share) * (found["base"] - found["all"][..., 0]))[..., None]
        calibrate_band(band, found["all"])
        return self._trained()

    def validation_error(self, trained: TrainedSensors) -> float:
        """RMSE, with each target in units of its spread in training."""
        error = over(trained.reply, self.windows, self.validation)["forecast"] - self.windows.actual(
            self.validation
        )
        spread = np.nanstd(self.windows.targets[self.split.training_rows], axis=0)
        return float(np.sqrt(np.nanmean((error / np.where(spread > 0, spread, 1)) ** 2)))

    def evaluate(self, trained: TrainedSensors) -> Evaluation:
        return evaluate(trained, self.windows, self.split.test, self._linear_baseline())

    def refit(self, trained: TrainedSensors, epochs: int, control: Control) -> TrainedSensors:
        again = SensorJob(self.data, self.plan, scored=self)
        again.fit(control, epochs)
        for name in ("share", "shift", "below", "above"):
            getattr(again.forecaster.band, name).assign(getattr(self.forecaster.band, name))
        return again._trained()

    def example(self, trained: TrainedSensors) -> Arrays:
        return Windows(self.data, trained.layout).request(self.validation[[0, -1]])

    def _trained(self) -> TrainedSensors:
        state = {
            "model": self.plan.model,
            "pooling": self.plan.settings["pooling"],
            "layout": self.layout.to_json(),
        }
        last = np.concatenate([self.split.train, self.split.validation]) + self.layout.horizon
        dated = self.layout.clock.seconds is not None
        state["seen_until"] = int(self.layout.wall_seconds(self.data.times[last]).max()) if dated else None
        return TrainedSensors(self.model, state)

    def _epoch_steps(self) -> int:
        """A pass over the windows, unless `epoch_steps` caps it; then small data gets a few passes."""
        settings = self.plan.settings
        a_pass = math.ceil(len(self.split.train) / settings["batch_size"])
        return min(max(a_pass, FEWEST_EPOCH_STEPS), settings["epoch_steps"]) or a_pass

    def _linear_baseline(self) -> np.ndarray | None:
        """For a model without a linear path, the test forecasts of the default recipe's."""
        if self.plan.settings["linear_path"] or not len(self.split.test):
            return None
        windows = Windows(self.data, make_layout(self.data, self.split, calendar=True))
        linear = Forecaster(windows, self.split, DEFAULT, Choices())
        forecast = probe(linear.features.inputs, {"forecast": linear.features.unscale_targets(linear.base)})
        return over(forecast, windows, self.split.test)["forecast"]


def _squared_error(measured: Any, errors: Any) -> Any:
    """Logged as `val_error`. A search compares trials by it, as the loss's scale moves with the settings."""
    return ops.mean(ops.square(ops.where(measured > 0, errors[..., 0], 0.0)), (1, 2))


def _typical(errors: np.ndarray) -> np.ndarray:
    """The root mean square by step and target, and never 0."""
    count = np.isfinite(errors).sum(0)
    size = np.sqrt(np.nansum(errors**2, 0) / np.maximum(count, 1))
    return np.where(count > 0, np.maximum(size, 1e-4), 1).astype("float32")


def _loss(unit: np.ndarray, learned_band: bool) -> Callable[[Any, Any], Any]:
    """Squared error, plus the quantile loss if the band is learned. Blank targets count for nothing."""
    size = np.sqrt(np.mean(unit**2, axis=0))[:, None]

    def loss(measured: Any, errors: Any) -> Any:
        errors = ops.where(measured[..., None] > 0, errors, 0.0) / size
        each = ops.square(errors[..., 0])
        if learned_band:
            each += pinball(ops.zeros_like(each), -errors[..., 1:])
        return ops.sum(each, (1, 2)) / ops.maximum(ops.mean(ops.sum(measured, (1, 2))), 1e-6)

    return loss
