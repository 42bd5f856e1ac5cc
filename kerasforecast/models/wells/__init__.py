"""Networks that forecast every well of a field."""

from kerasforecast.models.wells.ggnn import SPECS as _GGNN
from kerasforecast.models.wells.ggnn import ggnn
from kerasforecast.models.wells.parts import WellShape
from kerasforecast.models.wells.recurrent import SPECS as _RECURRENT
from kerasforecast.models.wells.recurrent import well_gru, well_lstm
from kerasforecast.models.wells.smf_gat import SPECS as _SMF_GAT
from kerasforecast.models.wells.smf_gat import smf_gat

SPECS = [*_SMF_GAT, *_RECURRENT, *_GGNN]

__all__ = ["WellShape", "ggnn", "smf_gat", "well_gru", "well_lstm"]
