import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.estimator_checks import check_estimator

from swashplate.errors import SwashplateError
from swashplate.features import LocalBinaryPatterns, MHDGaborHistogram, SlidingWindowSpectrum, TernaryPatterns
from swashplate.parallel import workers

every_transformer = pytest.mark.parametrize(
    "kind", [MHDGaborHistogram, SlidingWindowSpectrum, LocalBinaryPatterns, TernaryPatterns]
)


def noise(*shape):
    return np.random.default_rng(0).normal(size=shape)


class Lengthened:
    """scikit-learn's checks use rows of a few values, which only repetition makes into windows."""

    def _apply(self, windows):
        return super()._apply(np.tile(windows, 300))


class LongGabor(Lengthened, MHDGaborHistogram): ...


class LongSpectrum(Lengthened, SlidingWindowSpectrum): ...


class LongBinary(Lengthened, LocalBinaryPatterns): ...


class LongTernary(Lengthened, TernaryPatterns): ...


@pytest.mark.parametrize("kind", [LongGabor, LongSpectrum, LongBinary, LongTernary])
def test_scikit_learns_checks(kind):
    statuses = [result["status"] for result in check_estimator(kind(), on_skip=None)]
    assert statuses.count("passed") > 40


@every_transformer
def test_stacked_channels_equal_separate_calls(kind):
    windows = noise(7, 3, 1000)
    separate = [kind().fit_transform(windows[:, channel]) for channel in range(3)]
    assert_array_equal(kind().fit_transform(windows), np.hstack(separate))


@every_transformer
@pytest.mark.parametrize("samples", [2048, 2047])
def test_results_depend_on_neither_threads_nor_batches(kind, samples):
    windows = noise(300, samples)
    transformer = kind().fit(windows)
    with workers(jobs=1):
        serial = transformer.transform(windows)
    with workers(jobs=3):
        assert_array_equal(transformer.transform(windows), serial)
    assert_allclose(transformer.transform(windows[-1:]), serial[-1:], atol=1e-7)
    assert transformer.transform(windows[:0]).shape == (0, serial.shape[1])


@every_transformer
def test_memory_layout_does_not_matter_and_input_is_left_alone(kind):
    windows = noise(4, 1000)
    expected = kind().fit_transform(windows)
    assert_array_equal(windows, noise(4, 1000))
    for copy in (np.asfortranarray(windows), windows.astype(">f8"), windows.tolist()):
        assert_array_equal(kind().fit_transform(copy), expected)


@every_transformer
def test_int16_equals_its_float_copy(kind):
    sine = np.sin(np.arange(4096) * 0.123)
    counts = np.array([30_000 * sine, np.clip(40_000 * sine, -32768, 32767)]).astype(np.int16)
    assert_allclose(
        kind().fit_transform(counts), kind().fit_transform(counts.astype(float)), rtol=1e-6, atol=1e-3
    )


@every_transformer
def test_constant_windows_give_finite_features(kind):
    tenths, zeros = kind().fit_transform(np.array([np.full(4096, 0.1), np.zeros(4096)]))
    assert np.isfinite(zeros).all()
    assert_array_equal(tenths, zeros)


@every_transformer
@pytest.mark.parametrize("gain", [1e-30, 1e-6, 1e6, 1e30])
def test_gain_scales_the_spectrum_and_changes_nothing_else(kind, gain):
    impulsive = noise(2, 4096) ** 3
    expected = kind().fit_transform(impulsive)
    got = kind().fit_transform(impulsive * gain) / (gain if kind is SlidingWindowSpectrum else 1)
    assert_allclose(got, expected, atol=1e-6 * expected.max())


@every_transformer
def test_a_large_offset_in_float32_changes_nothing(kind):
    counts = np.round(20 * noise(2, 4096))
    expected = kind().fit_transform(counts)
    assert_allclose(
        kind().fit_transform((counts + 1e7).astype(np.float32)), expected, atol=1e-5 * expected.max()
    )


@pytest.mark.parametrize(
    ("transformer", "size", "second", "last"),
    [
        (MHDGaborHistogram(), 90, "mhd_window_30deg", "mhd_ddd_150deg"),
        (MHDGaborHistogram(depth=0, cell_size=30), 24, "mhd_window_cell0_30deg", "mhd_window_cell3_150deg"),
        (SlidingWindowSpectrum(width=4, overlap=0.5), 511, "swsf_2_5", "swsf_1020_1023"),
        (LocalBinaryPatterns(), 59, "lbp_1", "lbp_58"),
        (TernaryPatterns(), 512, "tp_upper_00000001", "tp_lower_11111111"),
        (TernaryPatterns(codes="lower"), 256, "tp_lower_00000001", "tp_lower_11111111"),
    ],
)
def test_feature_names(transformer, size, second, last):
    assert transformer.fit_transform(noise(1, 2048)).shape == (1, size)
    names = transformer.get_feature_names_out()
    assert (len(set(names)), names[1], names[-1]) == (size, second, last)
    transformer.fit(noise(1, 2, 2048))
    assert transformer.get_feature_names_out()[[1, -1]].tolist() == [f"ch0_{second}", f"ch1_{last}"]
    assert transformer.get_feature_names_out(["x", "y"])[-1] == f"y_{last}"


