"""The first paper's classifier."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils.validation import check_is_fitted, validate_data

from swashplate.learn.fitting import encode_labels
from swashplate.learn.support_vectors import SupportVectors
from swashplate.settings import check_positive


class SVMClassifier(ClassifierMixin, BaseEstimator):
    """An RBF support vector machine on standardised features, one against one.

    Parameters
    ----------
    C
        The cost of a training row on the wrong side of its margin.
    gamma
        The kernel is ``exp(-gamma |a - b|^2)``. None means 1 / features.

    Attributes
    ----------
    classes_
        The labels, sorted. Columns of scores follow them.
    machine_
        The fitted `SupportVectors`, which score without scikit-learn.
    """

    def __init__(self, C: float = 1.0, gamma: float | None = None) -> None:
        self.C = C
        self.gamma = gamma

    def check_settings(self) -> None:
        """Refuse a bad setting, as `fit` would, before there is any data."""
        check_positive("C", self.C)
        if self.gamma is not None:
            check_positive("gamma", self.gamma)

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        self.check_settings()
        features, labels = validate_data(self, X, y, dtype=np.float64)
        gamma = 1 / features.shape[1] if self.gamma is None else self.gamma
        self.classes_, codes = encode_labels(labels)
        scaler = StandardScaler().fit(features)
        # SVC draws a seed that it does not use here; unseeded, it would move NumPy's global generator.
        solved = SVC(C=self.C, gamma=gamma, random_state=0).fit(scaler.transform(features), codes)
        sign = -1 if len(self.classes_) == 2 else 1  # scikit-learn flips libsvm's sign for two classes
        self.machine_ = SupportVectors(
            mean=scaler.mean_,
            scale=scaler.scale_,
            gamma=float(gamma),
            vectors=solved.support_vectors_,
            counts=solved.n_support_.astype(np.int64),
            coefficients=sign * solved.dual_coef_,
            intercepts=sign * solved.intercept_,
        )
        return self

    def scores(self, X: ArrayLike) -> NDArray[np.float64]:
        """Return each class's margin over its closest rival. The largest is the prediction."""
        check_is_fitted(self)
        return self.machine_.scores(validate_data(self, X, reset=False))

    def decision_function(self, X: ArrayLike) -> NDArray[np.float64]:
        """Return `scores`; for two classes only the second's, as scikit-learn expects."""
        scores = self.scores(X)
        return scores[:, 1] if len(self.classes_) == 2 else scores

    def predict(self, X: ArrayLike) -> NDArray:
        best = self.scores(X).argmax(1)
        return self.classes_[best]
