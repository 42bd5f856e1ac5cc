"""The simulated phosphorus plant of Dli, Puchkov and Rysina (2022), with constants of our choosing."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.signal import lfilter

# Granulator, calciner and furnace.
STAGES = [[f"{unit}{number}" for number in range(1, 5)] for unit in "gsr"]
# Gain, time constant and dead time (in steps) of each link of g2 -> s1 -> r2 -> r3.
LINKS = {"s1": (0.95, 4.0, 2), "r2": (0.9, 8.0, 5), "r3": (0.85, 6.0, 3)}
FEED_PERIOD = 100
GAS_DELAY = 4
LAB_PERIOD, GRADE_STEPS = 24, 500
SETTLING = 200  # steps simulated before a run begins


def phosphorus(
    seed: int = 0, runs: Sequence[int] = (22_000, 4_000, 4_000), noise: float = 0.05
) -> dict[str, pd.DataFrame]:
    """Runs of the given lengths, one after another, with uniform noise of ±`noise` on values in [0, 1].

    Each run has the whole ramp, so a run that is held out is no extrapolation. The second table adds a lab
    value, which the paper lacks: the product's `purity` in percent, sampled at every 24th step.
    """
    random = np.random.default_rng(seed)
    table = pd.concat([_run(rows, random.uniform(0, 2 * np.pi)) for rows in runs], ignore_index=True)
    purity = _purity(table, random)
    table = (table + random.uniform(-noise, noise, table.shape)).round(5)
    table.insert(0, "run", np.repeat(np.arange(1, len(runs) + 1), runs))
    table.insert(0, "step", np.arange(len(table)))
    return {"phosphorus": table, "phosphorus_lab": table.assign(purity=purity)}


def lag(signal: np.ndarray, gain: float, time_constant: float, dead_time: int) -> np.ndarray:
    """The response of `gain exp(-dead_time p) / (1 + time_constant p)` to a stepwise signal."""
    kept = np.exp(-1 / time_constant)
    return lfilter([0] * (dead_time + 1) + [gain * (1 - kept)], [1, -kept], signal)


def _purity(table: pd.DataFrame, random: np.random.Generator) -> pd.Series:
    """Best at a middling furnace load. The ore's grade, which no sensor reads, wanders slowly."""
    own = random.spawn(1)[0]  # so that the readings do not depend on it
    grade = lag(own.normal(0, 5, len(table)), 1, GRADE_STEPS, 0)
    purity = 96 + 2 * table["s3"] - 12 * (table["r3"] - 0.35) ** 2 + grade + own.normal(0, 0.02, len(table))
    return purity.round(3).where(table.index % LAB_PERIOD == 0)


def _run(rows: int, phase: float) -> pd.DataFrame:
    step = np.arange(-SETTLING, rows)
    g2 = 0.25 + 0.5 * step.clip(0) / rows + 0.25 * np.sin(2 * np.pi * step / FEED_PERIOD + phase)
    s1 = lag(g2, *LINKS["s1"])
    r2 = lag(s1, *LINKS["r2"])
    r3 = lag(r2, *LINKS["r3"])
    s2 = 0.9 * s1
    granulator = {"g1": 0.5, "g2": g2, "g3": 0.6, "g4": 0.8}
    calciner = {"s1": s1, "s2": s2, "s3": 0.7 * np.roll(s2, GAS_DELAY), "s4": 0.8 * s1}
    furnace = {"r1": 0.6 * r2, "r2": r2, "r3": r3, "r4": 1.1 * r3}
    return pd.DataFrame(granulator | calciner | furnace)[SETTLING:]
