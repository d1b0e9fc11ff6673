import tracemalloc

import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from swashplate.learn import SVMClassifier


@pytest.mark.parametrize("classes", [2, 3, 6])
def test_scores_are_libsvms_smallest_margins(classes):
    X, y = make_blobs(400, n_features=4, centers=classes, cluster_std=4, random_state=1)
    X = np.column_stack([X * [1e-4, 1, 1e4, 1], np.full(400, 0.1)])
    libsvm = make_pipeline(StandardScaler(), SVC(gamma="auto", decision_function_shape="ovo"))
    pairs = libsvm.fit(X[:200], y[:200]).decision_function(X[200:]).reshape(200, -1)
    pairs *= -1 if classes == 2 else 1
    first, second = np.triu_indices(classes, 1)
    margins = [np.hstack([pairs[:, first == k], -pairs[:, second == k]]).min(1) for k in range(classes)]

    model = SVMClassifier().fit(X[:200], y[:200])
    scores = model.scores(X[200:])
    np.testing.assert_allclose(scores.T, margins, atol=1e-9)
    clear = scores.max(1) > 0
    assert clear.mean() > 0.9
    assert (model.predict(X[200:]) == libsvm.predict(X[200:]))[clear].all()


def test_many_rows_are_scored_in_bounded_memory():
    rng = np.random.default_rng(0)
    machine = SVMClassifier().fit(rng.normal(size=(1000, 3)), rng.integers(3, size=1000)).machine_
    rows = rng.normal(size=(20_000, 3))
    tracemalloc.start()
    scores = machine.scores(rows)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(rows) * len(machine.vectors) * 8 / 3
    np.testing.assert_allclose(scores[-5:], machine.scores(rows[-5:]))
