"""How much more of its first target a producer gives for one more unit of an injector's water."""

import numpy as np
import pandas as pd

from kerasforecast.core.protocol import TrainedModel
from kerasforecast.wells.data import Field
from kerasforecast.wells.inputs.requests import Requests
from kerasforecast.wells.predictor import WellPredictor

RECENT_ORIGINS = 12
NUDGE = 0.1  # of the typical injection rate


def sensitivities(trained: TrainedModel[WellPredictor], field: Field) -> pd.DataFrame:
    """A row for each link into a well that has produced, strongest first."""
    requests = Requests(field, trained.predictor.schema)
    links = requests.links
    values = np.zeros(len(links.pairs))
    if len(values):
        has_path = trained.keras_model.get_layer("features").support is not None
        values = (_along_path if has_path else _by_nudging)(trained, requests)
    table = pd.DataFrame(links.names(field.wells), columns=["injector", "producer"])
    table = table.assign(distance=links.distance, sensitivity=values)
    table = table[field.producers[links.pairs[:, 1]]]
    return table.sort_values(
        ["sensitivity", "injector", "producer"], ascending=[False, True, True], ignore_index=True
    )


def _along_path(trained: TrainedModel[WellPredictor], requests: Requests) -> np.ndarray:
    """A forecast is proportional to its support, so once the lags have settled, the derivative is exact.

    It is averaged over the recent months in which the producer ran.
    """
    field, features = requests.field, trained.keras_model.get_layer("features")
    origins = np.arange(len(field.months))[-RECENT_ORIGINS:]
    per_support = []
    for request in requests.in_parts(origins):
        scaled = features(request)
        per_support.append(
            trained.predictor.run(request)["forecast"][:, :, 0, 0] / scaled["support"].numpy()[:, :, 0]
        )
    rates = np.concatenate(per_support) / field.stamps(origins + 1).days_in_month.to_numpy()[:, None]
    ran = field.producing[:, origins].T & (rates > 0)
    rate = (rates * ran).sum(axis=0) / np.maximum(ran.sum(axis=0), 1)
    gains = features.support.edge_gains(scaled["link_id"][0], scaled["distance"][0]).numpy().sum(axis=1)
    return gains[:-1] * rate[requests.links.pairs[:, 1]] / features.scales.spread[features.scales.injection]


def _by_nudging(trained: TrainedModel[WellPredictor], requests: Requests) -> np.ndarray:
    """Raise injection throughout the last request, for many injectors at once if they share no producer."""
    field, pairs = requests.field, requests.links.pairs
    column = field.columns.inputs.index(str(field.columns.injection))
    injection = field.column(field.columns.injection)
    nudge = NUDGE * np.median(injection[injection > 0])
    request = requests.at([len(field.months) - 1])
    before = trained.predictor.run(request)["forecast"][0, :, -1, 0]
    values = np.zeros(len(pairs))
    for group in _apart(pairs):
        history = request["history"].copy()
        history[0, group, :, column] += nudge * (history[0, group, :, column] > 0)
        after = trained.predictor.run({**request, "history": history})["forecast"][0, :, -1, 0]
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
