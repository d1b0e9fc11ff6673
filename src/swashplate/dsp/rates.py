"""Comparing sample rates, which clocks and rounded time stamps leave a little off."""

from swashplate.recording import PROCESS_RATE_HZ

_TOLERANCE = 0.001


def same_rate(first_hz: float, second_hz: float) -> bool:
    return abs(first_hz / second_hz - 1) <= _TOLERANCE


def is_process_rate(rate_hz: float | None) -> bool:
    return rate_hz is not None and rate_hz < PROCESS_RATE_HZ and not same_rate(rate_hz, PROCESS_RATE_HZ)
