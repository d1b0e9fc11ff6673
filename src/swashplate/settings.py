"""Checks of single settings, which may come from Python or, as any JSON value, from `--set`."""

from numbers import Integral, Real
from typing import Any

from swashplate.errors import SwashplateError


def check_whole(name: str, value: object, least: int, most: int | None = None) -> None:
    if not _is_within(value, Integral, least, most):
        limits = f"of {least} or more" if most is None else f"from {least} to {most}"
        raise SwashplateError(f"{name} is {value!r}. Give a whole number {limits}.")


def check_number(name: str, value: object, least: float, most: float) -> None:
    if not _is_within(value, Real, least, most):
        raise SwashplateError(f"{name} is {value!r}. Give a number from {least:g} to {most:g}.")


def check_positive(name: str, value: object) -> None:
    """For rates and costs. The limits keep them, and their squares, within float32."""
    check_number(name, value, 1e-12, 1e12)


def _is_within(value: Any, kind: type, least: float, most: float | None) -> bool:
    is_number = isinstance(value, kind) and not isinstance(value, bool)
    return is_number and value >= least and (most is None or value <= most)
