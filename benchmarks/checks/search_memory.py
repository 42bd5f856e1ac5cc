"""Resident memory over a long search in one process (Linux).

python benchmarks/checks/search_memory.py sensors|wells|influence [--trials 100]
"""

import argparse
import os
import tempfile
from pathlib import Path
from typing import Any

import kerasforecast as kf


def small_case(task: str) -> tuple[Any, Any]:
    if task == "sensors":
        from kerasforecast.sensors.furnace import furnace

        return kf.SensorForecaster(target="displacement", epochs=1), furnace(rows=600)["furnace"]
    if task == "wells":
        from kerasforecast.wells.simulator import waterflood

        field = waterflood(wells=25)
        return kf.WellForecaster(wells=field["wells"], epochs=1), field["production"]
    from kerasforecast.influence.simulator import network

    return kf.InfluenceRanker(split_seed=0, epochs=1), network(nodes=1000)["edges"]


def resident_mib() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["sensors", "wells", "influence"])
    parser.add_argument("--trials", type=int, default=100)
    args = parser.parse_args()
    estimator, source = small_case(args.task)
    data = estimator.read(source)
    with tempfile.TemporaryDirectory() as out:
        for tenth in range(1, 11):  # each call carries on from the last
            trials = args.trials * tenth // 10
            kf.tune(estimator, data, out, trials=trials)
            print(f"{trials} trials: {resident_mib():.0f} MiB", flush=True)


if __name__ == "__main__":
    main()
