"""DSE-CNN-BiLSTM (Zhang and Wang, 2023): electrode displacement 15 minutes ahead, on a simulated furnace."""

import argparse

import kerasforecast as kf
from kerasforecast.sensors.furnace import furnace

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--out", default="runs/dse-cnn-bilstm")
parser.add_argument("--recipe", default="paper", choices=["paper", "default"])
parser.add_argument("--epochs", type=int)
args = parser.parse_args()

readings = furnace()["furnace"]
model = kf.SensorForecaster(target="displacement", horizon=1, recipe=args.recipe, epochs=args.epochs)
model.fit(readings, progress=True)
print(*model.evaluation_.verdict, sep="\n")
print("Report:", model.save(args.out) / "report.html")
