import numpy as np
import pytest
from sklearn.datasets import make_blobs
from sklearn.exceptions import NotFittedError

from swashplate.errors import SwashplateError
from swashplate.learn import DBNClassifier


def blobs(rows, spread=1.0):
    return make_blobs(rows, n_features=9, centers=4, cluster_std=spread, random_state=0)


@pytest.mark.parametrize("seed", range(10))
def test_thirty_rows_on_any_scale_teach_every_state(seed):
    X, y = blobs(230)
    X *= np.logspace(-4, 4, 9)
    assert DBNClassifier(random_state=seed).fit(X[:30], y[:30]).score(X[30:], y[30:]) == 1


@pytest.mark.parametrize(
    "settings", [{"hidden": [12]}, {"pretrain_epochs": 0}, {"batch_size": 7}, {"batch_size": 10**30}], ids=str
)
def test_other_shapes_learn(settings):
    X, y = blobs(200)
    model = DBNClassifier(random_state=0, **settings).fit(X, y)
    assert model.score(X, y) == 1
    assert len(model.loss_curve_) == 40
    assert model.loss_curve_[-1] < model.loss_curve_[0] / 3


def test_pretraining_alone_separates_the_states():
    X, y = blobs(400)

    def between_states(pretrain_epochs):
        model = DBNClassifier(epochs=3, pretrain_epochs=pretrain_epochs, learning_rate=1e-3, random_state=0)
        top = model.fit(X, y).activations(X)[-1]
        return np.var([top[y == state].mean(0) for state in range(4)], axis=0).mean()

    assert between_states(100) > 5 * between_states(0)


@pytest.mark.parametrize(("gain", "rate"), [(0, 0.003), (1, 1e12)], ids=["no signal", "diverged"])
def test_a_collapsed_fit_is_an_error_and_no_model(gain, rate):
    X, y = blobs(40)
    model = DBNClassifier(hidden=8, epochs=3, learning_rate=rate, random_state=0)
    with pytest.raises(SwashplateError, match="collapsed"):
        model.fit(X * gain, y)
    with pytest.raises(NotFittedError):
        model.predict(X)


def test_a_feature_that_was_constant_is_ignored():
    X, y = blobs(60)
    X[:, 0] = np.where(y == 0, 0.3, 0.1 + 0.2)
    model = DBNClassifier(hidden=20, random_state=0).fit(X, y)
    np.testing.assert_array_equal(model.scores(X + np.eye(9)[0] * 1e4), model.scores(X))


def test_one_fit_gives_the_accuracy_after_each_epoch():
    X, y = blobs(400, spread=6)
    y = y.astype(str)

    def fit(epochs, **held_out):
        model = DBNClassifier(30, epochs, pretrain_epochs=20, random_state=0)
        return model.fit(X[:200], y[:200], **held_out)

    curve = fit(12, X_val=X[200:], y_val=y[200:]).validation_scores_
    assert curve[5::3] == [fit(epochs).score(X[200:], y[200:]) for epochs in (6, 9, 12)]
    with pytest.raises(SwashplateError, match="both"):
        fit(1, X_val=X)


def test_activations_and_probabilities():
    X, y = blobs(60)
    model = DBNClassifier(hidden=(20, 7), random_state=0).fit(X, y)
    layers = model.activations(X)
    assert [layer.shape for layer in layers] == [(60, 9), (60, 20), (60, 7)]
    np.testing.assert_allclose(layers[0], (X - X.min(0)) / np.ptp(X, axis=0))
    assert -np.log(model.predict_proba(X)[np.arange(60), y]).mean() == pytest.approx(
        model.loss_curve_[-1], rel=0.1
    )
