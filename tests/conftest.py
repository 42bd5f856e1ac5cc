import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

# The test models are tiny and the tests run in parallel, so more threads only get in the way.
for name in ("TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(name, "1")
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ["KERASFORECAST_CACHE"] = ""  # tests leave nothing in the home folder
gc.set_threshold(100_000)  # as the command line does

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="module", autouse=True)
def lasting_objects_set_aside():
    """Or each collection goes through all that TensorFlow's import and earlier tracing left behind."""
    gc.collect()
    gc.freeze()


@pytest.fixture
def briefly(monkeypatch):
    """For examples that only have to run, a `fit` is one training of one epoch. Tutorials train in full."""
    from kerasforecast.estimators.base import Estimator
    from kerasforecast.models.registry import registry
    from kerasforecast.wells.recipes import DEFAULT, PAPER

    def brief_fit(model, *data, fit=Estimator.fit, **options):
        return fit(model.set_params(epochs=1, refit=False), *data, **options)

    monkeypatch.setattr(Estimator, "fit", brief_fit)
    for recipe in (DEFAULT, PAPER):
        monkeypatch.setitem(recipe, "no_edges_baseline", False)
    for spec in registry("wells").values():
        if "gat_layers" in spec.settings:
            monkeypatch.setitem(spec.settings, "gat_layers", 1)


@pytest.fixture(scope="session")
def shared_data():
    """Real data, which is not part of the project."""
    if not (folder := os.environ.get("KERASFORECAST_DATA")):
        pytest.skip("needs the benchmarks' data, in the folder that KERASFORECAST_DATA names")
    return Path(folder)


@pytest.fixture(scope="session")
def cli():
    """Runs the command line in this process. The result has `exit_code`, `stdout` and `stderr`."""
    from click.testing import CliRunner

    from kerasforecast.cli.main import main

    return lambda *words: CliRunner().invoke(main, [str(word) for word in words], catch_exceptions=False)
