"""One model, built for one split of the labelled nodes.

With the linear path on, the network learns what that path gets wrong when it has not seen a node's
label. Its correction then counts only as far as it helps on the validation nodes.
"""

from dataclasses import replace
from functools import cached_property
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from kerasforecast.core.protocol import Arrays, Evaluation, FitOptions, History, TrainedModel, TrainingConfig
from kerasforecast.core.wording import some
from kerasforecast.influence import simulator
from kerasforecast.influence.assembly.heads import with_hops
from kerasforecast.influence.assembly.model import assemble, operators, with_familiarity
from kerasforecast.influence.data import CENTRALITIES, GraphSet
from kerasforecast.influence.fitting.heads import Calibration, HeadFit
from kerasforecast.influence.fitting.network import build_core
from kerasforecast.influence.fitting.scaling import EXPOSURES, fit_scaling
from kerasforecast.influence.fitting.trainer import NodeTrainer, joined_operator, one_batch
from kerasforecast.influence.inputs.attributes import fit_encoding
from kerasforecast.influence.inputs.memory import Memory, remember
from kerasforecast.influence.inputs.neighbours import fit_scores, neighbour_labels
from kerasforecast.influence.inputs.requests import feature_matrix, given_features
from kerasforecast.influence.inputs.schema import InfluenceSchema
from kerasforecast.influence.inputs.split import Split, check_one_graph, split_nodes
from kerasforecast.influence.options import InfluenceOptions
from kerasforecast.influence.predictor import InfluencePredictor
from kerasforecast.influence.reading.read import read
from kerasforecast.influence.scoring.baselines import fit_baselines
from kerasforecast.influence.scoring.evaluate import evaluate
from kerasforecast.layers.recipe.graph_familiarity import GraphFamiliarity
from kerasforecast.training import loop
from kerasforecast.training.runner import Runner


