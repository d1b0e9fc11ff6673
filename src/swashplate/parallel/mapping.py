"""One call that picks the workers for a job."""

from collections.abc import Callable, Iterable, Iterator, Sized
from concurrent.futures import CancelledError
from itertools import chain, islice
from multiprocessing import current_process
from typing import Any

from swashplate.parallel import pools
from swashplate.parallel.choice import Item, Result, current, thread_count

# Threads queue for the GIL in the many small steps of a short recording. Processes do not, but take a
# second to start, so they need this many items each.
_WORTH_STARTING, _WORTH_REUSING = 400, 2


def map_work(
    function: Callable[[Item], Result],
    items: Iterable[Item],
    *,
    title: str | None = None,
    total: int | None = None,
    remote: bool = False,
) -> Iterator[Result]:
    """Yield `function(item)` for each item, in order, taking only a few items ahead.

    A `title` gives the work a progress bar, of `total` steps if `items` has no length. `remote` work
    must pickle: it goes to the cluster, if there is one, and a long run of items goes to other
    processes. Maps nested in mapped work run serially, unless it has one item.
    """
    total = total or _length(items)
    yield from _with_bar(_results(function, iter(items), total, remote), title, total)


def track(items: Iterable[Item], *, title: str) -> Iterator[Item]:
    """Yield the items of a serial loop under a progress bar."""
    return _with_bar(items, title, _length(items))


def _results(
    function: Callable[[Item], Result], items: Iterator[Item], total: int | None, remote: bool
) -> Iterator[Result]:
    if remote and (client := current.get().client):
        return pools.on_cluster(function, items, client)
    count = thread_count()
    first = list(islice(items, 2 if count > 1 else 0))
    if len(first) < 2:
        return map(function, chain(first, items))
    enough = count * (_WORTH_REUSING if pools.processes_are_running() else _WORTH_STARTING)
    if remote and total and total >= enough and not current_process().daemon:
        return pools.on_processes(function, chain(first, items), count)
    return pools.on_threads(function, chain(first, items), count)


def _length(items: Iterable[Any]) -> int | None:
    return len(items) if isinstance(items, Sized) else None


def _with_bar(results: Iterable[Result], title: str | None, total: int | None) -> Iterator[Result]:
    progress, abandoned = current.get().progress, current.get().abandoned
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
