"""The hidden checks: every part on random data of each kind."""

from functools import partial
from itertools import chain

import numpy as np
import pytest
from clues import band_clues, ridge_clues, scale_clues
from fits import ROUNDING, assert_best_fit, assert_robust, read_weights

from assignments.shared import regression
from assignments.shared.diagnoses import assert_explained, check_special, check_twice

part = pytest.mark.part
FORMULAS = {
    "mse": "The result is not the mean of the squared residuals: check the residual, that each "
    "one is squared before averaging, and that every sample counts once.",
    "mse_gradient": "The result is not the gradient of the mean squared error: check the residual "
    "and how it is combined with the columns of `X`.",
    "huber_loss": "The result is not the mean Huber loss: check both cases and where they meet.",
    "huber_gradient": "The result is not the gradient of the Huber loss: check the slope in both "
    "cases, also at a residual of 0 and where they meet.",
}
# In units of mu: on both sides, well inside the band, near its edge and far outside.
INSIDE = [0.1, 0.3, 0.6, 0.95, -0.2, -0.45, -0.8]
OUTSIDE = [1.05, 1.7, 3, 40, -1.1, -1.4, -2.5, -6, -9, -25]
RESIDUALS = INSIDE + OUTSIDE
TINY = (
    "The result is right for values of ordinary size, but not for tiny ones: look for rounding, or "
    "a fixed guard, threshold or tolerance."
)


def for_parts(*names, weight=1):
    marked = [pytest.param(name, marks=part(name, weight=weight)) for name in names]
    return pytest.mark.parametrize("name", marked)


def for_kinds(*kinds):
    return pytest.mark.parametrize("kind", kinds, ids=lambda kind: kind.__name__.replace("_", "-"))


def check_sizes(check, rng):
    """Many samples, then tiny targets, then the fewest samples."""
    X, y = regression.noisy(rng, 200, 3)
    pair = np.array([[1, -1.0], [1, 1.5]]), regression.weights(rng, 2) + np.array([0, 5])
    check_special(check, (X, y), (TINY, (X[:23], 1e-9 * y[:23])), (None, pair))


def compare_formula(student, reference, name, w, X, y, *mu):
    solution, right = getattr(student, name), getattr(reference, name)
    expected = right(w, X, y, *mu)
    # Where terms cancel, the rounding error follows their size and not the result's.
    size = np.max(np.abs(X) @ np.abs(w) + np.abs(y))
    atol = 1e-12 * size * (np.abs(X).max() if np.ndim(expected) else size)

    def clues(got):
        bands = band_clues(got, solution, right, w, X, y, *mu) if mu else ()
        return chain(scale_clues(got, expected, X), bands)

    value = solution(w.copy(), X.copy(), y.copy(), *mu)
    assert_explained(value, expected, FORMULAS[name], clues, atol)


def compare_squares(student, reference, name, factors, X, y):
    w = factors[: X.shape[1]] * y.std() / np.abs(X).mean(axis=0)
    w[0] += np.copysign(y.std(), np.mean(X @ w - y))  # so the mean residual is never near 0
    compare_formula(student, reference, name, w, X, y)


def squares_check(student, reference, rng, name):
    """At weights that suit the data's units, and that are the same if the data come again."""
    return partial(compare_squares, student, reference, name, regression.weights(rng, 11))


@for_parts("mse", "mse_gradient", weight=2)
@for_kinds(regression.with_outliers, regression.square, regression.wide)
def test_squares(student, reference, rng, name, kind):
    """Follows the formula at random weights."""
    squares_check(student, reference, rng, name)(*kind(rng))


@for_parts("mse", "mse_gradient", weight=2)
def test_squares_sizes(student, reference, rng, name):
    """Follows the formula for many samples, for few, and for tiny targets."""
    check_sizes(squares_check(student, reference, rng, name), rng)


