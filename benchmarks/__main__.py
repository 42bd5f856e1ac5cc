"""Run each benchmark for kerasforecast and for its peers, and print the tables."""

import argparse
from pathlib import Path

from benchmarks import tables
from benchmarks.datasets import SEEDS, Setup
from benchmarks.jobs import Runner
from benchmarks.rows import SECTIONS
from benchmarks.rows.shared import INTERFACES

NAMES = [*SECTIONS, "interfaces"]

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("data", type=Path, help="a folder with sensors/, wells/ and networks/")
parser.add_argument("--test", action="store_true", help="score the test data, not the development cut")
parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES)
parser.add_argument(
    "--repeats", type=int, default=SEEDS, help="the most seeds, or laps of a timing, in a row"
)
parser.add_argument("--out", type=Path, default=Path("runs/benchmarks"), help="delete it to measure anew")
parser.add_argument(
    "--peers", type=Path, default=Path("runs/peers"), help="their environment; made if absent"
)
args = parser.parse_args()

out = args.out.resolve() / ("test" if args.test else "development")
runner = Runner(Setup(args.data.resolve(), out, args.test), args.peers.resolve())
print(f"# Results on the {'test data' if args.test else 'development cut'}")
for name in args.only:
    if name == "interfaces":
        runner.run_all(INTERFACES)
        table = tables.by_operation(INTERFACES, runner.result)
    else:
        rows = [row.with_repeats(args.repeats) for row in SECTIONS[name]()]
        runner.run_all(job for row in rows for job in row.jobs())
        table = tables.compared(rows, runner.result)
        if args.repeats < SEEDS:
            table = f"{table.strip()}\n\nMeasured with `--repeats {args.repeats}`."
    print(f"\n## {name.capitalize().replace('-', ': ')}\n\n{table.strip()}", flush=True)
