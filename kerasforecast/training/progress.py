"""A one-line progress bar for a fit."""

import keras
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn


class ProgressBar(keras.callbacks.Callback):
    """A live bar on a terminal, and a line an epoch in a log file."""

    def on_train_begin(self, logs: dict | None = None) -> None:
        self.console = Console(stderr=True, highlight=False)
        columns = BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), TextColumn("{task.description}")
        # Redrawn by hand, so that no thread or hidden cursor outlives an interrupted fit.
        self.bar = Progress("Epoch", *columns, console=self.console)
        self.task = self.bar.add_task("", total=self.params["epochs"])

    def on_epoch_end(self, epoch: int, logs: dict | None = None) -> None:
        names = {"loss": "loss", "val_loss": "validation"}
        losses = "  ".join(f"{names[key]} {value:.4g}" for key, value in (logs or {}).items() if key in names)
        if self.console.is_terminal:
            self.bar.update(self.task, completed=epoch + 1, description=losses)
            with self.console.capture() as line:
                self.console.print(self.bar.get_renderable())
            self.console.file.write("\r" + line.get().rstrip("\n") + "\x1b[K")
            self.console.file.flush()
        else:
            self.console.print(f"Epoch {epoch + 1}/{self.params['epochs']}  {losses}")

    def on_train_end(self, logs: dict | None = None) -> None:
        if self.console.is_terminal:
            self.console.line()
