"""A random field, written in each layout, reads back the same: in training, as a later file and as a plan."""

import warnings
from itertools import count

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kerasforecast as kf
from kerasforecast.wells.reading.plans import read_plan
from kerasforecast.wells.reading.read import reread_field

FLUIDS = ["oil", "water", "injection"]


def random_field(seed):
    """Four producers and two injectors, with a conversion, and months of few days on stream."""
    rng = np.random.default_rng(seed)
    months = pd.date_range(f"{rng.integers(1960, 2030)}-{rng.integers(1, 13)}", periods=15, freq="MS")
    table = pd.MultiIndex.from_product(
        [["A-1", "A-2", "B-1", "B-2", "I-1", "I-2"], months], names=["well", "date"]
    )
    table = table.to_frame(index=False).assign(days=lambda t: t["date"].dt.days_in_month)
    table["days_on"] = np.where(rng.random(len(table)) < 0.2, rng.integers(5, 15, len(table)), table["days"])
    injects = table["well"].str.startswith("I") | ((table["well"] == "B-2") & (table["date"] > months[8]))
    for name in FLUIDS:
        rate = rng.uniform(50, 500, 6).repeat(len(months)) * rng.uniform(0.9, 1.1, len(table))
        table[name] = rate * table["days_on"] * (injects == (name == "injection"))
    return table


def rates(table, by="days"):
    return table[["well", "date"]].join(table[FLUIDS].div(table[by], axis=0))


def plain(table):
    return table[["well", "date", *FLUIDS]]


def wide(table, name):
    return table.pivot(index="date", columns="well", values=name).loc[:, lambda t: t.any()].reset_index()


def in_steps(table, starts):
    """Each month's rate, repeated on the given days."""
    steps = [rates(table).assign(date=table["date"] + pd.Timedelta(days=day - 1)) for day in starts]
    return pd.concat(steps).sort_values(["date", "well"])


def simulated(table):
    """Running totals at the end of each month, and the rate of that moment, which is not the month's."""
    totals = table.groupby("well")[FLUIDS].cumsum().set_axis(["WOPT", "WWPT", "WWIT"], axis=1)
    moment = 0.9 * rates(table)[FLUIDS].set_axis(["WOPR", "WWPR", "WWIR"], axis=1)
    rows = table[["well"]].assign(DATE=table["date"] + pd.DateOffset(months=1)).join([moment, totals])
    start = pd.DataFrame({"well": table["well"].unique(), "DATE": table["date"].min()})
    return pd.concat([start, rows]).fillna(0)


def vectors(table):
    columns = simulated(table).pivot(index="DATE", columns="well")
    return columns.set_axis([f"{key}:{well}" for key, well in columns], axis=1).assign(FOPR=1).reset_index()


def three_heading_rows(table):
    columns = simulated(table).pivot(index="DATE", columns="well")
    units = ["SM3/DAY" if key.endswith("R") else "SM3" for key, _ in columns]
    head = [
        ["DATE", *columns.columns.get_level_values(0)],
        ["", *units],
        ["", *columns.columns.get_level_values(1)],
    ]
    return "".join(",".join(row) + "\n" for row in head) + columns.to_csv(header=False)


def daily(table):
    days = table.loc[table.index.repeat(table["days"])]
    return rates(days.reset_index(drop=True)).assign(
        date=(days["date"] + pd.to_timedelta(days.groupby(level=0).cumcount(), "D")).to_numpy()
    )


def zones(table):
    upper, lower = plain(table).assign(zone="Upper"), plain(table).assign(zone="Lower")
    upper[FLUIDS], lower[FLUIDS] = table[FLUIDS] / 2, table[FLUIDS] / 2
    return pd.concat([upper, lower])


def with_totals(table, names):
    a, rest = plain(table)[table["well"] < "B"], plain(table)[table["well"] > "B"]
    sums = [part.groupby("date")[FLUIDS].sum().reset_index() for part in (a, rest, table)]
    sums = [part.assign(well=name) for part, name in zip(sums, names, strict=True)]
    return pd.concat([a, sums[0], rest, *sums[1:]]).sort_values("date", kind="stable")


def two_files(table, heading):
    injected = table.loc[table["injection"] > 0, ["well", "date", "injection"]]
    produced = table.loc[table["oil"] > 0, ["well", "date", "oil", "water"]]
    return [produced, injected.rename(columns={"injection": heading, "date": "Month", "well": "Well name"})]


def two_heading_rows(table):
    """As a sheet with each well's name merged over its columns comes out when saved as text."""
    columns = table.pivot(index="date", columns="well", values=FLUIDS).swaplevel(axis=1).sort_index(axis=1)
    head = [
        ["", *(well * (name == "injection") for well, name in columns)],
        ["Date", *(name for _, name in columns)],
    ]
    return "".join(",".join(row) + "\n" for row in head) + columns.to_csv(header=False)


def unit_row(table):
    head, body = rates(table).to_csv(index=False).split("\n", 1)
    return f"{head}\n,,bbl/d,bbl/d,bbl/d\n{body}"


