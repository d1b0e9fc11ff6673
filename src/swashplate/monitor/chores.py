"""The work that goes on beside the web app, each piece in a thread of its own."""

import logging
import shutil
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Protocol

from swashplate.monitor.folder import FolderSource
from swashplate.monitor.mqtt import MqttLink
from swashplate.monitor.outbox import Outbox, webhook_sender
from swashplate.monitor.plant import Plant
from swashplate.monitor.silence import flag_troubles

_RETRY_S, _ROUND_S = 5, 0.5
_LEAST_FREE_BYTES = 500e6

log = logging.getLogger(__name__)


class Chore(Protocol):
    name: str
    problem: str | None

    def run(self, stop: threading.Event) -> None: ...


class Watchman:
    """Notices what no delivery would: a pump that has fallen silent, and a disk that is filling."""

    name = "store"

    def __init__(self, plant: Plant) -> None:
        self._plant, self._started = plant, time.time()
        self.problem: str | None = None

    def run(self, stop: threading.Event) -> None:
        while not stop.wait(_ROUND_S):
            flag_troubles(self._plant.store, self._plant.config.pumps, self._started)
            free = shutil.disk_usage(self._plant.store.folder).free
            self.problem = (
                f"Only {free / 1e6:.0f} MB are free on its disk." if free < _LEAST_FREE_BYTES else None
            )


def chores_of(plant: Plant) -> list[Chore]:
    config = plant.config
    chores: list[Chore] = [Watchman(plant)]
    if config.folder:
        chores.append(FolderSource(plant, config.folder))
    if config.mqtt:
        link = MqttLink(plant, config.mqtt)
        chores += [link, Outbox(plant.store, "mqtt events", link.send)]
    if config.webhook:
        chores.append(Outbox(plant.store, "webhook", webhook_sender(config.webhook)))
    return chores


def problems_of(chores: Sequence[Chore]) -> dict[str, str]:
    return {chore.name: chore.problem for chore in chores if chore.problem}


@contextmanager
def running(chores: Sequence[Chore]) -> Iterator[None]:
    stop = threading.Event()
    threads = [threading.Thread(target=_persist, args=(chore, stop), daemon=True) for chore in chores]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def _persist(chore: Chore, stop: threading.Event) -> None:
    """A full disk must not end a chore for good."""
    while not stop.is_set():
        try:
            chore.run(stop)
        except Exception as error:
            if chore.problem != str(error):
                log.exception("The monitor's %s failed, and will be tried again.", chore.name)
            chore.problem = str(error)
            stop.wait(_RETRY_S)
