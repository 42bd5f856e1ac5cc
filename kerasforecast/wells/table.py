"""The saved model's replies as the table of forecasts."""

import numpy as np
import pandas as pd

from kerasforecast.core.protocol import Arrays
from kerasforecast.forecasting.quantiles import MEDIAN, QUANTILES
from kerasforecast.forecasting.table import forecast_rows
from kerasforecast.wells.data import Field, field_totals, water_cut

FIELD = "(field)"
WATER_CUT = "water_cut"


def forecast_table(
    field: Field, origins: np.ndarray, reply: Arrays, actual: np.ndarray | None = None
) -> pd.DataFrame:
    """Rows for the wells that have produced or are planned to. With `actual`, only where it is reported."""
    columns = field.columns
    targets = columns.targets
    has_produced = np.maximum.accumulate(field.producing, axis=1)[:, origins].T
    shown = (has_produced | (reply[QUANTILES.high] > 0).any(axis=(2, 3)))[..., None, None]

    def rows(series: list[str], names: list[str], values: list[np.ndarray], keep: np.ndarray) -> pd.DataFrame:
        keep = np.broadcast_to(keep, values[0].shape)
        if actual is not None:
            keep = keep & ~np.isnan(values[-1])
        origin, well, step, target = np.nonzero(keep)
        stamps = field.stamps(np.arange(len(field.months) + field.horizon))
        keys = np.array(series, object)[well], np.array(names, object)[target]
        when = stamps[origins[origin]], stamps[origins[origin] + step + 1], step + 1
        columns = zip([*QUANTILES.outputs, "actual"], values, strict=False)
        return forecast_rows((*keys, *when), {name: part[keep] for name, part in columns})

    truth = [] if actual is None else [actual]
    tables = [rows(field.wells, targets, [reply[kind] for kind in QUANTILES.outputs] + truth, shown)]
    if f"{WATER_CUT}_{MEDIAN}" in reply:
        oil, water = ([targets.index(str(name))] for name in (columns.oil, columns.water))
        cuts = [reply[f"{WATER_CUT}_{kind}"][..., None] for kind in QUANTILES.outputs]
        cuts += [water_cut(part[..., oil], part[..., water]) for part in truth]
        flowing = reply["forecast"][..., oil] + reply["forecast"][..., water] > 0
        tables.append(rows(field.wells, [WATER_CUT], cuts, flowing))
    tables = [pd.concat(tables).sort_values(["series", "target", "origin", "step"])]
    if field.with_totals:
        totals = [field_totals(part) for part in truth]
        for prefix, names, truths in (
            ("field", targets, totals),
            (
                "cumulative",
                [f"cumulative {name}" for name in targets],
                [part.cumsum(axis=1) for part in totals],
            ),
        ):
            values = [
                part[:, None] for part in [reply[f"{prefix}_{kind}"] for kind in QUANTILES.outputs] + truths
            ]
            tables.append(
                rows([FIELD], names, values, np.array(True)).sort_values(["target", "origin", "step"])
            )
    return pd.concat(tables, ignore_index=True)
