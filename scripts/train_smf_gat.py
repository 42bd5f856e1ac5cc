"""SMF-GAT (Zhang, Peng and Xue, 2024) on a simulated waterflood, and what more injection would bring."""

import argparse
from pathlib import Path

import pandas as pd

import kerasforecast as kf
from kerasforecast.runs.run_folder import check_destination
from kerasforecast.wells.simulator import waterflood

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--recipe", default="default", choices=["default", "paper"])
parser.add_argument("--wells", type=int, default=296)
parser.add_argument("--months", type=int, default=27)
parser.add_argument("--epochs", type=int)
parser.add_argument("--out", type=Path, default="runs/smf-gat")
parser.add_argument("--overwrite", action="store_true")
args = parser.parse_args()
try:
    check_destination(args.out, args.overwrite)
except kf.InputError as error:
    parser.error(error.args[0])

flood = waterflood(wells=args.wells, months=args.months)
production = flood["production"]

# The paper forecasts one month ahead from the past alone. The default recipe can follow a plan.
task = {"horizon": 1} if args.recipe == "paper" else {"horizon": 3, "known": "injection"}
model = kf.WellForecaster(wells=flood["wells"], recipe=args.recipe, epochs=args.epochs, **task)
model.fit(production, progress=True)
print(*model.metrics_["verdict"], sep="\n")
print("Report:", model.save(args.out, args.overwrite) / "report.html")

if args.recipe == "default":
    last = production.loc[production["date"] == production["date"].max(), ["well", "date", "injection"]]
    plan = pd.concat(last.assign(date=last["date"] + pd.DateOffset(months=step)) for step in (1, 2, 3))
    for label, factor in (("as last month", 1.0), ("10% more", 1.1)):
        forecast = model.predict(production, plan.assign(injection=factor * plan["injection"]))
        print(f"Injecting {label}: {forecast['forecast'].sum():,.0f} m³ of oil in three months")
    print(model.sensitivities(production).head())
