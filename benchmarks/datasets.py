"""The data and the splits, as both sides read them."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

SEEDS = 3
SENSORS = {"steel": "Usage_kWh", "turbine": "NOX", "ETTh1": "OT", "sru": "y1"}
SENSOR_HORIZON = 12
PLANTS = SENSORS | {
    "debutanizer": "butane",
    "furnace": "displacement",
    "boiler": "Exhaust NOx (ppm)",
    "flotation": "% Silica Concentrate",
}
SAME_SAMPLE = ["% Iron Concentrate"]  # the lab finds it with the target, so it is no input
SOFT_SENSORS = {
    "turbine": (24, ["CO"]),
    "sru": (20, ["y2"]),
    "debutanizer": (10, []),
}  # one row in n; left out
BATCH_HORIZON, BATCH_LOOKBACK, TEST_BATCHES = 10, 16, 12
ETT_ROWS, ETT_HORIZON = (8_640, 2_880, 2_880), 96
WELL_HORIZON, WELL_TEST_MONTHS = 3, 24
LEVELS = [0.1, 0.5, 0.9]
SIR_RUNS = 1_000
NETWORKS = {
    "Health": "out.moreno_health_health",
    "Highschool": "out.moreno_highschool_highschool",
    "Oz": "out.moreno_oz_oz",
    "Bitcoin OTC": "soc-sign-bitcoinotc.csv",
    "Wiki-Vote": "Wiki-Vote.txt",
    "Gnutella": "p2p-Gnutella31.txt",
}


@dataclass(frozen=True)
class Setup:
    """Unless `test` is on, each data set loses its test period and is split again: the development cut."""

    data: Path
    out: Path
    test: bool

    def readings(self, name: str) -> pd.DataFrame:
        """A plant's table. Its time column, if it has one, is named "time"."""
        table = pd.read_csv(self.data / "sensors" / f"{name}.csv").rename(columns={"date": "time"})
        table = table.drop(columns=SAME_SAMPLE, errors="ignore")
        return table if self.test else table[: len(table) - round(0.2 * len(table))]

    def sampled(self, name: str) -> tuple[pd.DataFrame, np.ndarray]:
        """A plant's table with its target thinned out to lab samples, and all of the target."""
        (every, left_out), target = SOFT_SENSORS[name], PLANTS[name]
        table = self.readings(name).drop(columns=left_out)
        return table.assign(**{target: table[target][::every]}), table[target].to_numpy()

    def batches(self) -> pd.DataFrame:
        table = pd.read_csv(self.data / "sensors" / "nylon.csv")
        return table if self.test else table[table["batch_id"] <= table["batch_id"].max() - TEST_BATCHES]

    def ett(self) -> pd.DataFrame:
        """ETTh1's standard rows, as z-scores of the training rows."""
        _, validation, test = ETT_ROWS
        table = pd.read_csv(self.data / "sensors" / "ETTh1.csv", index_col="date").rename_axis("time")
        table = table[: sum(ETT_ROWS) - (0 if self.test else test)]
        training = table[: -validation - test]
        return ((table - training.mean()) / training.std(ddof=0)).reset_index()

    def field(self, name: str) -> tuple[pd.DataFrame, pd.DataFrame]:
        """A field's monthly volumes, and its wells."""
        folder = self.data / "wells" / name
        table = pd.read_csv(folder / "production.csv")
        if not self.test:
            table = table[table["date"] < np.unique(table["date"])[-WELL_TEST_MONTHS]]
        return table, pd.read_csv(folder / "wells.csv")

    def network(self, name: str) -> Path:
        return self.data / "networks" / NETWORKS[name]

    def draw(self, number: int) -> int:
        """The seed of a random split or of a simulated field."""
        return number if self.test else 1000 + number

    def handover(self, *words: object) -> Path:
        """A file of arrays that one of our measurements leaves for its peer."""
        return self.out / f"{'-'.join(map(str, words))}.npz"


def sensor_cuts(rows: int) -> tuple[int, int]:
    """Where validation starts, at 70%, and where the test does, at 80%."""
    test = rows - round(0.2 * rows)
    return test - round(test / 8), test


def quantile_loss(actual: np.ndarray, quantiles: np.ndarray) -> float:
    """The last axis of `quantiles` holds the `LEVELS`."""
    misses, levels = actual - quantiles, np.array(LEVELS)
    return float(np.nanmean(np.maximum(levels * misses, (levels - 1) * misses)))
