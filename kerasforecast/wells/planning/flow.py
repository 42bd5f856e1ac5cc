"""Oil and water flowing through a network of cells, month by month, and the gradient of that.

Each month solves a pressure balance, and then moves water downstream, implicitly, from the cell of highest
pressure to the lowest. A cell's `swept` share s of its movable oil gives it Corey's mobility M s² + (1 - s)²,
of which the first term is water's. Producers hold a pressure of zero.
"""

from typing import NamedTuple

import numpy as np

from kerasforecast.core.compiled import compiled


class Mesh(NamedTuple):
    edges: np.ndarray  # [edges, 2], the lower cell first. Cells are numbered so that neighbours are close
    starts: np.ndarray  # cell c's edges are touching[starts[c] : starts[c + 1]]
    touching: np.ndarray
    cell: np.ndarray  # each well's


class Rock(NamedTuple):
    conductance: np.ndarray  # by edge
    productivity: np.ndarray  # by well
    volume: np.ndarray  # this and the next five by cell: the oil that water can move
    storage: np.ndarray  # the liquid that a unit of pressure packs in
    leak: np.ndarray  # the conductance to the world outside
    influx: np.ndarray  # what comes in from there
    swept: np.ndarray  # at the start
    pressure: np.ndarray  # at the start
    mobility_ratio: np.ndarray  # M, as an array of one


class Flow(NamedTuple):
    oil: np.ndarray  # [months, wells]
    water: np.ndarray
    swept: np.ndarray  # [months + 1, cells]
    pressure: np.ndarray
    factors: np.ndarray  # of each month's pressure balance
    order: np.ndarray  # each month's cells, downstream


@compiled
def simulate(mesh: Mesh, rock: Rock, injection: np.ndarray, uptime: np.ndarray) -> Flow:
    """`injection` and the producers' `uptime` are [months, wells]."""
    edges, starts, touching, cell = mesh
    (months, wells), cells, ratio = injection.shape, len(rock.volume), rock.mobility_ratio[0]
    width = 1
    for edge in range(len(edges)):
        width = max(width, edges[edge, 1] - edges[edge, 0] + 1)
    oil, water = np.zeros((months, wells)), np.zeros((months, wells))
    swept, pressure = np.zeros((months + 1, cells)), np.zeros((months + 1, cells))
    factors, order = np.zeros((months, cells, width)), np.zeros((months, cells), np.int64)
    mobility, cut, injected = np.zeros(cells), np.zeros(cells), np.zeros(cells)
    for c in range(cells):
        swept[0, c], pressure[0, c], order[-1, c] = rock.swept[c], rock.pressure[c], c
    for month in range(months):
        band, p = factors[month], pressure[month + 1]
        for c in range(cells):
            mobility[c], injected[c] = _mobility(swept[month, c], ratio), 0.0
            band[c, 0] = rock.storage[c] + rock.leak[c]
            p[c] = rock.storage[c] * pressure[month, c] + rock.influx[c]
        for well in range(wells):
            c = cell[well]
            band[c, 0] += rock.productivity[well] * uptime[month, well] * mobility[c]
            p[c] += injection[month, well]
            injected[c] += injection[month, well]
        for edge in range(len(edges)):
            a, b = edges[edge, 0], edges[edge, 1]
            passing = rock.conductance[edge] * (mobility[a] + mobility[b])
            band[a, 0] += passing
            band[b, 0] += passing
            band[a, b - a] -= passing
        _factorise(band)
        _solve(band, p)
        _sort_downstream(order[month - 1], p, order[month])
        for c in order[month]:
            liquid = wet = injected[c]
            for edge in touching[starts[c] : starts[c + 1]]:
                other = edges[edge, 0] + edges[edge, 1] - c
                if p[other] > p[c]:
                    flux = rock.conductance[edge] * (mobility[c] + mobility[other]) * (p[other] - p[c])
                    liquid += flux
                    wet += flux * cut[other]
            swept[month + 1, c] = _sweep(swept[month, c], rock.volume[c], liquid, wet, ratio)
            cut[c] = _water_cut(swept[month + 1, c], ratio)[0]
        for well in range(wells):
            c = cell[well]
            liquid = rock.productivity[well] * uptime[month, well] * mobility[c] * p[c]
            oil[month, well], water[month, well] = liquid * (1 - cut[c]), liquid * cut[c]
    return Flow(oil, water, swept, pressure, factors, order)


