from dataclasses import dataclass

from kerasforecast.estimators.base import Estimator
from kerasforecast.sensors.options import SensorOptions
from kerasforecast.sensors.task import TASK


@dataclass(kw_only=True, eq=False)
class SensorForecaster(Estimator, SensorOptions):
    """Forecasts a plant's readings.

        model = SensorForecaster(target="displacement", horizon=4).fit(table)
        model.predict(table)

    The parameters are those of `Estimator` and of `SensorOptions`.
    """

    task = TASK
