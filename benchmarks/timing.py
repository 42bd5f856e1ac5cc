import statistics
import time
from collections.abc import Callable


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_ms(work: Callable[[], object], repeats: int = 200) -> float:
    return 1000 * statistics.median(seconds(work) for _ in range(repeats))