@for_parts("mse", "mse_gradient")
def test_squares_at_exact_fit(student, reference, rng, name):
    """Is zero when the weights fit every sample."""
    X, y = regression.exact(rng)
    compare_formula(student, reference, name, reference.least_squares(X, y), X, y)


@for_parts("mse", "mse_gradient")
def test_squares_twice(student, reference, rng, name):
    """Is right on real data, and when called again."""
    check = squares_check(student, reference, rng, name)
    check_twice(rng, lambda rng: check(*regression.diabetes(rng)))


def certify_fit(student, reference, X, y):
    best = X @ reference.least_squares(X, y)
    assert_best_fit(student.least_squares(X.copy(), y.copy()), X, y, best)


@part("least_squares", weight=2)
@for_kinds(
    regression.noisy,
    regression.exact,
    regression.square,
    regression.badly_scaled,
    regression.nearly_collinear,
    regression.diabetes,
)
def test_fit(student, reference, rng, kind):
    """Finds the best fit when the columns are independent."""
    certify_fit(student, reference, *kind(rng))


@part("least_squares", weight=2)
def test_fit_several_targets(student, reference, rng):
    """Fits each column of a 2-D `y`."""
    X, _ = regression.noisy(rng, 20, 5)
    for k in (3, 5):
        y = X @ regression.weights(rng, 5, k) + rng.normal(size=(20, k))
        certify_fit(student, reference, X, y)


@part("least_squares")
@for_kinds(regression.collinear, regression.one_hot, regression.wide, regression.wide_with_repeat)
def test_fit_without_inverse(student, reference, rng, kind):
    """Finds a best fit when the columns are dependent, or outnumber the rows."""
    certify_fit(student, reference, *kind(rng))


@part("least_squares")
def test_fit_several_targets_without_inverse(student, reference, rng):
    """Fits each column of a 2-D `y` when columns of `X` are dependent, constant or too many."""
    for kind in (regression.collinear, regression.constant_columns, regression.wide):
        X, y = kind(rng)
        certify_fit(student, reference, X, y[:, None] + rng.normal(size=(len(y), 2)))


@part("least_squares")
def test_fit_sizes(student, reference, rng):
    """Fits many samples, few, and tiny targets, in one call after another."""
    check_sizes(partial(certify_fit, student, reference), rng)


def compare_ridge(student, reference, X, y, lam):
    expected = reference.ridge(X, y, lam)
    # The worse condition number of the two usual systems, with X.T @ X and with X @ X.T.
    condition = 1 + np.sum(X**2) / lam
    assert_explained(
        read_weights(student.ridge(X.copy(), y.copy(), lam), X),
        expected,
        "The weights do not minimise the penalised error: check that `lam` penalises each weight "
        "on its own, and that `X` and `y` are used as they are given.",
        lambda got: ridge_clues(got, expected, X, y, lam),
        atol=ROUNDING * condition * np.abs(expected).max(),
    )


@part("ridge", weight=2)
@pytest.mark.parametrize(
    ("kind", "lam"),
    [
        pytest.param(regression.noisy, 7.0, id="noisy"),
        pytest.param(regression.with_outliers, 900.0, id="strong-penalty"),
        pytest.param(regression.exact, 3e-4, id="weak-penalty"),
        pytest.param(regression.collinear, 0.3, id="collinear"),
        pytest.param(regression.wide, 1.7, id="wide"),
        pytest.param(regression.diabetes, 12.0, id="diabetes"),
    ],
)
def test_ridge(student, reference, rng, kind, lam):
    """Minimises the squared error plus the penalty."""
    compare_ridge(student, reference, *kind(rng), lam)


@part("ridge")
def test_ridge_twice(student, reference, rng):
    """Is right for a square `X`, many samples and tiny targets, in one call after another."""
    check = partial(compare_ridge, student, reference, lam=2.5)
    check_twice(rng, lambda rng: check(*regression.square(rng)))
    check_sizes(check, rng)


