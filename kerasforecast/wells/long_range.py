"""Carry the network's forecast on past its horizon, by how the field's own wells have declined."""

import numpy as np

from kerasforecast.wells.algorithms.decline import USUAL_DECLINE, Decline, learn_decline
from kerasforecast.wells.algorithms.futures import Dependence, carried_shares, future_of
from kerasforecast.wells.data import Field
from kerasforecast.wells.inputs.rates import daily_rates, injects_now

# Over years, errors are mostly in the rate of decline. That lasts, and is partly the whole field's.
LASTING = Dependence(wells=0.2, months=1.0)
WELLS_AT_ONCE = 200


def days_ahead(field: Field, months: int) -> np.ndarray:
    return field.stamps(len(field.months) + np.arange(months)).days_in_month.to_numpy("float32")


def network_share(horizon: int, months: int) -> np.ndarray:
    """[months, 1, 1]: how much of each month's forecast is the network's. It fades, so that nothing jumps."""
    past = (np.arange(1, months + 1) - horizon).clip(0)
    return np.exp(-past / max(6, horizon / 2)).astype("float32")[:, None, None]


def dependence_by_month(near: Dependence, horizon: int, months: int) -> tuple[np.ndarray, np.ndarray]:
    """The correlation of wells, and the share of each month's spread that a cumulative gains."""
    share = network_share(horizon, months)
    shares = [carried_shares(each.months, months) for each in (near, LASTING)]
    return share * near.wells + (1 - share) * LASTING.wells, share * shares[0] + (1 - share) * shares[1]


def extend(field: Field, near: np.ndarray, unplanned: np.ndarray, months: int) -> np.ndarray:
    """The wells' futures as daily rates, [wells, months, targets, future].

    `near` is the same from the network. Past the horizon it holds, for as long as the plan runs, what the
    last step would be under each later month's plan. `unplanned` is that step's mean without the plan:
    [wells, targets].
    """
    columns, horizon = field.columns, field.horizon
    planned = np.arange(months).clip(max=near.shape[1] - 1)
    futures, share = near[:, planned], network_share(horizon, months)[:, 0]
    closed = injects_now(field) | (np.isnan(field.values[:, -4:]).all(axis=(1, 2)))
    for target, name in enumerate(columns.targets):
        decline = learn_decline(daily_rates(field, name), months, may_rise=name == columns.water)
        level = decline.level * ~closed
        typical = _typical(decline, level > 0, months)
        for first in range(0, len(field.wells), WELLS_AT_ONCE):
            part = slice(first, first + WELLS_AT_ONCE)
            own, usual, curve = futures[part, :, target], unplanned[part, target, None], decline.curve[part]
            effect = np.divide(own[..., 0], usual, out=np.ones_like(curve), where=usual > 0)
            far = future_of(decline.outcomes[part]) * (level[part, None] * curve * effect)[..., None]
            drift = curve / curve[:, horizon - 1, None]
            # A well with no decline of its own, such as one that the plan brings on, follows the typical
            # well.
            new = (own[..., 0] > 0).any(axis=1) & ((level[part] == 0) | (usual[:, 0] == 0))
            start = np.maximum((own[new, :, 0] > 0).argmax(axis=1), horizon - 1)
            later = typical[(np.arange(months) - start[:, None]).clip(0)]
            far[new], drift[new] = later * own[new, :, :1], later[..., 0] / typical[0, 0]
            own[:, horizon:] = (share * own * drift[..., None] + (1 - share) * far)[:, horizon:]
    return futures


def _typical(decline: Decline, running: np.ndarray, months: int) -> np.ndarray:
    """[months, future] of a well whose rate starts at 1."""
    if not running.any():
        return np.exp(-USUAL_DECLINE * np.arange(months) / 12)[:, None] * future_of(decline.outcomes[0])
    some = np.flatnonzero(running)[:: 1 + running.sum() // WELLS_AT_ONCE]
    typical = future_of(np.median(decline.curve[some, :, None] * decline.outcomes[some], axis=0))
    return typical / typical[0, 0] if typical[0, 0] else typical + 1