def test_tables_go_in_and_out():
    table = LocalBinaryPatterns().set_output(transform="polars").fit_transform(pl.DataFrame(noise(3, 100)))
    assert table.columns[0] == "lbp_0"
    assert_array_equal(table, LocalBinaryPatterns().fit_transform(noise(3, 100)))


def test_a_grid_search_over_a_pipeline_tells_smooth_from_rough():
    windows, labels = noise(24, 2, 600), np.tile(["rough", "smooth"], 12)
    windows[1::2] = windows[1::2].cumsum(axis=-1)
    pipeline = make_pipeline(MHDGaborHistogram(depth=1), StandardScaler(), SVC())
    search = GridSearchCV(pipeline, {"mhdgaborhistogram__threshold": np.array([255, 3])}, cv=2).fit(
        windows, labels
    )
    assert search.best_params_ == {"mhdgaborhistogram__threshold": 3}
    assert search.best_score_ > 0.9


@pytest.mark.parametrize(
    ("transformer", "message"),
    [
        (MHDGaborHistogram(depth=-1), "depth is -1"),
        (MHDGaborHistogram(depth=40), "depth is 40"),
        (MHDGaborHistogram(radius=0), "radius is 0"),
        (MHDGaborHistogram(radius=20), "too small for a ring of radius 20"),
        (MHDGaborHistogram(threshold=2.5), "threshold is 2.5"),
        (MHDGaborHistogram(radius=2), "count, for a ring of radius 2, is 12"),
        (MHDGaborHistogram(orientations=0), "orientations is 0"),
        (MHDGaborHistogram(sigma=float("nan")), "sigma is nan"),
        (MHDGaborHistogram(kernel_size=[11, 11]), "kernel_size is"),
        (MHDGaborHistogram(gamma="auto"), "gamma is 'auto'"),
        (MHDGaborHistogram(wavelength=0), "wavelength is 0"),
        (MHDGaborHistogram(contiguous="no"), "contiguous is 'no'"),
        (MHDGaborHistogram(cell_size=0), "cell_size is 0"),
        (SlidingWindowSpectrum(width=0), "width is 0"),
        (SlidingWindowSpectrum(width=600), "too few for sums of 600"),
        (SlidingWindowSpectrum(overlap=1), "whole number below the width"),
        (SlidingWindowSpectrum(width=3, overlap=0.5), "1.5 of 3 bins"),
        (TernaryPatterns(neighbours=7), "even number"),
        (TernaryPatterns(beta=-1), "beta is -1"),
        (TernaryPatterns(codes="up"), "upper, lower or both"),
    ],
)
def test_bad_settings_are_named_at_fitting(transformer, message):
    with pytest.raises(SwashplateError, match=message):
        transformer.fit(noise(2, 1000))


@every_transformer
@pytest.mark.parametrize(
    ("windows", "message"),
    [
        (noise(1000), r"\(windows, samples\)"),
        (noise(1, 1, 1, 1000), r"\(windows, samples\)"),
        ([noise(1000), noise(999)], "differ in length"),
        (noise(2, 3), "3 samples"),
        (np.full((2, 1000), np.nan), "NaN"),
    ],
)
def test_bad_windows_are_explained(kind, windows, message):
    with pytest.raises(SwashplateError, match=message):
        kind().fit(windows)


@every_transformer
def test_transform_wants_windows_like_those_at_fitting(kind):
    with pytest.raises(NotFittedError):
        kind().transform(noise(1, 1000))
    with pytest.raises(SwashplateError, match="had 2 of 1000"):
        kind().fit(noise(1, 2, 1000)).transform(noise(1, 2, 900))


def test_a_second_process_needs_neither_compiler_nor_heavy_imports():
    script = """
import sys
import numpy as np
from numba.core.event import install_recorder
from swashplate import features
with install_recorder("numba:compile") as compiled:
    features.mhd_gabor_histogram(np.zeros((1, 1000)))
    features.sliding_window_spectrum(np.zeros((1, 1000)))
print(len(compiled.buffer), *{"sklearn", "scipy.signal", "scipy.stats"} & set(sys.modules))
"""
    for kind in (MHDGaborHistogram, SlidingWindowSpectrum):
        kind().fit_transform(np.zeros((1, 1000)))
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["0"]
