import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.svm import SVC

from swashplate.learn.smo import count_errors, lay_out


def both_counts(train, train_labels, test, test_labels, masks, C=1.0, gamma=None):
    ours = count_errors(lay_out(train, train_labels, test, test_labels), masks, C, gamma)
    machine = SVC(C=C, gamma=gamma or "auto")
    libsvm = [
        (machine.fit(train[:, m], train_labels).predict(test[:, m]) != test_labels).sum() for m in masks
    ]
    return ours, np.array(libsvm)


@pytest.mark.parametrize(
    ("classes", "rows", "C", "gamma"),
    [
        (2, 150, 1, None),
        (6, 300, 1, None),
        (10, 97, 1, None),
        (3, 120, 100, 0.05),
        (3, 120, 0.05, 2),
        (2, 1100, 1, None),
    ],
)
def test_error_counts_are_libsvms(classes, rows, C, gamma):
    X, y = make_classification(
        rows + 200, 13, n_informative=8, n_classes=classes, n_clusters_per_class=1, random_state=rows
    )
    X /= X.std(0)
    masks = np.random.default_rng(0).random((13, 13)).argsort(1) <= np.arange(13)[:, None]
    ours, libsvm = both_counts(X[:rows], y[:rows], X[rows:], y[rows:], masks, C, gamma)
    # Both solvers stop within a tolerance, so a row that lies on a boundary may fall either way.
    assert np.abs(ours - libsvm).max() <= 1
    assert (ours != libsvm).sum() <= 1


def test_repeated_rows_and_constant_features():
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(3, size=200), np.zeros(200)])
    y = np.where(rng.random(200) < 0.7, X[:, 0], 0)
    masks = np.array([[True, False], [False, True], [True, True]])
    np.testing.assert_array_equal(*both_counts(X[:100], y[:100], X[100:], y[100:], masks))


def test_a_class_that_training_lacks_is_always_wrong_and_a_far_row_harms_no_other():
    train, test = np.array([[-1.0], [-1.1], [1], [1.1], [1.2]]), np.array([[-1.0], [1], [1], [1e30]])
    labels = np.array([0, 0, 2, 2, 2]), np.array([0, 1, 2, 2])
    assert both_counts(train, labels[0], test, labels[1], np.array([[True]])) == (1, 1)


def test_one_training_class_is_always_predicted():
    fold = lay_out(np.eye(2), np.array([1, 1]), np.eye(2), np.array([0, 1]))
    assert count_errors(fold, np.array([[True, True]]), 1.0, None) == 1
