"""scikit-learn transformers over the plain feature functions."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from swashplate.dsp.signal import as_signal
from swashplate.errors import SwashplateError
from swashplate.features.mhd_gabor import mhd_gabor_histogram, mhd_gabor_names
from swashplate.features.patterns import (
    BINARY_BINS,
    Codes,
    local_binary_patterns,
    ternary_patterns,
    ternary_sides,
)
from swashplate.features.sliding_spectrum import sliding_spectrum_names, sliding_window_spectrum
from swashplate.features.windows import Features, as_windows


class _WindowTransformer(TransformerMixin, BaseEstimator):
    """Fitting checks the settings and remembers the windows' shape, since the features depend on it."""

    _function: ClassVar[Callable[..., Features]]

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        windows = as_signal(as_windows(self._validated(X, reset=True)), least=1)
        self._apply(windows[:0])
        self.n_channels_, self.n_samples_ = windows.shape[1:]
        return self

    def transform(self, X: ArrayLike) -> Features:
        check_is_fitted(self)
        windows = as_windows(self._validated(X, reset=False))
        if windows.shape[1:] != (self.n_channels_, self.n_samples_):
            raise SwashplateError(
                f"The windows have {windows.shape[1]} channel(s) of {windows.shape[2]} samples, but those at "
                f"fitting had {self.n_channels_} of {self.n_samples_}. Cut them alike, or fit again."
            )
        return self._apply(windows)

    def get_feature_names_out(self, input_features: Sequence[str] | None = None) -> NDArray[np.object_]:
        """Name the features; with several channels, `input_features` may give the channels' names."""
        check_is_fitted(self)
        if input_features is not None and len(input_features) != self.n_features_in_:
            raise SwashplateError(
                f"input_features should have length equal to number of features ({self.n_features_in_}), "
                f"got {len(input_features)}."
            )
        if self.n_channels_ == 1:
            return np.array(self._names(), object)
        channels = [f"ch{n}" for n in range(self.n_channels_)] if input_features is None else input_features
        return np.array([f"{channel}_{name}" for channel in channels for name in self._names()], object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        return tags

    def _names(self) -> list[str]:
        raise NotImplementedError

    def _apply(self, windows: NDArray[Any]) -> Features:
        return type(self)._function(windows, **self.get_params(deep=False))

    def _validated(self, X: ArrayLike, *, reset: bool) -> NDArray[Any]:
        """Let scikit-learn handle tables and column names. The feature functions look for NaN."""
        is_plain = type(X) is np.ndarray and X.dtype.kind in "iuf" and not hasattr(self, "feature_names_in_")
        if not reset and is_plain and np.shape(X)[1:2] == (self.n_features_in_,):
            return np.asarray(X)  # scikit-learn's checks would cost half as much as a window's features
        try:
            return validate_data(self, X, reset=reset, allow_nd=True, ensure_all_finite=False)
        except ValueError as error:
            as_windows(X)  # a wrong shape is better explained in terms of windows
            raise SwashplateError(str(error)) from error


class MHDGaborHistogram(_WindowTransformer):
    """Gabor histograms at the FAST corners of hierarchical components: see `mhd_gabor_histogram`.

    A name such as ``mhd_ad_30deg`` is the 30 degree bin of the difference of the window's average.
    """

    _function = mhd_gabor_histogram

    def __init__(
        self,
        depth: int = 3,
        radius: int = 4,
        threshold: int = 3,
        count: int = 12,
        orientations: int = 6,
        sigma: float = 4.0,
        kernel_size: int = 11,
        gamma: float = 1.0,
        wavelength: float | None = None,
        contiguous: bool = False,
        cell_size: int | None = None,
    ) -> None:
        self.depth = depth
        self.radius = radius
        self.threshold = threshold
        self.count = count
        self.orientations = orientations
        self.sigma = sigma
        self.kernel_size = kernel_size
        self.gamma = gamma
        self.wavelength = wavelength
        self.contiguous = contiguous
        self.cell_size = cell_size

    def _names(self) -> list[str]:
        return mhd_gabor_names(depth=self.depth, orientations=self.orientations, cell_size=self.cell_size)


class SlidingWindowSpectrum(_WindowTransformer):
    """Sliding sums over the envelope spectrum, named by their bins: see `sliding_window_spectrum`."""

    _function = sliding_window_spectrum

    def __init__(self, width: int = 2, overlap: float = 0.0) -> None:
        self.width = width
        self.overlap = overlap

    def _names(self) -> list[str]:
        return sliding_spectrum_names(self.n_samples_, width=self.width, overlap=self.overlap)


class LocalBinaryPatterns(_WindowTransformer):
    """Uniform local binary patterns of the window's gray image: see `local_binary_patterns`."""

    _function = local_binary_patterns

    def _names(self) -> list[str]:
        return [f"lbp_{number}" for number in range(BINARY_BINS)]


class TernaryPatterns(_WindowTransformer):
    """One-dimensional ternary patterns, named by their bits: see `ternary_patterns`."""

    _function = ternary_patterns

    def __init__(self, neighbours: int = 8, beta: float = 4.5, codes: Codes = "both") -> None:
        self.neighbours = neighbours
        self.beta = beta
        self.codes = codes

    def _names(self) -> list[str]:
        bits = self.neighbours
        return [f"tp_{side}_{code:0{bits}b}" for side in ternary_sides(self.codes) for code in range(2**bits)]
