"""The check that every task's models must pass."""

import numpy as np

from kerasforecast.serving import verify
from kerasforecast.serving.export import export


def check_export(trained, example, folder, *others):
    """Export under `folder`; the C++ loader must match `reply` on the example and on each other request.

    Give others of different sizes, to show that the example's are not built into the graph.
    """
    exported = export(trained, example, folder / "model", scores={})  # verifies the example
    assert exported.difference <= 1e-4
    if others:
        assert_serves(exported.path, trained, *others)
    return exported.path


def assert_serves(version, trained, *requests):
    for request, got in zip(requests, verify.run(version, requests), strict=True):
        assert not isinstance(got, str), got
        expected = trained.predictor.run(request)
        assert set(got) == set(expected)
        for name, value in expected.items():
            np.testing.assert_allclose(got[name], value, rtol=1e-4, atol=1e-5 * np.abs(value).max())


def refusal(version, request):
    """The message with which an export refuses a request."""
    (reply,) = verify.run(version, [request])
    assert isinstance(reply, str), f"the request was answered: {reply}"
    return reply
