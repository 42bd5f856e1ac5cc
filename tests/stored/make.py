"""Store tiny runs in the current format, each with its simulated input and its prediction.

With those of earlier formats, they hold every registered layer. A stored run is left as it is.
"""

from pathlib import Path

import pandas as pd

import kerasforecast as kf
from kerasforecast.influence.simulator import network
from kerasforecast.runs import run_folder
from kerasforecast.wells.simulator import waterflood
from tests.sensors.plants import QUICK, two_lines


def store(name, model, table, recent=None):
    folder = Path(__file__).parent / f"format-{run_folder.FORMAT}" / name
    if folder.exists():
        return
    model.fit(table).save(folder / "run")
    (table if recent is None else recent).to_csv(folder / "input.csv", index=False)
    model.predict(folder / "input.csv").to_csv(folder / "expected.csv", index=False)


if __name__ == "__main__":
    plant = two_lines(120).round({"y": 3, "x": 3, "feed": 3})
    plant.loc[plant.groupby("line").tail(2).index, ["y", "x"]] = None
    roles = {"series": "line", "known": ["feed", "grade"], "static": ["area", "site"]}
    tiny = {"target": "y", "horizon": 2, "lookback": 14, **roles}
    recent = plant.groupby("line").tail(16)
    store("sensors", kf.SensorForecaster(**tiny, settings={**QUICK, "filters": 4}), plant, recent)
    decoder = kf.SensorForecaster(**tiny, model="attention-seq2seq", recipe="paper", settings=QUICK)
    store("sensors-attention", decoder, plant, recent)
    field = waterflood(wells=6, months=30)
    store("wells", kf.WellForecaster(wells=field["wells"], horizon=2, epochs=2), field["production"])
    store("influence", kf.InfluenceRanker(epochs=2), network(nodes=50)["edges"])
    lab = plant.assign(y=plant["y"].where(plant.index % 2 == 0)).query("line == 'big'")[["time", "y", "x"]]
    store("sensors-soft", kf.SensorForecaster(target="y", horizon=0, settings={**QUICK, "filters": 4}), lab)
    edges = network(nodes=60)["edges"]
    degrees = edges["target"].value_counts().sort_index()
    nodes = pd.DataFrame({"node": degrees.index, "age": range(len(degrees))})
    ranker = kf.InfluenceRanker(labels=degrees**0.5 + nodes["age"].to_numpy() / 20, nodes=nodes, epochs=1)
    store("influence-observed", ranker, edges)
