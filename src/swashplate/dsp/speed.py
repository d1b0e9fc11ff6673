"""Shaft speed from a tachometer channel."""

import numpy as np

from swashplate.dsp.chunks import Chunker, Samples

_CHUNK_S = 10.0
_SLOWEST_RPM = 30.0  # a steady reading below this is a voltage, not a speed


class SpeedMeter:
    """Takes consecutive blocks of a pulse train or of speed readings, and gives the typical rpm.

    `rpm_per_unit` is given when the channel's unit is a speed.
    """

    def __init__(self, sample_rate_hz: float, pulses_per_turn: int, rpm_per_unit: float | None) -> None:
        self._rpm_times_period = 60 * sample_rate_hz / pulses_per_turn
        self._rpm_per_unit = rpm_per_unit
        self._chunks = Chunker(max(1000, round(_CHUNK_S * sample_rate_hz)))
        self._speeds: list[float | None] = []

    def add(self, block: Samples) -> None:
        self._speeds += [self._speed(chunk[0]) for chunk in self._chunks.add(block[None])]

    def result(self) -> float | None:
        if self._chunks.held:
            self._speeds.append(self._speed(self._chunks.rest()[0]))
        speeds = [speed for speed in self._speeds if speed]
        return float(np.median(speeds)) if speeds else None

    def _speed(self, values: Samples) -> float | None:
        present = values[np.isfinite(values)]
        if not len(present):
            return None
        low, typical, high = float(present.min()), float(np.median(present)), float(present.max())
        if self._rpm_per_unit:
            return abs(typical) * self._rpm_per_unit
        may_pulse = typical < _SLOWEST_RPM or high - low > 0.25 * typical  # readings may ripple
        if may_pulse and (period := _period(values, low, high)):
            return self._rpm_times_period / period
        is_steady = np.median(abs(present - typical)) < 0.25 * typical
        return typical if is_steady and typical >= _SLOWEST_RPM else None


def _period(values: Samples, low: float, high: float) -> float | None:
    """Samples between rising edges, if they are regular. Two thresholds keep noise from adding edges."""
    is_high = values > low + 0.65 * (high - low)
    decided = np.flatnonzero(is_high | (values < low + 0.35 * (high - low)))
    states = is_high[decided]
    periods = np.diff(decided[1:][states[1:] & ~states[:-1]])
    if not len(periods):
        return None
    usual = np.median(periods)
    regular = periods[abs(periods - usual) <= max(1, 0.2 * usual)]  # a missed pulse does not count
    return float(regular.mean()) if len(regular) >= 0.8 * len(periods) and usual >= 4 else None
