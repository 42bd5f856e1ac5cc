"""What the package raises and warns with."""

import warnings


class InputError(ValueError):
    """Something that the user can put right. The command line prints it and exits 2."""


class DataWarning(UserWarning):
    """Something in the data that bears on how far a result can be trusted."""


def warn(text: str) -> None:
    warnings.warn(text, DataWarning, stacklevel=2)
