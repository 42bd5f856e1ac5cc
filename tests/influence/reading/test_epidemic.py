import numpy as np
import pandas as pd
import pytest

from kerasforecast.errors import InputError
from kerasforecast.influence.options import SpreadOptions
from kerasforecast.influence.reading.epidemic import read_epidemic

EDGES = pd.DataFrame({"source": list("aabc"), "target": list("bccc")})


def infection(edges, **options):
    return read_epidemic(edges, SpreadOptions(**options))[1].infection


@pytest.mark.parametrize(
    ("columns", "shares"),
    [
        ({}, [1, 0.5, 0.5]),
        ({"weight": [0, 6, 2, 9]}, [0, 0.75, 0.25]),
        ({"probability": [0.1, 0.2, 0.3, 1]}, [0.1, 0.2, 0.3]),
        ({"probability": [0.1, 0.9, 0.6, 1]}, [0.1, 0.6, 0.4]),
    ],
)
def test_the_threshold_models_shares(columns, shares):
    np.testing.assert_allclose(infection(EDGES.assign(**columns), spreading="threshold"), shares)


def test_one_chance_for_all_settles_what_weights_mean():
    assert infection(EDGES.assign(weight=0.5), infection=0.2) == 0.2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"infection": 0.1, "probability": "weight"}, "Give one"),
        ({"spreading": "threshold", "recovery": 0.5}, "belong to SIR"),
        ({"spreading": "threshold"}, "negative weights"),
        ({"spreading": "cascade"}, "sir or threshold"),
    ],
)
def test_options_that_do_not_fit_stop(options, message):
    with pytest.raises(InputError, match=message):
        infection(EDGES.assign(weight=-1), **options)
