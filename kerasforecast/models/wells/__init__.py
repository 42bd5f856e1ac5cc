"""Networks that forecast every well of a field."""

from kerasforecast.models.wells import gated, recurrent, smf
from kerasforecast.models.wells.gated import ggnn
from kerasforecast.models.wells.parts import WellShape
from kerasforecast.models.wells.recurrent import well_gru, well_lstm
from kerasforecast.models.wells.smf import smf_gat

SPECS = [*smf.SPECS, *recurrent.SPECS, *gated.SPECS]

__all__ = ["WellShape", "ggnn", "smf_gat", "well_gru", "well_lstm"]
