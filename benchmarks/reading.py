"""CPU time and peak memory of reading simulated sensor tables: python benchmarks/reading.py [ROWS]"""

import resource
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.reading import read

OPTIONS = SensorOptions(target="s0")


def simulated(first: int, rows: int) -> pd.DataFrame:
    values = np.random.default_rng(first).normal(100, 20, (rows, 30))
    table = pd.DataFrame(values).add_prefix("s")
    table.insert(0, "time", pd.Timestamp("2020-01-01") + pd.to_timedelta(first + np.arange(rows), "min"))
    return table


def large_file(rows: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "plant.csv"
        with path.open("wb") as file:  # in pieces, so that writing does not set the peak
            for first in range(0, rows, 50_000):
                piece = pa.Table.from_pandas(simulated(first, min(50_000, rows - first)))
                pyarrow.csv.write_csv(piece, file, pyarrow.csv.WriteOptions(include_header=first == 0))
        start = time.process_time()
        read(path, OPTIONS)
        seconds = time.process_time() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2 ** (
            30 if sys.platform == "darwin" else 20
        )
        print(f"{rows:,} rows x 30, {path.stat().st_size / 1e6:.0f} MB: {seconds:.1f} s, peak {peak:.2f} GiB")


def new_data() -> None:
    table = simulated(0, 200)
    trained = read(table, OPTIONS)
    start = time.process_time()
    for _ in range(200):
        read(table, OPTIONS, (trained.columns, trained.clock))
    print(f"200 rows x 30 from a DataFrame, for a trained model: {(time.process_time() - start) * 5:.1f} ms")


if __name__ == "__main__":
    new_data()
    large_file(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
