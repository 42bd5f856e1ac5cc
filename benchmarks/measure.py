"""The process in which one measurement runs. `jobs` starts it."""

import json
import sys
from importlib import import_module
from pathlib import Path

from benchmarks.datasets import Setup

if __name__ == "__main__":
    name, data, out, test, arguments, result = json.loads(sys.argv[1])
    module, _, function = f"benchmarks.{name}".rpartition(".")
    found = getattr(import_module(module), function)(Setup(Path(data), Path(out), test), *arguments)
    Path(result).write_text(json.dumps(found, default=float))
