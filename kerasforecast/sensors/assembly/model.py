"""The saved sensor model. It keeps no state: to learn how it has been doing, it forecasts the past again.

    request -> recall -> the windows of the present and of some earlier origins -> forecaster -> feedback

Scoring runs the three parts apart, so that each origin is forecast once.
"""

from typing import Any

import keras
import numpy as np
from keras import ops

from kerasforecast.forecasting.distribution import LEVELS, weights_of
from kerasforecast.forecasting.quantiles import MEAN
from kerasforecast.forecasting.table import CHANCE_ABOVE, STATUS
from kerasforecast.layers.monitoring.by_request import ByRequest
from kerasforecast.layers.monitoring.drop_repeats import DropRepeats
from kerasforecast.layers.monitoring.error_feedback import ErrorFeedback
from kerasforecast.layers.monitoring.name_flags import NameFlags
from kerasforecast.layers.monitoring.quantile_table import QuantileTable
from kerasforecast.layers.monitoring.recall import Recall
from kerasforecast.layers.monitoring.rewind import Rewind
from kerasforecast.layers.monitoring.sample_correction import SampleCorrection
from kerasforecast.layers.recipe.members import NORMAL_P90
from kerasforecast.sensors.assembly.features import credible, hidden, marked, ports
from kerasforecast.sensors.inputs.schema import InputSchema

BAND = ("forecast", "median", "below", "above")
REPLAYED = (*BAND, "blind")  # the forecaster's outputs that are needed of every origin


def assemble(schema: InputSchema, forecaster: keras.Model, name: str, self_correct: bool) -> keras.Model:
    request = ports(schema, schema.history, timed=schema.history)
    readings = marked(schema, schema.inputs["readings"], request["readings"])
    recalled = _recall(schema)({"targets": readings[..., : len(schema.columns.targets)]})
    windows = Rewind(schema.lookback, schema.horizon, name="rewind")(
        request | {"readings": readings}, recalled["lags"]
    )
    made = ByRequest(1 + len(schema.ranks))(forecaster(windows))
    given = recalled | {key: x if key in REPLAYED else x[:, 0] for key, x in made.items() if key != "linear"}
    fed = {key: keras.Input(x.shape[1:], dtype=x.dtype, name=key) for key, x in given.items()}
    found = keras.Model(fed, _feedback(schema, fed, self_correct), name="feedback")(given)
    return keras.Model(
        request, {key: x for key, x in found.items() if key not in BAND[1:]}, name=name.replace("-", "_")
    )


def drop_repeats(schema: InputSchema) -> DropRepeats:
    """For the targets."""
    return DropRepeats(*(schema.habit(name, schema.columns.targets) for name in ("longest", "rests")))


def _recall(schema: InputSchema) -> keras.Model:
    targets = schema.columns.targets
    history = keras.Input((schema.history, len(targets)), dtype="float64", name="targets")
    readings = hidden(schema, targets, credible(schema, targets, history))
    watched = np.flatnonzero(schema.is_lab).tolist() or range(len(targets))
    recalled = Recall(schema.ranks, schema.memory, schema.all_steps, watched)(drop_repeats(schema)(readings))
    return keras.Model({"targets": history}, recalled, name="recall")


def _feedback(schema: InputSchema, given: dict[str, Any], self_correct: bool) -> dict[str, Any]:
    """The outputs, and beside them the band that the quantiles were made from."""
    targets, ahead = schema.columns.targets, slice(-len(schema.steps), None)
    actual = given["actual"]
    mean, median, below, above = ErrorFeedback(schema.ranks, self_correct, name="error_feedback")(
        [given[name][:, :, ahead] for name in BAND], actual[:, :, ahead], actual[:, :, :1]
    )
    # A lab value, and a target without a fresh reading, are estimated from the other sensors.
    is_blind = ops.logical_or(given["age"] > 0, schema.is_lab)
    correction = SampleCorrection(
        schema.habit("spacing", targets), schema.all_steps, name="sample_correction"
    )
    recalled = {name: given[name] for name in ("lags", "actual", "last", "age")}
    estimate, deviation = (
        x[:, ahead] for x in correction(given["blind"], recalled, given["spread"], is_blind)
    )
    reach, blind = NORMAL_P90 * deviation, is_blind[:, None]
    mean, median = (ops.where(blind, estimate, x) for x in (mean, median))
    below, above = (
        ops.where(schema.is_lab, reach, ops.where(blind, ops.maximum(reach, x), x)) for x in (below, above)
    )

    bounds = [schema.bounds(target) for target in targets]
    found = QuantileTable(LEVELS, bounds, schema.above, name="quantile_table")(mean, median, below, above)
    table, quantiles = found["quantiles"], schema.quantiles
    outputs = {MEAN: found["mean"], "quantiles": table, "median": median, "below": below, "above": above}
    for level, name in zip(quantiles.levels, quantiles.names, strict=True):
        outputs[name] = (
            table[..., LEVELS.index(level)] if level in LEVELS else ops.sum(table * weights_of(level), -1)
        )
    if schema.above is not None:
        outputs[CHANCE_ABOVE] = found["chance"]
    return outputs | _statuses(schema, given)


def _statuses(schema: InputSchema, given: dict[str, Any]) -> dict[str, Any]:
    targets, columns = schema.columns.targets, schema.inputs["readings"]
    overdue = np.where(schema.is_lab, np.add(schema.habit("overdue", targets), schema.lab_delay), 1)
    late, frozen = given["age"] >= np.minimum(overdue, schema.history).astype("int32"), given["frozen"]
    blank = ops.concatenate([late & ~frozen[:, : len(targets)], given["blank"][:, len(targets) :]], 1)
    others = ~np.eye(len(targets), len(columns), dtype=bool) & np.isin(columns, schema.labs, invert=True)
    flags = {
        "target_blank": blank[:, : len(targets)],
        "target_frozen": frozen[:, : len(targets)],
        "input_blank": ops.any(ops.logical_and(blank[:, None], others), -1),
        "input_frozen": ops.any(ops.logical_and(frozen[:, None], others), -1),
        "out_of_range": ops.any(given["far"], 1, keepdims=True),
    }
    whole = "short_history", "beyond_training", "new_series", "unknown_label"
    flags |= {name: given[name] for name in whole if name in given}
    return {
        STATUS: NameFlags(list(flags))(list(flags.values())),
        "input_status": NameFlags(["blank", "frozen", "out_of_range"])([blank, frozen, given["far"]]),
    }
