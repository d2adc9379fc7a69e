import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.optimize import newton, rosen, rosen_der, rosen_hess
from scipy.signal import lfilter
from scipy.stats import chisquare
from sklearn.linear_model import SGDRegressor
from sklearn.neural_network._stochastic_optimizers import AdamOptimizer, SGDOptimizer

from assignments.shared import regression
from reference import gradient_descent as ref
from reference.least_squares import least_squares, mse_gradient

quick = settings(max_examples=25, derandomize=True, database=None, deadline=None)
seeds = st.integers(0, 2**32)
START = np.array([-0.5, 0.8, 0.3])


def library_path(optimiser, steps, **options):
    """The path of one of scikit-learn's optimisers on the Rosenbrock function."""
    w = START.copy()
    stepper, path = optimiser([w], **options), [START]
    for _ in range(steps):
        stepper.update_params([w], [rosen_der(w)])
        path.append(w.copy())
    return path


def test_the_error_of_central_differences_shrinks_like_h_squared():
    coarse, fine = (ref.numerical_gradient(rosen, START, h) - rosen_der(START) for h in (0.1, 0.01))
    assert_allclose(coarse[:2] / fine[:2], 100, rtol=1e-6)
    assert_allclose(ref.numerical_gradient(rosen, START, 1e-6), rosen_der(START), rtol=1e-7)


@quick
@given(seeds)
def test_descent_converges_below_the_limit_and_diverges_above_it(seed):
    X, y = regression.noisy(np.random.default_rng(seed), 30, 3)
    limit = ref.step_size_limit(X)
    below, above = (
        ref.gradient_descent(lambda w: mse_gradient(w, X, y), START, share * limit, 500)[-1]
        for share in (0.98, 1.02)
    )
    assert_allclose(below, least_squares(X, y), atol=1e-6)
    assert np.abs(above).max() > 1e4


def test_descent_on_a_quadratic_has_a_closed_form():
    curvature = np.array([1.0, 3, 7])
    expected = START * (1 - 0.2 * curvature) ** np.arange(9)[:, None]
    assert_allclose(ref.gradient_descent(lambda w: curvature * w, START, 0.2, 8), expected)


def test_newton_follows_scipy_in_one_dimension():
    visited = []
    newton(lambda x: visited.append(x) or np.sinh(x) - 2, 3.0, np.cosh)
    path = ref.newton(lambda w: np.sinh(w) - 2, lambda w: np.diag(np.cosh(w)), [3.0], 4)
    assert_allclose(path[:, 0], visited[:5])


def test_newton_finds_the_minimum_of_the_rosenbrock_function():
    assert_allclose(ref.newton(rosen_der, rosen_hess, [-1.2, 1], 8)[-1], [1, 1])


def test_sgd_and_its_average_agree_with_scikit_learn_on_the_same_samples():
    X, y = regression.noisy(np.random.default_rng(0), 20, 3)
    drawn = []

    def grad(w, idx):
        drawn.extend(idx)
        return mse_gradient(w, X[idx], y[idx]) / 2

    for part, average in ((ref.sgd, False), (ref.averaged_sgd, True)):
        drawn.clear()
        got = part(grad, np.zeros(3), 20, 1, 0.05, 50, np.random.default_rng(1))
        options = {"learning_rate": "constant", "eta0": 0.05, "average": average}
        model = SGDRegressor(penalty=None, fit_intercept=False, shuffle=False, **options)
        assert_allclose(np.atleast_2d(got)[-1], model.partial_fit(X[drawn], y[drawn]).coef_)


def test_sgd_draws_whole_batches_uniformly():
    batches = []
    ref.sgd(
        lambda w, idx: batches.append(idx) or w, START, 12, 4, 0.1, 600, np.random.default_rng(2)
    )
    assert np.shape(batches) == (600, 4)
    assert chisquare(np.bincount(np.ravel(batches), minlength=12)).pvalue > 0.01


@quick
@given(st.floats(0, 0.99))
def test_momentum_is_the_heavy_ball_with_a_smaller_step(beta):
    options = {"learning_rate_init": 1e-3 * (1 - beta), "momentum": beta, "nesterov": False}
    expected = library_path(SGDOptimizer, 20, **options)
    assert_allclose(ref.momentum(rosen_der, START, 1e-3, beta, 20), expected, atol=1e-12)


@quick
@given(st.floats(0, 0.95), st.floats(0.5, 0.999))
def test_adam_agrees_with_scikit_learn(beta1, beta2):
    options = {"learning_rate_init": 0.01, "beta_1": beta1, "beta_2": beta2, "epsilon": 1e-12}
    expected = library_path(AdamOptimizer, 15, **options)
    assert_allclose(ref.adam(rosen_der, START, 0.01, beta1, beta2, 1e-12, 15), expected, atol=1e-9)


def test_adam_adds_eps_outside_the_root_of_the_corrected_v():
    path = ref.adam(lambda w: [3.0], [0.0], 1, 0.9, 0.999, 1, 2)
    assert_allclose(path[:, 0], [0, -0.75, -1.5])


def test_adam_without_bias_correction_uses_the_plain_moving_averages():
    path = ref.adam_without_bias_correction(rosen_der, START, 0.01, 0.9, 0.99, 0.1, 12)
    g = np.array([rosen_der(w) for w in path[:-1]])
    m, v = lfilter([0.1], [1, -0.9], g, axis=0), lfilter([0.01], [1, -0.99], g**2, axis=0)
    assert_allclose(np.diff(path, axis=0), -0.01 * m / (np.sqrt(v) + 0.1))


def double(w, idx=None):
    return 2 * np.ravel(w)


RUNS = {
    "gradient_descent": lambda w0, steps: ref.gradient_descent(double, w0, 0.1, steps),
    "newton": lambda w0, steps: ref.newton(double, lambda w: 3 * np.eye(3), w0, steps),
    "sgd": lambda w0, steps: ref.sgd(double, w0, 4, 2, 0.1, steps, None),
    "momentum": lambda w0, steps: ref.momentum(double, w0, 0.1, 0.5, steps),
    "adam": lambda w0, steps: ref.adam(double, w0, 0.1, 0.5, 0.9, 1e-8, steps),
}


@pytest.mark.parametrize("name", RUNS)
def test_no_steps_give_just_the_start(name):
    assert RUNS[name](START, 0).tolist() == [START.tolist()]


@pytest.mark.filterwarnings("ignore:the matrix subclass")
@pytest.mark.parametrize("form", [list, np.vstack, np.matrix], ids=["list", "column", "matrix"])
@pytest.mark.parametrize("name", RUNS)
def test_a_path_keeps_the_shape_of_its_start_and_leaves_it_alone(name, form):
    w0 = form(START.copy())
    path = RUNS[name](w0, 3)
    assert path.shape == (4, *np.shape(w0))
    assert_allclose(path.reshape(4, 3), RUNS[name](START, 3))
    assert_allclose(np.ravel(w0), START)
