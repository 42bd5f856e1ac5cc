"""The wells' rows."""

from collections.abc import Iterator

from benchmarks.jobs import Job
from benchmarks.rows.row import Row, laps, once_timed, own, seeded

_WELL_EXTRAS = ("Arps decline", "wells in band", "field in band")


def accuracy() -> Iterator[Row]:
    for name, known, target in (
        ("mars-ursa", "", 2_800),
        ("mars-ursa", "days_on", 1_990),
        ("norne", "", 11_600),
    ):
        ours = seeded("ours.wells.field", name, known)
        peers = {
            "LightGBM": (seeded("peers.wells.boosted", name, known), "mae"),
            "last value": (ours, "last value"),
        }
        title = f"{name} with {known} known, MAE" if known else f"{name}, MAE"
        yield Row(title, (ours, "smf-gat"), peers, reach=target, beside=own(ours, "no edges", *_WELL_EXTRAS))
    ours = seeded("ours.wells.flood")
    yield Row(
        "simulated flood, MAE",
        (ours, "smf-gat"),
        {"CRM": (seeded("peers.wells.crm", "flood"), "mae")},
        lead=1,
        beside=own(ours, "last value", *_WELL_EXTRAS),
    )
    yield Row("simulated flood, MAE", (ours, "smf-gat"), {"no edges": (ours, "no edges")}, lead=1.25)
    peers = {"nearness": (ours, "nearness")}
    yield Row("simulated flood, links' Spearman", (ours, "spearman"), peers, higher_is_better=True)
    yield from _long_range()
    yield from _opm()


def _long_range() -> Iterator[Row]:
    for name, years, target in (("norway", 10, 0.27), ("mars-ursa", 5, 0.40)):
        ours = [Job("ours.wells.life", (name,))]
        peers = {"LightGBM": ([Job("peers.wells.yearly", (name,))], "error"), **own(ours, "Arps decline")}
        beside = own(
            ours, "wells in band", "field in band", *(f"field p{level} / actual" for level in (10, 50, 90))
        )
        yield Row(
            f"{name}, {years} years, error of cumulatives",
            (ours, "error"),
            peers,
            reach=target,
            beside=beside,
        )
    for phase, target in (("oil", 292), ("water", 700)):
        peers = {"CRM": ([Job("peers.wells.streak")], phase)}
        yield Row(
            f"streak, 12 months, MAE of {phase}", (seeded("ours.wells.streak"), phase), peers, reach=target
        )


def _opm() -> Iterator[Row]:
    ours = seeded("ours.wells.opm")
    peers = {"CRM": (seeded("peers.wells.crm", "opm"), "mae")}
    yield Row(
        "OPM flood, MAE",
        (ours, "smf-gat"),
        peers,
        beside=own(ours, "no attention", "no edges", *_WELL_EXTRAS),
    )
    for phase in ("oil", "water"):
        peers, beside = {"nearness": (ours, f"{phase} nearness")}, own(ours, f"{phase} links in band")
        title = f"OPM flood, correlation of {phase} links"
        yield Row(title, (ours, f"{phase} links"), peers, higher_is_better=True, beside=beside)
    yield Row(
        "OPM flood, plan's share of the possible gain",
        (ours, "share"),
        reach=0.5,
        higher_is_better=True,
        beside={"CRM": (seeded("peers.wells.crm_plan"), "share")}
        | {f"flood {1 + number}": ([job], "share") for number, job in enumerate(ours)}
        | own(ours, "expected / actual", "gain in band"),
    )


def speed() -> Iterator[Row]:
    peers = {"PyG": (laps("peers.geometric.smf_gat_epoch"), "ms")}
    yield Row("SMF-GAT epoch, ms", (laps("ours.wells.epoch"), "ms"), peers, lead=2)
    yield Row("plan, 300 wells, s", (once_timed("ours.wells.plan_time"), "seconds"), reach=60)
    yield Row(
        "reserves, 3,000 wells, 30 years, s", (once_timed("ours.wells.reserves_time"), "seconds"), reach=60
    )
