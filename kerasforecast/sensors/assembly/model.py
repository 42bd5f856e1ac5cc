"""The whole sensor model: features, linear path, network and band, wired from raw inputs to the user's units.

forecast = last value + linear + familiarity * share * network
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import keras
from keras import layers, ops

from kerasforecast.core.protocol import TrainingConfig
from kerasforecast.errors import InputError, warn
from kerasforecast.forecasting.quantiles import QUANTILES
from kerasforecast.layers.recipe.forecast_band import ForecastBand
from kerasforecast.sensors.assembly.features import FeatureGraph
from kerasforecast.sensors.inputs.schema import InputSchema
from kerasforecast.training.network import build_network, model_spec


class Front:
    """The tensors that come before the network."""

    features: FeatureGraph
    actual: Any  # an input, in the user's units
    with_actual: dict[str, Any]  # all inputs
    scaled_actual: Any
    base: Any  # the forecast that the network corrects
    linear_change: Any = None  # the linear path's part of that


@dataclass(frozen=True)
class Assembly:
    """The model to save, and its two halves for training."""

    model: keras.Model
    front: keras.Model  # all that is not learned
    trainer: keras.Model  # takes the front's outputs, and gives the scaled errors of the forecasts
    band: ForecastBand


def assemble(front: Front, config: TrainingConfig) -> Assembly:
    features, settings, spec = front.features, config.settings, model_spec("sensors", config)
    if features.schema.columns.stages and not spec.takes_stages:
        warn(f"{spec.name} takes no notice of --stage; only the seq2seq models do.")
    window, about = features.window()
    prepared = {"window": window, "base": front.base, "actual": front.scaled_actual}
    prepared |= {key: codes for key, (_, codes, _) in features.embedded.items()}
    if (future := features.future([] if front.linear_change is None else [front.linear_change])) is not None:
        prepared["future"] = future
    if features.guarded:
        prepared["familiarity"] = features.familiarity

    inputs = features.network_inputs(prepared)
    network = build_network(
        config,
        spec,
        *inputs["window"].shape[1:],
        *front.actual.shape[1:],
        future=inputs["future"].shape[-1] if "future" in inputs else 0,
        per_target=len(QUANTILES.outputs) if settings["learned_band"] else 1,
        residual=features.guarded,
        stages=_stages(features.schema, about, inputs["window"].shape[-1]) if spec.takes_stages else (),
    )
    network.name = "network"
    band = ForecastBand(name="band")

    def forecasts(given: dict[str, Any], inputs: dict[str, Any], teacher: Callable[[], Any]) -> Any:
        if settings.get("teacher_forcing"):
            inputs["teacher"] = teacher()
        outputs = network(inputs if len(inputs) > 1 else inputs["window"])
        return band(given["base"], outputs * given["familiarity"] if features.guarded else outputs)

    # Named, so that reports can find them. Only training reads the teacher, so this passes a stand-in.
    named = {key: layers.Identity(name=f"network_{key}")(x) for key, x in inputs.items()}
    scaled = forecasts(prepared, named, lambda: front.base)
    in_users_units = features.unscale_targets(ops.transpose(scaled, (3, 0, 1, 2)))
    outputs = dict(zip(QUANTILES.outputs, ops.unstack(in_users_units), strict=True))

    in_units = layers.Lambda(lambda errors: errors / band.unit, tuple(front.actual.shape[1:]))
    fed = {key: keras.Input(x.shape[1:], dtype=x.dtype, name=key) for key, x in prepared.items()}
    scaled = forecasts(fed, features.network_inputs(fed), lambda: in_units(fed["actual"] - fed["base"]))
    return Assembly(
        keras.Model(features.inputs, outputs, name=spec.name.replace("-", "_")),
        keras.Model(
            front.with_actual,
            {**prepared, "scale": features.spread[..., : features.targets]},
            name="front",
        ),
        keras.Model(fed, fed["actual"][..., None] - scaled, name="trainer"),
        band,
    )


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
