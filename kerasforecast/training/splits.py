"""How much is held out."""

from kerasforecast.errors import InputError


def held_out(test_size: float | None, total: int, usual: float) -> int:
    """How many of `total` steps or nodes are for testing. A size below 1 is a fraction, else a count."""
    size = usual if test_size is None else test_size
    check_test_size(size)
    count = int(size) if size >= 1 else max(round(total * size), int(size > 0))
    if count and count >= total:
        raise InputError(
            f"--test-size {size:g} holds out {count:,} of {total:,}, which leaves nothing to train on."
        )
    return count


def check_test_size(size: float) -> None:
    if not (0 <= size < 1 or (size >= 1 and float(size).is_integer())):
        raise InputError(f"--test-size must be a fraction below 1 or a whole number, not {size:g}.")
