"""Matrix Market files, through SciPy."""

import io
import re

import scipy.io

from kerasforecast.errors import InputError
from kerasforecast.io.graphs.files import GraphFile
from kerasforecast.io.graphs.graph import Listing
from kerasforecast.io.graphs.objects import from_matrix
from kerasforecast.limits import check_limit


def read_matrix_market(file: GraphFile) -> Listing:
    # Some collections save the banner with a single %.
    text = re.sub(r"\A\s*%+", "%%", "".join(file.blocks())).replace("\0", "").encode() + b"\n"
    try:
        rows, columns, entries, *_ = scipy.io.mminfo(io.BytesIO(text))
        check_limit("nodes", max(rows, columns), file.name)
        check_limit("edges", entries, file.name)
        return from_matrix(scipy.io.mmread(io.BytesIO(text), spmatrix=False), file.name, first_id=1)
    except InputError:
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(f"{file.name} cannot be read as Matrix Market: {str(error).rstrip('.')}.") from None
