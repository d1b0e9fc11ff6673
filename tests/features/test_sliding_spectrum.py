import numpy as np
import plain_features as plain
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from swashplate import dsp
from swashplate.features import sliding_window_spectrum

SMOOTH_LENGTHS = st.lists(st.sampled_from([2, 2, 3, 4, 5, 7, 11, 13]), min_size=1, max_size=3).map(
    lambda factors: 2 * int(np.prod(factors))
)


@given(st.integers(1, 35), SMOOTH_LENGTHS | st.integers(2, 3000))
@example(17, 2048)
@example(2, 5000)
@example(1, 50_000)
def test_the_whole_spectrum_equals_the_plain_one_at_any_length(count, samples):
    windows = np.random.default_rng(samples).normal(3, 2, (count, samples))
    assert_allclose(sliding_window_spectrum(windows, width=1), plain.sliding_spectrum(windows, 1), atol=2e-6)


@pytest.mark.parametrize(
    ("width", "overlap", "size"), [(2, 0, 512), (4, 0.5, 511), (16, 0.25, 85), (3, 0.333, 511)]
)
def test_sums_equal_the_plain_ones(width, overlap, size):
    windows = np.random.default_rng(0).normal(size=(3, 2048))
    got = sliding_window_spectrum(windows, width=width, overlap=overlap)
    assert got.shape == (3, size)
    assert_allclose(got, plain.sliding_spectrum(windows, width, overlap), atol=2e-6)


def test_a_width_of_one_is_the_envelope_spectrum():
    windows = np.random.default_rng(0).normal(size=(2, 1000))
    _, amplitudes = dsp.envelope_spectrum(windows, sample_rate_hz=1)
    assert_allclose(sliding_window_spectrum(windows, width=1), amplitudes, atol=1e-6)
