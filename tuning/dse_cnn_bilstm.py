"""DSE-CNN-BiLSTM beside five simpler networks, one step ahead, on a simulated furnace and a steelworks."""

from dataclasses import replace
from typing import Any

from study import Study

import kerasforecast as kf
from kerasforecast.sensors.furnace import furnace

MODELS = ["lstm", "gru", "cnn-lstm", "cnn-bilstm", "se-cnn-bilstm", "dse-cnn-bilstm"]
METRICS = ["rmse", "mae"]
WINDOWS = (4, 8, 12)
STEEL_EPOCHS = 18
BUDGET = (
    f"Windows of up to {max(WINDOWS)} steps. At most 100 epochs on the furnace, as in the paper, and "
    f"{STEEL_EPOCHS} on steel, which is about as many batches."
)


def run(study: Study, name: str, readings: Any, target: str, epochs: int | None = None) -> None:
    default = kf.SensorForecaster(target=target, horizon=1, test_size=0.2)
    paper = replace(default, recipe="paper", lookback=max(WINDOWS), epochs=epochs)
    found = study.compare(name, paper, readings, MODELS, search=True, space={"window": WINDOWS})
    study.show(name, f"{name}: {target}, each model tuned", found, METRICS)
    untuned = study.compare(f"{name}-default", default, readings, MODELS[-1:])
    study.show(f"{name}-default", f"{name}: the default recipe, untuned", untuned, METRICS)
    for simpler in MODELS[:-1]:
        study.claim(name, found.scores, "rmse", MODELS[-1], simpler)


if __name__ == "__main__":
    study = Study(
        "dse-cnn-bilstm", __doc__, BUDGET, steel="the steelworks' readings, with the column Usage_kWh"
    )
    run(study, "simulated-furnace", furnace(rows=400 if study.quick else 6_000)["furnace"], "displacement")
    if study.args.steel:
        run(study, "steel", study.args.steel, "Usage_kWh", STEEL_EPOCHS)
    study.finish()
