"""What a version carries beside its graph: warm-up requests, an example and a description."""

import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

import tensorflow as tf

from kerasforecast import __version__
from kerasforecast.core.protocol import Arrays
from kerasforecast.errors import InputError
from kerasforecast.serving.protos import message
from kerasforecast.serving.rest import plain, reply_body, request_body
from kerasforecast.serving.saved_model import read_signature
from kerasforecast.serving.signature import BLANK, NAME, Signature, Tensor
from kerasforecast.serving.versions import EXTRAS, MANIFEST

FORMAT = 1
WARMUP = f"{EXTRAS}/tf_serving_warmup_requests"
REQUEST = f"{EXTRAS}/example_request.json"
REPLY = f"{EXTRAS}/example_reply.json"
DESCRIPTION = f"{EXTRAS}/README.txt"
_IDS_SHOWN = 20


def write(
    folder: Path,
    name: str,
    signature: Signature,
    scores: dict[str, float],
    example: tuple[Arrays, Arrays] | None,
) -> None:
    """`example` is a made-up request and its reply, if the model takes one. All JSON is strict."""
    (folder / EXTRAS).mkdir()
    libraries = {"kerasforecast": __version__, "tensorflow": tf.__version__}
    manifest = {
        "format": FORMAT,
        "libraries": libraries,
        "blank": BLANK,
        "test_scores": scores,
        **asdict(signature),
    }
    texts = {
        MANIFEST: json.dumps(manifest, indent=1, ensure_ascii=False, allow_nan=False, default=float),
        DESCRIPTION: "\n".join(_description(name, signature, example is not None)),
    }
    if example:
        request, reply = example
        texts[REQUEST] = json.dumps(request_body(request, BLANK), allow_nan=False)
        texts[REPLY] = json.dumps(reply_body(reply), allow_nan=False)
        with tf.io.TFRecordWriter(str(folder / WARMUP)) as records:
            records.write(_warmup_record(name, signature, request))
    for file, text in texts.items():
        (folder / file).write_text(f"{text}\n", encoding="utf-8")


def read(folder: Path) -> tuple[Signature, dict[str, float]]:
    """A version's signature and test scores, as far as they are known."""
    if not (folder / MANIFEST).exists():
        return read_signature(folder), {}
    manifest = json.loads((folder / MANIFEST).read_text(encoding="utf-8"))
    if manifest["format"] > FORMAT:
        raise InputError(f"{folder} was exported by a newer kerasforecast. Upgrade to export beside it.")
    return Signature.from_json(manifest), manifest["test_scores"]


def _warmup_record(name: str, signature: Signature, request: Arrays) -> bytes:
    inputs = [
        {"key": key, "value": tf.make_tensor_proto(plain(request[key]), each.dtype).SerializeToString()}
        for key, each in signature.inputs.items()
    ]
    logged = {"request": {"model_spec": {"name": name, "signature_name": NAME}, "inputs": inputs}}
    return message("PredictionLog", predict_log=logged).SerializeToString()


def _description(name: str, signature: Signature, has_example: bool) -> Iterator[str]:
    yield f"Model {_quoted(name)}, signature {NAME}. Values are in the units of the training data."
    if has_example:
        yield "POST example_request.json to /v1/models/NAME:predict to get example_reply.json."
    yield f"In JSON, write a blank as {BLANK} or NaN, not null, and an integer without a decimal point."
    yield "\nWhat this export holds of the training data"
    yield from (f"  {line}" for line in _holdings(signature, has_example))
    for title, tensors in (("Inputs", signature.inputs), ("Outputs", signature.outputs)):
        yield f"\n{title}"
        for key, tensor in tensors.items():
            yield from _tensor_lines(key, tensor)


def _holdings(signature: Signature, has_example: bool) -> Iterator[str]:
    yield "The model's weights, and what it scales by: each column's usual size and range."
    yield "The columns' names, and in signature.json the test scores."
    for tensor in signature.inputs.values():
        for column, ids in tensor.ids.items():
            yield f"The {len(ids):,} ids accepted for {_quoted(column)}, and what was learned of each."
    if has_example:
        yield "The example, which is also the warm-up request, is made up: noise about each column's mean."
        yield "Only its sizes and dates are real."
    else:
        yield "There is no example and no warm-up request, as the model takes nothing but its training data."


def _tensor_lines(name: str, tensor: Tensor) -> Iterator[str]:
    yield f"  {name}: {tensor.layout()}"
    yield f"    {tensor.meaning}"
    if tensor.columns:
        yield f"    Last axis, in order: {_quoted(tensor.columns)}"
    for column, ids in tensor.ids.items():
        more = " and more; see signature.json" if len(ids) > _IDS_SHOWN else ""
        yield f"    {_quoted([column])} is one of: {_quoted(ids[:_IDS_SHOWN])}{more}"


def _quoted(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
