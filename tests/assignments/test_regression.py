"""The regression problems keep the promises that the handout and the checks rely on."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_diabetes

from assignments.shared import regression
from reference.least_squares import least_squares, mse


def drawn(kind):
    return [kind(np.random.default_rng(seed)) for seed in range(100)]


@pytest.mark.parametrize(
    ("kind", "lowest", "highest"),
    [
        (regression.noisy, 1, 10),
        (regression.exact, 1, 10),
        (regression.square, 1, 20),
        (regression.with_outliers, 1, 10),
        (regression.nearly_collinear, 100, 1000),
        (regression.badly_scaled, 1e4, 1e5),
        (regression.diabetes, 1e3, 1e5),
    ],
)
def test_independent_columns_have_a_bias_and_the_stated_condition(kind, lowest, highest):
    for X, y in drawn(kind):
        assert np.all(X[:, 0] == 1) and y.shape == (len(X),)
        assert lowest <= np.linalg.cond(X) <= highest


@pytest.mark.parametrize(
    ("kind", "rank", "fits_exactly"),
    [
        (regression.collinear, 4, False),
        (regression.one_hot, 5, False),
        (regression.constant_columns, 3, False),
        (regression.wide, 4, True),
        (regression.wide_with_repeat, 3, False),
    ],
)
def test_dependent_columns_give_one_gram_matrix_on_every_seed(kind, rank, fits_exactly):
    problems = drawn(kind)
    assert len({(X.T @ X).tobytes() for X, _ in problems}) == 1
    for X, y in problems:
        assert np.linalg.matrix_rank(X) == rank < X.shape[1]
        assert (mse(least_squares(X, y), X, y) < 1e-20) == fits_exactly


def test_a_disguise_changes_the_weights_but_not_the_residuals():
    rng = np.random.default_rng(0)
    problem = regression.with_outliers(rng)
    problems = problem, regression.disguised(rng, problem)
    fits = [least_squares(X, y) for X, y in problems]
    assert not np.allclose(*fits)
    assert_allclose(*(np.sort(X @ w - y) for w, (X, y) in zip(fits, problems, strict=True)))


def test_the_diabetes_data_are_the_published_ones():
    X, y = regression.diabetes(np.random.default_rng(0), 442)
    published = np.column_stack(load_diabetes(return_X_y=True, scaled=False))
    assert sorted(np.column_stack([X[:, 1:], y]).tolist()) == sorted(published.tolist())