class InfluenceJob:
    def __init__(self, data: GraphSet, config: TrainingConfig, split: Split | None = None) -> None:
        self.data, self.config, settings = data, config, config.settings
        self.split = split or split_nodes(data, config.test_size, config.seed)
        self.one_graph = settings["noise"] or settings.get("per_node", False)
        check_one_graph(data, self.one_graph)

        self.observed = data.label_kind == "file"
        graphs = [network.graph for network in data.members]
        self.encoding = fit_encoding(graphs) if settings["attributes"] else {}
        self.weighted = settings["attributes"] and self.observed and graphs[0].weighted
        self.columns = self._columns()
        draws = np.random.default_rng([config.seed, 1]).standard_normal(len(data.graph_of)).round(4)
        self.noise = draws.tolist() if settings["noise"] else None
        # Outbreak sizes lose nothing to sampled distances, but other labels do.
        featured = data.thorough if config.recipe == "paper" or data.label_kind != "sir" else data
        self.features = feature_matrix(featured, self.columns, self.noise, self.encoding, self.weighted)
        known = self.split.known
        self.labels = data.labels[known]  # the only labels that training ever sees
        self.scaling = fit_scaling(self.features[known], self.columns, self.labels, data.label_kind, settings)
        self.scaled = np.asarray(self.scaling.features(self.features))
        self.stacked = self.observed and settings["stack"] and settings["linear"]
        informed = self.stacked and settings["neighbour_labels"]
        self.label_scores = fit_scores(self.labels) if informed else None

        residuals = self.scaling.targets - self.scaling.ridge.left_out * settings["linear"]
        self.residual_size = float(np.sqrt(np.average(residuals**2, weights=self.scaling.weights + 1e-12)))
        self.residuals = residuals / (self.residual_size or 1)
        self.validates = np.arange(len(known)) >= len(self.split.train)

        keras.utils.set_random_seed(config.seed)
        self.core = build_core(config, *self.features.shape)
        self.trainer = NodeTrainer(self.core, data, tf.constant(self.scaled))
        loop.compile_trainer(self.trainer, config, "mse", steps_per_call=settings["steps"])

    def fit(self, options: FitOptions) -> History:
        def batch(rows: np.ndarray) -> Any:
            # So weighted, the loss is a share of the scaled labels' variance, with or without a linear path.
            weights = self.scaling.weights[rows] / (self.scaling.weights[rows].mean() or 1)
            return one_batch(self.split.known[rows], self.residuals[rows], weights * self.residual_size**2)

        limits = {name: self.config.settings[name] for name in ("steps", "epochs", "patience")}
        validation = batch(self.validates) if self.validates.any() else None
        return loop.fit(
            self.trainer,
            batch(~self.validates).repeat(),
            validation,
            **limits,
            options=options,
            snapshot=self.snapshot,
        )

    def snapshot(self) -> keras.Model:
        return self._trained(self._calibrate()).keras_model

    def finish(self) -> TrainedModel[InfluencePredictor]:
        self.calibration = self._calibrate()
        return self._trained(self.calibration)

    def validation_error(self) -> float:
        """The MAE, with the linear path or the stack blind to each node's own label."""
        rows, gain = self.validates, self._calibrate().trusts[-1] * self.residual_size
        scores = self._head_fit.bases[-1][rows] + gain * self._corrections(self.split.validation)
        predicted = self.scaling.in_units(scores, self.features[self.split.validation])
        return float(np.abs(predicted - self.labels[rows]).mean())

    def evaluate(self, trained: TrainedModel[InfluencePredictor]) -> Evaluation:
        evaluation = evaluate(trained, self.data, self.split.test, "test nodes")
        graph = self.data.members[0].graph
        unused = [repr(name) for name in graph.attributes if name not in self.encoding]
        unused += ["the edges' weights"] * (self.observed and graph.weighted and not self.weighted)
        if unused:
            why = "an attribute needs numbers, or words that repeat"
            why = why if self.config.settings["attributes"] else "that takes --set attributes=true"
            evaluation.verdict.append(f"The model does not use {some(unused, 20)}: {why}.")
        return evaluation

    def refit(
        self, trained: TrainedModel[InfluencePredictor], epochs: int, options: FitOptions
    ) -> TrainedModel[InfluencePredictor]:
        nobody = np.empty(0, int)
        everyone = Split(np.sort(np.append(self.split.known, self.split.test)), nobody, nobody)
        settings = {**self.config.settings, "epochs": epochs, "label_form": self.scaling.form}
        job = InfluenceJob(self.data, replace(self.config, settings=settings), everyone)
        if any(self.calibration.trusts):  # or else the network is not used
            job.fit(options)
        return job._trained(self.calibration)

    def example(self, trained: TrainedModel[InfluencePredictor]) -> Arrays:
        """A simulated graph, so that exports do not carry the user's, unless the model takes no other."""
        if self.one_graph:
            return trained.predictor.request(self.data)
        edges = simulator.network(nodes=12, degree=2)["edges"]
        labels = edges.groupby("target")["weight"].sum()
        return trained.predictor.request(read(edges, InfluenceOptions(labels=labels)))

    def _columns(self) -> list[str]:
        settings, columns = self.config.settings, list(CENTRALITIES)
        if settings["directed"]:
            columns += self.data.members[0].directed
        elif settings["label_form"] not in ("plain", "log"):
            columns += EXPOSURES.values()
        columns += given_features(self.data.members[0], self.encoding, self.weighted)
        return columns + ["noise"] * settings["noise"]

    @cached_property
    def _visible(self) -> np.ndarray:
        """Each node's label, or NaN where it is unknown or held out."""
        labels = np.full(len(self.features), np.nan)
        labels[self.split.known] = self.labels
        return labels

    @cached_property
    def _hops(self) -> list[int]:
        """The features that reach a stack over the edges too, unless the network passes no messages."""
        if not self.stacked or set(self.core.input) <= {"features", "graph"}:
            return []
        given = given_features(self.data.members[0], self.encoding, self.weighted)
        return [self.columns.index(name) for name in (*CENTRALITIES, *given)]

    @cached_property
    def _head_fit(self) -> HeadFit:
        inputs = [self.scaled]
        if self._hops:
            operator = joined_operator(self.data, "first_order")
            inputs = [np.asarray(with_hops(self.scaled, operator, self._hops))]
        if self.label_scores is not None:
            graph = self.data.members[0].graph
            around = neighbour_labels(graph, self._visible, self.label_scores, self.weighted)
            inputs.append(np.hstack([inputs[0], around[:, :-1]]))
        rows = [x[self.split.known].astype(float) for x in inputs]
        return HeadFit(rows, self.scaling, self.config.settings["linear"], self.stacked, self.config.seed)

    def _calibrate(self) -> Calibration:
        corrections = self.residual_size * self._corrections(self.split.validation)
        return self._head_fit.calibrate(self.validates, corrections)

    def _corrections(self, nodes: np.ndarray) -> np.ndarray:
        outputs = np.asarray(self.trainer(nodes), float)[:, 0]
        return np.clip(outputs, -1, 1) if self.config.settings["linear"] else outputs  # as in `assemble`

    def _familiarity(self) -> GraphFamiliarity | None:
        """Where the model only corrects an exposure, that is the safer guide on a graph of another kind."""
        if self.scaling.labels.column is None or self.one_graph:
            return None
        layer = GraphFamiliarity(self.scaling.labels.column, name="familiarity")
        inputs = [self.scaled, self.features, self.data.graph_of]
        layer.adapt(inputs, self.split.known[self.scaling.weights > 0])
        return layer

    def _trained(self, calibration: Calibration) -> TrainedModel[InfluencePredictor]:
        data, ridge, trust = self.data, self.scaling.ridge, calibration.trusts[-1]
        first, is_sir = data.members[0], data.label_kind == "sir"
        outbreaks = is_sir and self.scaling.form == "outbreak"
        pilot = outbreaks and self.config.settings["pilot"] and not self.one_graph
        only = first.graph if self.one_graph else None
        labels = self._visible if self.label_scores else None
        model = assemble(
            self.core,
            self.scaling.features,
            self.scaling.labels,
            self._head_fit.heads(calibration, self.residual_size, self._corrections(self.split.known)),
            linear=(ridge.coefficients, ridge.intercept) if self.config.settings["linear"] else None,
            hops=self._hops,
            labelled_share=len(self.labels) / len(self.features),
            familiarity=self._familiarity(),
            pilot=pilot,
            only=only,
            capped=outbreaks,
        )
        schema = InfluenceSchema(
            model=self.config.model,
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
            operators=operators(self.core, self._hops),
            thorough=self.config.recipe == "paper",
            band=True,
            threshold=is_sir and first.epidemic.threshold,
            chances=is_sir or first.graph.chances is not None,
            weights=self.weighted,
            encoding=self.encoding,
            label_scores=self.label_scores,
            stacked=self.stacked,
            simulated=[network.outbreak_key for network in data.members] if pilot else None,
            memory=remember(first.graph, labels, list(self.encoding)) if len(data.members) == 1 else Memory(),
        )
        return TrainedModel(InfluencePredictor(schema, Runner(with_familiarity(model))), lambda: model)
