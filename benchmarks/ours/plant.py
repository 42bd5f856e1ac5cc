"""The sensor model's accuracy: forecasts, bands, dead sensors, batches and soft sensors."""

import numpy as np
import pandas as pd

import kerasforecast as kf
from benchmarks.datasets import (
    BATCH_HORIZON,
    BATCH_LOOKBACK,
    PLANTS,
    SENSOR_HORIZON,
    SOFT_SENSORS,
    TEST_BATCHES,
    Setup,
    quantile_loss,
)
from kerasforecast.forecasting.quantiles import QUANTILES
from kerasforecast.sensors.furnace import furnace
from kerasforecast.sensors.inputs.split import split
from kerasforecast.sensors.inputs.windows import Windows
from kerasforecast.sensors.scoring.baselines import naive_forecasts
from kerasforecast.sensors.scoring.rolling import Rolling

SPACED_ORIGINS, CONTEXT, DEAD_ROWS = 120, 512, 24


def _rmse(errors: np.ndarray) -> float:
    return float(np.sqrt(np.nanmean(np.square(errors))))


def _held(rows: pd.DataFrame, low: str = "p10", high: str = "p90") -> float:
    return rows["actual"].between(rows[low], rows[high]).mean()


def forecasts(setup: Setup, name: str, model: str, seed: int) -> dict[str, float]:
    table = furnace(setup.draw(0))["furnace"] if name == "furnace" else setup.readings(name)
    options = {"horizon": SENSOR_HORIZON, "quantile": [0.025, 0.975], "model": model, "refit": False}
    fitted = kf.SensorForecaster(target=PLANTS[name], seed=seed, **options).fit(table)
    rows = fitted.evaluation_.predictions.dropna(subset="actual")
    found = {"held": _held(rows), "wide held": _held(rows, "p2.5", "p97.5")}
    found |= {"off": abs(found["held"] - 0.8), "wide off": abs(found["wide held"] - 0.95)}
    if name == "boiler":
        running = rows[rows["actual"] > 0]
        weeks = running.groupby(pd.Grouper(key="origin", freq="W"))
        shares = np.array([_held(week) for _, week in weeks if week["origin"].nunique() >= 24])
        found |= {"held while it runs": _held(running), "good weeks": np.mean(shares >= 0.65)}
    data = fitted.read(table)
    windows, test = Windows(data, fitted.trained_.predictor.schema), split(data, "default", None).test
    rolling, spaced = (
        Rolling(fitted.keras_model),
        test[np.linspace(0, len(test) - 1, SPACED_ORIGINS).astype(int)],
    )
    # As the peers are scored: against every reading, frozen or not.
    given, actual = rolling(windows, test, ["forecast", *QUANTILES.names]), windows.actual(test)
    given |= {"rmse": given["forecast"], "our ridge": given["linear"], **naive_forecasts(windows, test)}
    found |= {label: _rmse(given[label] - actual) for label in ("rmse", "our ridge", "last value")}
    bands = np.concatenate([given[each][np.isin(test, spaced)] for each in QUANTILES.names], -1)
    found["quantile loss"] = quantile_loss(windows.actual(spaced), bands)
    context = windows.past(spaced, CONTEXT)["readings"]
    np.savez(setup.handover("contexts", name), context=context, actual=windows.actual(spaced))
    return found | _parts(rolling, windows, test) | _dead_target(fitted, windows, test)


def _parts(rolling: Rolling, windows: Windows, origins: np.ndarray) -> dict[str, float]:
    """The RMSE of the trained model with some of its parts switched off."""
    actual = windows.actual(origins)
    blend, found = rolling.forecaster.get_layer("blend"), {}
    unit, _, votes = weights = blend.get_weights()
    choices = {"+ one member": (0, np.eye(len(votes))[0]), "+ five members": (0, votes)}
    for label, (share, chosen) in (choices | {"ridge + network alone": (1, votes)}).items():
        blend.set_weights([unit, np.array(share), chosen])
        found[label] = _rmse(rolling(windows, origins, ["forecast"])["forecast"] - actual)
    blend.set_weights(weights)
    return found


def _dead_target(fitted: kf.SensorForecaster, windows: Windows, origins: np.ndarray) -> dict[str, float]:
    """The target is blank for the last rows of every other request, and frozen for those of the rest."""
    origins = origins[np.linspace(0, len(origins) - 1, 2 * SPACED_ORIGINS).astype(int)]
    request, actual = windows.request(origins), windows.actual(origins)
    target = request["readings"][..., 0]
    last = target[:, -DEAD_ROWS - 1, None].copy()
    target[::2, -DEAD_ROWS:], target[1::2, -DEAD_ROWS:] = np.nan, last[1::2]
    reply = fitted.trained_.predictor.run(request)
    return {
        "held when dead": np.mean((reply["p10"] <= actual) & (actual <= reply["p90"])),
        "flagged": np.mean(["target_" in status for status in reply["status"].ravel()]),
        "RMSE when dead": _rmse(reply["forecast"] - actual),
        "last value when dead": _rmse(last[..., None] - actual),
    }


def batches(setup: Setup, seed: int) -> dict[str, float]:
    """Scored, as the peer is, from the origins that have a whole look-back."""
    options = {
        "horizon": BATCH_HORIZON,
        "lookback": BATCH_LOOKBACK,
        "test_size": TEST_BATCHES,
        "refit": False,
    }
    fitted = kf.SensorForecaster(target="Tag05", series="batch_id", seed=seed, **options).fit(setup.batches())
    rows = fitted.evaluation_.predictions.query(f"origin >= {BATCH_LOOKBACK - 1}")
    return {"rmse": _rmse(rows["forecast"] - rows["actual"]), "held": _held(rows)}


def soft_sensor(setup: Setup, name: str, seed: int) -> dict[str, float]:
    """Every test row is scored, against the values that were thinned away."""
    table, truth = setup.sampled(name)
    fitted = kf.SensorForecaster(target=PLANTS[name], horizon=0, seed=seed, refit=False).fit(table)
    rows = fitted.evaluation_.predictions.set_index("origin")
    rows = rows.assign(actual=truth[rows.index], last=table[PLANTS[name]].shift().ffill())
    squares = rows[["forecast", "last"]].sub(rows["actual"], axis=0) ** 2
    overall, by_age = squares.mean() ** 0.5, squares.groupby(rows.index % SOFT_SENSORS[name][0]).mean() ** 0.5
    worst = (by_age["forecast"] / by_age["last"]).max()
    return {
        "rmse": overall["forecast"],
        "last sample": overall["last"],
        "worst age": worst,
        "held": _held(rows),
    }
