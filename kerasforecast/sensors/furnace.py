"""A simulated graphitization furnace, in the likeness of the DSE-CNN-BiLSTM paper's private data."""

import numpy as np
import pandas as pd

HOURS_A_STEP = 0.25
AMBIENT = 25.0  # °C
HEAT_CAPACITY = 0.017  # MWh per kelvin
LOSS = 0.0011  # MW per kelvin above ambient, and several times that while the furnace is cooled
EXPANSION = 0.085  # mm per kelvin
NOISE = {
    "power": 0.05,
    "current": 0.4,
    "voltage": 0.5,
    "resistance": 0.004,
    "temperature": 6,
    "displacement": 0.35,
}


def furnace(seed: int = 0, rows: int = 6_000) -> dict[str, pd.DataFrame]:
    """Campaigns one after another, read every 15 minutes.

    Units: power in MW, current in kA, voltage in V, resistance in mΩ, temperature in °C, displacement in mm.
    """
    random = np.random.default_rng(seed)
    readings: list[tuple[float, ...]] = []
    while len(readings) < rows:
        readings += _campaign(random)
    table = pd.DataFrame(readings[:rows], columns=list(NOISE))
    table = (table + random.normal(size=table.shape) * list(NOISE.values())).round(3)
    table.insert(0, "time", pd.date_range("2024-01-01", periods=rows, freq="15min"))
    return {"furnace": table}


def _campaign(random: np.random.Generator) -> list[tuple[float, ...]]:
    """Heat a new column of electrodes to its final temperature, then let it cool."""
    final, full_power = random.uniform(2_300, 3_000), random.uniform(4.5, 5.5)
    shrinkage, cold_resistance = random.uniform(110, 150), random.uniform(0.9, 1.1)
    temperature, graphite, swing, heating = AMBIENT + random.uniform(0, 40), 0.0, 0.0, True
    rows: list[tuple[float, ...]] = []
    while heating or temperature > 300:
        heating = heating and temperature < final
        # Power is held back from 1,200 to 1,800 °C, where fast heating would crack the electrodes.
        schedule = 0.7 if 1_200 < temperature < 1_800 else min(1.0, 0.5 + temperature / 1_500)
        swing = 0.9 * swing + random.normal(0, 0.02)
        power = full_power * schedule * (1 + swing) * heating
        resistance = cold_resistance * (0.35 + 0.65 * np.exp(-temperature / 900)) * (1 - 0.25 * graphite)
        current = np.sqrt(1_000 * power / resistance)
        # Below 1,000 °C the rams take up the slack, so the next campaign starts from near zero.
        slack = shrinkage * graphite * np.clip((temperature - 300) / 700, 0, 1)
        displacement = EXPANSION * (temperature - AMBIENT) - slack
        rows.append((power, current, current * resistance, resistance, temperature, displacement))
        loss = LOSS * (1 if heating else 2.5) * (temperature - AMBIENT)
        temperature += (power - loss) * HOURS_A_STEP / HEAT_CAPACITY
        graphite += (1 - graphite) * HOURS_A_STEP * 0.6 / (1 + np.exp((2_150 - temperature) / 120))
    return rows
