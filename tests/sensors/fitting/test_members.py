import pytest

from kerasforecast.sensors.fitting.members import schedule
from kerasforecast.sensors.recipes import DEFAULT, PAPER


@pytest.mark.parametrize(
    ("settings", "steps", "expected"),
    [
        (DEFAULT, 100, (30, 3)),
        (DEFAULT, 20, (150, 15)),
        (DEFAULT | {"epochs": 2}, 20, (2, 15)),
        (PAPER, 7, (100, 10)),
    ],
)
def test_members_get_as_many_batches_on_short_data(settings, steps, expected):
    assert schedule(settings, steps) == expected
