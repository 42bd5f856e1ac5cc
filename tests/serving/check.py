"""The check that every task's models must pass."""

import numpy as np

from kerasforecast.serving import verify
from kerasforecast.serving.export import export
from kerasforecast.serving.rest import plain


def check_export(trained, example, folder, *others):
    """Export under `folder`; the C++ loader must match `reply` on the example and on each other request.

    Give others of different sizes, to show that the example's are not built into the graph, and that the
    server's padding misleads no client.
    """
    exported = export(trained, example, folder / "model", scores={})  # verifies the example
    assert exported.difference <= 1e-4
    if others:
        assert_serves(exported.path, trained, *others)
        padded_outcomes(exported.path, trained, *((example, other) for other in others), (others[0], example))
    return exported.path


def assert_serves(version, trained, *requests):
    for request, got in zip(requests, verify.run(version, requests), strict=True):
        assert not isinstance(got, str), got
        expected = trained.predictor.run(request)
        assert set(got) == set(expected)
        for name, value in expected.items():
            assert_same(got[name], value)


def refusal(version, request):
    """The message with which an export refuses a request."""
    (reply,) = verify.run(version, [request])
    assert isinstance(reply, str), f"the request was answered: {reply}"
    return reply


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
    outcomes = []
    for (request, _), got in zip(
        pairs, verify.run(version, [padded_batch(*pair) for pair in pairs]), strict=True
    ):
        if isinstance(got, str):
            assert "has been padded" in got, got
        else:
            for name, value in trained.predictor.run(request).items():
                assert_same(got[name][tuple(map(slice, value.shape))], value)
        outcomes.append("refused" if isinstance(got, str) else "right")
    return outcomes


def assert_same(got, expected):
    if expected.dtype.kind in "OSU":
        assert got.tolist() == plain(expected)
    else:
        np.testing.assert_allclose(got, expected, rtol=1e-4, atol=1e-5 * np.abs(expected).max())
