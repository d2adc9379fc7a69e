import numpy as np
import pytest
import scipy.linalg
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime, linprog
from scipy.special import huber
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import mean_squared_error

from assignments.shared import regression
from reference import least_squares as ref

quick = settings(max_examples=40, derandomize=True, database=None, deadline=None)
generators = st.integers(0, 2**32).map(np.random.default_rng)
INDEPENDENT = [
    regression.noisy,
    regression.exact,
    regression.square,
    regression.badly_scaled,
    regression.nearly_collinear,
    regression.diabetes,
]
DEPENDENT = [regression.collinear, regression.one_hot, regression.wide, regression.wide_with_repeat]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def least_absolute_error(X, y):
    """By linear programming, in its dual form."""
    return -linprog(-y, A_eq=X.T, b_eq=np.zeros(X.shape[1]), bounds=(-1, 1)).fun / len(y)


@quick
@given(generators, st.floats(0.01, 10))
def test_losses_agree_with_libraries(rng, mu):
    X, y = regression.with_outliers(rng)
    w = rng.normal(size=3)
    assert ref.mse(w, X, y) == pytest.approx(mean_squared_error(y, X @ w))
    assert ref.huber_loss(w, X, y, mu) == pytest.approx(huber(mu, X @ w - y).mean() / mu + mu / 2)


@quick
@given(generators, st.floats(0.1, 10))
def test_gradients_agree_with_finite_differences(rng, mu):
    X, y = regression.with_outliers(rng)
    w = rng.normal(size=3)
    assert_allclose(ref.mse_gradient(w, X, y), approx_fprime(w, ref.mse, 1e-7, X, y), atol=1e-4)
    slopes = approx_fprime(w, ref.huber_loss, 1e-7, X, y, mu)
    assert_allclose(ref.huber_gradient(w, X, y, mu), slopes, atol=1e-5)


@pytest.mark.parametrize("kind", INDEPENDENT)
def test_both_solvers_agree_with_scikit_learn(rng, kind):
    X, y = kind(rng)
    model = LinearRegression().fit(X[:, 1:], y)
    expected = [model.intercept_, *model.coef_]
    assert_allclose(ref.least_squares(X, y), expected, rtol=1e-7)
    assert_allclose(ref.normal_equations(X, y), expected, rtol=1e-6)


@pytest.mark.parametrize("kind", DEPENDENT)
def test_without_rank_the_answer_is_the_shortest_minimiser(rng, kind):
    X, y = kind(rng)
    w = ref.least_squares(X, y)
    assert_allclose(X.T @ (X @ w - y), 0, atol=1e-10)
    assert_allclose(w @ scipy.linalg.null_space(X), 0, atol=1e-10)


@pytest.mark.parametrize("solver", [ref.normal_equations, ref.least_absolute_deviations])
@pytest.mark.parametrize("kind", DEPENDENT)
def test_solvers_that_need_independent_columns_say_so(rng, solver, kind):
    with pytest.raises(ValueError, match="linearly dependent"):
        solver(*kind(rng))


def test_the_stable_solver_keeps_digits_that_the_normal_equations_lose():
    X = np.vander(np.linspace(0, 1, 30), 10, increasing=True)
    y = X.sum(axis=1)
    assert np.abs(ref.least_squares(X, y) - 1).max() < 1e-8
    assert np.abs(ref.normal_equations(X, y) - 1).max() > 1e-6


def test_several_targets_are_fitted_one_by_one(rng):
    X, Y = rng.normal(size=(12, 4)), rng.normal(size=(12, 3))
    assert_allclose(ref.least_squares(X, Y).T, [ref.least_squares(X, y) for y in Y.T])


@pytest.mark.parametrize("kind", INDEPENDENT + DEPENDENT)
@pytest.mark.parametrize("lam", [1e-3, 40])
def test_ridge_agrees_with_scikit_learn(rng, kind, lam):
    X, y = kind(rng)
    expected = Ridge(alpha=lam, fit_intercept=False, solver="svd").fit(X, y).coef_
    assert_allclose(ref.ridge(X, y, lam), expected, rtol=1e-6, atol=1e-9)


@quick
@given(generators, st.integers(1, 5), st.integers(10, 40), st.floats(0, 0.2), st.floats(0.1, 5))
def test_absolute_error_fits_agree_with_linear_programming(rng, d, per_column, share, noise):
    n = d * per_column
    shifts = tuple(rng.uniform(-100, 100, int(share * n)))
    X, y = regression.with_outliers(rng, n, d, shifts, noise)
    least = least_absolute_error(X, y)
    assert np.abs(X @ ref.least_absolute_deviations(X, y) - y).mean() == pytest.approx(least)
    assert np.abs(X @ ref.robust_regression(X, y) - y).mean() <= 1.01 * least


@quick
@given(generators)
def test_least_absolute_deviations_copes_with_ties_and_repeats(rng):
    X = np.vstack([np.eye(3), rng.integers(-1, 2, (20, 3))])
    y = rng.integers(-1, 2, len(X))
    error = np.abs(X @ ref.least_absolute_deviations(X, y) - y).mean()
    assert error == pytest.approx(least_absolute_error(X, y))


@pytest.mark.filterwarnings("ignore:the matrix subclass")
@pytest.mark.parametrize(
    "form",
    [
        np.ndarray.tolist,
        lambda a: a.reshape(len(a), -1),
        lambda a: np.matrix(a.reshape(len(a), -1)),
    ],
    ids=["list", "column", "matrix"],
)
@pytest.mark.parametrize(
    ("name", "takes_w", "extra"),
    [
        ("mse", True, ()),
        ("mse_gradient", True, ()),
        ("least_squares", False, ()),
        ("ridge", False, (2,)),
        ("huber_loss", True, (2,)),
        ("huber_gradient", True, (2,)),
        ("robust_regression", False, ()),
    ],
)
def test_parts_accept_what_students_pass_to_their_helpers(rng, form, name, takes_w, extra):
    part = getattr(ref, name)
    arrays = [rng.normal(size=4)] * takes_w + list(regression.noisy(rng))
    got = part(*map(form, arrays), *extra)
    assert_allclose(np.ravel(got), np.ravel(part(*arrays, *extra)))


def test_a_gradient_has_the_shape_of_its_weights(rng):
    X, y = regression.noisy(rng)
    column = np.ones((4, 1))
    assert ref.mse_gradient(column, X, y).shape == (4, 1)
    assert ref.huber_gradient(column, X, y, 1).shape == (4, 1)
