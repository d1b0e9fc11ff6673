"""Any value that `--set` can give is either sensible or refused by name."""

import numpy as np
import pytest

from swashplate.errors import SwashplateError
from swashplate.features import MHDGaborHistogram, SlidingWindowSpectrum, TernaryPatterns
from swashplate.learn import DBNClassifier, NSGA2Selector, SVMClassifier

SETTINGS = [
    (kind, name)
    for kind in (
        MHDGaborHistogram,
        SlidingWindowSpectrum,
        TernaryPatterns,
        DBNClassifier,
        NSGA2Selector,
        SVMClassifier,
    )
    for name in kind().get_params()
    if name not in ("cv", "random_state")
]


@pytest.mark.parametrize(("kind", "name"), SETTINGS)
def test_nonsense_is_refused_by_name(kind, name):
    values = [-1, float("nan"), float("inf"), 1e300, "4", "", [], [1, [2]], [None, 1], {"a": 1}]
    values += [True, False] * (name != "contiguous")
    values += [10**400] * (name != "batch_size")
    values += [None] * (kind().get_params()[name] is not None)
    for value in values:
        with pytest.raises(SwashplateError, match=rf"^{name}\b.* is .*\. Give "):
            kind(**{name: value}).fit(np.eye(2, 1000), [0, 1])


def test_numpy_numbers_and_arrays_are_settings_too():
    X, y = np.eye(4), [0, 0, 1, 1]
    plain = DBNClassifier([5, 3], 20, momentum=(0.5, 0.75), batch_size=3, random_state=0)
    typed = DBNClassifier(
        np.array([5, 3]),
        np.int64(20),
        momentum=np.float32([0.5, 0.75]),
        batch_size=np.int32(3),
        random_state=0,
    )
    np.testing.assert_array_equal(typed.fit(X, y).scores(X), plain.fit(X, y).scores(X))