LAYOUTS = {
    "rates by heading": lambda t: (rates(t).rename(columns=lambda n: n + " (m3/d)" * (n in FLUIDS)), {}),
    "rates by a row of units": lambda t: (unit_row(t), {}),
    "rates by option": lambda t: (rates(t).join(t["days_on"]), {"rates": True}),
    "rates on stream": lambda t: (rates(t, "days_on").assign(hours_on=24 * t["days_on"]), {"rates": True}),
    "running totals": lambda t: (
        t[["well", "date"]].join(t.groupby("well")[FLUIDS].cumsum().add_prefix("Cum ")),
        {},
    ),
    "wide": lambda t: ([wide(t, name) for name in FLUIDS], {"wide": FLUIDS}),
    "wide by heading": lambda t: (
        pd.concat(
            [wide(t, name).set_index("date").add_suffix(f" {name}") for name in FLUIDS], axis=1
        ).reset_index(),
        {},
    ),
    "wide, two heading rows": lambda t: (two_heading_rows(t), {}),
    "thirds of months": lambda t: (in_steps(t, [1, 11, 21]), {"rates": True}),
    "simulator": lambda t: (simulated(t), {}),
    "simulator, wide": lambda t: (vectors(t), {}),
    "simulator, three heading rows": lambda t: (three_heading_rows(t), {}),
    "days, some missing": lambda t: (daily(t).query("date.dt.day % 7 != 6"), {}),
    "months, then days": lambda t: (pd.concat([plain(t)[t.index % 15 < 6], daily(t[t.index % 15 >= 6])]), {}),
    "zones": lambda t: (zones(t), {}),
    "overlapping exports": lambda t: ([plain(t)[t.index % 15 < 9], plain(t)[t.index % 15 > 5]], {}),
    "named totals": lambda t: (with_totals(t, ["Pad A total", "Subtotal", "Grand Total"]), {}),
    "totals by other names": lambda t: (with_totals(t, ["North", "South", "Gullfaks"]), {}),
    "two files": lambda t: (two_files(t, "Water injected"), {}),
    "two files with water": lambda t: (two_files(t, "water"), {}),
    "a column of well types": lambda t: (
        t[["well", "date", "oil"]].assign(
            water=t["water"] + t["injection"], type=np.where(t["oil"], "OP", "WI")
        ),
        {},
    ),
    "a row for each fluid": lambda t: (
        plain(t).melt(["well", "date"], var_name="Product", value_name="Volume"),
        {},
    ),
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder, numbers = tmp_path_factory.mktemp("layouts"), count()

    def save(content):
        if isinstance(content, list):
            return list(map(save, content))
        path = folder / f"{next(numbers)}.csv"
        path.write_text(content if isinstance(content, str) else content.to_csv(index=False), "utf-8")
        return path

    return save


def assert_same(field, table):
    assert sorted(field.wells) == sorted(table["well"].unique())
    assert field.months.to_timestamp().tolist() == sorted(table["date"].unique())
    for part in FLUIDS:
        expected = table.pivot(index="well", columns="date", values=part).loc[field.wells]
        np.testing.assert_allclose(
            np.nan_to_num(field.column(getattr(field.columns, part))), expected, rtol=1e-5
        )


@pytest.mark.parametrize("layout", LAYOUTS)
@settings(max_examples=3)
@given(seed=st.integers(0, 10_000))
def test_a_field_reads_back(saved, layout, seed):
    table = random_field(seed)
    content, options = LAYOUTS[layout](table)
    model = kf.WellForecaster(**options)
    field = model.read(saved(content))
    assert_same(field, table)

    other = random_field(seed + 1)
    later = reread_field(
        saved(LAYOUTS[layout](other)[0]), model._options(), field.columns, field.locations, 1
    )
    assert_same(later, other)


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_plan_reads_in_the_historys_layout_and_as_plain_volumes(saved, layout):
    table = random_field(5)
    content, options = LAYOUTS[layout](table)
    field = kf.WellForecaster(known="injection", horizon=3, **options).read(saved(content)).until(12)
    planned = table.pivot(index="well", columns="date", values="injection").loc[field.wells].iloc[:, 12:]
    own = content[-1] if isinstance(content, list) else content
    for plan in (own, table.loc[table.index % 15 >= 12, ["well", "date", "injection"]]):
        with warnings.catch_warnings(action="ignore", category=kf.DataWarning):
            read = read_plan(saved(plan), field)[1]
        np.testing.assert_allclose(np.nan_to_num(read[..., 0]), planned, rtol=1e-5)


def test_a_file_for_each_well_is_named_for_it(tmp_path):
    table = random_field(1)
    for well, rows in plain(table).groupby("well"):
        rows.drop(columns="well").to_csv(tmp_path / f"{well}.csv", index=False)
    assert_same(kf.WellForecaster().read(sorted(tmp_path.iterdir())), table)


def test_a_well_converted_in_mid_month_has_each_file_for_its_own_days(tmp_path):
    days = pd.DataFrame({"well": "A", "date": pd.date_range("2020-01-01", "2020-03-31")})
    days[:45].assign(oil=1.0).to_csv(tmp_path / "production.csv", index=False)
    days[45:].assign(Volume=2.0).to_csv(tmp_path / "injection.csv", index=False)
    other = days.assign(well="B", oil=3.0)
    field = kf.WellForecaster().read([tmp_path / "production.csv", other, tmp_path / "injection.csv"])
    np.testing.assert_array_equal(
        field.values[field.wells.index("A")], [[31, np.nan], [14, 30], [np.nan, 62]]
    )


def test_streak_as_saved(shared_data):
    files = [shared_data / "as-saved" / f"streak-{name}.xlsx" for name in ("production", "injection")]
    field = kf.WellForecaster(wide=["oil", "injection"], rates=True).read(files)
    assert [field.summary()[name] for name in ("producers", "injectors", "first")] == [4, 5, "2016-01"]
