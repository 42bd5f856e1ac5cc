"""Which injectors may support which producers."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from kerasforecast.limits import check_limit
from kerasforecast.wells.data import Field


@dataclass(frozen=True)
class Links:
    """Candidate edges. In any one month, only those from a running injector to a producer are open."""

    pairs: np.ndarray  # [links, 2]: the injector's and the producer's place among the field's wells
    distance: np.ndarray  # NaN where a connection has none

    def names(self, wells: list[str]) -> list[tuple[str, str]]:
        return [(wells[source], wells[target]) for source, target in self.pairs]


def link_radius(field: Field, neighbours: int) -> float:
    """The distance within which a producer has `neighbours` injectors on average.

    A radius, unlike a list of nearest injectors, keeps an old link when a new injector arrives.
    """
    if not field.locations.links_by_distance:
        return 0.0
    points = field.locations.points(field.wells)
    injectors, producers = points[field.injectors], points[field.producers]
    if len(injectors) <= neighbours:
        return 1.5 * float(np.linalg.norm(np.ptp(points, axis=0)))
    nearest = KDTree(injectors).query(producers, k=min(4 * neighbours, len(injectors)))[0]
    # The margin keeps pairs that tie, as on a regular pattern, on the same side of the radius.
    return 1.001 * float(np.sort(nearest, axis=None)[neighbours * len(producers) - 1])


def find_links(field: Field, radius: float | None, injects: np.ndarray, produces: np.ndarray) -> Links:
    """The user's connections, or else all pairs within `radius`. A radius of None gives no links."""
    points = field.locations.points(field.wells)
    pairs, given = np.zeros((0, 2), int), np.zeros(0)
    if radius is not None and field.locations.connections is not None:
        place = {well: index for index, well in enumerate(field.wells)}
        found = [row for row in field.locations.connections if row[0] in place and row[1] in place]
        pairs = np.array([[place[row[0]], place[row[1]]] for row in found], int).reshape(-1, 2)
        given = np.array([row[2] for row in found], float)
    elif radius and field.locations.positions and injects.any() and produces.any():
        sources, targets = KDTree(points[injects]), KDTree(points[produces])
        check_limit("edges", sources.count_neighbors(targets, radius), "The field")
        near = sources.sparse_distance_matrix(targets, radius, output_type="ndarray")
        pairs = np.column_stack([np.flatnonzero(injects)[near["i"]], np.flatnonzero(produces)[near["j"]]])
        given = near["v"]
    source, target = pairs.T
    distance = np.where(np.isnan(given), np.linalg.norm(points[source] - points[target], axis=1), given)
    order = np.lexsort((source, target))
    order = order[(injects[source] & produces[target] & (source != target))[order]]
    return Links(pairs[order].astype("int32"), distance[order].astype("float32"))
