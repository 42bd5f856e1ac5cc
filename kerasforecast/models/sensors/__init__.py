"""Networks that forecast from a window of scaled readings."""

from kerasforecast.models.sensors import convolutional, encoder_decoder, recurrent
from kerasforecast.models.sensors.convolutional import cnn_bilstm, cnn_lstm, dse_cnn_bilstm, se_cnn_bilstm
from kerasforecast.models.sensors.encoder_decoder import attention_seq2seq, seq2seq
from kerasforecast.models.sensors.recurrent import gru, lstm

SPECS = (*recurrent.SPECS, *convolutional.SPECS, *encoder_decoder.SPECS)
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
