import base64
import re

import pandas as pd

from kerasforecast.core.protocol import Evaluation
from kerasforecast.report.run import run_report


def test_a_logarithmic_axis_is_labelled_with_plain_numbers():
    history = {"loss": [2.0, 0.005], "val_loss": [1.0, 0.1]}
    page = run_report("A run", Evaluation(pd.DataFrame(), {}, []), history, {}, [])
    curve = base64.b64decode(re.search(r"base64,([^\"]+)", page)[1]).decode()
    assert ">0.01<" in curve and "mathdefault" not in curve
