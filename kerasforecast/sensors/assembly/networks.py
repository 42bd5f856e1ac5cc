"""What is trained by gradient descent: the paper's network, and the members of the dense path."""

from typing import Any

import numpy as np
from keras import layers, ops

from kerasforecast.core.protocol import TrainingConfig
from kerasforecast.errors import InputError, warn
from kerasforecast.layers.preprocessing.lag_pooling import LagPooling
from kerasforecast.layers.preprocessing.soft_scale import SoftScale
from kerasforecast.layers.recipe.members import Members
from kerasforecast.layers.recipe.window_summary import WindowSummary
from kerasforecast.sensors.assembly.features import RECENT_STEPS, STATIC_REACH, Features, joined
from kerasforecast.sensors.assembly.linear import Linear
from kerasforecast.sensors.inputs.origins import season_lags
from kerasforecast.sensors.inputs.schema import InputSchema
from kerasforecast.training.network import build_network, model_spec

MEMBER_UNITS, BRIEFING_UNITS = 64, 48
ROUGH_SPANS = (6, 32)
LAB_CHANGES = (
    0.3  # the weight of a sensor's changes beside its level, where there are only samples to learn from
)


class DensePath:
    """`summary` holds its raw features, and `weights` what `SoftScale` is to make of each."""

    def __init__(self, features: Features, linear: Linear, base: Any) -> None:
        schema, changes = features.schema, features.changes
        some = np.unique(np.linspace(features.steps > 1, features.steps - 1, 4).round().astype(int))
        leads = [ops.take(base, steps, axis=1) for steps in (some, some[-2:])]
        # Where the linear forecast leads, so that a member can learn a floor, such as an idle load.
        levels = [features.levels[:, -1], layers.Flatten()(ops.clip(leads[1], -STATIC_REACH, STATIC_REACH))]
        moves = [linear.summary, layers.Flatten()(leads[0] - features.last), *linear.plans]
        if schema.lookback > 1:
            steps = ops.abs(changes[:, 1:] - changes[:, :-1])
            moves.append(ops.log(WindowSummary(spans=ROUGH_SPANS)(steps) + 0.005))
        blanks = ops.log1p(features.age) / 3
        as_they_are = [*linear.context, *features.identity, WindowSummary(spans=(RECENT_STEPS,))(blanks)]
        as_they_are.append(ops.mean(blanks, (1, 2))[:, None])
        kinds = (levels, 1.0), (moves, LAB_CHANGES if schema.is_lab.all() else 1.0), (as_they_are, np.nan)
        self.weights = np.concatenate(
            [np.full(x.shape[-1], weight) for parts, weight in kinds for x in parts]
        )
        self.summary = joined([x for parts, _ in kinds for x in parts])

        self.scale = SoftScale(name="summary_scale")
        self.members = Members(features.settings["members"], MEMBER_UNITS, *base.shape[1:], name="members")

    def outputs(self, summary: Any) -> Any:
        return self.members(self.scale(summary))


