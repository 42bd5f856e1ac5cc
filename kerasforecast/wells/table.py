"""The saved model's replies as the table of forecasts."""

import numpy as np
import pandas as pd

from kerasforecast.core.protocol import Arrays
from kerasforecast.wells.assembly.volumes import KINDS, field_totals, water_cut
from kerasforecast.wells.data import Field

FIELD = "(field)"
WATER_CUT = "water_cut"


def forecast_table(
    field: Field, origins: np.ndarray, reply: Arrays, actual: np.ndarray | None = None
) -> pd.DataFrame:
    """Rows for the wells that have produced or are planned to. With `actual`, only where it is reported."""
    columns = field.columns
    targets = columns.targets
    has_produced = np.maximum.accumulate(field.producing, axis=1)[:, origins].T
    shown = (has_produced | (reply["p90"] > 0).any(axis=(2, 3)))[..., None, None]

    def rows(series: list[str], names: list[str], values: list[np.ndarray], keep: np.ndarray) -> pd.DataFrame:
        keep = np.broadcast_to(keep, values[0].shape)
        if actual is not None:
            keep = keep & ~np.isnan(values[-1])
        origin, well, step, target = np.nonzero(keep)
        return pd.DataFrame(
            {
                "series": np.array(series, object)[well],
                "target": np.array(names, object)[target],
                "origin": field.stamps(origins)[origin],
                "time": field.stamps(np.arange(len(field.months) + field.horizon))[
                    origins[origin] + step + 1
                ],
                "step": step + 1,
                **{name: part[keep] for name, part in zip([*KINDS, "actual"], values, strict=False)},
            }
        )

    truth = [] if actual is None else [actual]
    tables = [rows(field.wells, targets, [reply[kind] for kind in KINDS] + truth, shown)]
    if f"{WATER_CUT}_p50" in reply:
        oil, water = ([targets.index(str(name))] for name in (columns.oil, columns.water))
        cuts = [reply[f"{WATER_CUT}_{kind}"][..., None] for kind in KINDS]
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
            values = [part[:, None] for part in [reply[f"{prefix}_{kind}"] for kind in KINDS] + truths]
            tables.append(
                rows([FIELD], names, values, np.array(True)).sort_values(["target", "origin", "step"])
            )
    return pd.concat(tables, ignore_index=True)
