"""The saved model: features, network and volumes in a row, and what its inputs and outputs mean."""

import keras

from kerasforecast.wells.assembly.features import WellFeatures
from kerasforecast.wells.assembly.futures import WellFutures
from kerasforecast.wells.inputs.schema import WellSchema

SCALING = ("unit", "anchor", "size", "resting", "rested", "coupling")
TYPES = {"origin": "int32", "links": "int32", "well": "string"}


def assemble(
    features: WellFeatures, network: keras.Model, volumes: WellFutures, schema: WellSchema
) -> keras.Model:
    scales = features.scales
    shapes = {
        "history": (None, schema.lookback, len(scales.centre)),
        "origin": (),
        "plan": (None, features.horizon, len(scales.known)),
        "static": (None, len(scales.static_centre)),
        "links": (None, 2),
        "distance": (None,),
        "well": (None,),
    }
    request = {name: keras.Input(shapes[name], dtype=TYPES.get(name), name=name) for name in schema.request}
    scaled = features(request)
    output = network({name: scaled[name] for name in network.input})
    reply = volumes({"output": output, **{name: scaled[name] for name in SCALING if name in scaled}})
    return keras.Model(request, reply, name="wells")
