"""The decorator that every numba kernel wears."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(**options: Any) -> Callable[[Function], Function]:
    """Compile on first call, release the GIL, and cache on disk where a folder is writable."""
    settings = {"nogil": True, "error_model": "numpy", **options}

    def compile_lazily(function: Function) -> Function:
        try:
            return cast(Function, njit(cache=True, **settings)(function))
        except RuntimeError:  # numba found nowhere to keep its cache, as on a read-only install
            return cast(Function, njit(**settings)(function))

    return compile_lazily
