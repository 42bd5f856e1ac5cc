"""The cells that join a field's wells: a grid around their positions, or a chain along each connection."""

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import reverse_cuthill_mckee
from scipy.spatial import KDTree

from kerasforecast.wells.planning.flow import Mesh

CELLS_BETWEEN_WELLS = 3
USUAL_CELLS = 900  # a larger field gets a coarser grid, down to `FEWEST_CELLS_A_WELL`
FEWEST_CELLS_A_WELL = 4


def grid(points: np.ndarray, rng: np.random.Generator) -> Mesh:
    """Square cells near the wells. Their size and offset are drawn, so that no one grid's quirks decide."""
    points = points - points.mean(axis=0)
    if points.shape[1] > 2:  # on the globe
        points = points @ np.linalg.svd(points, full_matrices=False)[2][:2].T
    sites = KDTree(np.unique(points, axis=0))
    spacing = float(np.median(sites.query(sites.data, [min(3, sites.n)])[0])) or 1.0
    size, offset = spacing / CELLS_BETWEEN_WELLS * rng.uniform(0.85, 1.15), rng.random(2)
    while True:
        homes = np.floor(points / size + offset).astype(int)
        reach = np.arange(-CELLS_BETWEEN_WELLS - 1, CELLS_BETWEEN_WELLS + 2)
        around = np.stack(np.meshgrid(reach, reach), -1).reshape(-1, 2)
        cells = np.unique((homes[:, None] + around).reshape(-1, 2), axis=0)
        centres = (cells + 0.5 - offset) * size
        beyond = np.maximum(points.min(axis=0) - centres, centres - points.max(axis=0)).max(axis=1)
        near = (sites.query(centres)[0] <= spacing) & (beyond <= spacing / 3)
        cells = np.unique(np.vstack([cells[near], homes]), axis=0)
        if len(cells) <= max(USUAL_CELLS, FEWEST_CELLS_A_WELL * len(points)):
            tree = KDTree(cells)
            return _mesh(tree.query_pairs(1.1, output_type="ndarray"), tree.query(homes)[1], len(cells))
        size *= 1.1


def chains(pairs: np.ndarray, wells: int) -> Mesh:
    """A cell for each well, and a row of cells between the two wells of each pair."""
    length = CELLS_BETWEEN_WELLS if CELLS_BETWEEN_WELLS * len(pairs) <= USUAL_CELLS else 1
    between = wells + np.arange(len(pairs) * length).reshape(-1, length)
    rows = np.column_stack([pairs[:, 0], between, pairs[:, 1]])
    edges = np.column_stack([rows[:, :-1].ravel(), rows[:, 1:].ravel()])
    return _mesh(edges, np.arange(wells), wells + between.size)


def adjacency(edges: np.ndarray, cells: int) -> sparse.csr_array:
    one_way = sparse.csr_array((np.ones(len(edges)), tuple(edges.T)), shape=(cells, cells))
    return one_way + one_way.T


def _mesh(edges: np.ndarray, homes: np.ndarray, cells: int) -> Mesh:
    number = np.argsort(reverse_cuthill_mckee(adjacency(edges, cells), symmetric_mode=True))
    edges = np.sort(number[edges], axis=1)
    starts = np.append(0, np.bincount(edges.ravel(), minlength=cells).cumsum())
    return Mesh(np.ascontiguousarray(edges), starts, np.argsort(edges.ravel()) // 2, number[homes])
