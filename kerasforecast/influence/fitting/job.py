"""One model, built for one split of the labelled nodes.

With the linear path on, the network learns what that path gets wrong when it has not seen a node's
label. Its correction then counts only as far as it helps on the validation nodes.
"""

from dataclasses import replace
from typing import Any

import keras
import numpy as np

from kerasforecast.core.protocol import Arrays, Evaluation, FitOptions, History, TrainedModel, TrainingConfig
from kerasforecast.influence import simulator
from kerasforecast.influence.assembly.model import assemble, with_familiarity
from kerasforecast.influence.data import CENTRALITIES, GraphSet
from kerasforecast.influence.fitting.linear import trust_in
from kerasforecast.influence.fitting.network import build_core
from kerasforecast.influence.fitting.scaling import EXPOSURES, fit_scaling
from kerasforecast.influence.fitting.trainer import NodeTrainer, one_batch
from kerasforecast.influence.inputs.requests import OPERATORS, feature_matrix
from kerasforecast.influence.inputs.schema import InfluenceSchema
from kerasforecast.influence.inputs.split import Split, check_one_graph, split_nodes
from kerasforecast.influence.options import InfluenceOptions
from kerasforecast.influence.predictor import InfluencePredictor
from kerasforecast.influence.reading.read import read
from kerasforecast.influence.scoring.evaluate import evaluate, fit_baselines
from kerasforecast.layers.recipe.graph_familiarity import GraphFamiliarity
from kerasforecast.training import loop
from kerasforecast.training.runner import Runner


