import pandas as pd
import pytest

import kerasforecast as kf

TIMES = pd.date_range("2024-01-01", periods=4, freq="h")


def rows(series, origin, steps):
    keys = {
        "series": series,
        "target": "$y",
        "origin": TIMES[origin],
        "time": TIMES[[origin + step for step in steps]],
    }
    middle = [10.0 * origin + step for step in steps]
    return pd.DataFrame({**keys, "step": steps, "forecast": middle, "p10": 0.0, "p50": middle, "p90": 99.0})


def test_each_series_gets_a_panel_and_the_first_its_history():
    history = pd.Series([7.0], ["2024-01-01"])
    first, second = kf.plot(pd.concat([rows("a", 0, [1, 2]), rows("b", 1, [1, 2])]), history).axes
    assert [list(line.get_ydata()) for line in first.lines] == [[7], [1, 2]]
    assert (second.get_title("left"), list(second.lines[0].get_ydata())) == ("b: $y", [11, 12])


def test_of_many_origins_the_furthest_step_is_drawn():
    (axes,) = kf.plot(pd.concat([rows("", 0, [1, 2]), rows("", 1, [1, 2])]).assign(actual=5.0)).axes
    assert [list(line.get_ydata()) for line in axes.lines] == [[2, 12], [5, 5]]


def test_a_notebook_gets_a_picture():
    assert kf.plot(rows("a", 0, [1]))._repr_png_().startswith(b"\x89PNG")


def test_a_ranking_is_refused():
    with pytest.raises(kf.InputError, match="forecasts"):
        kf.plot(pd.DataFrame({"node": [1], "predicted": [2.0]}))
