"""Fit the rock of a mesh to a field's history."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from kerasforecast.wells.planning.flow import Flow, Mesh, Rock, differentiate, simulate
from kerasforecast.wells.planning.mesh import adjacency

# How far the logarithm of each property may stray: for the whole field, in patches, and from cell to cell.
LEEWAY = {
    "conductance": (1.0, 0.7, 0.7),
    "productivity": (1.0, 0.0, 0.7),
    "volume": (1.0, 0.3, 0.3),
    "storage": (1.5, 0.0, 0.0),
    "leak": (2.0, 0.3, 0.0),
    "influx": (2.0, 0.5, 0.0),
    "swept": (2.0, 0.7, 0.3),
    "pressure": (1.0, 0.0, 0.0),
    "mobility_ratio": (0.7, 0.0, 0.0),
}
NOISE = 0.1  # in a month's logarithm. It is more than a meter's, as the errors of months are alike
FLOOR = 0.1  # of the usual rate; smaller ones are not matched in proportion
DRAW = 0.5  # of the leeway: how far apart the rocks that different matches start from lie
EARLY = 0.3  # the first month's weight, as the state that a plan starts from is that of the last


@dataclass(frozen=True)
class History:
    """Arrays of [months, wells]. Rates are in units of the usual injector's, and NaN if not reported."""

    injection: np.ndarray
    uptime: np.ndarray
    oil: np.ndarray
    water: np.ndarray

    def until(self, stop: int) -> History:
        return History(self.injection[:stop], self.uptime[:stop], self.oil[:stop], self.water[:stop])


def match(mesh: Mesh, history: History, steps: int, rng: np.random.Generator) -> Rock:
    """One of the rocks that explain the history."""
    weights = np.linspace(EARLY, 2 - EARLY, len(history.oil))
    guess, bases = _first_guess(mesh, history), _bases(mesh)
    basis = sparse.block_diag(bases, "csr")
    transposed = basis.T.tocsr()
    start = np.log(np.concatenate(guess))
    start += basis @ np.concatenate([np.append(0, rng.normal(0, DRAW, each.shape[1] - 1)) for each in bases])
    cuts = np.cumsum([len(part) for part in guess])[:-1]

    def rock_at(point: np.ndarray) -> Rock:
        rock = Rock(*np.split(np.exp((start + basis @ point).clip(-25, 25)), cuts))
        return rock._replace(swept=rock.swept / (1 + rock.swept))

    def misfit(point: np.ndarray) -> tuple[float, np.ndarray]:
        rock = rock_at(point)
        flow = simulate(mesh, rock, history.injection, history.uptime)
        loss, by_oil, by_water = _loss(flow, history, weights)
        by_rock = zeros_like(rock)
        differentiate(mesh, rock, history.injection, history.uptime, flow, by_oil, by_water, by_rock)
        slope = np.concatenate(rock._replace(swept=rock.swept * (1 - rock.swept)))
        return loss + point @ point / 2, transposed @ (np.concatenate(by_rock) * slope) + point

    options = {"maxfun": steps, "maxiter": steps, "maxcor": 20}
    return rock_at(minimize(misfit, np.zeros(basis.shape[1]), jac=True, method="L-BFGS-B", options=options).x)


def zeros_like(rock: Rock) -> Rock:
    return Rock(*map(np.zeros_like, rock))


def _loss(flow: Flow, history: History, weights: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """A robust error in the logarithms of oil and of liquid, and its gradients."""
    loss, slopes = 0.0, []
    for found, actual in ((flow.oil, history.oil), (flow.oil + flow.water, history.oil + history.water)):
        seen = (history.uptime > 0) & (actual >= 0)
        floor = FLOOR * actual[seen].mean() if seen.any() else 1.0
        error = np.where(seen, np.log((found + floor) / (actual + floor)), 0) / NOISE
        softened = np.sqrt(1 + error**2)
        loss += weights @ (softened - 1).sum(axis=1)
        slopes.append(weights[:, None] * error / softened / NOISE / (found + floor))
    return loss, slopes[0] + slopes[1], slopes[1]


def _first_guess(mesh: Mesh, history: History) -> Rock:
    """Even rock that holds about twice the oil produced. `swept` is given as odds."""
    cells, ones = len(mesh.starts) - 1, np.ones(len(mesh.starts) - 1)
    oil, water = np.nansum(history.oil, axis=1), np.nansum(history.water, axis=1)
    first = np.flatnonzero(oil)[:3]
    ratio, producers = 3.0, history.uptime.any(axis=0).sum()
    return Rock(
        conductance=np.ones(len(mesh.edges)),
        productivity=np.full(len(mesh.cell), 3.0),
        volume=ones * 2.5 * oil.sum() / cells,
        storage=ones * 0.5 * producers / cells,
        leak=ones * 0.03 * producers / cells,
        influx=ones
        * max(0.02, 1 - history.injection.sum() / (oil + water).sum())
        * (oil + water).mean()
        / cells,
        swept=ones * np.sqrt(water[first].sum() / oil[first].sum() / ratio + 1e-4),
        pressure=ones,
        mobility_ratio=np.array([ratio]),
    )


def _bases(mesh: Mesh) -> list[sparse.csr_array]:
    """For each property, the matrix that turns independent unit normals into its departures."""
    cells = len(mesh.starts) - 1
    near = adjacency(mesh.edges, cells) + sparse.eye_array(cells)
    patches = near @ near
    places = {"conductance": patches[mesh.edges[:, 0]] + patches[mesh.edges[:, 1]]}
    places |= {"productivity": patches[mesh.cell], "mobility_ratio": patches[[0]]}
    bases = []
    for name in Rock._fields:
        smooth = places.get(name, patches)
        smooth = sparse.diags_array(smooth.power(2).sum(axis=1) ** -0.5) @ smooth
        parts = [sparse.csr_array(np.ones((smooth.shape[0], 1))), smooth, sparse.eye_array(smooth.shape[0])]
        bases.append(
            sparse.hstack([far * part for far, part in zip(LEEWAY[name], parts, strict=True) if far])
        )
    return bases