class PaperPath:
    """The chosen model. `prepared` holds its inputs as far as they are not learned."""

    def __init__(
        self, features: Features, base: Any, dense: DensePath | None, config: TrainingConfig
    ) -> None:
        self.features, self.settings, schema = features, config.settings, features.schema
        self.spec = spec = model_spec("sensors", config)
        if schema.columns.stages and not spec.takes_stages:
            warn(f"{spec.name} takes no notice of --stage; only the seq2seq models do.")
        # A lab value's estimate is corrected by that of the origin itself. For the others, that is known.
        self.steps = schema.all_steps if schema.labs else schema.steps
        readings = [features.levels, features.changes] if self.settings["relative"] else [features.scaled]
        self.prepared = {"window": self._shortened(joined([*readings, *features.labels]))}
        self.prepared |= {key: codes for key, (_, codes, _) in features.embedded.items()}
        if future := self._future(base[:, -len(self.steps) :]):
            self.prepared["future"] = joined(future)
        if dense:  # it is told what the members are told
            self.prepared["summary"] = dense.summary
            self.briefing = dense.scale, layers.Dense(BRIEFING_UNITS, "relu", name="briefing")

        inputs = self.inputs(self.prepared)
        about = list(range(features.scaled.shape[-1])) * len(readings)
        self.network = build_network(
            config,
            spec,
            *inputs["window"].shape[1:],
            len(self.steps),
            features.targets,
            future=inputs["future"].shape[-1] if "future" in inputs else 0,
            per_target=1,
            residual=corrects(config),
            stages=_stages(schema, about, inputs["window"].shape[-1]) if spec.takes_stages else (),
        )
        self.network.name = "network"
        if (shape := self.network.outputs[0].shape[1:]) != (len(self.steps), features.targets):
            wanted = len(self.steps), features.targets
            raise InputError(
                f"{spec.name} must return [batch, horizon, targets], here {wanted}, not {shape}."
            )
        if not (isinstance(self.network.input, dict) and "future" in self.network.input):
            past = ["window", *(key for key, (name, *_) in features.embedded.items() if name == "categories")]
            self.prepared = {key: self.prepared[key] for key in past}

    def inputs(self, prepared: dict[str, Any]) -> dict[str, Any]:
        """The "window" and "future" of `prepared`, with what is learned of its other parts joined on."""
        parts = {name: [prepared[name]] if name in prepared else [] for name in ("window", "future")}
        for key in (key for key in self.features.embedded if key in prepared):
            name, _, embedding = self.features.embedded[key]
            x = embedding(prepared[key])
            if name == "categories":
                parts["window"].append(self._shortened(x))
            else:
                parts["future"].append(self._by_step(x))
        if "summary" in prepared:
            scale, narrow = self.briefing
            parts["future"].append(self._by_step(narrow(scale(prepared["summary"]))))
        return {name: joined(found) for name, found in parts.items() if found}

    def outputs(self, inputs: dict[str, Any], teacher: Any) -> Any:
        """`[batch, all steps, targets]`, as is `teacher`, which only training reads."""
        if self.settings.get("teacher_forcing"):
            inputs = {**inputs, "teacher": teacher[:, -len(self.steps) :]}
        outputs = self.network(inputs if isinstance(self.network.input, dict) else inputs["window"])
        return ops.pad(outputs, [[0, 0], [self.features.steps - len(self.steps), 0], [0, 0]])

    def _future(self, base: Any) -> list[Any]:
        """What the network knows of each of its steps."""
        features, schema, relative = self.features, self.features.schema, self.settings["relative"]
        plans = features.plan_levels
        if relative:
            plans = [ops.clip(x, -STATIC_REACH, STATIC_REACH) for x in (*plans, *features.plan_changes)]
        known = [*plans, *features.known_labels, *features.calendar, *features.fixed, *features.identity]
        parts = [self._by_step(x) for x in known]
        if self.settings["linear_path"]:
            now = features.levels[:, -1:, : features.targets]
            change = ops.clip(base - features.last, -STATIC_REACH, STATIC_REACH)
            parts += [change, now + change, self._by_step(now[:, 0])] if relative else [change]
        if relative and schema.season <= schema.lookback:
            a_season_ago = schema.lookback - 1 - season_lags(self.steps, schema.season)
            parts.append(ops.take(features.changes[..., : features.targets], a_season_ago, axis=1))
        return parts

    def _by_step(self, x: Any) -> Any:
        """What is fixed, or what ends at the horizon, for each of the network's steps."""
        if len(x.shape) == 2:
            return layers.RepeatVector(len(self.steps))(x)
        if x.shape[1] == self.features.steps:
            return x[:, -len(self.steps) :]
        return ops.take(
            x, np.maximum(self.steps, 1) - 1, axis=1
        )  # a plan's first step stands in for the origin

    def _shortened(self, x: Any) -> Any:
        tokens = self.settings["window"] or self.features.schema.lookback
        return LagPooling(tokens)(x) if self.settings["pooling"] else x[:, -tokens:]


def corrects(config: TrainingConfig) -> bool:
    """Whether the networks correct another forecast, and do not make one from nothing."""
    return config.settings["relative"] or config.settings["linear_path"]


def _stages(schema: InputSchema, about: list[int], width: int) -> list[tuple[list[int], list[int]]]:
    """Each stage's window features and targets. Features of no stage go to every stage."""
    columns, names = schema.columns, schema.inputs["readings"]
    staged = {name for stage in columns.stages for name in stage}
    if staged and (loose := [name for name in columns.targets if name not in staged]):
        raise InputError(f"With --stage, every target needs a stage, and {loose[0]!r} has none.")
    owners = [names[about[index]] if index < len(about) else None for index in range(width)]
    return [
        (
            [index for index, owner in enumerate(owners) if owner in stage or owner not in staged],
            [index for index, name in enumerate(columns.targets) if name in stage],
        )
        for stage in columns.stages
    ]
