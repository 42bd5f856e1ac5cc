"""Fit the injection path, and set its layer's weights."""

from dataclasses import replace

import numpy as np

from kerasforecast.wells.algorithms.gains import Phase, fit_gains
from kerasforecast.wells.assembly.flood import LIQUID, Flood
from kerasforecast.wells.data import Field
from kerasforecast.wells.inputs.links import Links
from kerasforecast.wells.inputs.rates import injection_rates, uptime
from kerasforecast.wells.inputs.scales import Scales


def fit_flood(layer: Flood, field: Field, links: Links, scales: Scales, liquids: list[int]) -> str:
    """Says what the gains rest on: "data", "distance" or "nothing"."""
    assert scales.injection is not None
    unit = scales.spread[scales.injection]
    rates = [field.column(name) / field.days / unit for name in field.columns.produced]
    liquid_rate = rates[liquids[0]]
    # Water is what the liquid leaves of the oil, so it needs the oil's links and has none of its own.
    places = sorted({liquids[0] if place in liquids else place for place in range(scales.targets)})
    if len(liquids) == 2:
        liquid_rate = liquid_rate + np.nan_to_num(rates[liquids[1]])
    history = injection_rates(field) / unit, uptime(field), liquid_rate, [rates[place] for place in places]
    gains = fit_gains(*history, links.pairs, links.distance / scales.distance)

    phases, liquid = dict(zip(places, gains.phases, strict=True)), gains.liquid
    shares = liquid.gain * liquid.level
    if oil := phases.get(liquids[0]):
        shares = np.maximum(shares, oil.gain * oil.level)
    liquid = replace(liquid, gain=shares, doubt=liquid.doubt * liquid.level, explained=np.zeros(len(shares)))
    _assign(layer, {LIQUID: liquid, **{1 + place: phase for place, phase in phases.items()}}, gains.nearness)
    layer.usual_uptime.assign(gains.usual_uptime)
    layer.steepness.assign(gains.steepness)
    layer.interference.assign(gains.interference)
    bases = {phase.basis for phase in gains.phases}
    return "nothing" if bases == {"nothing"} else "data" if "data" in {liquid.basis, *bases} else "distance"


def _assign(layer: Flood, phases: dict[int, Phase], nearness: np.ndarray) -> None:
    """A link that had no months to be fitted on is as strong as those as far away, and as slow as most."""
    weights = (layer.gain, layer.doubt, layer.explained, layer.new_gain)
    gain, doubt, explained, new_gain = values = [np.zeros(weight.shape) for weight in weights]
    for place, phase in phases.items():
        fitted = phase.fitted
        gain[:, place] = phase.mix * (phase.gain * fitted)[:, None]
        new_gain[place] = gain[:, place].sum(axis=0) / (nearness[fitted].sum() or 1)
        gain[~fitted, place] = np.outer(nearness[~fitted], new_gain[place])
        doubt[:, place] = np.where(fitted, phase.doubt, gain[:, place].sum(axis=1))
        explained[:, place] = phase.explained
    for weight, value in zip(weights, values, strict=True):
        weight.assign(value)
