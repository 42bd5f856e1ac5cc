"""Training one sensor model on one split.

The rows before the test are cut into five folds, of which the validation period is one. The ridges and the
members are also fitted without each, so every row has a forecast from a model that has not seen it.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import keras
import numpy as np
from keras import ops

from kerasforecast.core.arrays import joined
from kerasforecast.core.protocol import Arrays, Evaluation, FitOptions, History, TrainedModel, TrainingConfig
from kerasforecast.errors import InputError
from kerasforecast.sensors.assembly.forecaster import Forecaster
from kerasforecast.sensors.assembly.model import assemble
from kerasforecast.sensors.assembly.networks import corrects
from kerasforecast.sensors.data import Readings
from kerasforecast.sensors.fitting.calibration import calibrate
from kerasforecast.sensors.fitting.examples import Batch, Examples, in_order, shuffled
from kerasforecast.sensors.fitting.linear import LinearFit
from kerasforecast.sensors.fitting.losses import averaged, mean_loss
from kerasforecast.sensors.fitting.members import fit_members, held_by, schedule
from kerasforecast.sensors.fitting.statistics import set_checks, set_guards, set_scales
from kerasforecast.sensors.inputs.origins import in_runs, origins_within, subsample
from kerasforecast.sensors.inputs.schema import InputSchema, make_schema
from kerasforecast.sensors.inputs.split import TEST, Split, everything, split
from kerasforecast.sensors.inputs.windows import Windows
from kerasforecast.sensors.predictor import SensorPredictor
from kerasforecast.sensors.scoring.evaluate import evaluate
from kerasforecast.sensors.scoring.rolling import Rolling
from kerasforecast.training import loop
from kerasforecast.training.runner import Runner

MOST_KEPT_CELLS, MOST_CALIBRATION_CELLS = 48_000_000, 6_000_000
MOST_VALIDATION_WINDOWS, MOST_FOLD_WINDOWS = 3_072, 1_024
FEWEST_EPOCH_STEPS = 20
REFIT_EPOCHS, REFIT_RATE = 1 / 3, 0.5  # of the first fit's, when the networks carry on from its weights


class SensorJob:
    def __init__(self, data: Readings, config: TrainingConfig, scored: SensorJob | None = None) -> None:
        """Given the job that was `scored`, this one trains on all rows, from that one's weights."""
        if config.settings["network_share"] > 1:
            raise InputError("The setting network_share must be a number from 0 to 1.")
        keras.utils.set_random_seed(config.seed)
        self.data, self.config, settings = data, config, config.settings
        self.split: Split = (
            everything(data, scored.split) if scored else split(data, config.recipe, config.test_size)
        )
        self.schema: InputSchema = make_schema(
            data, self.split, settings["calendar"], scored.schema if scored else None
        )
        self.windows, self.forecaster = Windows(data, self.schema), Forecaster(self.schema, config)
        self.model = assemble(
            self.schema, self.forecaster.model, self.forecaster.paper.spec.name, settings["self_correct"]
        )
        self.rolling, self.examples = Rolling(self.model), Examples(self.windows, self.forecaster)

        features = self.forecaster.features
        set_scales(features, self.windows, self.split)
        self.warm = scored is not None and self._carry_on_from(scored)
        set_guards(features, self.windows, self.split)
        set_checks(self.forecaster)
        ridges = {} if scored else data.ridges
        key = config.recipe, config.test_size, settings["scaling"], settings["calendar"]
        if key not in ridges:
            ridges[key] = LinearFit(self.forecaster.linear, self.examples, self.split)
        self.linear = ridges[key]
        self._hold_out(None)
        self.training, self.held_out = self._examples()
        self.steps = self._epoch_steps()
        self.member_epochs = schedule(settings, self.steps)[0]
        # The average spans an epoch at most, or it would lag far behind on small data.
        changed = {"averaging": min(settings["averaging"], 1 - 1 / self.steps)}
        changed["learning_rate"] = settings["learning_rate"] * (REFIT_RATE if self.warm else 1)
        self.fit_config = replace(config, settings=settings | changed)
        self.trainer = self._trainer()
        self._tested: dict[str, float] = {}  # like `_skill`, in the test period

    def fit(self, options: FitOptions, epochs: int | None = None) -> History:
        settings, training, held_out = self.config.settings, self.training, self.held_out
        if dense := self.forecaster.dense:
            self.member_epochs = fit_members(
                dense, self.fit_config, training, held_out, self.steps, self.member_epochs
            )
        rows = np.flatnonzero(training["fold"] > (0 if held_out else -1))
        return loop.fit(
            self.trainer,
            shuffled(self._batches(training), rows, settings["batch_size"], self.config.seed),
            in_order(self._batches(held_out), np.flatnonzero(held_out["fold"] == 0)) if held_out else None,
            steps=self.steps,
            epochs=epochs or settings["epochs"],
            patience=settings["patience"],
            options=options,
            snapshot=self.snapshot,
        )

    def snapshot(self) -> keras.Model:
        return self.model

    def finish(self) -> TrainedModel[SensorPredictor]:
        return self._trained(self._skill)

    def validation_error(self) -> float:
        """RMSE, with each target in units of its spread in training."""
        origins, ahead = self._held_out_origins(0), slice(-len(self.schema.steps), None)
        with self._holding_out(0):
            error = self.rolling.single(self.windows, origins)["forecast"] - self.examples.actual(origins)
        spread = np.nanstd(self.windows.targets[self.split.training_rows], axis=0)
        return float(np.sqrt(np.nanmean((error[:, ahead] / np.where(spread > 0, spread, 1)) ** 2)))

    def evaluate(self, trained: TrainedModel[SensorPredictor]) -> Evaluation:
        found = evaluate(trained, self.rolling, self.windows, self.split.test, self.split.parts == TEST)
        for target, scores in found.details.get("targets", {}).items():
            if scores["last value"]["rmse"] > 0:
                self._tested[target] = scores[self.config.model]["rmse"] / scores["last value"]["rmse"]
        return found

    def refit(
        self, trained: TrainedModel[SensorPredictor], epochs: int, options: FitOptions
    ) -> TrainedModel[SensorPredictor]:
        self.training.clear()  # to make room for the next job's examples
        again = SensorJob(self.data, self.config, scored=self)
        share = REFIT_EPOCHS if again.warm else 1
        again.member_epochs = math.ceil(share * self.member_epochs)
        again.fit(options, math.ceil(share * epochs))
        again.model.get_layer("feedback").set_weights(self.model.get_layer("feedback").get_weights())
        return again._trained({name: max(x, self._tested.get(name, 0)) for name, x in self._skill.items()})

    def example(self, trained: TrainedModel[SensorPredictor]) -> Arrays:
        return Windows(self.data, trained.predictor.schema).request(self.split.validation[[0, -1]])

    def _carry_on_from(self, scored: SensorJob) -> bool:
        """Copies its weights, and says whether all fitted. A new label or series changes the shapes."""

        def copied(ours: keras.Layer, theirs: keras.Layer) -> bool:
            if fits := [weight.shape for weight in ours.weights] == [
                weight.shape for weight in theirs.weights
            ]:
                ours.set_weights(theirs.get_weights())
            return fits

        copied(*(job.forecaster.features.scales["readings"] for job in (self, scored)))  # the band's units
        return self.schema.labels == scored.schema.labels and copied(
            self.forecaster.model, scored.forecaster.model
        )

    def _examples(self) -> tuple[Arrays, Arrays]:
        """Those to train on, with some spoilt copies, and each fold's from the ridges without it."""
        forecaster, examples, settings = self.forecaster, self.examples, self.config.settings
        names = list({*forecaster.paper.prepared, "base", "actual", *["summary"] * bool(forecaster.dense)})
        origins = examples.labelled(self.split.seen)
        origins = subsample(origins, MOST_KEPT_CELLS // examples.cells(names))
        parts = [examples.made(origins, names) | {"fold": self.split.folds(origins)}]
        if not self.warm:
            if corrects(self.config):
                forecaster.blend.unit.assign(_typical(parts[0]["actual"] - parts[0]["base"]))
            if dense := forecaster.dense:
                summary = parts[0]["summary"]
                dense.scale.adapt(summary[subsample(np.arange(len(summary)), 4_096)], dense.weights)
        random = np.random.default_rng(self.config.seed)
        if len(spoilt := random.choice(origins, round(settings["faults"] * len(origins)))):
            parts.append(examples.made(spoilt, names, random) | {"fold": self.split.folds(spoilt)})
        held = []
        for fold in self._folds():
            with self._holding_out(fold):
                origins = self._held_out_origins(fold)
                held.append(examples.made(origins, names) | {"fold": np.full(len(origins), fold)})
        return self._with_wanted(joined(parts)), self._with_wanted(joined(held)) if held else {}

    def _with_wanted(self, examples: Arrays) -> Arrays:
        """What the networks are to add, in typical errors."""
        wanted = (examples.pop("actual") - examples.pop("base")) / self.forecaster.blend.unit.numpy()
        wanted[:, 0, ~self.schema.is_lab] = np.nan
        return examples | {"wanted": wanted}

    def _batches(self, examples: Arrays) -> Batch:
        return lambda rows: (
            {name: examples[name][rows] for name in self.trainer.input},
            examples["wanted"][rows],
        )

    def _trainer(self) -> keras.Model:
        """The paper's network alone, on inputs that have been prepared."""
        paper, unit, settings = (
            self.forecaster.paper,
            self.forecaster.blend.unit.numpy(),
            self.config.settings,
        )
        ports = paper.prepared | ({"wanted": self.forecaster.base} if settings.get("teacher_forcing") else {})
        fed = {key: keras.Input(x.shape[1:], dtype=x.dtype, name=key) for key, x in ports.items()}
        trainer = keras.Model(fed, paper.outputs(paper.inputs(fed), fed.get("wanted")), name="trainer")

        def squared_error(wanted: Any, outputs: Any) -> Any:
            """Logged as `val_error`. A search compares by it, as the loss's scale moves with the settings."""
            return ops.mean(mean_loss(wanted, outputs, 0) * unit**2, (1, 2))

        # Made here, not by Keras in the first step, which would then be traced twice.
        metrics = [keras.metrics.MeanMetricWrapper(squared_error, name="error")]
        loss = averaged(partial(mean_loss, huber=settings["huber"]))
        loop.compile_trainer(trainer, self.fit_config, loss, self.steps, metrics=metrics)
        return trainer

    def _folds(self) -> list[int]:
        """Those that some network holds out."""
        if not len(self.split.validation):
            return []
        filled = self.split.folds(self.split.seen)
        return np.intersect1d(held_by(self.config.settings["members"] or 1), filled).tolist()

    def _held_out_origins(self, fold: int) -> np.ndarray:
        origins = self.examples.labelled(self.split.seen[self.split.folds(self.split.seen) == fold])
        most = MOST_KEPT_CELLS // 8 // self.examples.cells(["base", *self.forecaster.paper.prepared])
        return subsample(origins, min(most, MOST_FOLD_WINDOWS if fold else MOST_VALIDATION_WINDOWS))

    def _hold_out(self, fold: int | None) -> None:
        """Leave only those ridges and networks in the model that have not seen `fold`."""
        blend, members = self.forecaster.blend, self.config.settings["members"]
        self.linear.assign(self.forecaster.linear, fold)
        blend.share.assign(0 if fold else self.config.settings["network_share"] if members else 1)
        if members:
            votes = np.ones(members) if fold is None else held_by(members) == fold
            blend.votes.assign(votes / votes.sum())

    @contextmanager
    def _holding_out(self, fold: int) -> Iterator[None]:
        self._hold_out(fold)
        try:
            yield
        finally:
            self._hold_out(None)

    @cached_property
    def _skill(self) -> dict[str, float]:
        """Calibrates the model."""
        schema, folds, given, chosen = self.schema, self._folds(), [], []
        most = min(6 * MOST_FOLD_WINDOWS, MOST_CALIBRATION_CELLS // self.rolling.cells) // len(folds) + 1
        everywhere = np.union1d(
            self.split.seen, origins_within(self.data, self.split.seen_rows, self.split.shortest)
        )
        for fold in folds:
            origins = everywhere[self.split.folds(everywhere) == fold]
            if schema.labs:  # their samples, and some of the rows in between
                origins = np.union1d(
                    subsample(self.examples.labelled(origins), most), subsample(origins, most // 4)
                )
            else:
                origins = in_runs(origins, most, schema.memory)
            with self._holding_out(fold):
                given.append(self.rolling.replayed(self.windows, origins))
            chosen.append(origins)
        real = self.examples.real[np.concatenate(chosen)[:, None] + schema.all_steps]
        return calibrate(self.model.get_layer("feedback"), self.rolling.feedback, joined(given), real, schema)

    def _trained(self, skill: dict[str, float]) -> TrainedModel[SensorPredictor]:
        dated, last = self.schema.clock.seconds is not None, self.split.seen + self.schema.horizon
        until = int(self.schema.wall_seconds(self.data.times[last]).max()) if dated else None
        facts: dict[str, Any] = {
            "model": self.config.model,
            "pooling": self.config.settings["pooling"],
            "skill": skill,
        }
        model = self.model
        return TrainedModel(
            SensorPredictor(replace(self.schema, **facts, seen_until=until), Runner(model)), lambda: model
        )

    def _epoch_steps(self) -> int:
        """A pass over the windows, unless `epoch_steps` caps it; then small data gets a few passes."""
        settings = self.config.settings
        a_pass = math.ceil(
            np.sum(self.training["fold"] > (0 if self.held_out else -1)) / settings["batch_size"]
        )
        return min(max(a_pass, FEWEST_EPOCH_STEPS), settings["epoch_steps"]) or a_pass


def _typical(errors: np.ndarray) -> np.ndarray:
    """The root mean square by step and target, and never 0."""
    count = np.isfinite(errors).sum(0)
    size = np.sqrt(np.nansum(errors**2, 0) / np.maximum(count, 1))
    return np.where(count > 0, np.maximum(size, 1e-4), 1).astype("float32")
