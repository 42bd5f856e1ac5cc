"""The wells' rows."""

from collections.abc import Iterator

from benchmarks.rows.row import Row, laps, own, seeded

_WELL_EXTRAS = ("Arps decline", "wells in band", "field in band")


def accuracy() -> Iterator[Row]:
    for name, known, target in (
        ("mars-ursa", "", 2_750),
        ("mars-ursa", "days_on", 1_990),
        ("norne", "", 12_200),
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
        {"CRM": (seeded("peers.wells.crm"), "mae")},
        lead=1,
        beside=own(ours, "last value", *_WELL_EXTRAS),
    )
    yield Row("simulated flood, MAE", (ours, "smf-gat"), {"no edges": (ours, "no edges")}, lead=1.25)
    peers = {"nearness": (ours, "nearness")}
    yield Row("simulated flood, links' Spearman", (ours, "spearman"), peers, higher_is_better=True)


def speed() -> Iterator[Row]:
    peers = {"PyG": (laps("peers.geometric.smf_gat_epoch"), "ms")}
    yield Row("SMF-GAT epoch, ms", (laps("ours.wells.epoch"), "ms"), peers, lead=2)
