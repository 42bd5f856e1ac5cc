"""The saved model: features, network and volumes in a row, and what its inputs and outputs mean."""

from typing import Any

import keras

from kerasforecast.core.protocol import TensorDoc
from kerasforecast.wells.assembly.features import WellFeatures
from kerasforecast.wells.assembly.volumes import KINDS, WellVolumes
from kerasforecast.wells.data import NEW_WELL, WellColumns

SCALING = ("unit", "anchor", "size")
TYPES = {"origin": "int32", "links": "int32", "well": "string"}


def assemble(
    features: WellFeatures, network: keras.Model, volumes: WellVolumes, state: dict[str, Any]
) -> keras.Model:
    scales = features.scales
    shapes = {
        "history": (None, state["lookback"], len(scales.centre)),
        "origin": (),
        "plan": (None, features.horizon, len(scales.known)),
        "static": (None, len(scales.static_centre)),
        "links": (None, 2),
        "distance": (None,),
        "well": (None,),
    }
    request = {name: keras.Input(shapes[name], dtype=TYPES.get(name), name=name) for name in state["request"]}
    scaled = features(request)
    output = network({name: scaled[name] for name in network.input})
    reply = volumes({"output": output, **{name: scaled[name] for name in SCALING if name in scaled}})
    return keras.Model(request, reply, name="wells")


def describe(
    model: keras.Model, columns: WellColumns, static: list[str], wells: list[str]
) -> dict[str, TensorDoc]:
    hours = f" {columns.days_on!r} is in hours." if columns.full_day > 1 else ""
    ports = {
        "history": TensorDoc(
            f"Each well's monthly values up to the origin, oldest first. NaN is 'not reported'.{hours}",
            columns.inputs,
            axes=("wells", "months", "inputs"),
        ),
        "origin": TensorDoc("The last month of the history, as YYYYMM."),
        "plan": TensorDoc(
            "Each well's planned values for the months after the origin. NaN carries on as at the origin.",
            columns.known,
            axes=("wells", "steps", "known"),
        ),
        "static": TensorDoc(
            "Each well's fixed properties. NaN is 'not known'.", static, axes=("wells", "properties")
        ),
        "links": TensorDoc(
            "The places of two wells on the wells axis, from 0. A row of -1, -1 is padding.",
            ["injector", "producer"],
            axes=("links", "ends"),
        ),
        "distance": TensorDoc(
            "Each link's length, in the training data's unit. NaN is 'not known'.", axes=("links",)
        ),
        "well": TensorDoc(
            'Each well\'s name, or "" for a well that is new to the model.',
            ids={"well": [*wells, NEW_WELL]},
            axes=("wells",),
        ),
    }
    for kind, what in zip(
        KINDS, ("mean", "10th percentile (low case)", "median", "90th percentile"), strict=True
    ):
        by_step = ("steps", "targets")
        ports[kind] = TensorDoc(
            f"The {what} of each well's monthly volume.", columns.targets, axes=("wells", *by_step)
        )
        ports[f"field_{kind}"] = TensorDoc(
            f"The {what} of the field's monthly volume.", columns.targets, axes=by_step
        )
        ports[f"cumulative_{kind}"] = TensorDoc(
            f"The {what} of the field's volume since the origin.", columns.targets, axes=by_step
        )
        ports[f"water_cut_{kind}"] = TensorDoc(
            f"Water / (oil + water) of each well: the {what}, or 0 if it gives neither.",
            axes=("wells", "steps"),
        )
    return {name: ports[name] for name in [*model.input, *model.output]}
