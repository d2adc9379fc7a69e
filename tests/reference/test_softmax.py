import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import differentiate, special
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss

from assignments.shared.classification import clusters
from assignments.shared.digits import ten_digits
from reference import softmax as ref


@pytest.fixture
def problem():
    """Weights for five classes, of which the last has no points."""
    rng = np.random.default_rng(3)
    return rng.normal(size=(3, 5)) / 2, *clusters(rng, 15, 2, classes=4, spread=1.5)


def sklearn_loss(W, X, y):
    return log_loss(y, special.softmax(X @ W, axis=1), labels=range(W.shape[1]))


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(arrays(float, array_shapes(min_dims=2, max_dims=2), elements=st.floats(-1e4, 1e4)))
def test_softmax_matches_scipy_at_any_size(Z):
    np.testing.assert_allclose(ref.softmax(Z), special.softmax(Z, axis=1), atol=1e-14)


def test_the_loss_matches_sklearn(problem):
    assert ref.cross_entropy(*problem) == pytest.approx(sklearn_loss(*problem))


def test_the_loss_is_finite_where_the_probability_underflows():
    assert ref.cross_entropy([[0, 5000]], [[1]], [0]) == 5000


def test_the_gradient_matches_finite_differences(problem):
    W, X, y = problem

    def loss(flat):
        scores = X @ flat.reshape(W.shape)
        return np.mean(special.logsumexp(scores, axis=1) - scores[range(len(y)), y])

    numerical = differentiate.jacobian(lambda w: np.apply_along_axis(loss, 0, w), W.ravel()).df
    np.testing.assert_allclose(ref.cross_entropy_gradient(*problem).ravel(), numerical, atol=1e-8)


def test_descent_reaches_the_minimum_that_sklearn_finds():
    X, y = clusters(np.random.default_rng(1), 60, 2, classes=3, spread=2.5)
    model = LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-10, max_iter=1000).fit(X, y)
    W = ref.fit_softmax(X, y, 3, 0.5, 1500)
    np.testing.assert_allclose(ref.softmax(X @ W), model.predict_proba(X), atol=1e-5)
    np.testing.assert_array_equal(ref.predict(W, X), model.predict(X))


def test_the_first_steps_by_hand():
    X, y = [[1, 2], [1, -2]], [0, 1]
    assert ref.fit_softmax(X, y, 2, 0.5, 0).tolist() == [[0, 0], [0, 0]]
    np.testing.assert_allclose(ref.fit_softmax(X, y, 2, 0.5, 1), [[0, 0], [0.5, -0.5]], atol=1e-15)


def test_it_learns_to_read_unseen_digits():
    X, y = ten_digits(np.random.default_rng(0), each=25)
    W = ref.fit_softmax(X[:180], y[:180], 10, 1.0, 300)
    assert np.mean(ref.predict(W, X[180:]) == y[180:]) > 0.8


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("form", [np.ndarray.tolist, np.asmatrix])
def test_parts_accept_lists_columns_and_matrices(problem, form):
    W, X, y = problem
    for part, given_arrays, numbers in [
        (ref.softmax, [W], []),
        (ref.cross_entropy, [W, X, y[:, None]], []),
        (ref.cross_entropy_gradient, [W, X, y], []),
        (ref.fit_softmax, [X, y[:, None]], [5, 0.1, 3]),
        (ref.predict, [W, X], []),
    ]:
        plain = part(*map(np.squeeze, given_arrays), *numbers)
        np.testing.assert_array_equal(part(*map(form, given_arrays), *numbers), plain)


def test_one_row_of_scores_may_be_flat():
    np.testing.assert_allclose(ref.softmax(np.log([1, 3])), [0.25, 0.75])
