"""A worker for a comparison. Run as a module, it is one that a chief on this machine has started."""

import json
import os
import socket
import sys
import threading
import uuid
from typing import Any

from kerasforecast.errors import InputError
from kerasforecast.estimators import worker_config
from kerasforecast.estimators.base import Estimator
from kerasforecast.estimators.search import data_key, with_one_split


def join(estimator: Estimator, source: Any, host: str, port: int, name: str | None = None) -> None:
    """Train for the chief at that address until its comparison is done."""
    estimator = with_one_split(estimator, source)
    data = estimator.read(source)
    from kerasforecast.search.distributed.worker import work

    # keras-tuner takes any process with "chief" in its name for the chief.
    name = name or f"{socket.gethostname().replace('chief', '')}-{uuid.uuid4().hex[:8]}"
    work(estimator.task, data, data_key(estimator, data), host, port, name)


def _end_with_chief(pipe: int) -> None:
    os.read(pipe, 1)  # returns when the chief's end closes, however it died
    os._exit(1)


if __name__ == "__main__":
    setup = json.loads(sys.stdin.readline())
    # On Windows, loading SciPy's libraries hangs while a thread waits on standard input itself.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_end_with_chief, args=[pipe], daemon=True).start()
    try:
        join(*worker_config.read(setup), setup["host"], setup["port"], setup["name"])
    except InputError as error:
        sys.exit(f"Error in {setup['name']}: {error}")
