import pytest
from matplotlib.figure import Figure

from kerasforecast.forecasting.plots import draw_errors


@pytest.mark.parametrize("steps", [[1], [1, 2]])
@pytest.mark.parametrize(
    ("model", "seasonal", "top", "named"),
    [(1, 50, 3, ["seasonal reaches 50"]), (1, 2, 2, []), (40, 50, 50, [])],
)
def test_only_a_hopeless_baseline_leaves_the_scale(steps, model, seasonal, top, named):
    axes, peaks = Figure().subplots(), {"model": model, "last value": 1.5, "seasonal": seasonal}
    draw_errors(axes, steps, {name: [peak] * len(steps) for name, peak in peaks.items()})
    assert axes.get_ylim() == pytest.approx((0, 1.05 * top))
    assert [text.get_text() for text in axes.texts] == named
