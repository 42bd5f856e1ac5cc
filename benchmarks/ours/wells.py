import statistics
import tempfile
import time
from pathlib import Path

import keras
import numpy as np

import kerasforecast as kf
from benchmarks.datasets import WELL_HORIZON, WELL_TEST_MONTHS, Setup
from kerasforecast.core.protocol import FitOptions
from kerasforecast.wells.inputs.links import find_links, link_radius
from kerasforecast.wells.simulator import waterflood


def _errors(model: kf.WellForecaster) -> dict[str, float]:
    held = {f"{kind} in band": share for kind, share in model.metrics_["coverage"].items()}
    return held | {row: each["mae"] for row, each in model.metrics_["scores"].items()}


def field(setup: Setup, name: str, known: str, seed: int) -> dict[str, float]:
    production, wells = setup.field(name)
    model = kf.WellForecaster(
        wells=wells, horizon=WELL_HORIZON, known=known or (), test_size=WELL_TEST_MONTHS, seed=seed
    )
    return _errors(model.fit(production))


def flood(setup: Setup, number: int) -> dict[str, float]:
    """A simulated field of 36 wells and 96 months, with its injection and time on stream known ahead."""
    tables = waterflood(setup.draw(number), wells=36, months=96)
    model = kf.WellForecaster(
        wells=tables["wells"],
        horizon=WELL_HORIZON,
        known=["injection", "days_on"],
        test_size=WELL_TEST_MONTHS,
    )
    data = model.read(tables["production"])
    np.savez(
        setup.handover("flood", number),
        **{name: data.column(name) for name in ("oil", "water", "days_on")},
        injection=np.nan_to_num(data.column("injection") / data.days).astype(float),
        producing=data.producing,
        injecting=data.injecting,
        pairs=find_links(data, link_radius(data, 16), data.injectors, data.producers).pairs,
        test=len(data.months) - WELL_TEST_MONTHS,
    )
    found = model.fit(data).sensitivities(tables["production"])[["injector", "producer", "sensitivity"]]
    # Every true link counts, with a sensitivity of zero if the model lacks it.
    ranks = tables["connectivity"].merge(found, how="left").fillna(0).corr("spearman", numeric_only=True)
    return _errors(model) | {
        "spearman": ranks.loc["connectivity", "sensitivity"],
        "nearness": -ranks.loc["connectivity", "distance"],
    }


def epoch(setup: Setup) -> dict[str, float]:
    """The paper's recipe at the paper's size, with validation."""
    tables, ends = waterflood(wells=296, months=27), []
    model = kf.WellForecaster(wells=tables["wells"], recipe="paper", epochs=40)
    job = model.task.job(model.read(tables["production"]), model._config())
    np.savez(setup.handover("smf-gat"), **job.scaled, batch=job.batch, training=job.split.validation - 1)
    job.fit(
        FitOptions([keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: ends.append(time.perf_counter()))])
    )
    return {"ms": 1000 * statistics.median(np.diff(ends))}


def large(setup: Setup) -> dict[str, float]:
    """3,000 simulated wells for 120 months. Memory peaks within one epoch."""
    tables = waterflood(wells=3000, months=120)
    model = kf.WellForecaster(wells=tables["wells"], horizon=WELL_HORIZON, epochs=1).fit(tables["production"])
    with tempfile.TemporaryDirectory() as folder:
        model.save(Path(folder, "run"))
    model.predict(tables["production"])
    return {}
