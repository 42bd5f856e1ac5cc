"""The saved model blanks placeholders as the reader does, also those that training never saw."""

import numpy as np
import pandas as pd

import kerasforecast as kf


def test_a_placeholder_in_a_request_counts_as_a_blank(tmp_path):
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"y": rng.normal(80, 3, 200), "u": rng.normal(0, 500, 200)})
    table.loc[[20, 50, 90], "y"] = -1
    model = kf.SensorForecaster(target="y", lookback=4, epochs=1, missing="u=55", refit=False).fit(table)
    model.save(tmp_path / "run")
    saved = kf.load(tmp_path / "run").keras_model
    request = dict(next(iter(model.dataset(table, "test", 1)))[0])

    def forecast(channel, value):
        readings = request["readings"].numpy()
        readings[0, -1, channel] = value
        return np.asarray(saved({**request, "readings": readings})["p50"]).item()

    for channel, codes, real in ((0, [-1, -200, -999, np.float32(3276.7)], 55), (1, [55, 65_535], -999)):
        blank = forecast(channel, np.nan)
        assert [forecast(channel, code) for code in codes] == [blank] * len(codes)
        assert forecast(channel, real) != blank
