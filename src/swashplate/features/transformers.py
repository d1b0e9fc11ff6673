"""scikit-learn transformers over the plain feature functions."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin

from swashplate.features.mhd_gabor import mhd_gabor_histogram
from swashplate.features.patterns import local_binary_patterns, ternary_patterns
from swashplate.features.sliding_spectrum import sliding_window_spectrum
from swashplate.features.windows import Features


class _WindowTransformer(TransformerMixin, BaseEstimator):
    _function: ClassVar[Callable[..., Features]]

    def fit(self, X: Any, y: object = None) -> Self:
        self.n_features_in_ = len(X[0])
        return self

    def transform(self, X: ArrayLike) -> Features:
        return type(self)._function(X, **self.get_params())


class MHDGaborHistogram(_WindowTransformer):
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


class SlidingWindowSpectrum(_WindowTransformer):
    _function = sliding_window_spectrum

    def __init__(self, width: int = 2, overlap: float = 0.0) -> None:
        self.width = width
        self.overlap = overlap


class LocalBinaryPatterns(_WindowTransformer):
    _function = local_binary_patterns


class TernaryPatterns(_WindowTransformer):
    _function = ternary_patterns

    def __init__(self, neighbours: int = 8, beta: float = 4.5, codes: str = "both") -> None:
        self.neighbours = neighbours
        self.beta = beta
        self.codes = codes
