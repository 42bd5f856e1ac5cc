"""DSE-CNN-BiLSTM beside five simpler networks, one step ahead, on a simulated furnace and a steelworks."""

from dataclasses import replace
from typing import Any

from study import Study

import kerasforecast as kf
from kerasforecast.sensors.furnace import furnace

MODELS = ["lstm", "gru", "cnn-lstm", "cnn-bilstm", "se-cnn-bilstm", "dse-cnn-bilstm"]
METRICS = ["rmse", "mae"]


def run(study: Study, name: str, readings: Any, target: str) -> None:
    default = kf.SensorForecaster(target=target, horizon=1, test_size=0.2)
    found = study.compare(name, replace(default, recipe="paper"), readings, MODELS, search=True)
    study.show(name, f"{name}: {target}, each model tuned", found, METRICS)
    untuned = study.compare(f"{name}-default", default, readings, MODELS[-1:])
    study.show(f"{name}-default", f"{name}: the default recipe, untuned", untuned, METRICS)
    for simpler in MODELS[:-1]:
        study.claim(name, found.scores, "rmse", MODELS[-1], simpler)


if __name__ == "__main__":
    study = Study("dse-cnn-bilstm", __doc__, steel="the steelworks' readings, with the column Usage_kWh")
    run(study, "simulated-furnace", furnace(rows=400 if study.quick else 6_000)["furnace"], "displacement")
    if study.args.steel:
        run(study, "steel", study.args.steel, "Usage_kWh")
    study.finish()
