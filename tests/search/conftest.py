import pytest

from kerasforecast.search import trial
from tests.search import toy


@pytest.fixture
def fitted(monkeypatch):
    """The toy task's trainings from here on. They leave nothing that is worth a garbage collection."""
    monkeypatch.setattr(trial, "_release_memory", lambda seconds: None)
    toy.fitted.clear()
    toy.evaluated.clear()
    return toy.fitted
