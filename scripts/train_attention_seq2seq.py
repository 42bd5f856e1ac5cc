"""The attention encoder-decoder (Dli, Puchkov and Rysina, 2022), on a simulated phosphorus plant."""

import argparse
from pathlib import Path

import kerasforecast as kf
from kerasforecast.runs.run_folder import check_destination
from kerasforecast.sensors.phosphorus import STAGES, phosphorus

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--out", type=Path, default="runs/attention-seq2seq")
parser.add_argument("--recipe", default="paper", choices=["paper", "default"])
parser.add_argument("--delay", type=int, default=8)
parser.add_argument("--epochs", type=int)
parser.add_argument("--overwrite", action="store_true")
args = parser.parse_args()
try:
    check_destination(args.out, args.overwrite)
except kf.InputError as error:
    parser.error(error.args[0])

# Three runs: one to train on, one to validate on and one to test on.
readings = phosphorus(runs=(22_000, 4_000, 4_000))["phosphorus"]
model = kf.SensorForecaster(
    model="attention-seq2seq",
    recipe=args.recipe,
    epochs=args.epochs,
    stage=STAGES,
    delay=args.delay,
    time="step",
    series="run",
    validation_size=4_000,
    test_size=4_000,
)
model.fit(readings, progress=True)
print(*model.evaluation_.verdict, sep="\n")
print("Report:", model.save(args.out, args.overwrite) / "report.html")
