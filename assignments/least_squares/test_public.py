"""The checks that students can run. The hidden ones ask the same of other data."""

import numpy as np
import pytest
from fits import assert_best_fit, assert_robust

from grader.checks import assert_close

part = pytest.mark.part


def samples():
    """`X` and `y`. At `weights()`, the residuals lie between -9 and 5.1."""
    table = np.array(
        [
            [1, 0.5, -1.2, 2.9],
            [1, 2.1, 0.4, 3.1],
            [1, -1.3, 0.9, -2.4],
            [1, 0.8, 2.2, -0.3],
            [1, -0.4, -0.7, 1.3],
            [1, 1.7, -1.9, 6.2],
            [1, 3.0, 1.1, 4.4],
        ]
    )
    return table[:, :3].copy(), table[:, 3].copy()


def weights():
    return np.array([0.7, -0.6, 1.3])


BEST_FIT = [3.13890546, 3.68203705, -2.27392401, -0.57607786, 1.10966855, 5.88559575, 4.23379506]


@part("mse", weight=4)
def test_mse(student):
    """Gives the mean squared error of seven samples."""
    assert_close(student.mse(weights(), *samples()), 23.181142857)


@part("mse_gradient", weight=4)
def test_mse_gradient(student):
    """Gives the gradient for seven samples."""
    expected = [-3.742857143, -11.277142857, 8.311428571]
    assert_close(student.mse_gradient(weights(), *samples()), expected)


@part("least_squares", weight=5)
def test_fit(student):
    """Finds the best fit to seven samples."""
    assert_best_fit(student.least_squares(*samples()), *samples(), BEST_FIT)


@part("least_squares", weight=2)
def test_fit_two_targets(student):
    """Fits two targets at once."""
    X, y = samples()
    y = np.column_stack([y, [1, 0, 2, -1, 4, 3, -2]])
    second = [2.69647731, -0.31109517, 2.10316259, -1.02851551, 2.96065548, 2.37822978, -1.79891449]
    best = np.column_stack([BEST_FIT, second])
    assert_best_fit(student.least_squares(X.copy(), y.copy()), X, y, best)


@part("least_squares")
def test_fit_repeated_column(student):
    """Finds a best fit when one column repeats another."""
    X, y = np.array([[1.0, 0, 0], [1, 1, 1], [1, 2, 2], [1, 5, 5]]), np.array([2.0, 0, 5, 9])
    best = np.array([10, 33, 56, 125]) / 14
    assert_best_fit(student.least_squares(X.copy(), y.copy()), X, y, best)


@part("ridge", weight=4)
def test_ridge(student):
    """Gives the ridge fit to seven samples."""
    assert_close(student.ridge(*samples(), 0.3), [0.85293571, 1.552040072, -1.199358931])


@part("ridge", weight=2)
def test_ridge_wide(student):
    """Gives the ridge fit to two samples with three columns."""
    X, y = samples()
    assert_close(student.ridge(X[:2], y[:2], 5.0), [0.571846168, 0.677425576, -0.29471291])


@part("huber_loss", weight=2)
@pytest.mark.parametrize(
    ("mu", "expected"), [(3.5, 4.384426531), (0.5, 4.28)], ids=["mixed", "all-outside"]
)
def test_huber_loss(student, mu, expected):
    """Gives the Huber loss of seven samples."""
    assert_close(student.huber_loss(weights(), *samples(), mu), expected)


@part("huber_gradient", weight=2)
@pytest.mark.parametrize(
    ("mu", "expected"),
    [
        pytest.param(3.5, [-0.327755102, -1.066612245, 0.702816327], id="mixed"),
        pytest.param(9.0, [-0.207936508, -0.626507937, 0.461746032], id="all-inside"),
    ],
)
def test_huber_gradient(student, mu, expected):
    """Gives the Huber gradient for seven samples."""
    assert_close(student.huber_gradient(weights(), *samples(), mu), expected)


def line(shifts):
    """Twenty samples near a line, with a few targets shifted."""
    x = np.linspace(-2, 2, 20)
    noise = [3, -8, 1, 27, -4, -6, 2, -12, 0, 5, -3, 31, -9, -2, 4, -7, 22, -5, -1, -10]
    y = 0.5 - 1.5 * x + np.array(noise) / 100
    y[list(shifts)] += list(shifts.values())
    return np.column_stack([np.ones(20), x]), y


@part("robust_regression", weight=3)
@pytest.mark.parametrize(
    ("shifts", "least", "ordinary"),
    [
        pytest.param({2: 30, 9: -12, 18: 8}, 2.57111765, 3.70915263, id="three-outliers"),
        pytest.param({}, 0.0778181818, 0.0833315789, id="no-outliers"),
    ],
)
def test_robust(student, shifts, least, ordinary):
    """Comes within 2% of the least mean absolute error on a line."""
    assert_robust(student.robust_regression(*line(shifts)), *line(shifts), least, ordinary)
