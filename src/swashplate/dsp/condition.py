"""The overall values that vibration meters show."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from swashplate import dsp
from swashplate.dsp.chunks import Chunker, Samples
from swashplate.dsp.rates import is_process_rate
from swashplate.dsp.signal import as_signal
from swashplate.dsp.stretches import Stretches
from swashplate.units import parse_unit

Values = NDArray[np.float64]

VELOCITY_BAND_HZ = (10.0, 1000.0)
_DERIVATIVES_TO_VELOCITY = {"acceleration": -1, "velocity": 0, "displacement": 1}
_CHUNK_SAMPLES, _CHUNK_S = 1 << 16, 8


class Indicators(NamedTuple):
    """One value for each signal, NaN where there is none. All are taken about the mean."""

    rms: Values
    peak: Values
    kurtosis: Values  # 3 for Gaussian noise
    velocity_mm_s: Values  # RMS from 10 Hz to 1000 Hz, or to half the sample rate if that is lower


def indicators(
    signal: ArrayLike, *, sample_rate_hz: float | None = None, unit: str | None = None
) -> Indicators:
    """Return RMS, peak, kurtosis and velocity RMS along the last axis.

    Velocity needs the rate, a unit of acceleration, velocity or displacement, and a tenth of a second.

    >>> tone = np.sin(2 * np.pi * 100 * np.arange(5000) / 5000)
    >>> print(indicators(tone, sample_rate_hz=5000, unit="g").velocity_mm_s.round(2))
    11.04
    """
    samples = as_signal(signal)
    origin = samples[..., 0].astype(float)
    moments = _power_sums(samples, origin) / samples.shape[-1]
    extremes = samples.min(axis=-1) - origin, samples.max(axis=-1) - origin
    return _from_moments(moments, *extremes, _velocity_power(samples, sample_rate_hz, unit))


class IndicatorMeter:
    """The same for one channel that comes in blocks. NaN is left out, and no spectrum spans a hole."""

    def __init__(self, sample_rate_hz: float | None, unit: str | None) -> None:
        self._rate_hz, self._unit = sample_rate_hz, unit
        self._stretches, self._stretch = Stretches(), 0
        self._chunks = Chunker(max(_CHUNK_SAMPLES, round(_CHUNK_S * (sample_rate_hz or 0))))
        self._origin, self._low, self._high = 0.0, np.inf, -np.inf
        self._count, self._sums = 0, np.zeros(4)
        self._velocity_count, self._velocity_sum = 0, 0.0

    def add(self, block: Samples, gaps: Sequence[int]) -> None:
        for stretch, part in self._stretches.add(block[None], gaps):
            if stretch != self._stretch and self._chunks.held:
                self._take(self._chunks.rest()[0])
            self._stretch = stretch
            for chunk in self._chunks.add(part):
                self._take(chunk[0])

    def result(self) -> Indicators:
        if self._chunks.held:
            self._take(self._chunks.rest()[0])
        velocity_power = self._velocity_sum / (self._velocity_count or np.nan)
        extremes = self._low - self._origin, self._high - self._origin
        return _from_moments(self._sums / (self._count or np.nan), *extremes, velocity_power)

    @np.errstate(over="ignore", invalid="ignore")
    def _take(self, samples: Samples) -> None:
        if not self._count:
            self._origin = float(samples[0])
        self._count += len(samples)
        self._sums += _power_sums(samples, self._origin)
        self._low, self._high = min(self._low, float(samples.min())), max(self._high, float(samples.max()))
        if np.isfinite(power := float(_velocity_power(samples, self._rate_hz, self._unit))):
            self._velocity_count += len(samples)
            self._velocity_sum += power * len(samples)


@np.errstate(over="ignore", invalid="ignore")
def _power_sums(samples: Samples, origin: Values | float) -> Values:
    """Sums of the first four powers, about one of the samples so that an offset costs no digits."""
    first = np.subtract(samples, np.expand_dims(origin, -1), dtype=float)
    second = first * first
    products = (np.einsum("...t,...t", second, other) for other in (first, second))
    return np.array([first.sum(axis=-1), second.sum(axis=-1), *products])


@np.errstate(over="ignore", invalid="ignore", divide="ignore")
def _from_moments(moments: Values, low: ArrayLike, high: ArrayLike, velocity_power: ArrayLike) -> Indicators:
    mean, second, third, fourth = moments
    variance = np.maximum(second - mean**2, 0)
    kurtosis = (fourth - 4 * mean * third + 6 * mean**2 * second - 3 * mean**4) / variance**2
    return Indicators(
        np.sqrt(variance), np.maximum(high - mean, mean - low), kurtosis, np.sqrt(velocity_power)
    )


@np.errstate(over="ignore", invalid="ignore")
def _velocity_power(samples: Samples, rate_hz: float | None, unit_name: str | None) -> Values:
    """Mean square velocity in (mm/s)², integrated in the spectrum so that nothing drifts."""
    unit, (low_hz, high_hz) = parse_unit(unit_name), VELOCITY_BAND_HZ
    is_motion = unit and unit.quantity in _DERIVATIVES_TO_VELOCITY and not is_process_rate(rate_hz)
    if not (unit and is_motion and rate_hz and samples.shape[-1] + 1 > rate_hz / low_hz):
        return np.full(samples.shape[:-1], np.nan)
    hz, density = dsp.power_spectrum(samples, sample_rate_hz=rate_hz, segment=round(rate_hz))
    band = (hz >= low_hz) & (hz <= high_hz)
    gain = 1000 * unit.size * (2 * np.pi * hz[band]) ** _DERIVATIVES_TO_VELOCITY[unit.quantity]
    return (density[..., band] * gain**2).sum(axis=-1) * hz[1]
