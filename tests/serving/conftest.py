import pytest

from kerasforecast.serving.export import export
from tests.serving import toys


@pytest.fixture(scope="session")
def field():
    return toys.field()


@pytest.fixture(scope="session")
def exported(field, tmp_path_factory):
    """Shared, so copy it before changing it."""
    return export(field, field.example, tmp_path_factory.mktemp("models") / "field", scores={"mae": 2.5})
