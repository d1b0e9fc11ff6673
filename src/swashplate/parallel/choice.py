"""Where the caller wants work to run."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from threading import Event
from typing import Any, TypeVar

from swashplate.errors import SwashplateError

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class Choice:
    jobs: int | None = None
    client: Any = None
    progress: Any = None
    abandoned: Event | None = None


_ALL_CORES = Choice()
current = ContextVar("workers", default=_ALL_CORES)


@contextmanager
def workers(
    *, jobs: int | None = None, scheduler: str | None = None, progress: bool = False
) -> Iterator[None]:
    """Choose where the work inside this block runs. Results do not depend on the choice.

    `jobs` is the number of cores (default: all), `scheduler` the address of a Dask
    scheduler whose workers see the same paths, and `progress` draws bars on standard error.
    """
    if jobs is not None and jobs < 1:
        raise SwashplateError(f"--jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
    with ExitStack() as stack:
        client = stack.enter_context(_connect(scheduler)) if scheduler else None
        bars = stack.enter_context(_progress_bars()) if progress and sys.stderr.isatty() else None
        stack.callback(current.reset, current.set(Choice(jobs, client, bars)))
        yield


def thread_count() -> int:
    """How many cores `map_work` would use here: 1 inside work that is already mapped."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return current.get().jobs or cores or 1


def has_cluster() -> bool:
    return current.get().client is not None


def serially(function: Callable[[Item], Result], item: Item, abandoned: Event | None = None) -> Result:
    """How a worker calls a function."""
    token = current.set(Choice(jobs=1, abandoned=abandoned))
    try:
        return function(item)
    finally:
        current.reset(token)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError as error:
        raise SwashplateError(
            '--scheduler needs Dask. Install the extra: pip install ".[cluster]".'
        ) from error
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise SwashplateError(
            f"No Dask scheduler answers at {address}. Start one with `dask scheduler`, or check the address."
        ) from error


def _progress_bars() -> Any:
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=Console().is_terminal,  # results that are piped must stay on standard output
    )
