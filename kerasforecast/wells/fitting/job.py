"""Train one model on one split of a field."""

import math
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.core.arrays import joined
from kerasforecast.core.protocol import Arrays, Evaluation, FitOptions, History, TrainedModel, TrainingConfig
from kerasforecast.errors import InputError
from kerasforecast.forecasting.quantiles import MEDIAN, QUANTILES
from kerasforecast.limits import check_limit
from kerasforecast.models.wells import WellShape
from kerasforecast.training import loop
from kerasforecast.training.losses import pinball
from kerasforecast.training.network import build_network, model_spec
from kerasforecast.training.runner import Runner
from kerasforecast.wells.algorithms.futures import Dependence
from kerasforecast.wells.assembly.futures import WellFutures, band, coupled, split_output
from kerasforecast.wells.assembly.model import SCALING, assemble
from kerasforecast.wells.assembly.phase_features import PhaseFeatures
from kerasforecast.wells.data import Field
from kerasforecast.wells.fitting import bands
from kerasforecast.wells.fitting.gains import fit_flood
from kerasforecast.wells.inputs.checks import injection_ranges, input_ranges
from kerasforecast.wells.inputs.links import find_links, link_radius
from kerasforecast.wells.inputs.requests import Requests, months_around
from kerasforecast.wells.inputs.scales import Scales, measure
from kerasforecast.wells.inputs.schema import WellSchema
from kerasforecast.wells.inputs.split import Split
from kerasforecast.wells.predictor import WellPredictor
from kerasforecast.wells.scoring.evaluate import evaluate, training_scores
from kerasforecast.wells.table import cut_places

WELLS_PER_BATCH = 1_200
REFIT_SHARE = 1 / 3  # of the first fit's epochs
CALIBRATION_ORIGINS = 36  # at the least, and more for a long horizon, whose cases overlap


