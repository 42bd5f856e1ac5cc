from . import layers as layers
from . import models as models
from .errors import DataWarning as DataWarning
from .errors import InputError as InputError
from .estimators.comparison import compare as compare
from .estimators.comparison import hypermodel as hypermodel
from .estimators.comparison import tune as tune
from .estimators.influence import InfluenceRanker as InfluenceRanker
from .estimators.loading import load as load
from .estimators.seeds import seeds as seeds
from .estimators.sensors import SensorForecaster as SensorForecaster
from .estimators.wells import WellForecaster as WellForecaster
from .models.spec import ModelSpec as ModelSpec
from .models.spec import Range as Range
from .report.forecast import plot as plot

__version__: str
