"""Small simulated plants."""

import numpy as np
import pandas as pd

QUICK = {"units": 8, "epochs": 2, "epoch_steps": 10, "batch_size": 32}


def plant(rows=400, seed=0, size=1.0):
    """`y` follows a daily cycle, the planned `feed`, the `grade`, and `x` two hours earlier."""
    random = np.random.default_rng(seed)
    x, feed, grade = random.normal(size=rows), random.normal(size=rows), random.choice(["A", "B"], rows)
    y = (
        10
        + np.sin(np.arange(rows) * np.pi / 12)
        + np.roll(x, 2)
        + feed
        + (grade == "B")
        + random.normal(0, 0.2, rows)
    )
    time = pd.date_range("2024-01-01", periods=rows, freq="h")
    return pd.DataFrame({"time": time, "y": size * y, "x": x, "feed": feed, "grade": grade})


def two_lines(rows=400):
    """Two series, a thousandfold apart, with static columns."""
    lines = {
        "007": plant(rows, 1).assign(area=2.0, site="north"),
        "big": plant(rows, 2, 1000).assign(area=5.0, site="south"),
    }
    return pd.concat(lines, names=["line", None]).reset_index("line").reset_index(drop=True)
