"""The reservoir model, and the plans that are found in it."""

import numpy as np
import pandas as pd
import pytest

import kerasforecast as kf
from kerasforecast.wells.planning.flow import Rock, differentiate, simulate
from kerasforecast.wells.planning.matching import zeros_like
from kerasforecast.wells.planning.mesh import chains, grid
from kerasforecast.wells.planning.plan import best_plan
from tests.wells.fields import all_pairs, held_rates, table, thief

SITES = pd.DataFrame(
    {"well": ["I1", "P1", "I2", "P2", "I3", "P3"], "x": [0, 0, 0, 1, 1, 1], "y": [0, 1, 2, 0, 1, 2]}
)


def even_rock(mesh, volume, leak=0.0):
    cells = np.ones(len(mesh.starts) - 1)
    edges, wells = np.ones(len(mesh.edges)), np.ones(len(mesh.cell))
    return Rock(
        edges,
        3 * wells,
        volume * cells,
        1e-3 * cells,
        leak * cells,
        leak * cells,
        0.01 * cells,
        cells,
        np.array([4.0]),
    )


def test_a_row_of_cells_gives_buckley_and_leveretts_front():
    """With M = 1, water breaks through after 2 (√2 - 1) pore volumes."""
    row = chains(np.array([[0, 1], *([well, well + 1] for well in range(1, 50))]), 51)
    rock = even_rock(row, 1 / 201)._replace(
        swept=np.zeros(201), mobility_ratio=np.ones(1), storage=np.full(201, 1e-9)
    )
    injection, uptime = np.zeros((2, 600, 51))
    injection[:, 0], uptime[:, 50] = 0.002, 1
    flow = simulate(row, rock, injection, uptime)
    np.testing.assert_allclose((flow.oil + flow.water)[:, 50], 0.002, 1e-3)
    assert flow.oil.sum() == pytest.approx(flow.swept[-1].mean(), 1e-3)
    assert 0.002 * np.argmax(flow.water[:, 50] > flow.oil[:, 50]) == pytest.approx(2 * (2**0.5 - 1), 0.03)


def test_the_gradient_is_that_of_finite_differences():
    rng = np.random.default_rng(0)
    mesh = grid(SITES[["x", "y"]].to_numpy(float), rng)
    rock = Rock(
        *(
            part * rng.uniform(0.5, 1.5, len(part))
            for part in even_rock(mesh, 0.5, 0.01)._replace(storage=np.full(len(mesh.starts) - 1, 0.05))
        )
    )
    injection, uptime = rng.random((2, 8, 6)) * [[[1, 0] * 3], [[0, 1] * 3]]
    by_oil, by_water, by_rock = *rng.normal(size=(2, 8, 6)), zeros_like(rock)

    def worth(*parts):
        flow = simulate(mesh, Rock(*parts[:-1]), parts[-1], uptime)
        return (flow.oil * by_oil + flow.water * by_water).sum()

    flow = simulate(mesh, rock, injection, uptime)
    by_injection = differentiate(mesh, rock, injection, uptime, flow, by_oil, by_water, by_rock)
    for place, gradient in enumerate([*by_rock, by_injection]):
        parts = [*rock, injection]
        step = 1e-5 * parts[place] * rng.normal(size=gradient.shape)
        parts[place] = parts[place] + step
        assert worth(*parts) - worth(*rock, injection) == pytest.approx((gradient * step).sum(), 0.01), place


def test_a_plan_turns_water_away_from_a_swept_channel():
    rng = np.random.default_rng(1)
    mesh = grid(SITES[["x", "y"]].to_numpy(float), rng)
    rock = even_rock(mesh, 4.0)
    rock = rock._replace(
        conductance=rng.lognormal(0, 1, len(mesh.edges)),
        volume=rock.volume * np.linspace(0.1, 1.9, len(rock.volume)),
    )
    injection, uptime = np.zeros((2, 72, 6))
    injection[:, ::2], uptime[:, 1::2] = np.transpose([held_rates(rng, 72, 0.4, 1.6) for _ in range(3)]), 1
    injection[59:, ::2] = 1

    def flow(planned):
        injection[60:, ::2] = planned
        return simulate(mesh, rock, injection, uptime)

    today, wells = flow(1), SITES["well"].tolist()
    rates = {"oil": today.oil, "water": today.water, "injection": injection}
    noise = {name: rng.lognormal(0, 0.02 * (name != "injection"), (60, 6)) for name in rates}
    history = table(
        **{name: dict(zip(wells, (part[:60] * noise[name]).T, strict=True)) for name, part in rates.items()}
    )
    plan = best_plan(kf.WellForecaster(wells=SITES).read(history), 12, None, {}, 0.0)
    changes = plan.changes.set_index("well").loc[wells[::2]]
    assert (
        changes["planned"].sum() == pytest.approx(3)
        and changes["planned"].between(changes["min"], changes["max"]).all()
    )

    def gain(planned):
        return 30.4 * (flow(planned).oil - today.oil).sum()

    tries = [
        (a, b, 3 - a - b)
        for a in np.linspace(0.5, 1.5, 5)
        for b in np.linspace(0.5, 1.5, 5)
        if 0.5 <= 3 - a - b <= 1.5
    ]
    assert gain(changes["planned"]) > 0.7 * max(map(gain, tries)) > 0
    assert plan.gain["p10"] < gain(changes["planned"]) < plan.gain["p90"]


def planned(history, cost=0.0, water=None, bounds=None):
    plan = best_plan(kf.WellForecaster(connections=all_pairs()).read(history), 12, water, bounds or {}, cost)
    return plan, plan.changes.set_index("well")


def test_water_that_costs_more_than_it_brings_is_saved():
    plan, changes = planned(thief(), cost=0.1, bounds={"I1": (0, np.nan), "I2": (np.nan, 1200)})
    assert changes["planned"].to_dict() == pytest.approx({"I1": 0, "I2": 1200}, abs=1)
    assert "less water" in plan.verdict[-1]


@pytest.mark.parametrize("fault", ["injectors move together", "oil ignores them", "a short history"])
def test_a_history_that_shows_no_links_keeps_todays_shares(fault):
    rng = np.random.default_rng(0)
    months = 12 if fault == "a short history" else 60
    first = held_rates(rng, months)
    second = 2 * first if fault == "injectors move together" else held_rates(rng, months)
    rate = np.full(months, 300) if fault == "oil ignores them" else 0.3 * second
    oil, water = ({well: rate * rng.lognormal(0, 0.05, months) for well in ("P1", "P2")} for _ in range(2))
    plan, changes = planned(table(oil=oil, water=water, injection={"I1": first, "I2": second}))
    np.testing.assert_allclose(changes["planned"], [first[-1], second[-1]], 1e-6)
    assert not any(plan.gain.values()) and "stays with today's" in plan.verdict[-1]
