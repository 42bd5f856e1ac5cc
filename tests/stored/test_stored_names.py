"""The names and hashes by which stored runs and searches are found. Add to them, and change none."""

import zipfile
from pathlib import Path

import keras
import pytest

import kerasforecast as kf
import kerasforecast.layers
import kerasforecast.wells.assembly  # noqa: F401
from kerasforecast.estimators.search import data_key

HERE = Path(__file__).parent
RELEASED = """
    BahdanauAttention Calendar ChebyshevConvolution CheckGraphs Decoder DegreeCentrality DiGCNBlock
    DualSqueezeExcite EachNode FeatureScale ForecastBand ForwardFill GatedGraph GraphAttention
    GraphConvolution GraphFamiliarity GraphFilter Heat HeatFusion HopFeatures HopInteraction InjectionSupport
    JoinEdges JoinNodes LabelScale LagPooling LastStepAttention LinearPath LinkIds LocalGlobalFusion
    MarkMissing OpenEdges RangeGuard ResidualGAT SageConvolution ScaleTable SplitNodes SqueezeExcite
    StrictLookup WellFeatures WellVolumes WindowFamiliarity
"""
# These have no entry of their own in a model's config, as the layer that holds them builds them.
HELD_BY_OTHERS = {"BahdanauAttention", "GraphAttention", "InjectionSupport", "LinkIds"}


def registered():
    names = keras.saving.get_custom_objects()
    return {name.removeprefix("kerasforecast>") for name in names if name.startswith("kerasforecast>")}


def test_every_released_layer_keeps_its_registered_name():
    assert set(RELEASED.split()) <= registered()


def test_every_released_layer_is_in_a_stored_run():
    configs = b"".join(zipfile.ZipFile(path).read("config.json") for path in HERE.glob("*/*/run/model.keras"))
    absent = {name for name in RELEASED.split() if f'"kerasforecast>{name}"'.encode() not in configs}
    assert absent == HELD_BY_OTHERS


@pytest.mark.parametrize(
    ("task", "estimator", "key"),
    [
        (
            "sensors",
            kf.SensorForecaster(target="y", horizon=2, series="line", known="feed"),
            "a7428363e88e66b4",
        ),
        ("wells", kf.WellForecaster(horizon=2, known="injection"), "6be2fc6ef7d1c683"),
        ("influence", kf.InfluenceRanker(split_seed=0), "49f1d7eae1ed30a8"),
    ],
    ids=["sensors", "wells", "influence"],
)
def test_a_stored_search_still_knows_its_data(task, estimator, key):
    assert data_key(estimator, estimator.read(HERE / "format-2" / task / "input.csv")) == key
