import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.signal import hilbert

from swashplate.dsp import envelope_spectrum
from swashplate.errors import SwashplateError

RATE_HZ = 50_000


def modulated(carrier_hz, modulation_hz, samples=RATE_HZ):
    phase = 2 * np.pi * np.arange(samples) / RATE_HZ
    return (1 + 0.5 * np.cos(modulation_hz * phase)) * np.sin(carrier_hz * phase)


def peak(signal, **options):
    frequencies_hz, amplitudes = envelope_spectrum(signal, sample_rate_hz=RATE_HZ, **options)
    return frequencies_hz[amplitudes.argmax()], amplitudes.max()


@pytest.mark.parametrize("samples", [2, 1000, 1125])
def test_equals_the_spectrum_of_scipys_analytic_signal(samples):
    signal = np.random.default_rng(0).normal(5, 1, (2, 3, samples))
    envelope = np.abs(hilbert(signal - signal.mean(-1, keepdims=True)))
    expected = 2 * np.abs(np.fft.fft(envelope - envelope.mean(-1, keepdims=True))) / samples
    frequencies_hz, amplitudes = envelope_spectrum(signal, sample_rate_hz=samples)
    assert_allclose(frequencies_hz, np.arange(0, samples / 2))
    assert_allclose(amplitudes, expected[..., : len(frequencies_hz)], atol=1e-12)


@pytest.mark.parametrize("samples", [50_000, 49_999])
def test_a_prime_length_takes_the_same_quick_transform_and_finds_the_same_peak(samples):
    signal = modulated(5000, 173, samples)
    assert len(envelope_spectrum(signal, sample_rate_hz=RATE_HZ)[0]) == 25_000
    assert peak(signal) == pytest.approx((173, 0.5), rel=1e-3)


def test_the_band_chooses_the_carrier():
    signal = 10 * modulated(2000, 30) + modulated(9000, 173)
    assert peak(signal, band_hz=(0, 3000)) == pytest.approx((30, 5))
    assert peak(signal, band_hz=(8000, 25_000)) == pytest.approx((173, 0.5))


@pytest.mark.parametrize("gain", [1e-25, 1e-6, 1e6, 1e25])
def test_amplitudes_follow_the_gain(gain):
    frequency_hz, amplitude = peak((modulated(5000, 173) * gain).astype(np.float32))
    assert (frequency_hz, amplitude / gain) == pytest.approx((173, 0.5))


def test_int16_and_a_large_offset_in_float32_equal_the_float_copy():
    counts = np.round(21_000 * modulated(5003, 173))
    assert peak(counts.astype(np.int16)) == pytest.approx(peak(counts), rel=1e-9)
    assert peak((counts + 1e7).astype(np.float32)) == pytest.approx(peak(counts), rel=1e-9)


@pytest.mark.parametrize("level", [0, 0.1])
def test_a_constant_has_no_envelope(level):
    assert peak(np.full(4096, level))[1] < 1e-15


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sample_rate_hz": 0}, "sample_rate_hz is 0"),
        ({"sample_rate_hz": None}, "sample_rate_hz is None"),
        ({"sample_rate_hz": 100, "band_hz": (10, 60)}, "between 0 and 50 Hz"),
        ({"sample_rate_hz": 100, "band_hz": (20, 10)}, "rising pair"),
        ({"sample_rate_hz": 100, "band_hz": 20}, "rising pair"),
        ({"sample_rate_hz": 100, "band_hz": (11, 12)}, "10 Hz apart"),
    ],
)
def test_bad_options_are_explained(options, message):
    with pytest.raises(SwashplateError, match=message):
        envelope_spectrum(np.arange(10), **options)
