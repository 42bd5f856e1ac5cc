"""DSE-CNN-BiLSTM (Zhang and Wang, 2023): electrode displacement 15 minutes ahead, on a simulated furnace."""

import argparse
from pathlib import Path

import kerasforecast as kf
from kerasforecast.runs.run_folder import check_destination
from kerasforecast.sensors.furnace import furnace

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--out", type=Path, default="runs/dse-cnn-bilstm")
parser.add_argument("--recipe", default="paper", choices=["paper", "default"])
parser.add_argument("--epochs", type=int)
parser.add_argument("--overwrite", action="store_true")
args = parser.parse_args()
try:
    check_destination(args.out, args.overwrite)
except kf.InputError as error:
    parser.error(error.args[0])

readings = furnace()["furnace"]
model = kf.SensorForecaster(target="displacement", horizon=1, recipe=args.recipe, epochs=args.epochs)
model.fit(readings, progress=True)
print(*model.evaluation_.verdict, sep="\n")
print("Report:", model.save(args.out, args.overwrite) / "report.html")
