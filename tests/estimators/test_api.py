"""The public names are visible, documented and speak Python."""

import doctest
import inspect

import pytest

import kerasforecast as kf
from kerasforecast.core.findings import Finding, statuses, warn_of
from kerasforecast.errors import in_python
from tests.sensors.plants import plant

PUBLIC = {
    name: thing
    for module in (kf, kf.layers, kf.models)
    for name in module.__all__
    if callable(thing := getattr(module, name))
}
ESTIMATORS = [kf.SensorForecaster, kf.WellForecaster, kf.InfluenceRanker]
METHODS = {
    method.__qualname__: method
    for estimator in ESTIMATORS
    for name, method in inspect.getmembers(estimator, inspect.isfunction)
    if not name.startswith("_") and ".estimators." in method.__module__
}


def test_dir_shows_the_public_names():
    assert {"SensorForecaster", "load", "ModelSpec", "layers", "models"} <= set(dir(kf))
    assert {"dse_cnn_bilstm", "smf_gat", "has_gnn"} <= set(dir(kf.models))


@pytest.mark.parametrize("name", [*PUBLIC, *METHODS])
def test_each_has_its_arguments_and_an_example_in_its_docstring(name):
    thing = (PUBLIC | METHODS)[name]
    assert ">>>" in thing.__doc__
    if inspect.isclass(thing) and "__init__" not in vars(thing):
        return  # it takes no arguments of its own
    arguments = inspect.signature(thing).parameters
    assert not [each for each in arguments.values() if each.kind is each.VAR_POSITIONAL]
    described = thing.__doc__.partition("Args:")[2]
    assert [each for each in arguments if each not in ("self", "kwargs") and each not in described] == []


@pytest.mark.parametrize("name", PUBLIC)
def test_the_examples_run(name, briefly):
    names, runner = {**vars(inspect.getmodule(PUBLIC[name]))}, doctest.DocTestRunner()
    example = doctest.DocTestParser().get_doctest(PUBLIC[name].__doc__, names, name, None, 0)
    assert runner.run(example).failed == 0


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("Lower --test-size.", "Lower `test_size`."),
        ("Use --resample 15min, or --recipe paper.", "Use `resample='15min'`, or `recipe='paper'`."),
        ("Give --day-first or --no-day-first.", "Give `day_first=True` or `day_first=False`."),
        ("Give --keep=-999.25.", "Give `keep=-999.25`."),
        ("Try --set learning_rate=...", 'Try `settings={"learning_rate": ...}`'),
        ("No column 'a --b' in my--file.csv.", "No column 'a --b' in my--file.csv."),
    ],
)
def test_a_flag_reads_as_its_parameter(written, read):
    assert in_python(written) == read


@pytest.mark.parametrize("estimator", ESTIMATORS[:2])
def test_a_horizon_is_a_whole_number(estimator):
    with pytest.raises(kf.InputError, match="`horizon` must be a whole number .* not 2.5"):
        estimator(horizon=2.5).fit("unread.csv")


def test_data_that_was_read_for_another_horizon_is_refused():
    model = kf.SensorForecaster(target="y", horizon=6)
    data = model.read(plant(100))
    with pytest.raises(kf.InputError, match="read with horizon=6, not 3"):
        model.set_params(horizon=3).fit(data)


def test_a_status_names_what_concerns_each_series():
    findings = [Finding("frozen", "", "y", series=["a", "gone"]), Finding("frozen", "", "x", series=["a"])]
    assert statuses(findings, ["a", "b"]) == ["frozen", "ok"]
    assert statuses([*findings, Finding("late", "")], ["a", "b"]) == ["frozen late", "late"]


def test_notes_name_parameters_and_warnings_the_callers_line():
    table = plant(100)
    table.loc[[20, 40], "x"] = -9999
    assert any("`keep=-9999`" in note for note in kf.SensorForecaster(target="y").read(table).notes)
    with pytest.warns(kf.DataWarning, match="late") as caught:
        warn_of([Finding("late", "The file is late.")])
    assert caught[0].filename == __file__