@compiled
def differentiate(
    mesh: Mesh,
    rock: Rock,
    injection: np.ndarray,
    uptime: np.ndarray,
    flow: Flow,
    by_oil: np.ndarray,
    by_water: np.ndarray,
    by_rock: Rock,
) -> np.ndarray:
    """Run `simulate` backwards. `by_x` is the gradient of some number with respect to x.

    It fills `by_rock`, which must start as zeros, and returns the gradient with respect to `injection`.
    """
    edges, starts, touching, cell = mesh
    (months, wells), cells, ratio = injection.shape, len(rock.volume), rock.mobility_ratio[0]
    by_injection, by_swept, by_p = np.zeros((months, wells)), by_rock.swept, by_rock.pressure
    mobility, cut, injected = np.zeros(cells), np.zeros(cells), np.zeros(cells)
    by_mobility, by_cut, by_injected = np.zeros(cells), np.zeros(cells), np.zeros(cells)
    by_passing, by_opening = np.zeros(len(edges)), np.zeros(wells)
    for month in range(months - 1, -1, -1):
        p, before, after = flow.pressure[month + 1], flow.swept[month], flow.swept[month + 1]
        for c in range(cells):
            mobility[c], cut[c] = _mobility(before[c], ratio), _water_cut(after[c], ratio)[0]
            injected[c] = by_mobility[c] = by_cut[c] = 0.0
        for well in range(wells):
            c = cell[well]
            opening = rock.productivity[well] * uptime[month, well] * mobility[c]
            by_liquid = by_oil[month, well] * (1 - cut[c]) + by_water[month, well] * cut[c]
            by_cut[c] += opening * p[c] * (by_water[month, well] - by_oil[month, well])
            by_p[c] += by_liquid * opening
            by_opening[well] = by_liquid * p[c]
            injected[c] += injection[month, well]
        for c in flow.order[month, ::-1]:
            liquid = injected[c]
            for edge in touching[starts[c] : starts[c + 1]]:
                other = edges[edge, 0] + edges[edge, 1] - c
                liquid += rock.conductance[edge] * (mobility[c] + mobility[other]) * max(p[other] - p[c], 0.0)
            slope = _water_cut(after[c], ratio)[1]
            by_wet = (by_swept[c] + by_cut[c] * slope) / (rock.volume[c] + liquid * slope)
            by_swept[c], by_injected[c] = by_wet * rock.volume[c], by_wet * (1 - cut[c])
            by_rock.volume[c] -= by_wet * (after[c] - before[c])
            by_rock.mobility_ratio[0] += (by_cut[c] - by_wet * liquid) * cut[c] * (1 - cut[c]) / ratio
            for edge in touching[starts[c] : starts[c + 1]]:
                other = edges[edge, 0] + edges[edge, 1] - c
                if p[other] > p[c]:
                    passing = rock.conductance[edge] * (mobility[c] + mobility[other])
                    by_flux = by_wet * (cut[other] - cut[c])
                    by_cut[other] += by_wet * passing * (p[other] - p[c])
                    by_passing[edge] = by_flux * (p[other] - p[c])
                    by_p[other] += by_flux * passing
                    by_p[c] -= by_flux * passing
        _solve(flow.factors[month], by_p)  # now the gradient with respect to what flows into each cell
        for edge in range(len(edges)):
            a, b = edges[edge, 0], edges[edge, 1]
            total, by_passing[edge] = by_passing[edge] - (by_p[a] - by_p[b]) * (p[a] - p[b]), 0.0
            by_rock.conductance[edge] += total * (mobility[a] + mobility[b])
            by_mobility[a] += total * rock.conductance[edge]
            by_mobility[b] += total * rock.conductance[edge]
        for well in range(wells):
            c = cell[well]
            total = (by_opening[well] - by_p[c] * p[c]) * uptime[month, well]
            by_rock.productivity[well] += total * mobility[c]
            by_mobility[c] += total * rock.productivity[well]
            by_injection[month, well] = by_p[c] + by_injected[c]
        for c in range(cells):
            by_rock.storage[c] += by_p[c] * (flow.pressure[month, c] - p[c])
            by_rock.leak[c] -= by_p[c] * p[c]
            by_rock.influx[c] += by_p[c]
            by_p[c] *= rock.storage[c]
            by_swept[c] += by_mobility[c] * 2 * (ratio * before[c] - 1 + before[c])
            by_rock.mobility_ratio[0] += by_mobility[c] * before[c] ** 2
    return by_injection


@compiled
def _mobility(swept: float, ratio: float) -> float:
    return ratio * swept * swept + (1 - swept) * (1 - swept)


@compiled
def _water_cut(swept: float, ratio: float) -> tuple[float, float]:
    """Water's share of what leaves a cell, and its slope."""
    inverse = 1 / _mobility(swept, ratio)
    return ratio * swept * swept * inverse, 2 * ratio * swept * (1 - swept) * inverse * inverse


@compiled
def _sweep(before: float, volume: float, liquid: float, wet: float, ratio: float) -> float:
    """The swept share at which a cell's water balances, by Newton's method within a bracket."""
    swept, low, high = before, 0.0, 1.0
    for _ in range(40):
        cut, slope = _water_cut(swept, ratio)
        excess = volume * (swept - before) + liquid * cut - wet
        low, high = (low, swept) if excess > 0 else (swept, high)
        step = excess / (volume + liquid * slope)
        swept = swept - step if low <= swept - step <= high else (low + high) / 2
        if abs(step) < 1e-5:
            break
    return swept


@compiled
def _sort_downstream(earlier: np.ndarray, pressure: np.ndarray, order: np.ndarray) -> None:
    """By insertion, as the order changes little from one month to the next."""
    for count in range(len(order)):
        c, place = earlier[count], count
        while place and pressure[order[place - 1]] < pressure[c]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = c


@compiled
def _factorise(band: np.ndarray) -> None:
    """L D Lᵀ of a banded matrix, in place. `band[c, k]` is its entry (c, c + k)."""
    cells, width = band.shape
    for c in range(cells):
        for k in range(1, min(width, cells - c)):
            share, source, row = band[c, k] / band[c, 0], band[c, k:], band[c + k]
            for j in range(width - k):
                row[j] -= share * source[j]
            band[c, k] = share


@compiled
def _solve(band: np.ndarray, values: np.ndarray) -> None:
    cells, width = band.shape
    for c in range(cells):
        for k in range(1, min(width, cells - c)):
            values[c + k] -= band[c, k] * values[c]
    for c in range(cells - 1, -1, -1):
        value = values[c] / band[c, 0]
        for k in range(1, min(width, cells - c)):
            value -= band[c, k] * values[c + k]
        values[c] = value
