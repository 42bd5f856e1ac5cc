"""Export a trained model as the next version of a TF Serving model, once it is proven to work."""

import shlex
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import tensorflow as tf

from kerasforecast.core.protocol import Arrays, TrainedModel
from kerasforecast.errors import InputError
from kerasforecast.serving import config, extras, saved_model
from kerasforecast.serving.made_up import made_up
from kerasforecast.serving.signature import Signature, breaking_changes
from kerasforecast.serving.verify import verify
from kerasforecast.serving.versions import Versions


@dataclass(frozen=True)
class Export:
    """A version that has been verified and published."""

    path: Path  # saved_models/NAME/VERSION
    difference: float  # from `predict`, relative
    scores: dict[str, float]
    previous: int | None  # the version that was live before
    previous_scores: dict[str, float]
    pinned: bool  # whether `models.config` keeps that version live
    notes: list[str]

    @property
    def name(self) -> str:
        return self.path.parent.name

    @property
    def version(self) -> int:
        return int(self.path.name)

    @property
    def docker_command(self) -> str:
        # The server asks for no password, so the port is opened to this machine alone.
        volume = shlex.quote(f"{self.path.parents[1]}:{config.MOUNT}:ro")
        return (
            f"docker run --rm -p 127.0.0.1:8501:8501 -v {volume} tensorflow/serving "
            f"--model_config_file={config.MOUNT}/{config.FILE} --model_config_file_poll_wait_seconds=10"
        )

    @property
    def curl_command(self) -> str:
        url = f"http://127.0.0.1:8501/v1/models/{quote(self.name)}:predict"
        return shlex.join(["curl", "-d", f"@{self.path / extras.REQUEST}", url])

    def __fspath__(self) -> str:
        return str(self.path)


def export(
    trained: TrainedModel,
    example: Arrays,
    to: Path,
    *,
    scores: dict[str, float],
    allow_breaking: bool = False,
) -> Export:
    """Add a version to the folder `to`. If anything goes wrong, what the server sees is unchanged."""
    versions, signature = Versions(to), Signature.of(trained)
    # `example` may be real data. It is used to verify, and is not written.
    invented = made_up(example, trained.predictor.tensor_docs())
    shown = (invented, _exact_reply(trained, invented)) if invented else None
    cases = [(example, _exact_reply(trained, example)), *([shown] if shown else [])]
    try:
        with versions.draft() as draft:
            listed = config.ModelsConfig(versions.root)
            live, changes = versions.live(listed), []
            live_scores: dict[str, float] = {}
            if live is not None:
                live_signature, live_scores = extras.read(versions.existing()[live])
                changes = breaking_changes(live_signature, signature)
            if changes and not allow_breaking:
                raise InputError(_refusal(versions.name, live, changes))
            saved_model.write(trained.keras_model, signature, draft)
            extras.write(draft, versions.name, signature, scores, shown)
            difference = verify(draft, cases)
            number = versions.publish(draft)
    except (OSError, tf.errors.OpError) as error:
        raise InputError(f"Could not export to {to}; its earlier versions are unchanged. {error}") from error
    notes = [f"Clients of version {live} must change: {change}." for change in changes]
    if pinned := listed.pinned(versions.name):
        notes.append(f"{config.FILE} pins version {max(pinned)}. Remove the pin to serve version {number}.")
    notes += [f"{config.FILE} lists {name!r}, whose folder is gone. Remove it." for name in listed.orphans()]
    return Export(versions.folder / str(number), difference, scores, live, live_scores, bool(pinned), notes)


def _exact_reply(trained: TrainedModel, example: Arrays) -> Arrays:
    """By default a recent GPU multiplies with 10 bits of precision, too few to check a CPU against."""
    was_enabled = tf.config.experimental.tensor_float_32_execution_enabled()
    tf.config.experimental.enable_tensor_float_32_execution(False)
    try:
        return trained.predictor.run(example)
    finally:
        tf.config.experimental.enable_tensor_float_32_execution(was_enabled)


def _refusal(name: str, live: int | None, changes: list[str]) -> str:
    listing = "".join(f"  - {change}\n" for change in changes)
    return (
        f"This model would break the clients of {name!r}, version {live}:\n{listing}"
        "Export it under another name, or use --allow-breaking."
    )
