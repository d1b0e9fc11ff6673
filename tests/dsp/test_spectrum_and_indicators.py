import numpy as np
import pytest
from made_signals import RATE, tone, vibration
from scipy import signal, stats

from swashplate import dsp
from swashplate.dsp.condition import IndicatorMeter


@pytest.mark.parametrize("segment", [255, 256, 12_000])
def test_power_spectrum_equals_welch(segment):
    samples = vibration().astype(float) + 9.81
    hz, density = dsp.power_spectrum(samples, sample_rate_hz=RATE, segment=segment)
    expected_hz, expected = signal.welch(samples, RATE, nperseg=segment)
    np.testing.assert_allclose(hz, expected_hz)
    np.testing.assert_allclose(density, expected, rtol=1e-7)


def test_power_spectrum_of_a_long_stack_equals_each_alone():
    stack = vibration(channels=4, seconds=80).reshape(2, 2, -1)
    _, together = dsp.power_spectrum(stack, sample_rate_hz=RATE, segment=512)
    _, alone = dsp.power_spectrum(stack[1, 0], sample_rate_hz=RATE, segment=512)
    assert together.dtype == np.float32
    np.testing.assert_allclose(together[1, 0], alone, rtol=1e-4)


def test_resampling_keeps_the_band_and_removes_the_rest():
    kept = 2 + tone(333.3, seconds=1, rate=44_100)
    lower = dsp.resample(kept + tone(1800, seconds=1, rate=44_100), RATE, band=0.8)
    time = (np.arange(RATE) + 0.5) / RATE - 0.5 / 44_100  # each sample stands in the middle of its interval
    np.testing.assert_allclose(lower[100:-100], 2 + np.sin(2 * np.pi * 333.3 * time)[100:-100], atol=0.02)


@pytest.mark.parametrize("seconds", [0.1, 0.337, 1, 10.004])
@pytest.mark.parametrize(
    ("unit", "peak"), [("g", 1), ("m/s²", 9.80665), ("mg", 1000), ("mm/s", 15.608), ("µm", 24.84)]
)
def test_velocity_of_a_100_hz_sine_of_1_g(seconds, unit, peak):
    samples = peak * (1 + tone(100, seconds=seconds))
    assert dsp.indicators(samples, sample_rate_hz=RATE, unit=unit).velocity_mm_s == pytest.approx(
        11.04, rel=0.01
    )


def test_velocity_leaves_out_what_is_outside_its_band_and_needs_a_unit():
    outside = tone(4) + tone(1500)
    assert dsp.indicators(outside, sample_rate_hz=RATE, unit="g").velocity_mm_s < 0.01
    assert np.isnan(
        [dsp.indicators(outside, sample_rate_hz=RATE, unit=u).velocity_mm_s for u in (None, "V")]
    ).all()


@pytest.mark.parametrize("scale", [1e-6, 1, 1e6])
def test_indicators_match_plain_formulas_at_any_scale_and_offset(scale):
    impulsive = vibration().astype(float) ** 3
    found = dsp.indicators((impulsive + 1e4) * scale)
    np.testing.assert_allclose(found.rms / scale, impulsive.std(axis=1))
    np.testing.assert_allclose(found.peak / scale, abs(impulsive.T - impulsive.mean(axis=1)).max(axis=0))
    np.testing.assert_allclose(found.kurtosis, stats.kurtosis(impulsive, axis=1, fisher=False))


def test_integers_do_not_overflow():
    counts = np.round(30_000 * tone(100)).astype("i2")
    assert dsp.indicators(counts).rms == pytest.approx(21_213, abs=1)
    counts[0] = -32_768
    np.testing.assert_array_equal(dsp.indicators(counts), dsp.indicators(counts.astype(float)))


def test_the_meter_agrees_with_the_function_and_no_spectrum_spans_a_hole():
    samples = np.concatenate([tone(100, seconds=20.0025), -tone(100, seconds=20) + 3])
    meter = IndicatorMeter(RATE, "g")
    for block, gaps in zip(np.split(samples, [70_000]), ([], [10_010]), strict=True):
        meter.add(block, gaps)
    np.testing.assert_allclose(meter.result()[:3], dsp.indicators(samples)[:3])
    assert meter.result().velocity_mm_s == pytest.approx(11.037, rel=0.001)
