"""Beneath our own threads, those of BLAS would only spin, and could change the order of sums."""

from threading import RLock
from typing import Any

from threadpoolctl import ThreadpoolController


class _OneBlasThread:
    """The limit is process-wide, so its users are counted."""

    def __init__(self) -> None:
        self._lock, self._users = RLock(), 0  # the garbage collector may close a map while this is held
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
