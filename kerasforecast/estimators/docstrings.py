"""An estimator's parameters are documented once: in the help of its options."""

import inspect
import textwrap

from kerasforecast.core.options import option_fields
from kerasforecast.errors import in_python
from kerasforecast.estimators.base import Estimator


def documented[Kind: Estimator](estimator: type[Kind]) -> type[Kind]:
    """Put the data options, and the Args and Attributes of `Estimator`, ahead of the class's Example."""
    options = [
        f"{each.name}: {in_python(each.metadata['help'])}{' One, or a list.' * each.metadata['many']}"
        for each in option_fields(estimator.task.options)
    ]
    lines = "".join(
        textwrap.fill(text, 100, initial_indent=" " * 4, subsequent_indent=" " * 8) + "\n" for text in options
    )
    shared = inspect.cleandoc(Estimator.__doc__ or "").partition("Args:\n")[2]
    own = inspect.cleandoc(estimator.__doc__ or "")
    estimator.__doc__ = own.replace("Example:", f"Args:\n{lines}{shared}\n\nExample:")
    return estimator
