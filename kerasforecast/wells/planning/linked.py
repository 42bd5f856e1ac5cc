"""A field as fixed links from injectors to producers, for a reservoir that no mesh matches."""

from dataclasses import dataclass, replace

import numpy as np

from kerasforecast.wells.algorithms.gains import TIME_CONSTANTS, Gains, crowding, fit_gains, lagged
from kerasforecast.wells.inputs.links import find_links, link_radius
from kerasforecast.wells.planning.hindcast import Simulator
from kerasforecast.wells.planning.reservoir import Reservoir
from kerasforecast.wells.recipes import DEFAULT

DRAWS = 24
DIMINISHING = 0.25  # how much less the last of the water does, once a rate has risen by the usual injector's


@dataclass(frozen=True)
class Draw:
    """One guess at how much oil each well's water brings."""

    today: np.ndarray
    sensitivity: np.ndarray
    lag: float  # in months
    decline: float  # of the oil's share of the liquid, a month

    def oil(self, injection: np.ndarray, months: int) -> tuple[float, np.ndarray]:
        """The mean gain in the oil rate under steady rates of injection, and its gradient."""
        # Oil that comes sooner is not there later, so the water is worth what it brings at the end.
        worth = np.exp(-self.decline * months) * (1 - self.lag / months * -np.expm1(-months / self.lag))
        change, bend = injection - self.today, DIMINISHING * self.sensitivity[self.today > 0].mean()
        return worth * (self.sensitivity @ change - bend * change @ change / 2), worth * (
            self.sensitivity - bend * change
        )


class Linked:
    def __init__(self, reservoir: Reservoir) -> None:
        self.history = reservoir.history
        if reservoir.pairs is None:
            field = reservoir.field
            field = replace(
                field,
                wells=[field.wells[well] for well in reservoir.wells],
                values=field.values[reservoir.wells],
            )
            links = find_links(
                field, link_radius(field, DEFAULT["neighbours"]), field.injectors, field.producers
            )
            self.pairs, self.distance = links.pairs, links.distance / (np.median(links.distance) or 1)
        else:
            self.pairs, self.distance = reservoir.pairs, np.ones(len(reservoir.pairs))

    def simulator(self, stop: int) -> Simulator | None:
        if (gains := self._fit(stop)) is None:
            return None
        oil, (injector, producer), uptime = gains.phases[0], self.pairs.T, self.history.uptime.T
        shares, opened, usual = (
            gains.liquid.gain * gains.liquid.level,
            np.zeros(uptime.shape),
            np.zeros((len(uptime), 1)),
        )
        np.add.at(opened, injector, shares[:, None] * uptime[producer])
        np.add.at(usual, injector, (shares * gains.usual_uptime)[:, None])
        crowded = crowding(opened, 0.0, usual, gains.interference, np.inf)

        def simulate(injection: np.ndarray) -> np.ndarray:
            rates = np.zeros(uptime.shape)
            rates[producer] = (oil.level * (1 - oil.explained))[:, None]
            sent = np.einsum("lkm,lk->lm", lagged(injection.T * crowded)[injector], oil.mix)
            np.add.at(rates, producer, (oil.level * oil.gain)[:, None] * sent)
            return (rates * uptime).T

        return simulate

    def members(self) -> list[Draw]:
        history = self.history
        gains = self._fit(len(history.oil))
        assert gains is not None
        oil, (injector, producer), wells = gains.phases[0], self.pairs.T, history.oil.shape[1]
        level = oil.level * (history.uptime[-1, producer] > 0)
        lag = float(np.average(oil.mix @ TIME_CONSTANTS, weights=oil.gain * level + 1e-12))
        recent = slice(-24, None)
        cuts = np.nansum(history.oil[recent], axis=1) / np.maximum(
            history.injection[recent].sum(axis=1), 1e-9
        )
        decline = float(np.clip(-np.polyfit(np.arange(len(cuts)), np.log(cuts + 1e-9), 1)[0], 0, 0.03))
        errors = np.random.default_rng(0).normal(size=(DRAWS // 2, len(level)))
        return [
            Draw(
                history.injection[-1],
                np.bincount(injector, level * (oil.gain + oil.likely_error * error), wells),
                lag,
                decline,
            )
            for error in (*errors, *-errors)
        ]

    def _fit(self, stop: int) -> Gains | None:
        if not len(self.pairs):
            return None
        history = self.history.until(stop)
        oil = history.oil.T
        liquid = oil if np.isnan(history.water).all() else oil + np.nan_to_num(history.water.T)
        return fit_gains(history.injection.T, history.uptime.T, liquid, [oil], self.pairs, self.distance)
