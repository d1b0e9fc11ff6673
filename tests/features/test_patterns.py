import numpy as np
import plain_features as plain
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_array_equal
from skimage.feature import local_binary_pattern

from swashplate.features import local_binary_patterns, ternary_patterns


@given(st.integers(4, 5000))
def test_binary_patterns_are_those_of_scikit_image(samples):
    windows = np.random.default_rng(samples).normal(size=(2, samples))
    windows[1] = windows[1].cumsum()  # smooth, so that neighbours often tie
    for got, window in zip(local_binary_patterns(windows), windows, strict=True):
        codes = local_binary_pattern(plain.gray_image(window), 8, 1, "nri_uniform")
        assert_array_equal(got, np.bincount(codes.astype(int).ravel(), minlength=59))


def test_a_ternary_pattern_worked_by_hand():
    upper, lower = ternary_patterns([[255, 0, 104, 105, 100, 96, 95, 100, 200]]).reshape(2, 256)
    assert upper.nonzero()[0].tolist() == [0b1001_0001]
    assert lower.nonzero()[0].tolist() == [0b0100_0100]


@pytest.mark.parametrize("gain", [1, 0.1, 3e-7])
def test_a_rise_of_exactly_beta_is_no_rise(gain):
    counts = ternary_patterns([np.arange(0, 256, 5) * gain], neighbours=2, beta=5, codes="upper")
    assert counts.tolist() == [[50, 0, 0, 0]]


@given(st.integers(13, 200), st.sampled_from([2, 4, 8, 12]), st.floats(0, 60))
def test_ternary_patterns_equal_the_plain_ones(samples, neighbours, beta):
    windows = np.random.default_rng(samples).normal(size=(2, samples))
    upper, lower = np.stack([plain.ternary_patterns(window, neighbours, beta) for window in windows], 1)
    for codes, expected in {"upper": upper, "lower": lower, "both": np.hstack([upper, lower])}.items():
        assert_array_equal(ternary_patterns(windows, neighbours=neighbours, beta=beta, codes=codes), expected)
