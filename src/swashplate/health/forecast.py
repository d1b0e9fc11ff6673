"""How long until a rising pump reaches the alarm limit."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

from swashplate.health.reading import Reading

_LEAST_READINGS = 6
_BLOCKS = 9  # medians of blocks, because neighbouring readings are not independent
_CONFIDENCE = 0.995
_LEAST_CLIMB = 0.15  # of the way to the limit; less is within a healthy pump's wandering
_REACH = 5.0  # how many times its own length a rise is carried forward
_UNITS_S = (("days", 86400), ("hours", 3600), ("minutes", 60), ("seconds", 1))


@dataclass(frozen=True)
class TimeToAlarm:
    """Seconds after the last scored reading, if the rise goes on as it has."""

    earliest_s: float
    latest_s: float

    def __str__(self) -> str:
        """For example, '12 to 40 days'."""
        unit, size = next((pair for pair in _UNITS_S if self.latest_s >= 3 * pair[1]), _UNITS_S[-1])
        return f"{np.floor(self.earliest_s / size):.0f} to {np.ceil(self.latest_s / size):.0f} {unit}"


def time_to_alarm(readings: Sequence[Reading]) -> TimeToAlarm | None:
    """Carry one pump's rise forward to the alarm limit; `readings` are in order of time.

    The interval covers every recent stretch (all of the readings, their last half, quarter...)
    that clearly rises and has not levelled off. There is none for a pump that is healthy,
    steady or at the limit, or that has fewer than six dated readings under its present baseline.
    """
    dated = [reading for reading in readings if reading.severity is not None and reading.time]
    current = [reading for reading in dated if reading.baseline_since == dated[-1].baseline_since]
    if len(current) < _LEAST_READINGS:
        return None
    times_s, severity, deviation = np.array([(r.posix_s, r.severity, r.deviation) for r in current]).T
    if np.median(deviation[-3:]) <= 1 or np.median(severity[-3:]) >= 1:
        return None
    counts = {max(len(current) >> halvings, _LEAST_READINGS) for halvings in range(len(current).bit_length())}
    spans = [span for n in counts if (span := _carry_forward(times_s[-n:] - times_s[-1], severity[-n:]))]
    if not spans:
        return None
    return TimeToAlarm(min(span.earliest_s for span in spans), max(span.latest_s for span in spans))


def _carry_forward(times_s: NDArray[np.float64], severity: NDArray[np.float64]) -> TimeToAlarm | None:
    blocks = np.array_split(np.column_stack([times_s, severity]), min(_BLOCKS, len(severity)))
    times, values = np.array([np.median(block, axis=0) for block in blocks]).T
    if np.any(np.diff(times) <= 0):
        return None
    (slope, present), covariance = np.polyfit(times, values, 1, cov=True)
    slope_margin, margin = stdtrit(len(times) - 2, _CONFIDENCE) * np.sqrt(np.diag(covariance))
    last_slope = (values[-1] - values[-3]) / (times[-1] - times[-3])
    length_s = -times_s[0]
    if slope <= 2 * slope_margin or slope * length_s < _LEAST_CLIMB or last_slope < slope / 3 or present >= 1:
        return None
    # Severity counts doublings. Soonest, the doubling goes on; latest, the amplitude grows in a line.
    earliest_s = max(0.0, 1 - present - margin) / max(slope + slope_margin, last_slope)
    latest_s = (2 ** (1 - present + margin) - 1) / log(2) / (slope - slope_margin)
    return TimeToAlarm(float(earliest_s), float(latest_s)) if earliest_s <= _REACH * length_s else None
