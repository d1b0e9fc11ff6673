"""Mapping work over threads or a Dask cluster, with progress."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import chain, islice
from threading import Event, Lock
from typing import Any, TypeVar

from threadpoolctl import ThreadpoolController

from swashplate.errors import SwashplateError

Item = TypeVar("Item")
Result = TypeVar("Result")

_TASKS_AHEAD = 4  # for each worker: enough to keep it busy, few enough to keep memory flat


@dataclass(frozen=True)
class _Workers:
    jobs: int | None = None
    client: Any = None
    progress: Any = None
    abandoned: Event | None = None


_ALL_CORES = _Workers()
_current = ContextVar("workers", default=_ALL_CORES)


@contextmanager
def workers(
    *, jobs: int | None = None, scheduler: str | None = None, progress: bool = False
) -> Iterator[None]:
    """Choose where the work inside this block runs. Results do not depend on the choice.

    `jobs` is the number of threads (default: every core), `scheduler` the address of a Dask
    scheduler whose workers see the same paths, and `progress` draws bars on standard error.
    """
    if jobs is not None and jobs < 1:
        raise SwashplateError(f"--jobs is {jobs}. Give 1 or more, or leave it out to use every core.")
    with ExitStack() as stack:
        client = stack.enter_context(_connect(scheduler)) if scheduler else None
        bars = stack.enter_context(_progress_bars()) if progress else None
        stack.callback(_current.reset, _current.set(_Workers(jobs, client, bars)))
        yield


class _OneBlasThread:
    """Beneath our own threads, BLAS's would only spin. Its limit is process-wide, so users are counted."""

    def __init__(self) -> None:
        self._lock, self._users = Lock(), 0
        self._controller: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._controller = self._controller or ThreadpoolController()
                self._limit = self._controller.limit(limits=1, user_api="blas")
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._limit.restore_original_limits()


one_blas_thread = _OneBlasThread()


def thread_count() -> int:
    """How many threads `map_work` would use here: 1 inside work that is already mapped."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return _current.get().jobs or cores or 1


def map_work(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    title: str | None = None,
    total: int | None = None,
    remote: bool = False,
) -> Iterator[Result]:
    """Yield `function(item)` for each item, in order, taking only a few items ahead.

    A `title` gives the work a progress bar, of `total` steps if `items` has no length.
    `remote` work goes to the cluster, if there is
    one, so it must pickle. Maps nested in mapped work run serially, unless it has one item.
    """
    results = _results(function, iter(items), _current.get().client if remote else None)
    yield from _with_bar(results, title, total or _length(items))


def track(items: Iterable[Item], *, title: str) -> Iterator[Item]:
    """Yield the items of a serial loop under a progress bar."""
    return _with_bar(items, title, _length(items))


def _length(items: Iterable[Any]) -> int | None:
    return len(items) if isinstance(items, Sized) else None


def _with_bar(results: Iterable[Result], title: str | None, total: int | None) -> Iterator[Result]:
    progress, abandoned = _current.get().progress, _current.get().abandoned
    if not (title and progress):
        for result in results:
            if abandoned and abandoned.is_set():  # after Ctrl-C or an error, threads stop at their next step
                raise CancelledError
            yield result
        return
    bar = progress.add_task(title, total=total)
    try:
        for result in results:
            yield result
            progress.advance(bar)
    finally:
        progress.remove_task(bar)


def _results(function: Callable[[Item], Result], items: Iterator[Item], client: Any) -> Iterator[Result]:
    if client:
        shared = _share(client, function)
        slots = max(1, sum(client.nthreads().values()))
        yield from _in_order(lambda item: client.submit(_serially, shared, item, pure=False), items, slots)
        return
    threads = thread_count()
    first = list(islice(items, 2 if threads > 1 else 0))
    if len(first) < 2:
        yield from map(function, chain(first, items))
        return
    pool, abandoned = ThreadPoolExecutor(threads), Event()
    try:
        with one_blas_thread:
            yield from _in_order(
                lambda item: pool.submit(_serially, function, item, abandoned), chain(first, items), threads
            )
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def _in_order(submit: Callable[[Item], Any], items: Iterator[Item], slots: int) -> Iterator[Any]:
    pending = deque(map(submit, islice(items, _TASKS_AHEAD * slots)))
    while pending:
        result = pending.popleft().result()
        pending.extend(map(submit, islice(items, 1)))
        yield result


def _serially(function: Callable[[Item], Result], item: Item, abandoned: Event | None = None) -> Result:
    token = _current.set(_Workers(jobs=1, abandoned=abandoned))
    try:
        return function(item)
    finally:
        _current.reset(token)


def _share(client: Any, function: Callable[[Item], Result]) -> Any:
    """Send it once, as a task: unlike scattered data, that is rebuilt if its worker dies."""
    import dask

    with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        return client.submit(_identity, function, pure=False)


def _identity(value: Item) -> Item:
    return value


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

    console = Console(stderr=True)
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        redirect_stdout=Console().is_terminal,  # results that are piped must stay on standard output
        disable=not console.is_terminal,
    )
