"""A fit's progress."""

import keras

from kerasforecast.core.progress import Bar


class EpochBar(keras.callbacks.Callback):
    def on_train_begin(self, logs: dict | None = None) -> None:
        self.bar = Bar()

    def on_epoch_end(self, epoch: int, logs: dict | None = None) -> None:
        names, epochs = {"loss": "loss", "val_loss": "validation"}, self.params["epochs"]
        losses = "  ".join(f"{names[key]} {value:.4g}" for key, value in (logs or {}).items() if key in names)
        self.bar.show((epoch + 1) / epochs, f"Epoch {epoch + 1}/{epochs}  {losses}")

    def on_train_end(self, logs: dict | None = None) -> None:
        self.bar.close()
