"""Run exports on another TensorFlow's C++ runtime, and compare with their example replies.

pip install --no-deps --python-version 3.12 --target old tensorflow-cpu==2.20.0
python benchmarks/checks/serving_other_runtime.py old/tensorflow saved_models
"""

import json
import sys
from pathlib import Path

import numpy as np

from kerasforecast.serving import cpp_loader, extras, verify

libraries, root = map(Path, sys.argv[1:])
if not cpp_loader.find_libraries(libraries):
    sys.exit(f"{libraries} holds no TensorFlow libraries.")
for version in sorted(root.glob("*/[0-9]*")):
    request = json.loads((version / extras.REQUEST).read_text())["inputs"]
    expected = json.loads((version / extras.REPLY).read_text())["outputs"]
    (got,) = verify.run(version, [request], libraries)
    if isinstance(got, str):
        sys.exit(f"{version}: {got}")
    for name in [name for name in expected if got[name].dtype.kind == "U"]:
        np.testing.assert_array_equal(got[name], expected.pop(name))
    worst = max(
        np.abs(got[name] - value).max() / (np.abs(value).max() or 1) for name, value in expected.items()
    )
    print(f"{version}: relative difference {worst:.1e}")
