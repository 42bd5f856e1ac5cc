"""Train SMF-GAT on a simulated waterflood, then ask what more injection would bring.

python scripts/train_smf_gat.py [--recipe paper] [--out runs/smf-gat]
"""

import argparse

import pandas as pd

import kerasforecast as kf
from kerasforecast.wells.simulator import waterflood

parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("--recipe", default="default", choices=["default", "paper"])
parser.add_argument("--wells", type=int, default=296)
parser.add_argument("--months", type=int, default=27)
parser.add_argument("--epochs", type=int)
parser.add_argument("--out", default="runs/smf-gat")
given = parser.parse_args()

flood = waterflood(wells=given.wells, months=given.months)
production = flood["production"]

# The paper forecasts one month ahead from the past alone. The default recipe can follow a plan.
task = {"horizon": 1} if given.recipe == "paper" else {"horizon": 3, "known": "injection"}
model = kf.WellForecaster(wells=flood["wells"], recipe=given.recipe, epochs=given.epochs, **task)
model.fit(production, progress=True)
print(*model.metrics_["verdict"], sep="\n")
print("Saved to", model.save(given.out))

if given.recipe == "default":
    last = production.loc[production["date"] == production["date"].max(), ["well", "date", "injection"]]
    plan = pd.concat(last.assign(date=last["date"] + pd.DateOffset(months=step)) for step in (1, 2, 3))
    for label, factor in (("as last month", 1.0), ("10% more", 1.1)):
        forecast = model.predict(production, plan.assign(injection=factor * plan["injection"]))
        print(f"Injecting {label}: {forecast['forecast'].sum():,.0f} m³ of oil in three months")
    print(model.sensitivities(production).head())
