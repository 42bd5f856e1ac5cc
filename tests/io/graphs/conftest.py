import gzip

import pytest

from kerasforecast.io.graphs.options import GraphOptions
from kerasforecast.io.graphs.read import read_graph


@pytest.fixture
def read(tmp_path):
    def read(text, name="edges.txt", weighted=True, **options):
        content = text.encode() if isinstance(text, str) else text
        (tmp_path / name).write_bytes(gzip.compress(content) if name.endswith(".gz") else content)
        return read_graph(tmp_path / name, GraphOptions(**options), weighted)

    return read
