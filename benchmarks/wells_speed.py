"""Seconds for each stage of training on a simulated flood, and the peak memory.

python benchmarks/wells_speed.py --recipe paper                 the paper's 296 wells x 27 months
python benchmarks/wells_speed.py --wells 3000 --months 120 --horizon 3 --epochs 2
"""

import argparse
import resource
import tempfile
import time
from pathlib import Path

import keras

import kerasforecast as kf
from kerasforecast.training.protocol import Control
from kerasforecast.wells.simulator import waterflood

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("--recipe", default="default")
for name, usual in {"wells": 296, "months": 27, "horizon": 1, "epochs": 5}.items():
    parser.add_argument(f"--{name}", type=int, default=usual)
given = parser.parse_args()
flood = waterflood(wells=given.wells, months=given.months)
laps = [time.perf_counter()]


def lap(stage: str) -> None:
    laps.append(time.perf_counter())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20  # Linux counts in KiB
    print(f"{stage:<16}{laps[-1] - laps[-2]:8.2f} s{peak:8.2f} GiB", flush=True)


model = kf.WellForecaster(
    wells=flood["wells"],
    horizon=given.horizon,
    recipe=given.recipe,
    epochs=given.epochs,
    settings={"no_edges_baseline": False},
)
field, plan = model.read(flood["production"]), model.plan()
lap("read")
job = model.task.job(field, plan)
lap("prepare")
history = job.fit(Control([keras.callbacks.LambdaCallback(on_epoch_end=lambda n, _: lap(f"epoch {n + 1}"))]))
trained = job.finish()
lap("calibrate")
model.adopt(field, plan, job, trained, history)
lap("score")
with tempfile.TemporaryDirectory() as folder:
    model.save(Path(folder) / "run")
lap("save and report")
model.predict(flood["production"])
lap("predict")