class WellJob:
    """`seen` is the field without its test months. Each of its months but the last is an origin."""

    schema: WellSchema

    def __init__(
        self, field: Field, config: TrainingConfig, split: Split, scales: Scales | None = None
    ) -> None:
        self.asked, field = field.horizon, replace(field, horizon=split.horizon or field.horizon)
        self.field, self.config, self.split = field, config, split
        self.seen = field.until(split.test)
        self.progress = False
        keras.utils.set_random_seed(config.seed)
        self._prepare(scales)
        self.origins = np.arange(split.test - 1)
        self.requests = Requests(self.seen, self.schema)
        self._fit_gains(split.validation)
        self.scaled = joined([self._scale(request) for request in self.requests.in_parts(self.origins)])
        self.actual = months_around(
            self.seen.values[..., : len(field.columns.targets)], self.origins, 1, field.horizon
        )
        self.network = self._network()
        # Compiled apart, so that the saved network holds no loss function and no optimizer.
        self.trainer = keras.Model(self.network.input, self.network.output)
        replicas = tf.distribute.get_strategy().num_replicas_in_sync
        self.batch = replicas * max(
            1, min(config.settings["batch_months"], WELLS_PER_BATCH // len(self.seen.wells))
        )
        self.steps = math.ceil((split.validation - 1) / self.batch)
        loop.compile_trainer(self.trainer, config, _loss, steps_per_call=self.steps)

    def fit(self, options: FitOptions) -> History:
        self.progress = options.progress
        split, settings = self.split, self.config.settings
        validation = None
        if split.validation < split.test:
            origins, take = self._examples(split.validation - 1, split.test)
            # Cached, as starting the pipeline again each epoch would take longer than validation does.
            validation = origins.batch(4 * self.batch).map(take).cache()
        origins, take = self._examples(0, split.validation)
        batches = origins.shuffle(len(origins), self.config.seed).repeat().batch(self.batch).map(take)
        return loop.fit(
            self.trainer,
            batches,
            validation,
            steps=self.steps,
            epochs=settings["epochs"],
            patience=settings["patience"],
            options=options,
            snapshot=self.snapshot,
        )

    def snapshot(self) -> keras.Model:
        return assemble(self.features, self.network, self._futures(), self.schema)

    def finish(self) -> TrainedModel[WellPredictor]:
        inputs, first = self._last_inputs, self.split.validation - 1
        validating = self.origins >= first
        recent = slice(-max(CALIBRATION_ORIGINS + 2 * self.field.horizon, int(validating.sum())), None)
        middle, below, above = map(np.asarray, band({name: part[recent] for name, part in inputs.items()}))
        running = self.seen.producing[:, self.origins].T[recent, :, None, None]
        errors = np.where(running, self.actual[recent] - middle, np.nan)
        stretch = bands.fit_stretch(errors, below, above, validating[recent])
        futures = self._futures(stretch)
        wells = futures.wells({name: part[first:][-CALIBRATION_ORIGINS:] for name, part in inputs.items()})
        dependence = bands.fit_dependence(
            wells.numpy(), self.actual[first:][-CALIBRATION_ORIGINS:], futures.cut
        )
        # The validation months have done their job, and are the latest word on the connections.
        self._fit_gains(self.split.test)
        return self._trained(stretch, dependence)

    def _trained(self, stretch: np.ndarray, dependence: Dependence) -> TrainedModel[WellPredictor]:
        self.schema = replace(self.schema, dependence=dependence)
        model = assemble(self.features, self.network, self._futures(stretch), self.schema)
        return TrainedModel(WellPredictor(self.schema, Runner(model)), lambda: model)

    def validation_error(self) -> float:
        """The MAE of p50 as a share of the mean volume, averaged over the targets."""
        first = self.split.validation - 1
        actual, cells = self.actual[first:], (0, 1, 2)
        error = np.nansum(np.abs(self.medians[first:] - actual), cells)
        return float(np.mean(error / np.maximum(np.nansum(actual, cells), 1e-9)))

    def evaluate(self, trained: TrainedModel[WellPredictor]) -> Evaluation:
        origins = np.arange(self.split.test - 1, len(self.field.months) - self.field.horizon)
        others = {}
        if len(origins) and self.schema.links and self.config.settings["no_edges_baseline"]:
            config = replace(self.config, settings={**self.config.settings, "neighbours": 0})
            unlinked = WellJob(self.field, config, self.split)
            unlinked.fit(FitOptions(progress=self.progress))
            others["no edges"] = unlinked.finish().predictor.predict_origins(self.field, origins)[MEDIAN]
        evaluation = evaluate(trained, self.field, origins, others)
        training = training_scores(self.seen, self.medians, self.split.validation)
        starts = {"training": 0, "validation": self.split.validation, "test": self.split.test}
        stops = [self.split.validation, self.split.test, len(self.field.months)]
        periods = {
            name: [str(self.field.months[start]), str(self.field.months[stop - 1])]
            for (name, start), stop in zip(starts.items(), stops, strict=True)
            if start < stop
        }
        if self.schema.months:
            evaluation.verdict.append(
                f"The history is too short to train on {self.schema.months} months ahead, so the network "
                f"and its export forecast {self.field.horizon}. `predict` goes on from there by the wells' "
                "declines."
            )
        return replace(evaluation, details={"periods": periods, "train": training, **evaluation.details})

    def refit(
        self, trained: TrainedModel[WellPredictor], epochs: int, options: FitOptions
    ) -> TrainedModel[WellPredictor]:
        """The network carries on from its weights, in its old scales, so that the bands still fit it."""
        months = len(self.field.months)
        config = replace(
            self.config, settings={**self.config.settings, "epochs": math.ceil(epochs * REFIT_SHARE)}
        )
        job = WellJob(
            self.field, config, replace(self.split, validation=months, test=months), self.features.scales
        )
        job.schema = replace(job.schema, months=self.schema.months)
        job.network.set_weights(self.network.get_weights())
        job.fit(options)
        stretch = trained.keras_model.get_layer("volumes").stretch.numpy()
        return job._trained(stretch, trained.predictor.schema.dependence)

    def example(self, trained: TrainedModel[WellPredictor]) -> Arrays:
        return Requests(self.seen, trained.predictor.schema).at(
            [max(0, self.split.test - 1 - self.field.horizon)]
        )

    def _prepare(self, scales: Scales | None) -> None:
        """Links, scales and the layer that applies them."""
        settings, seen, columns = self.config.settings, self.seen, self.field.columns
        check_limit("look-back steps", settings["lookback"], "The setting lookback")
        if settings["injection_path"] and not settings["relative"]:
            raise InputError("The setting injection_path needs relative=true. Switch both on, or both off.")
        linked = settings["neighbours"] and columns.injection and seen.locations.gives_links
        radius = link_radius(seen, settings["neighbours"]) if linked else None
        self.links = find_links(seen, radius, seen.injectors, seen.producers)
        has_path = settings["injection_path"] and len(self.links.pairs) > 0
        scales = scales or measure(seen.until(self.split.validation), self.links, settings["relative"])
        path = {"wells": seen.wells, "pairs": self.links.pairs} if has_path else None
        liquids = [columns.produced.index(name) for name in (columns.oil, columns.water) if name]
        self.features = PhaseFeatures(
            scales=scales,
            horizon=seen.horizon,
            relative=settings["relative"],
            path=path,
            liquids=liquids or [0],
            whole=columns.factor(columns.injection or "", columns.oil or columns.targets[0]),
            name="features",
        )
        self.features.build(None)
        wanted = {
            "history": True,
            "origin": True,
            "plan": columns.known,
            "static": seen.locations.static_names,
            "links": linked,
            "distance": linked,
            "well": has_path,
        }
        self.schema = WellSchema(
            model=self.config.model,
            columns=columns,
            locations=seen.locations,
            horizon=seen.horizon,
            lookback=settings["lookback"],
            request=[name for name, used in wanted.items() if used],
            radius=radius,
            wells=seen.wells,
            links=len(self.links.pairs),
            gains_from=None,
            injection_ranges=injection_ranges(seen),
            input_ranges=input_ranges(seen),
            trained_until=str(seen.months[-1]),
            relative=settings["relative"],
            months=self.asked if self.asked > seen.horizon else None,
        )

    def _fit_gains(self, stop: int) -> None:
        if self.features.support is not None:
            early = replace(self.seen, months=self.seen.months[:stop], values=self.seen.values[:, :stop])
            features = self.features
            gains_from = fit_flood(features.support, early, self.links, features.scales, features.liquids)
            self.schema = replace(self.schema, gains_from=gains_from)

    def _scale(self, request: Arrays) -> Arrays:
        return {name: values.numpy() for name, values in self.features(request).items()}

    def _network(self) -> keras.Model:
        settings, scaled = self.config.settings, self.scaled
        spec = model_spec("wells", self.config)
        if settings.get("hidden") and not settings["relative"]:
            raise InputError("The setting hidden needs relative=true. Use --recipe paper to switch both off.")
        shape = WellShape(
            months=settings["lookback"],
            features=scaled["history"].shape[-1],
            horizon=self.field.horizon,
            outputs=self.actual.shape[-1] * (len(QUANTILES.levels) if settings["quantiles"] else 1),
            summary=scaled["summary"].shape[-1] if "summary" in scaled else 0,
            ahead=scaled["ahead"].shape[-1] if "ahead" in scaled else 0,
            graphs=scaled["sending"].shape[-1],
        )
        return build_network(self.config, spec, shape)

    def _examples(self, first: int, stop: int) -> tuple[tf.data.Dataset, Any]:
        """The origins from `first` on, scored on months before `stop`, and how to fetch a batch."""
        part = slice(first, stop - 1)
        unit, actual = self.scaled["unit"][part], self.actual[part]
        months = self.origins[part, None] + np.arange(1, self.field.horizon + 1)
        scored = (unit > 0) & ~np.isnan(actual) & (months < stop)[:, None, :, None]
        wanted = np.divide(actual, unit, out=np.zeros_like(unit), where=scored) - self.scaled["anchor"][part]
        if "coupling" in self.scaled:
            taken = coupled({"coupling": self.scaled["coupling"][part]}, scored * unit * wanted).numpy()
            wanted += np.divide(taken, unit, out=np.zeros_like(unit), where=scored)
        weight = scored * unit ** self.config.settings["size_weight"]
        weight /= np.maximum(weight.mean(axis=(0, 1, 2)), 1e-30)
        inputs = {name: tf.constant(self.scaled[name][part]) for name in self.trainer.input}
        examples = (inputs, tf.constant(np.stack([wanted, weight], -1), tf.float32))

        @tf.autograph.experimental.do_not_convert
        def take(origins: Any) -> Any:
            return tf.nest.map_structure(partial(tf.gather, indices=origins), examples)

        return tf.data.Dataset.range(len(unit)), take

    def _futures(self, stretch: np.ndarray | None = None) -> WellFutures:
        schema, scaled = self.schema, self.scaled
        layer = WellFutures(schema.lookback, cut_places(schema.columns), schema.dependence, name="volumes")
        layer.build({"unit": scaled["unit"].shape})
        if stretch is not None:
            layer.stretch.assign(stretch)
        if "resting" in scaled:
            layer.comeback.assign(self._comeback)
        return layer

    @cached_property
    def _comeback(self) -> np.ndarray:
        return bands.fit_comeback(
            self.actual, self.scaled["resting"], self.scaled["rested"], self.schema.lookback
        )

    @cached_property
    def _last_inputs(self) -> Arrays:
        """What the model's last layer gets, at every origin."""
        scaling = {name: self.scaled[name] for name in SCALING if name in self.scaled}
        return {"output": self._network_output(), **scaling}

    @cached_property
    def medians(self) -> np.ndarray:
        """p50 of the running wells, at every origin."""
        return band(self._last_inputs)[0].numpy()

    def _network_output(self) -> np.ndarray:
        size = max(1, 20 * WELLS_PER_BATCH // (len(self.seen.wells) * self.field.horizon))
        parts = [slice(start, start + size) for start in range(0, len(self.origins), size)]
        return np.concatenate(
            [self.trainer({name: self.scaled[name][part] for name in self.trainer.input}) for part in parts]
        )


def _loss(packed: Any, output: Any) -> Any:
    wanted, weight = packed[..., 0], packed[..., 1]
    middle, *widths = split_output(output, wanted.shape[-1])
    if widths:
        loss = pinball(wanted, tf.stack([middle - widths[0], middle, middle + widths[1]], -1))
    else:
        loss = (wanted - middle) ** 2
    return tf.reduce_mean(weight * loss, axis=(1, 2, 3))
