import json
from dataclasses import asdict

import keras
import numpy as np
import pandas as pd
import pytest

import kerasforecast as kf
from kerasforecast.core.protocol import TrainedModel
from kerasforecast.core.records import from_json
from kerasforecast.models.registry import registry
from kerasforecast.models.spec import ModelSpec
from kerasforecast.runs.keras_file import load_model
from kerasforecast.training.runner import Runner
from kerasforecast.wells.inputs.schema import WellSchema
from kerasforecast.wells.predictor import WellPredictor
from kerasforecast.wells.simulator import waterflood
from tests.serving.check import check_export

FLOOD = waterflood(2, wells=12, months=30)
pytestmark = pytest.mark.usefixtures("quiet")


def untrained(production=FLOOD["production"], wells=FLOOD["wells"], **options):
    estimator = kf.WellForecaster(wells=wells, horizon=2, **options)
    return estimator.task.job(estimator.read(production), estimator._config())


@pytest.mark.parametrize("name", registry("wells"))
def test_every_model_reloads_and_exports(name, tmp_path):
    shallow = {"gat_layers": 1} if name.endswith("gat") else {}
    job = untrained(
        wells=FLOOD["wells"].assign(depth=range(12)), model=name, recipe="paper", settings=shallow
    )
    model = job.finish().keras_model
    model.save(tmp_path / "model.keras")
    schema = from_json(WellSchema, json.loads(json.dumps(asdict(job.schema))))
    loaded = load_model(tmp_path / "model.keras")
    trained = TrainedModel(WellPredictor(schema, Runner(loaded)), lambda: loaded)
    example = job.example(trained)
    assert trained.predictor.run(example)["p90"].any()
    np.testing.assert_allclose(
        trained.predictor.run(example)["p90"], model(example)["p90"], rtol=1e-4, atol=1e-2
    )
    check_export(trained, example, tmp_path)


@pytest.mark.parametrize("name", registry("wells"))
def test_every_model_starts_from_the_last_rate_in_the_default_recipe(name):
    job = untrained(model=name, settings={"injection_path": False})
    job.finish()
    oil, days = job.seen.column("oil"), job.seen.column("days_on")
    steady = (oil[:, 10] > 0) & (days[:, 10] > 15)
    expected = oil[steady, 10:11] / days[steady, 10:11] * job.seen.days[11:13]
    np.testing.assert_allclose(job.medians[10, steady, :, 0], expected, rtol=1e-4)


def test_a_plain_network_of_ones_own_trains():
    def network(shape):
        history = keras.Input((None, shape.months, shape.features), name="history")
        output = keras.layers.EinsumDense("bwmf,mfho->bwho", (None, shape.horizon, shape.outputs))(history)
        return keras.Model({"history": history}, output)

    model = kf.WellForecaster(model=ModelSpec("mine", network), epochs=1).fit(FLOOD["production"])
    assert model.predict(FLOOD["production"])["p90"].any()


def test_names_and_test_months_do_not_steer_training():
    production = FLOOD["production"]
    names = dict(zip(FLOOD["wells"]["well"], "lkjihgfedcba", strict=True))
    other = production.replace({"well": names}).iloc[::-1]
    other.loc[other["date"] > "2016-12-01", ["oil", "injection", "pressure"]] *= 7
    first = untrained(known="injection", test_size=6)
    second = untrained(other, FLOOD["wells"].replace({"well": names}), known="injection", test_size=6)
    np.testing.assert_equal(first.scaled, second.scaled)
    np.testing.assert_equal(first.actual, second.actual)
    np.testing.assert_equal(first.trainer.get_weights(), second.trainer.get_weights())


def test_connections_without_distances_forecast_and_export(tmp_path):
    pairs = FLOOD["connectivity"][["injector", "producer"]]
    job = untrained(wells=None, connections=pairs, settings={"gat_layers": 1})
    trained = job.finish()
    example = job.example(trained)
    assert np.isnan(example["distance"]).any() and trained.predictor.run(example)["p50"].any()
    check_export(trained, example, tmp_path)


def test_the_paper_recipe_learns_and_has_sensitivities():
    settings = {"no_edges_baseline": False, "rounds": 1, "learning_rate": 0.02}
    model = kf.WellForecaster(
        wells=FLOOD["wells"], model="ggnn", recipe="paper", epochs=12, settings=settings
    )
    model.fit(FLOOD["production"])
    assert model.history_["loss"][-1] < 0.3 * model.history_["loss"][0]
    assert model.metrics_["train"]["r2"] > 0.3
    assert model.sensitivities(FLOOD["production"])["sensitivity"].any()


def test_a_field_with_no_injectors_from_the_command_line(cli, tmp_path):
    table = FLOOD["production"].query("oil > 0")[["well", "date", "oil"]]
    table = table.replace({"well": {"P001": "<script>", "P002": "$油井$"}})
    table.to_csv(tmp_path / "field.csv", index=False)
    options = ["--horizon", 4, "--epochs", 1, "--set", "gat_layers=1", "--refit", "--out", tmp_path / "run"]
    assert cli("train", "wells", tmp_path / "field.csv", *options).exit_code == 0
    assert (
        cli("predict", tmp_path / "run", tmp_path / "field.csv", "--out", tmp_path / "out.csv").exit_code == 0
    )
    forecast = pd.read_csv(tmp_path / "out.csv")
    assert set(forecast["series"]) == set(table["well"])
    assert sorted(set(forecast["time"])) == ["2017-07-01", "2017-08-01", "2017-09-01", "2017-10-01"]
    assert "<script>" not in (tmp_path / "run" / "report.html").read_text(encoding="utf-8")
