"""A table of forecasts as a picture."""

import io
from typing import Any

import pandas as pd
from matplotlib.dates import ConciseDateFormatter
from matplotlib.figure import Figure

from kerasforecast.errors import InputError
from kerasforecast.forecasting.plots import draw_band
from kerasforecast.forecasting.quantiles import MEAN, QUANTILES
from kerasforecast.forecasting.table import KEYS


class _Shown(Figure):
    """A notebook draws a bare figure only once pyplot has made one."""

    def _repr_png_(self) -> bytes:
        self.savefig(image := io.BytesIO(), format="png")
        return image.getvalue()


def plot(forecast: pd.DataFrame, history: pd.Series | None = None, panels: int = 6) -> Figure:
    """Draw forecasts with their band, in a panel for each series and target.

    Args:
        forecast: What `predict` returned, or an evaluation's `predictions`, of which the furthest step is
            drawn beside the actual values. Select rows of it to choose the panels.
        history: Earlier values, indexed by time, to lead up to the first panel's forecast.
        panels: The most panels to draw.

    Returns:
        A Matplotlib figure. A notebook shows it, and `savefig` writes it.

    Example:
        >>> import kerasforecast as kf
        >>> kf.plot(model.predict(table), table.set_index("time")["y"].tail(48))  # doctest: +SKIP
    """
    if not {*KEYS, *QUANTILES.outputs} <= set(forecast.columns) or forecast.empty:
        raise InputError("`forecast` must hold rows of a sensor or well model's forecasts.")
    groups = list(forecast.groupby(["series", "target"], sort=False, dropna=False))[:panels]
    figure = _Shown(figsize=(9, 0.6 + 2.2 * len(groups)), layout="constrained")
    for axes, (names, rows) in zip(figure.subplots(len(groups), squeeze=False)[:, 0], groups, strict=True):
        if history is not None and axes is figure.axes[0]:
            axes.plot(
                _wall_clock(history.index), history.to_numpy(), color="black", linewidth=1, label="history"
            )
        _panel(axes, rows[rows["step"] == rows["step"].max()] if rows["origin"].nunique() > 1 else rows)
        title = ": ".join(str(name) for name in names if pd.notna(name) and name != "")
        if "unit" in rows:
            axes.set_ylabel(rows["unit"].iloc[0], parse_math=False)
        axes.set_title(title, loc="left", parse_math=False)
    figure.legend(
        *figure.axes[0].get_legend_handles_labels(), loc="outside upper right", ncols=4, frameon=False
    )
    return figure


def _panel(axes: Any, rows: pd.DataFrame) -> None:
    times = _wall_clock(pd.Index(rows["time"]))
    draw_band(axes, times, rows, label=QUANTILES.band)
    if len(rows) == 1:  # a band over one instant has no area
        axes.vlines(times, rows[QUANTILES.low], rows[QUANTILES.high], alpha=0.4, linewidth=4)
    axes.plot(times, rows[MEAN], marker="." * (len(rows) < 50), label="forecast")
    if "actual" in rows:
        marker = "." * bool(rows["actual"].isna().mean() > 0.2)
        axes.plot(times, rows["actual"], color="black", linewidth=0.9, marker=marker, label="actual")
    if isinstance(times, pd.DatetimeIndex):
        axes.xaxis.set_major_formatter(ConciseDateFormatter(axes.xaxis.get_major_locator()))
    axes.spines[["top", "right"]].set_visible(False)


def _wall_clock(times: pd.Index) -> pd.Index:
    if pd.api.types.is_numeric_dtype(times):
        return times
    return pd.DatetimeIndex(times).tz_localize(None)