def huber_case(rng, mu, residuals=RESIDUALS, scale=1):
    X, _ = regression.noisy(rng, len(residuals), 3)
    w = scale * regression.weights(rng, 3)
    r = mu * rng.permutation(residuals) * rng.uniform(0.98, 1.02, len(X))
    return w, X, X @ w - r, mu


@for_parts("huber_loss", "huber_gradient", weight=2)
@pytest.mark.parametrize("mu", [2.7, 0.3, 0.04], ids=["wide-band", "narrow-band", "tiny-band"])
def test_huber(student, reference, rng, name, mu):
    """Handles residuals of both signs, inside and outside the band."""
    compare_formula(student, reference, name, *huber_case(rng, mu))


@for_parts("huber_loss", "huber_gradient")
def test_huber_at_edges(student, reference, rng, name):
    """Handles residuals of exactly 0, `mu` and `-mu`."""
    # Whole numbers and halves keep the residuals exact.
    r = np.array([0, 1.5, -1.5, 1.5, 0, 0.5, -4, 1.5, 7])
    X = np.column_stack([np.ones(len(r)), rng.integers(1, 9, (len(r), 2))])
    w = rng.integers(1, 5, 3) * np.array([1.0, -1, 1])
    diagnosis = "The result is wrong for a residual of exactly 0, `mu` or `-mu`."
    check = partial(compare_formula, student, reference, name)
    check_special(check, (w, X, X @ w - r - 0.125, 1.5), (diagnosis, (w, X, X @ w - r, 1.5)))


@for_parts("huber_loss", "huber_gradient")
def test_huber_special(student, reference, rng, name):
    """Handles tiny values, many samples, and residuals of one kind, in one call after another."""
    one_kind = "The result is wrong when the residuals are all inside the band, or all outside."
    check_special(
        partial(compare_formula, student, reference, name),
        huber_case(rng, 0.7),
        (None, huber_case(rng, 0.7)),
        (TINY, huber_case(rng, 1e-5, scale=1e-5)),
        (one_kind, huber_case(rng, 100.0, INSIDE)),
        (one_kind, huber_case(rng, 0.7, OUTSIDE)),
        (None, huber_case(rng, 0.7, np.resize(RESIDUALS, 200))),
    )


def certify_robust(student, reference, rng, variant, *shape):
    # Each problem is a fixed one in disguise, on which least squares is over 3% off.
    problem = regression.with_outliers(np.random.default_rng(variant), *shape)
    X, y = regression.disguised(rng, problem)
    least, ordinary = (
        np.abs(X @ fit(X, y) - y).mean()
        for fit in (reference.least_absolute_deviations, reference.least_squares)
    )
    assert_robust(student.robust_regression(X.copy(), y.copy()), X, y, least, ordinary)


@part("robust_regression", weight=2)
@pytest.mark.parametrize(
    ("variant", "n", "d", "shifts", "noise"),
    [
        pytest.param(0, 200, 5, (100,) * 40, 0.5, id="outliers-above"),
        pytest.param(1, 40, 3, (100, -60, 30, -10, -80, -45), 0.3, id="outliers-on-both-sides"),
        pytest.param(0, 60, 4, (1, 1.5, 2, -1, 2.5, 1, 1.5, 3, 1, 2, -1.5, 2), 0.12, id="mild"),
        pytest.param(2, 20, 2, (), 0.12, id="no-outliers"),
        pytest.param(0, 50, 5, (), 0.12, id="no-outliers-five-columns"),
        pytest.param(2, 30, 3, (), 4, id="loud-noise"),
    ],
)
def test_robust(student, reference, rng, variant, n, d, shifts, noise):
    """Comes within 2% of the least mean absolute error."""
    certify_robust(student, reference, rng, variant, n, d, shifts, noise)


@part("robust_regression")
def test_robust_twice(student, reference, rng):
    """Ignores a single outlier, and does so when called again."""
    check_twice(rng, lambda rng: certify_robust(student, reference, rng, 2, 30, 2, (-15,), 0.2))
