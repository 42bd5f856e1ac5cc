"""How much more of each target a producer gives for one more unit of an injector's water."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from kerasforecast.core.findings import OK
from kerasforecast.core.protocol import TrainedModel
from kerasforecast.forecasting.quantiles import QUANTILES
from kerasforecast.forecasting.table import STATUS
from kerasforecast.wells.assembly.flood import LIQUID, Flood
from kerasforecast.wells.data import Field
from kerasforecast.wells.inputs.requests import Requests
from kerasforecast.wells.predictor import WellPredictor

RECENT_ORIGINS = 12
NUDGE = 0.1  # of the typical injection rate
SURE = 0.25  # a link is known if its standard error is under this share of its producer's strongest link
UNPROVEN = "unproven"


def link_table(trained: TrainedModel[WellPredictor], field: Field) -> pd.DataFrame:
    """A row for each target and each link into a well that has produced, strongest first."""
    requests, targets = Requests(field, trained.predictor.schema), field.columns.targets
    links = requests.links
    values = np.zeros((len(links.pairs), len(targets)))
    doubts = np.full_like(values, np.nan)
    if len(values):
        features = trained.keras_model.get_layer("features")
        if isinstance(features.support, Flood):
            values, doubts = _of_flood(features, requests)
        else:
            values = (
                _by_nudging(trained, requests) if features.support is None else _along_path(trained, requests)
            )
    strongest = pd.DataFrame(values).groupby(links.pairs[:, 1]).transform("max").to_numpy()
    sure = (doubts <= SURE * strongest) & (strongest > 0) & (trained.predictor.schema.gains_from == "data")
    reach = doubts * ndtri(QUANTILES.levels[-1])
    names = np.repeat(np.array(links.names(field.wells), object).reshape(-1, 2), len(targets), 0)
    table = pd.DataFrame(names, columns=["injector", "producer"]).assign(
        target=targets * len(values),
        sensitivity=values.ravel(),
        **{QUANTILES.low: (values - reach).clip(0).ravel(), QUANTILES.high: (values + reach).ravel()},
        **{STATUS: np.where(sure, OK, UNPROVEN).ravel(), "distance": links.distance.repeat(len(targets))},
    )
    table = table[field.producers[links.pairs[:, 1]].repeat(len(targets))]
    order = ["target", "sensitivity", "injector", "producer"]
    return table.sort_values(order, ascending=[True, False, True, True], ignore_index=True)


def _of_flood(features: Any, requests: Requests) -> tuple[np.ndarray, np.ndarray]:
    """The derivatives once the lags have settled, with the last year's producers open; and their errors."""
    scaled = {
        name: value[0].numpy()
        for name, value in features(requests.at([len(requests.field.months) - 1])).items()
    }
    flood, scales, (injector, producer) = features.support, features.scales, requests.links.pairs.T
    ids = scaled["link_id"][:-1]
    gains = flood.link_gains(ids, scaled["distance"][:-1]).numpy().sum(axis=2)
    doubts = np.where(ids[:, None] < 0, gains, flood.of_links(flood.doubt, ids))
    last = scaled["last"][producer]
    per_gain = np.column_stack(
        [last.any(axis=1), last / scaled["support"][producer, 1:] / scales.spread[scales.injection]]
    )
    values, doubts = gains * per_gain, doubts * per_gain
    oil, liquid = (
        1 + features.liquids[0],
        values[:, LIQUID] * scaled.get("lifted", np.ones(len(scaled["last"])))[producer],
    )
    sent = np.bincount(injector, np.maximum(liquid, values[:, oil]))[injector]
    if len(features.liquids) == 2:
        water, wet = 1 + features.liquids[1], scaled["wet"][producer]
        values[:, water] = (liquid - values[:, oil]).clip(0) * wet
        doubts[:, water] = np.hypot(doubts[:, LIQUID], doubts[:, oil]) * wet
    once = 1 / np.maximum(sent / flood.whole, 1)[:, None]
    return (values * once)[:, 1 : 1 + scales.targets], doubts[:, 1 : 1 + scales.targets]


def _along_path(trained: TrainedModel[WellPredictor], requests: Requests) -> np.ndarray:
    """For a model from an earlier release, whose targets are all proportional to one support.

    The derivative is averaged over the recent months in which the producer ran.
    """
    field, features = requests.field, trained.keras_model.get_layer("features")
    origins = np.arange(len(field.months))[-RECENT_ORIGINS:]
    per_support = []
    for request in requests.in_parts(origins):
        scaled = features(request)
        per_support.append(
            trained.predictor.run(request)["forecast"][:, :, 0] / scaled["support"].numpy()[:, :, :1]
        )
    rates = np.concatenate(per_support) / field.stamps(origins + 1).days_in_month.to_numpy()[:, None, None]
    ran = field.producing[:, origins].T[..., None] & (rates > 0)
    rate = (rates * ran).sum(axis=0) / np.maximum(ran.sum(axis=0), 1)
    gains = features.support.edge_gains(scaled["link_id"][0], scaled["distance"][0]).numpy().sum(axis=1)
    return (
        gains[:-1, None]
        * rate[requests.links.pairs[:, 1]]
        / features.scales.spread[features.scales.injection]
    )


def _by_nudging(trained: TrainedModel[WellPredictor], requests: Requests) -> np.ndarray:
    """Raise injection throughout the last request, for many injectors at once if they share no producer."""
    field, pairs = requests.field, requests.links.pairs
    column = field.columns.inputs.index(str(field.columns.injection))
    injection = field.column(field.columns.injection)
    nudge = NUDGE * np.median(injection[injection > 0])
    request = requests.at([len(field.months) - 1])
    before = trained.predictor.run(request)["forecast"][0, :, -1]
    values = np.zeros((len(pairs), before.shape[1]))
    for group in _apart(pairs):
        history = request["history"].copy()
        history[0, group, :, column] += nudge * (history[0, group, :, column] > 0)
        after = trained.predictor.run({**request, "history": history})["forecast"][0, :, -1]
        own = np.isin(pairs[:, 0], group)
        values[own] = (after - before)[pairs[own, 1]] / nudge
    return values


def _apart(pairs: np.ndarray) -> list[list[int]]:
    groups: list[tuple[list[int], set[int]]] = []
    for injector, producers in pd.Series(pairs[:, 1]).groupby(pairs[:, 0]):
        group = next((group for group in groups if group[1].isdisjoint(producers)), None)
        if group is None:
            groups.append(group := ([], set()))
        group[0].append(injector)
        group[1].update(producers)
    return [injectors for injectors, _ in groups]
