"""The checks that students can run. The hidden ones ask the same of other functions."""

import numpy as np
import pytest
from callbacks import Watched
from estimates import assert_differences, assert_limit
from paths import ADAM, DESCENT, MOMENTUM, NEWTON, assert_path
from sampling import FRESH_N, FRESH_SIZE, FRESH_STEPS, certify_fresh, draw_batches, read_batches

from assignments.shared.diagnoses import run_for
from grader.checks import assert_close

part = pytest.mark.part
DESCENT_PATH = [[4, -3], [3.6, -2.5], [3.23, -2.16], [2.9, -1.919], [2.6119, -1.7414]]


def start():
    return np.array([4.0, -3.0])


def valley(w, idx=None):
    """The gradient of the handout's example. All samples are alike, so the batch has no effect."""
    return np.array([2 * w[0] + w[1] - 1, w[0] + 4 * w[1] + 3])


@part("numerical_gradient", weight=3)
def test_differences_example(student):
    """Gives the handout's differences for a cubic."""
    w = np.array([2.0, -1.0])
    assert_differences(
        student.numerical_gradient, lambda w: w[0] ** 3 + w[0] * w[1], w, 0.5, [11.25, 2]
    )


@part("step_size_limit", weight=3)
def test_limit_example(student):
    """Gives the handout's limit for five samples."""
    X = np.array([[1.0, 2], [1, 0], [1, -1], [1, 3], [1, 1]])
    assert_limit(student.step_size_limit(X), 0.2928932188)


@part("gradient_descent", weight=3)
def test_descent_example(student):
    """Takes four steps down the handout's valley."""
    grad = Watched(valley, 2)
    assert_path(student.gradient_descent(grad.plain, start(), 0.1, 4), DESCENT_PATH, DESCENT, grad)


@part("newton", weight=3)
def test_newton_example(student):
    """Takes three steps on a function that is not quadratic."""
    grad = Watched(lambda w: valley(w) + w**3, 2)
    hess = Watched(lambda w: np.array([[2.0, 1], [1, 4]]) + np.diag(3 * w**2), 2)
    expected = [
        [4, -3],
        [2.61846352, -1.92317624],
        [1.69078133, -1.25312347],
        [1.09575945, -0.92198444],
    ]
    assert_path(student.newton(grad.plain, hess.plain, start(), 3), expected, NEWTON, grad)


@part("sgd", weight=3)
def test_sgd_example(student, rng):
    """Follows gradient descent's path when all samples are alike."""
    grad = Watched(valley, 2)
    path = student.sgd(grad.batched, start(), 6, 3, 0.1, 4, rng)
    read_batches(grad, 3, 4)
    assert_path(path, DESCENT_PATH, DESCENT, grad)


@part("sgd", weight=3)
def test_sgd_batches(student, rng):
    """Uses new random batches over five epochs."""
    certify_fresh(draw_batches(student.sgd, rng, FRESH_N, FRESH_SIZE, FRESH_STEPS))


@part("averaged_sgd", weight=4)
def test_average_example(student, rng):
    """Averages four iterates when all samples are alike."""
    grad = Watched(valley, 2)
    mean = student.averaged_sgd(grad.batched, start(), 6, 3, 0.1, 4, rng)
    read_batches(grad, 3, 4)
    assert_close(mean, [3.085475, -2.0801])


@part("momentum", weight=3)
def test_momentum_example(student):
    """Takes four steps down the handout's valley."""
    grad = Watched(valley, 2)
    expected = [[4, -3], [3.6, -2.5], [2.91, -1.76], [2.052, -1.055], [1.1607, -0.5742]]
    assert_path(student.momentum(grad.plain, start(), 0.5, 0.8, 4), expected, MOMENTUM, grad)


@part("adam", weight=4)
def test_adam_example(student):
    """Takes two steps down the handout's valley, with `eps` in any allowed place."""
    grad = Watched(valley, 2)
    legal = [
        [[4, -3], [3.51219512, -2.50980392], [3.02803337, -2.0333449]],
        [[4, -3], [3.50155521, -2.50099701], [3.0063615, -2.01513928]],
        [[4, -3], [3.53663242, -2.52974174], [3.06787129, -2.06600071]],
        [[4, -3], [3.51492875, -2.50970966], [3.02684135, -2.02902289]],
    ]
    assert_path(student.adam(grad.plain, start(), 0.5, 0.8, 0.9, 0.1, 2), legal, ADAM, grad)


@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=part(name))
        for name in ("gradient_descent", "newton", "sgd", "momentum", "adam")
    ],
)
def test_no_steps(student, rng, name):
    """Returns just the start when `steps` is 0."""
    grad = Watched(valley, 2)
    before_steps = {
        "gradient_descent": (grad.plain, start(), 0.1),
        "newton": (grad.plain, lambda w: np.array([[2.0, 1], [1, 4]]), start()),
        "sgd": (grad.batched, start(), 6, 1, 0.1),
        "momentum": (grad.plain, start(), 0.5, 0.8),
        "adam": (grad.plain, start(), 0.5, 0.8, 0.9, 0.1),
    }[name]
    after_steps = (rng,) if name == "sgd" else ()
    path = run_for(0, lambda steps: getattr(student, name)(*before_steps, steps, *after_steps))
    assert_path(path, [start()], DESCENT, grad)
