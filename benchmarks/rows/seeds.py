"""The rows of seed sets and immunisation."""

from collections.abc import Iterator

from benchmarks.rows.row import Row, once_timed, own

CASES = {"grqc": ("grqc.csv", 0.08891), "Gnutella": ("p2p-Gnutella31.txt", 0.3)}


def accuracy() -> Iterator[Row]:
    for name, case in CASES.items():
        ours, peer = (
            once_timed("ours.seeds.choose", *case, 50, False),
            once_timed("peers.epidemics.imm", *case),
        )
        title, beside = f"{name}, 50 seeds, nodes reached", {"our seconds": (ours, "seconds")}
        yield Row(title, (peer, "ours"), own(peer, "IMM"), None, 0.99, True, beside)
    ours = once_timed("ours.seeds.choose", *CASES["grqc"], 100, True)
    peer = once_timed("peers.epidemics.immunised", *CASES["grqc"])
    beside = {**own(peer, "before"), "our seconds": (ours, "seconds")}
    title = "grqc, 100 immunised, mean outbreak"
    yield Row(title, (peer, "ours"), own(peer, "highest remaining degree"), 2.0, beside=beside)


def speed() -> Iterator[Row]:
    for name, case in CASES.items():
        ours, peer = (
            once_timed("ours.seeds.choose", *case, 50, False),
            once_timed("peers.epidemics.imm", *case),
        )
        yield Row(f"{name}, 50 seeds, s", (ours, "seconds"), {"IMM": (peer, "seconds")}, lead=2)
    for immunise, what in ((False, "50 seeds"), (True, "50 immunised")):
        ours = once_timed("ours.seeds.large", immunise)
        yield Row(f"a million simulated edges, {what}, s", (ours, "seconds"), reach=120)
        yield Row(f"a million simulated edges, {what}, GiB", (ours, "gib"), reach=4)
