"""Recognising, inside the exported graph, a request that the server has padded.

With `pad_variable_length_inputs`, TF Serving lengthens the shorter requests of a batch with copies of each
input's first value. A model would take those for further wells, links or steps.
"""

from collections.abc import Iterator, Mapping

import tensorflow as tf

from kerasforecast.serving.signature import Tensor


def padded_axes(
    inputs: dict[str, tf.Tensor], expected: Mapping[str, Tensor]
) -> Iterator[tuple[str, tf.Tensor]]:
    """Axes' names, each with whether some request has been padded along it."""
    # A count, such as node_count for the axis of nodes, tells the model what is padding.
    counted = tuple(name.removesuffix("_count") for name in expected if name.endswith("_count"))
    free: dict[str, list[tuple[tf.Tensor, int]]] = {}
    for name, tensor in expected.items():
        for position, axis in enumerate(tensor.axes):
            if position and tensor.shape[position] is None and not axis.startswith(counted):
                free.setdefault(axis, []).append((inputs[name], position))
    for axis, along in free.items():
        yield axis, _all_end_in_padding(along)

    # A window that is too short would be refused alone, but can be padded to the right length.
    tables = {
        name: each
        for name, each in expected.items()
        if each.dtype.startswith("float") and len(each.shape) > 2
    }
    widest = max(tables, key=lambda name: (len(tables[name].shape), tables[name].shape[-1] or 0), default="")
    for name, table in tables.items():
        for position in range(1, len(table.shape) - 1):
            axis = dict(enumerate(table.axes)).get(position, "steps")
            if (name == widest or table.shape[1]) and not axis.startswith(counted):
                yield axis, _ends_in_padding(inputs[name], position)
    for name, stamps in expected.items():
        if stamps.dtype == "int64" and len(stamps.shape) == 2 and stamps.shape[1]:
            same = _repeats_first(inputs[name])
            yield "steps", tf.reduce_any(same[:, -1] & ~_each(same))


def _all_end_in_padding(along: list[tuple[tf.Tensor, int]]) -> tf.Tensor:
    """Whether, in a batch, every input that has this axis ends in its first value.

    Padding that holds only blanks and zeros is let through: it is what an idle well looks like.
    """
    repeats = [_repeats_first(values) for values, _ in along]
    ending = [_each(_at(same, position, -1)) for same, (_, position) in zip(repeats, along, strict=True)]
    constant = tf.reduce_all([_each(same) for same in repeats], 0)
    idle = tf.reduce_all([_each(_is_idle(_first(values))) for values, _ in along], 0)
    padded = tf.reduce_all(ending, 0) & ~constant & ~idle
    return tf.reduce_any(padded) & (tf.size(padded) > 1)


def _ends_in_padding(values: tf.Tensor, position: int) -> tf.Tensor:
    """Whether measurements that began unlike end all alike, in their first value.

    Whole numbers, or only two values, can do that by chance.
    """
    same, first = _repeats_first(values), _first(values)
    last, fraction = _at(same, position, -1), first - tf.floor(first) > 0
    padded = _each(last) & ~_each(_at(same, position, 0)) & _each(fraction)
    return tf.reduce_any(padded) & (tf.size(last) > 2 * tf.size(padded))


def _repeats_first(values: tf.Tensor) -> tf.Tensor:
    first = _first(values)
    same = tf.equal(values, first)
    return same | (tf.math.is_nan(values) & tf.math.is_nan(first)) if values.dtype.is_floating else same


def _is_idle(values: tf.Tensor) -> tf.Tensor:
    if values.dtype.is_floating:
        return tf.math.is_nan(values) | tf.equal(values, 0)
    return tf.equal(values, "") if values.dtype == tf.string else values < 0  # as an index, 0 is a well


def _first(values: tf.Tensor) -> tf.Tensor:
    return values[(slice(None), *[slice(1)] * (len(values.shape) - 1))]


def _at(values: tf.Tensor, position: int, end: int) -> tf.Tensor:
    """The first (0) or last (-1) entry along an axis, as a slice, so that the axis may be empty."""
    return values[(*[slice(None)] * position, slice(end, end + 1 or None))]


def _each(conditions: tf.Tensor) -> tf.Tensor:
    """For each row of the batch, whether all hold."""
    return tf.reduce_all(conditions, list(range(1, len(conditions.shape))))
