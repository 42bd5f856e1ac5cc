"""The shape of a forecast's distribution."""

import numpy as np

from kerasforecast.forecasting.distribution import LEVELS
from kerasforecast.sensors.fitting.calibration import _shape


def test_a_few_errors_that_are_all_on_one_side_stay_within_their_band():
    shape = dict(zip(LEVELS, _shape(np.linspace(4, 6, 19), alike=4), strict=True))
    np.testing.assert_allclose([shape[0.1], shape[0.5], shape[0.9]], [4.11, 5, 5.89], atol=0.01)
    assert shape[0.01] < 4 and shape[0.99] > 6
