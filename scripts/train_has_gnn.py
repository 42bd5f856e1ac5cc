"""Has-GNN (Wu, Bu and Li, 2025): each node's influence, in a graph of yours or a simulated one."""

import argparse
from pathlib import Path

import kerasforecast as kf
from kerasforecast.influence.simulator import network
from kerasforecast.runs.run_folder import check_destination

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("graph", nargs="?", help="an edge list or graph file")
parser.add_argument("--out", type=Path, default="runs/has-gnn")
parser.add_argument("--recipe", default="paper", choices=["paper", "default"])
parser.add_argument("--labels", default="strength", help="strength, sir or a file")
parser.add_argument("--epochs", type=int)
parser.add_argument("--overwrite", action="store_true")
args = parser.parse_args()
try:
    check_destination(args.out, args.overwrite)
except kf.InputError as error:
    parser.error(error.args[0])

graph = args.graph or network()["edges"]
model = kf.InfluenceRanker(labels=args.labels, recipe=args.recipe, epochs=args.epochs)
model.fit(graph, progress=True)
print(model.predict(graph).head(10).to_string(index=False))
print(*model.evaluation_.verdict, sep="\n")
print("Report:", model.save(args.out, args.overwrite) / "report.html")
