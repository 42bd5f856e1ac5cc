"""One request to an exported sensor model, beside a bare Keras CNN-BiLSTM export of the same width.

    python benchmarks/serving_latency.py FILE --target COL [--horizon 12] [--model NAME]

Both run on TensorFlow's C++ session, as in TF Serving, without HTTP. Ours includes its input checks,
blank filling, scaling and quantiles; the bare model has none of them, and reads 24 steps.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import keras
import numpy as np

import kerasforecast as kf
from kerasforecast.serving import cpp_loader, saved_model, verify

BARE_STEPS = 24


def bare_model(columns: int, horizon: int, filters: int, units: int) -> keras.Model:
    window = hidden = keras.Input((BARE_STEPS, columns), name="window")
    for _ in range(2):
        hidden = keras.layers.Conv1D(filters, 3, padding="same", activation="relu")(hidden)
    hidden = keras.layers.Bidirectional(keras.layers.LSTM(units))(hidden)
    return keras.Model(window, keras.layers.Dense(horizon)(hidden))


def caller(folder: Path, request: dict[str, np.ndarray]) -> Callable[[], object]:
    session = cpp_loader.Session(verify.LIBRARIES, folder)
    signature = saved_model.read_graph(folder).signature_def["serving_default"]
    feeds = {info.name: request[name] for name, info in signature.inputs.items()}
    fetches = [info.name for info in signature.outputs.values()]
    return lambda: session.run(feeds, fetches)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    parser.add_argument("--target", required=True)
    parser.add_argument("--horizon", type=int, default=12)
    parser.add_argument("--model")
    args = parser.parse_args()
    # Latency does not depend on how well the weights are trained.
    model = kf.SensorForecaster(target=args.target, horizon=args.horizon, model=args.model, epochs=1)
    model.fit(args.file)
    request = {name: array[:1] for name, array in model.example_.items()}
    columns = max((array for array in request.values() if array.ndim == 3), key=np.size).shape[-1]
    settings = model.plan_.settings
    bare = bare_model(columns, args.horizon, settings.get("filters", 32), settings.get("units", 32))

    with tempfile.TemporaryDirectory() as scratch:
        bare.export(Path(scratch, "bare"), verbose=False)
        window = np.ones((1, BARE_STEPS, columns), "float32")
        calls = {
            "bare Keras": caller(Path(scratch, "bare"), {"window": window}),
            model.plan_.model: caller(model.export(Path(scratch, "ours")).path, request),
        }
    seconds: dict[str, list[float]] = {name: [] for name in calls}
    for _ in range(1000):
        for name, call in calls.items():  # in turn, so that both meet the same load
            start = time.perf_counter()
            call()
            seconds[name].append(time.perf_counter() - start)
    for name, times in seconds.items():
        print(f"{name}: median {1000 * np.median(times):.2f} ms")


if __name__ == "__main__":
    main()
