"""Fitted without the last months, did a model foretell what moving the water did to the oil?"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from kerasforecast.wells.planning.matching import History

MONTHS = 24  # that are held out, at most, and no more than a third of the history
FEWEST_MONTHS = 18
ANCHOR_MONTHS = 6

Simulator = Callable[[np.ndarray], np.ndarray]  # from injection to oil, as [months, wells]


@dataclass(frozen=True)
class Hindcast:
    borne_out: float = 0.0  # the share of the foretold effects that came true
    explained: float = 0.0  # the share of the wells' swings that they account for
    cases: float = 0.0  # about how many independent well-months say so

    @property
    def passed(self) -> bool:
        """The effects were of about the right size, and three standard errors clear of chance."""
        clear = self.explained > 0.1 and self.explained * self.cases > 9 * (1 - self.explained)
        return clear and 0.4 < self.borne_out < 2.5


def hindcast(history: History, fit: Callable[[int], Simulator | None]) -> Hindcast:
    """`fit` is given the number of months that it may learn from."""
    months = len(history.oil)
    stop = months - min(MONTHS, months // 3)
    if months < FEWEST_MONTHS or not history.injection[:stop].any() or not (simulator := fit(stop)):
        return Hindcast()
    # The same water in all, but shared out as it was on average.
    later = history.injection[stop:]
    shares = later.sum(axis=0) / (later.sum() or 1)
    frozen = np.vstack([history.injection[:stop], later.sum(axis=1, keepdims=True) * shares])
    moved, unmoved = simulator(history.injection), simulator(frozen)
    scale = anchor(history.oil[:stop], moved[:stop])
    moved, unmoved, actual = (moved * scale)[stop:], (unmoved * scale)[stop:], history.oil[stop:]
    effects = [np.zeros((0, 3))]
    for well, ran in enumerate(((history.uptime[stop:] > 1 / 3) & (actual > 0) & (unmoved > 0)).T):
        if ran.sum() >= 4:
            # A well's level and trend are left out, as an error in those is no effect of the water.
            basis, happened = np.linalg.qr(np.vander(np.flatnonzero(ran), 2))[0], actual[ran, well]
            logs = np.log(
                np.column_stack([moved[ran, well], happened, unmoved[ran, well]]).clip(0.01 * happened.mean())
            )
            logs[:, :2] -= logs[:, 2:]
            effects.append((logs - basis @ (basis.T @ logs)).clip(-0.5, 0.5) * np.sqrt(happened.mean()))
    # Both effects are measured from the same simulation, whose own errors would make them agree.
    both, common = np.hsplit(np.concatenate(effects), [2])
    x, y = (both - common @ np.linalg.lstsq(common, both)[0]).T
    if x @ x <= 1e-6 * (y @ y) or not y.any():
        return Hindcast()
    alike = max(0.0, (x[1:] @ x[:-1]) / (x @ x) * (y[1:] @ y[:-1]) / (y @ y))
    return Hindcast(x @ y / (x @ x), (x @ y) ** 2 / (x @ x) / (y @ y), len(x) * (1 - alike) / (1 + alike))


def anchor(actual: np.ndarray, simulated: np.ndarray) -> np.ndarray:
    """Each well's recent oil, over what a model gives for those months."""
    actual, simulated = actual[-ANCHOR_MONTHS:], simulated[-ANCHOR_MONTHS:]
    found = (simulated * ~np.isnan(actual)).sum(axis=0)
    return np.divide(np.nansum(actual, axis=0), found, out=np.ones(len(found)), where=found > 0).clip(max=5)
