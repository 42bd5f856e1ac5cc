"""The check that every task's models must pass."""

import numpy as np

from kerasforecast.serving import verify
from kerasforecast.serving.export import export
from kerasforecast.serving.rest import plain


def check_export(trained, example, folder, *others, refused=None):
    """Export under `folder`; the C++ loader must match `predict` on the example and on each other request.

    Give others of different sizes, to show that the example's are not built into the graph, and that the
    server's padding misleads no client. `refused` maps the words of a refusal to a request that must get it.
    """
    exported = export(trained, example, folder / "model", scores={})  # verifies the example
    assert exported.difference <= 1e-4
    pairs = [*((example, other) for other in others), *((other, example) for other in others[:1])]
    refused = refused or {}
    # All in one go, as the loader takes seconds to start.
    if requests := [*others, *(padded_batch(*pair) for pair in pairs), *refused.values()]:
        replies = iter(verify.run(exported.path, requests))
        for request in others:
            assert_reply(next(replies), trained, request)
        for request, _ in pairs:
            padded_outcome(next(replies), trained, request)
        for words, got in zip(refused, replies, strict=True):
            assert isinstance(got, str) and words in got, got
    return exported.path


def assert_reply(got, trained, request):
    assert not isinstance(got, str), got
    expected = trained.predictor.run(request)
    assert set(got) == set(expected)
    for name, value in expected.items():
        assert_same(got[name], value)


def padded_batch(*requests):
    """Joined as by TF Serving's `pad_variable_length_inputs`, which fills up with each one's first value."""
    batch = {}
    for name in requests[0]:
        arrays = [np.asarray(request[name]) for request in requests]
        arrays = [array.astype(object) if array.dtype.kind == "U" else array for array in arrays]
        shape = np.max([array.shape for array in arrays], axis=0)[1:]
        filled = [np.full((len(array), *shape), array.flat[0], array.dtype) for array in arrays]
        for whole, array in zip(filled, arrays, strict=True):
            whole[tuple(map(slice, array.shape))] = array
        batch[name] = np.concatenate(filled)
    return batch


def padded_outcomes(version, trained, *pairs):
    """For each pair of requests, whether the first is "right" or "refused" when batched with the second."""
    replies = verify.run(version, [padded_batch(*pair) for pair in pairs])
    return [padded_outcome(got, trained, request) for (request, _), got in zip(pairs, replies, strict=True)]


def padded_outcome(got, trained, request):
    if isinstance(got, str):
        assert "has been padded" in got, got
        return "refused"
    for name, value in trained.predictor.run(request).items():
        assert_same(got[name][tuple(map(slice, value.shape))], value)
    return "right"


def assert_same(got, expected):
    if expected.dtype.kind in "OSU":
        assert got.tolist() == plain(expected)
    else:
        np.testing.assert_allclose(got, expected, rtol=1e-4, atol=1e-5 * np.abs(expected).max())