class InfluenceJob:
    def __init__(self, data: GraphSet, plan: TrainingConfig, split: Split | None = None) -> None:
        self.data, self.plan, settings = data, plan, plan.settings
        self.split = split or split_nodes(data, plan.test_size, plan.seed)
        self.one_graph = settings["noise"] or settings.get("per_node", False)
        check_one_graph(data, self.one_graph)

        self.columns = self._columns()
        draws = np.random.default_rng([plan.seed, 1]).standard_normal(len(data.graph_of)).round(4)
        self.noise = draws.tolist() if settings["noise"] else None
        self.features = feature_matrix(data, self.columns, self.noise)
        known = self.split.known
        self.labels = data.labels[known]  # the only labels that training ever sees
        how = data.label_kind, settings["label_form"], settings["log_features"]
        self.scaling = fit_scaling(self.features[known], self.columns, self.labels, *how)

        self.base = self.scaling.ridge.left_out * settings["linear"]
        residuals = self.scaling.targets - self.base
        self.residual_size = float(np.sqrt(np.average(residuals**2, weights=self.scaling.weights + 1e-12)))
        self.residuals = residuals / (self.residual_size or 1)
        self.validates = np.arange(len(known)) >= len(self.split.train)

        keras.utils.set_random_seed(plan.seed)
        self.core = build_core(plan, *self.features.shape)
        self.trainer = NodeTrainer(self.core, data, self.scaling.features(self.features))
        loop.compile_trainer(self.trainer, plan, "mse", steps_per_call=settings["steps"])

    def fit(self, control: FitOptions) -> History:
        def batch(rows: np.ndarray) -> Any:
            # So weighted, the loss is a share of the scaled labels' variance, with or without a linear path.
            weights = self.scaling.weights[rows] / (self.scaling.weights[rows].mean() or 1)
            return one_batch(self.split.known[rows], self.residuals[rows], weights * self.residual_size**2)

        limits = {name: self.plan.settings[name] for name in ("steps", "epochs", "patience")}
        validation = batch(self.validates) if self.validates.any() else None
        return loop.fit(
            self.trainer,
            batch(~self.validates).repeat(),
            validation,
            **limits,
            control=control,
            snapshot=self.snapshot,
        )

    def snapshot(self) -> keras.Model:
        return self.finish().keras_model

    def finish(self) -> TrainedModel[InfluencePredictor]:
        return self._trained(self._trust())

    def validation_error(self) -> float:
        """The MAE, with the linear path blind to each node's own label."""
        gain = self._trust() * self.residual_size
        scores = self.base[self.validates] + gain * self._corrections()
        predicted = self.scaling.in_units(scores, self.features[self.split.validation])
        return float(np.abs(predicted - self.labels[self.validates]).mean())

    def evaluate(self, trained: TrainedModel[InfluencePredictor]) -> Evaluation:
        return evaluate(trained, self.data, self.split.test, "test nodes")

    def refit(
        self, trained: TrainedModel[InfluencePredictor], epochs: int, control: FitOptions
    ) -> TrainedModel[InfluencePredictor]:
        nobody = np.empty(0, int)
        everyone = Split(np.sort(np.append(self.split.known, self.split.test)), nobody, nobody)
        settings = {**self.plan.settings, "epochs": epochs, "label_form": self.scaling.form}
        job = InfluenceJob(self.data, replace(self.plan, settings=settings), everyone)
        job.fit(control)
        return job._trained(trained.predictor.schema.trust)

    def example(self, trained: TrainedModel[InfluencePredictor]) -> Arrays:
        """A simulated graph, so that exports do not carry the user's, unless the model takes no other."""
        if self.one_graph:
            return trained.predictor.request(self.data)
        return trained.predictor.request(
            read(simulator.network(nodes=12, degree=2)["edges"], InfluenceOptions())
        )

    def _columns(self) -> list[str]:
        settings, columns = self.plan.settings, list(CENTRALITIES)
        if settings["directed"]:
            columns += self.data.members[0].directed
        elif settings["label_form"] not in ("plain", "log"):
            columns += EXPOSURES.values()
        return columns + ["noise"] * settings["noise"]

    def _trust(self) -> float:
        if not self.plan.settings["linear"]:
            return 1.0
        rows = self.validates
        return trust_in(self._corrections(), self.residuals[rows], self.scaling.weights[rows])

    def _corrections(self) -> np.ndarray:
        outputs = np.asarray(self.trainer(self.split.validation), float)[:, 0]
        return np.clip(outputs, -1, 1) if self.plan.settings["linear"] else outputs  # as in `assemble`

    def _familiarity(self) -> GraphFamiliarity | None:
        """Where the model only corrects an exposure, that is the safer guide on a graph of another kind."""
        if self.scaling.labels.column is None or self.one_graph:
            return None
        layer = GraphFamiliarity(self.scaling.labels.column, name="familiarity")
        inputs = [self.scaling.features(self.features), self.features, self.data.graph_of]
        layer.adapt(inputs, self.split.known[self.scaling.weights > 0])
        return layer

    def _trained(self, trust: float) -> TrainedModel[InfluencePredictor]:
        """`trust` is the share of the network's output that is used."""
        data, ridge = self.data, self.scaling.ridge
        only = data.members[0].graph if self.one_graph else None
        model = assemble(
            self.core,
            self.scaling.features,
            self.scaling.labels,
            linear=(ridge.coefficients, ridge.intercept) if self.plan.settings["linear"] else None,
            gain=trust * self.residual_size,
            familiarity=self._familiarity(),
            only=only,
            capped=data.label_kind == "sir" and self.scaling.form == "outbreak",
        )
        schema = InfluenceSchema(
            model=self.plan.model,
            labels=data.label_kind,
            label_form=self.scaling.form,
            columns=self.columns,
            noise=self.noise,
            only={"fingerprint": only.fingerprint, "nodes": len(only), "edges": len(only.edges)}
            if only
            else None,
            graphs=[network.graph.fingerprint for network in data.members],
            trust=trust,
            linear={"coefficients": ridge.coefficients.tolist(), "intercept": ridge.intercept},
            baselines=fit_baselines(self.features[self.split.known], self.columns, self.labels),
            operators=[name for name in OPERATORS if name in self.core.input],
        )
        return TrainedModel(InfluencePredictor(schema, Runner(with_familiarity(model))), lambda: model)
