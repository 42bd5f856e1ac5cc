"""DiGCN's two operators (Tong et al., 2020), built without any dense nodes x nodes matrix.

Both start from `P = D⁻¹(A + I)`, where A has no self-loops, and end normalised as `D^-½ S D^-½`.
"""

import numpy as np
from scipy.sparse import csr_array, diags_array, eye_array

TELEPORT = 0.1
HUB_DEGREE = 64


def first_order(adjacency: csr_array) -> csr_array:
    """`(Π^½ P Π^-½ + Π^-½ Pᵀ Π^½) / 2`, where Π holds the PageRank of P."""
    walk = _walk(adjacency)
    root = np.sqrt(_stationary(walk))
    weighted = diags_array(root) @ walk @ diags_array(1 / root)
    return _normalise((weighted + weighted.T) / 2)


def second_order(adjacency: csr_array, hub_degree: int = HUB_DEGREE) -> csr_array:
    """`(PᵀP + PPᵀ) / 2` where both terms are non-zero.

    It links nodes that share both an in- and an out-neighbour. A neighbour shared by more than
    `hub_degree` nodes links none of them, which keeps each product within about `hub_degree` entries an edge.
    """
    walk = _walk(adjacency)
    shared_source = _gram(walk, hub_degree)
    shared_target = _gram(csr_array(walk.T), hub_degree)
    both = shared_source.multiply(shared_target != 0) + shared_target.multiply(shared_source != 0)
    return _normalise(both / 2)


def _walk(adjacency: csr_array) -> csr_array:
    looped = adjacency + eye_array(adjacency.shape[0])
    return csr_array(diags_array(1 / looped.sum(axis=1)) @ looped)


def _stationary(walk: csr_array) -> np.ndarray:
    """PageRank, scaled to a mean of 1."""
    rank, backwards = np.ones(walk.shape[0]), csr_array(walk.T)
    for _ in range(200):  # the error falls by a tenth or more each time
        rank = TELEPORT + (1 - TELEPORT) * (backwards @ rank)
    return rank


def _gram(matrix: csr_array, hub_degree: int) -> csr_array:
    """`MᵀM`, to which long rows add only their share of the diagonal."""
    is_hub = np.diff(matrix.indptr) > hub_degree + 1
    short, long = matrix[~is_hub], matrix[is_hub]
    return csr_array(short.T @ short + diags_array(long.power(2).sum(axis=0)))


def _normalise(matrix: csr_array) -> csr_array:
    scale = diags_array(matrix.sum(axis=1) ** -0.5)
    return csr_array(scale @ matrix @ scale, dtype=np.float32).sorted_indices()
