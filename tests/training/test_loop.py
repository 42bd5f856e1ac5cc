import keras
import numpy as np
import pytest
import tensorflow as tf

from kerasforecast.core.history import best_epoch
from kerasforecast.core.protocol import FitOptions, TrainingConfig
from kerasforecast.training import early_stopping, loop
from kerasforecast.training.fused_adam import FusedAdam

X = np.random.default_rng(0).normal(size=(64, 3)).astype("float32")


def fit(options=None, check=1.0, averaging=0.5):
    """Learns the sum of X; validation wants `check` times that, so below 1 it improves and then worsens."""
    keras.utils.set_random_seed(0)
    model = keras.Sequential(
        [keras.Input((3,)), keras.layers.Dropout(0.1), keras.layers.Dense(1, None, False, "zeros")]
    )
    # Those of a long fit, which takes several steps a call.
    settings = {"learning_rate": 0.05, "averaging": averaging, "epochs": 1_000, "patience": 10}
    config = TrainingConfig("line", "default", settings, 0, None)
    loop.compile_trainer(model, config, "mse", steps_per_call=3)
    y = X.sum(1, keepdims=True)
    batches = tf.data.Dataset.from_tensor_slices((X, y)).batch(8).repeat()
    validation = tf.data.Dataset.from_tensors((X, check * y))
    history = loop.fit(
        model, batches, validation, steps=3, epochs=10, patience=2, options=options or FitOptions()
    )
    return model, history


@pytest.mark.parametrize("averaging", [0, 0.5])
def test_stops_early_on_the_weights_that_validated_best(averaging):
    model, history = fit(check=0.4, averaging=averaging)
    assert len(history["loss"]) == best_epoch(history) + 2 < 10
    assert np.mean((model(X)[:, 0] - 0.4 * X.sum(1)) ** 2) == pytest.approx(
        min(history["val_loss"]), rel=1e-4
    )


@pytest.mark.parametrize("check", [1.0, 0.4])
def test_an_interrupted_fit_resumes_to_the_same_weights(tmp_path, monkeypatch, check):
    monkeypatch.setattr(early_stopping, "SECONDS_BETWEEN_CHECKPOINTS", 0)
    started = []

    def interrupt(epoch, logs):
        started.append(epoch)
        if len(started) == 5:
            raise KeyboardInterrupt

    options = FitOptions([keras.callbacks.LambdaCallback(on_epoch_begin=interrupt)], tmp_path / "state.npz")
    with pytest.raises(KeyboardInterrupt):
        fit(options, check)
    (resumed, history), (whole, expected) = fit(options, check), fit(check=check)
    assert started[:6] == [0, 1, 2, 3, 4, 4]
    assert history == expected
    np.testing.assert_array_equal(resumed.get_weights(), whole.get_weights())


def test_fused_adam_takes_the_same_steps_as_keras():
    def weights(kind):
        keras.utils.set_random_seed(0)
        # An embedding's gradient is sparse.
        model = keras.Sequential(
            [keras.Input((), dtype="int32"), keras.layers.Embedding(8, 3), keras.layers.Dense(3)]
        )
        model.compile(kind(0.05, weight_decay=0.1, global_clipnorm=0.5), "mse", jit_compile=False)
        model.fit(np.arange(64) % 7, X, batch_size=16, epochs=2, shuffle=False, verbose=0)
        return np.concatenate([weight.ravel() for weight in model.get_weights()])

    np.testing.assert_allclose(weights(FusedAdam), weights(keras.optimizers.Adam), atol=1e-5)
