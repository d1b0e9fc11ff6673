"""The one way in which both sides are timed."""

import subprocess
import sys
import time
from collections.abc import Callable
from math import inf
from typing import Any, NamedTuple

SWASHPLATE = (sys.executable, "-m", "swashplate")
_LEAST_S, _MOST_RUNS = 0.7, 30


class Timed(NamedTuple):
    seconds: float
    result: Any = None


def fastest(work: Callable[..., Any], *arguments: Any, once_over_s: float = inf, **options: Any) -> Timed:
    """The best wall time of two or more runs, so that loading and compiling do not count.

    A first run that lasts over `once_over_s` is not repeated.
    """
    times: list[float] = []
    while True:
        result = None  # a large one must not crowd the next run
        start = time.perf_counter()
        result = work(*arguments, **options)
        times.append(time.perf_counter() - start)
        if times[0] > once_over_s or sum(times[1:]) > _LEAST_S or len(times) == _MOST_RUNS:
            return Timed(min(times), result)


def output_of(*arguments: object, **options: Any) -> str:
    done = subprocess.run(list(map(str, arguments)), capture_output=True, encoding="utf-8", **options)
    if done.returncode:
        sys.exit(f"{' '.join(done.args)} failed:\n{done.stderr}")
    return done.stdout


def command(*arguments: object) -> Timed:
    """A new process each time. Make the same call in Python first, which fills the compiler's cache."""
    return fastest(output_of, *SWASHPLATE, *arguments, once_over_s=3)
