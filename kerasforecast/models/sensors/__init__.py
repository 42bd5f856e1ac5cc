"""Networks that forecast from a window of scaled readings."""

from kerasforecast.models.sensors.attention_seq2seq import SPECS as _ATTENTION_SEQ2SEQ
from kerasforecast.models.sensors.attention_seq2seq import attention_seq2seq, seq2seq
from kerasforecast.models.sensors.dse_cnn_bilstm import SPECS as _DSE_CNN_BILSTM
from kerasforecast.models.sensors.dse_cnn_bilstm import cnn_bilstm, cnn_lstm, dse_cnn_bilstm, se_cnn_bilstm
from kerasforecast.models.sensors.recurrent import SPECS as _RECURRENT
from kerasforecast.models.sensors.recurrent import gru, lstm

SPECS = [*_RECURRENT, *_DSE_CNN_BILSTM, *_ATTENTION_SEQ2SEQ]
__all__ = [
    "lstm",
    "gru",
    "cnn_lstm",
    "cnn_bilstm",
    "se_cnn_bilstm",
    "dse_cnn_bilstm",
    "seq2seq",
    "attention_seq2seq",
]
