"""A request that has the shape of a real one and none of its content, so that it can be handed on."""

from collections.abc import Mapping

import numpy as np

from kerasforecast.core.protocol import Arrays, TensorDoc


def made_up(request: Arrays, docs: Mapping[str, TensorDoc]) -> Arrays | None:
    """Measurements, names and links are replaced. Counts and dates are kept.

    None for a model whose links are among its facts: it takes only the graph that it was trained on.
    """
    if any(docs[name].facts and _are_links(values, docs[name]) for name, values in request.items()):
        return None
    random = np.random.default_rng(0)
    return {name: _invent(values, docs[name], random) for name, values in request.items()}


def _are_links(values: np.ndarray, doc: TensorDoc) -> bool:
    return values.dtype.kind == "i" and len(doc.columns) == 2


def _invent(values: np.ndarray, doc: TensorDoc, random: np.random.Generator) -> np.ndarray:
    if not values.size:
        return values
    if values.dtype.kind == "f":
        columns = values.reshape(-1, values.shape[-1] if doc.columns else 1).T
        drawn = np.column_stack([_measurements(column, random) for column in columns])
        return drawn.reshape(values.shape).astype(values.dtype)
    if values.dtype.kind in "OSU":
        accepted = [doc.ids.get(column, [""]) for column in doc.columns or [next(iter(doc.ids), "")]]
        names = np.array(["" if "" in ids else ids[0] for ids in accepted], object)
        return np.broadcast_to(names, values.shape).copy()
    return _pairs(values) if _are_links(values, doc) else values


def _measurements(real: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Noise about the column's mean. Far from that, a model would ignore its network, and verify nothing."""
    seen = real[np.isfinite(real)].astype(float)
    if not len(seen):
        return np.full(len(real), np.nan)
    mean = seen.mean()
    if seen.min() == seen.max():
        return mean * random.uniform(0.95, 1, len(real))
    reach = min(seen.std() / 2, mean - seen.min(), seen.max() - mean)
    return mean + reach * random.uniform(-1, 1, len(real))


def _pairs(real: np.ndarray) -> np.ndarray:
    """Each node linked to the next, then to the next but one, and so on. Rows of -1 are padding, and stay."""
    nodes = np.maximum(real.max(axis=(-2, -1)), 0)[..., None] + 1
    lap, source = np.divmod(np.arange(real.shape[-2]), nodes)
    return np.where(real < 0, real, np.stack([source, (source + lap + 1) % nodes], -1)).astype(real.dtype)
