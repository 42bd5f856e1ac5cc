"""The field from above: its links, and a plan's changes."""

import math

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from kerasforecast.core.findings import OK
from kerasforecast.core.protocol import Section
from kerasforecast.forecasting.table import STATUS
from kerasforecast.wells.data import Field
from kerasforecast.wells.inputs.rates import injects_now

LINKS_DRAWN = 2_000
WELLS_NAMED = 60


def link_sections(field: Field, links: pd.DataFrame, doubt: str) -> list[Section]:
    parts = []
    for place, target in enumerate(field.columns.targets):
        own = links[links["target"] == target].drop(columns="target")
        text = f"Sensitivity is the extra {target} expected from one more unit of injection, kept up. "
        text += doubt or "It is learned from how the two moved together, which is evidence but not proof."
        if _is_located(field) and (len(own) or not place):
            legend = " Dashed links are unproven." if len(own) else ""
            title = f"Field map: {target}" if place else "Field map"
            parts.append(
                Section(title, (text if len(own) else "No wells are linked.") + legend, _link_map(field, own))
            )
        if len(strongest := own[own["sensitivity"] != 0].head(15)):
            title = f"The strongest links for {target}"
            parts.append(Section(title, "" if _is_located(field) else text, table=strongest))
    return parts


def plan_sections(field: Field, changes: pd.DataFrame) -> list[Section]:
    table = Section("Each injector's daily rate", table=changes)
    if not _is_located(field):
        return [table]
    figure, axes = _map(field)
    points = np.array([field.locations.positions[well] for well in changes["well"]])
    change = changes["change"].to_numpy()
    area = min(1500, 30_000 / len(field.wells)) * np.abs(change) / (np.abs(change).max() or 1)
    for chosen, colour, label in (
        (change > 0, "tab:blue", "more water"),
        (change < 0, "tab:red", "less water"),
    ):
        axes.scatter(
            points[chosen, 0], points[chosen, 1], area[chosen], colour, alpha=0.35, linewidths=0, label=label
        )
    if len(field.wells) <= WELLS_NAMED:
        for point, amount in zip(points, change, strict=True):
            axes.annotate(
                f"{amount:+,.3g}" if abs(amount) < 100 else f"{amount:+,.0f}",
                point,
                xytext=(4, -11),
                textcoords="offset points",
                fontsize=8,
            )
    for handle in figure.legend(loc="outside upper right", ncols=4).legend_handles:
        handle.set_sizes([36])  # type: ignore[union-attr]
    return [
        Section("Where the water goes", "A circle's area is the change in the daily rate.", figure),
        table,
    ]


def _is_located(field: Field) -> bool:
    return all(well in field.locations.positions for well in field.wells)


def _link_map(field: Field, links: pd.DataFrame) -> Figure:
    figure, axes = _map(field)
    places = field.locations.positions
    drawn = links[links["sensitivity"] > 0.05 * links["sensitivity"].max()].head(LINKS_DRAWN)[::-1]
    if len(drawn):
        strength = drawn["sensitivity"].to_numpy()
        lines = LineCollection(
            [(places[injector], places[producer]) for injector, producer in drawn.to_numpy()[:, :2]],
            array=strength,
            cmap="YlOrRd",
            clim=(0, strength.max()),
            linewidths=0.5 + 3.5 * strength / strength.max(),
            linestyles=["solid" if status == OK else "dashed" for status in drawn[STATUS]],
        )
        figure.colorbar(axes.add_collection(lines), label="sensitivity", shrink=0.6)
    figure.legend(loc="outside upper right", ncols=2)
    return figure


def _map(field: Field) -> tuple[Figure, Axes]:
    points = np.array([field.locations.positions[well] for well in field.wells])
    figure = Figure(figsize=(9, 6.5))
    axes = figure.subplots()
    injector, (x, y) = injects_now(field), points.T
    size = np.clip(3000 / len(points), 4, 36)
    axes.scatter(x[~injector], y[~injector], size, "tab:green", label="producer", zorder=3)
    axes.scatter(x[injector], y[injector], size, "tab:blue", marker="v", label="injector", zorder=3)
    if len(points) <= WELLS_NAMED:
        for well, point in zip(field.wells, points, strict=True):
            axes.annotate(well, point, xytext=(4, 4), textcoords="offset points", fontsize=7)
    geographic = field.locations.geographic
    axes.set(xlabel="longitude" if geographic else "x", ylabel="latitude" if geographic else "y")
    axes.set_aspect(1 / max(math.cos(math.radians(y.mean())), 0.01) if geographic else 1, "datalim")
    axes.margins(0.08)
    axes.ticklabel_format(style="plain", useOffset=False)
    return figure, axes
