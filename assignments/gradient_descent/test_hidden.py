"""The hidden checks. Optimisers are judged on random functions, through the calls they make."""

from functools import partial

import numpy as np
import pytest
from adam_steps import certify_adam
from callbacks import Watched
from estimates import assert_differences, assert_limit
from objectives import Bowl, Ripples, Samples
from paths import DESCENT, MOMENTUM, NEWTON, assert_path
from sampling import (
    FRESH_N,
    FRESH_SIZE,
    FRESH_STEPS,
    certify_coverage,
    certify_fresh,
    certify_uniform,
    certify_varied,
    draw_batches,
)
from stochastic import certify_average, certify_sgd

from assignments.shared import regression
from assignments.shared.diagnoses import check_special, check_twice

part = pytest.mark.part
both_stochastic_parts = pytest.mark.parametrize(
    "name",
    [
        pytest.param("sgd", marks=part("sgd", weight=3)),
        pytest.param("averaged_sgd", marks=part("averaged_sgd")),
    ],
)
# Flat functions and tiny iterates expose a stop at a tolerance; steep functions expose clipping.
FLAT, TINY, STEEP = 1e-12, 1e-8, 1e7


def compare_differences(student, reference, rng, d, h, scale=1):
    f = Ripples(rng, d, scale).value
    # With binary fractions for w and h, adding h and taking it off again restores w exactly.
    w = np.round(regression.weights(rng, d) * 64) / 64
    w[0], w[-1] = 3, 0
    assert_differences(student.numerical_gradient, f, w, h, reference.numerical_gradient(f, w, h))


@part("numerical_gradient", weight=2)
@pytest.mark.parametrize(
    ("d", "h", "scale"),
    [(5, 0.5, 1), (3, 2**-17, 1), (3, 0.125, 1e-9)],
    ids=["large-h", "small-h", "small-values"],
)
def test_differences(student, reference, rng, d, h, scale):
    """Takes central differences with the given step."""
    compare_differences(student, reference, rng, d, h, scale)


@part("numerical_gradient")
def test_differences_twice(student, reference, rng):
    """Is right on large values, and when called again."""
    check_twice(rng, lambda rng: compare_differences(student, reference, rng, 3, 0.25, STEEP))


def compare_limits(student, reference, rng, n, units, mean=1.5):
    # The matrix varies only a little with the seed. That keeps its eigenvalues apart, as
    # power iteration needs, and keeps the order in which a general solver lists them.
    X = np.random.default_rng(5).normal(mean, 1, (n, len(units))) * units
    X *= rng.uniform(0.98, 1.02, X.shape)
    X[:, 0] = 1
    assert_limit(student.step_size_limit(X), reference.step_size_limit(X))


@part("step_size_limit", weight=2)
@pytest.mark.parametrize(
    ("n", "units"),
    [(23, [1, 1, -1, 0.5]), (200, [1, 0.1, 2, 3000]), (3, [1, 1, -2, 1, 0.5, 1, -1])],
    ids=["tall", "badly-scaled", "wide"],
)
def test_limit(student, reference, rng, n, units):
    """Finds the step size at which gradient descent starts to diverge."""
    compare_limits(student, reference, rng, n, units)


@part("step_size_limit")
def test_limit_twice(student, reference, rng):
    """Is right when two eigenvalues are close, and when called again."""
    check_twice(rng, lambda rng: compare_limits(student, reference, rng, 11, [1, -2, 2.4], mean=0))


def compare_descent(student, reference, bowl, lr, steps):
    grad, settings = Watched(bowl.gradient, len(bowl.start)), (lr / bowl.scale, steps)
    path = student.gradient_descent(grad.plain, bowl.start.copy(), *settings)
    expected = reference.gradient_descent(bowl.gradient, bowl.start, *settings)
    assert_path(path, expected, DESCENT, grad)


@part("gradient_descent", weight=2)
@pytest.mark.parametrize(
    ("shape", "lr", "steps"),
    [
        pytest.param({}, 0.15, 8, id="non-quadratic"),
        pytest.param({"d": 2, "bend": 0}, 0.45, 105, id="past-convergence"),
        pytest.param({"scale": FLAT, "size": TINY}, 0.2, 6, id="flat"),
        pytest.param({"scale": STEEP, "size": 100}, 0.2, 6, id="steep"),
    ],
)
def test_descent(student, reference, rng, shape, lr, steps):
    """Follows the gradient for every step."""
    compare_descent(student, reference, Bowl(rng, **shape), lr, steps)


@part("gradient_descent")
def test_descent_twice(student, reference, rng):
    """Takes a single step, and descends from a hilltop, in one call after another."""
    growing = "The path is wrong where the gradient grows: never shorten or skip a step."
    check_special(
        partial(compare_descent, student, reference),
        (Bowl(rng), 0.3, 4),
        (None, (Bowl(rng, d=12), 0.3, 1)),
        (growing, (Bowl(rng, bend=-5, size=0.01), 0.3, 4)),
    )


def compare_newton(student, reference, bowl, steps):
    grad, hess = (Watched(function, len(bowl.start)) for function in (bowl.gradient, bowl.hessian))
    path = student.newton(grad.plain, hess.plain, bowl.start.copy(), steps)
    assert_path(
        path, reference.newton(bowl.gradient, bowl.hessian, bowl.start, steps), NEWTON, grad
    )


@part("newton", weight=2)
@pytest.mark.parametrize(
    ("shape", "steps"),
    [
        pytest.param({}, 3, id="non-quadratic"),
        pytest.param({"d": 3, "bend": 0, "size": 100}, 3, id="distant-quadratic"),
        pytest.param({"d": 2}, 14, id="past-convergence"),
        pytest.param({"d": 5, "scale": 1e-5, "size": TINY}, 3, id="flat"),
    ],
)
def test_newton(student, reference, rng, shape, steps):
    """Takes a full Newton step every time."""
    compare_newton(student, reference, Bowl(rng, **shape), steps)


@part("newton")
def test_newton_twice(student, reference, rng):
    """Takes full steps at any curvature, even if they overshoot, in one call after another."""
    curvature = "The step is wrong when the Hessian is tiny or huge: look for damping or clipping."
    overshoot = "The path is wrong where a full step overshoots: never shorten or skip a step."
    check_special(
        partial(compare_newton, student, reference),
        (Bowl(rng), 2),
        (None, (Bowl(rng, d=12), 1)),
        (curvature, (Bowl(rng, scale=1e-9), 1)),
        (curvature, (Bowl(rng, scale=STEEP, size=100), 1)),
        (overshoot, (Bowl(rng, bend=60, size=8), 2)),
    )


@part("sgd", weight=2)
@pytest.mark.parametrize(
    ("shape", "batch_size", "steps"),
    [((24,), 8, 20), ((5, FLAT, TINY), 1, 12), ((20, STEEP, 100), 20, 4)],
    ids=["mini-batches", "single-samples-flat", "full-batches-steep"],
)
def test_sgd_steps(student, rng, shape, batch_size, steps):
    """Takes one step for each batch, from the current iterate."""
    certify_sgd(student.sgd, rng, Samples(rng, *shape), batch_size, steps)


@part("sgd")
def test_sgd_twice(student, rng):
    """Is right when called again."""
    check_twice(rng, lambda rng: certify_sgd(student.sgd, rng, Samples(rng, 7), 1, 3))


@both_stochastic_parts
def test_coverage(student, rng, name):
    """Draws every sample, and nothing else, one at a time in a varying order."""
    singles = draw_batches(getattr(student, name), rng, 3, 1, 50)
    certify_coverage(singles, 3)
    certify_varied(singles, 3)


@both_stochastic_parts
def test_fresh_batches(student, rng, name):
    """Draws a new random batch at each step, or shuffles each epoch anew."""
    batches = draw_batches(getattr(student, name), rng, FRESH_N, FRESH_SIZE, FRESH_STEPS)
    certify_fresh(batches)
    certify_uniform(batches, FRESH_N)


@both_stochastic_parts
def test_uniform_batches(student, rng, name):
    """Takes every step of a long run, and draws all samples equally often."""
    certify = certify_sgd if name == "sgd" else certify_average
    batches = certify(getattr(student, name), rng, Samples(rng, 16), 16, 200)
    certify_coverage(batches, 16)
    certify_uniform(batches, 16)


@part("averaged_sgd", weight=2)
@pytest.mark.parametrize(
    ("shape", "batch_size", "steps"),
    [((24,), 8, 20), ((5, FLAT, TINY), 1, 7), ((20, STEEP, 100), 20, 1)],
    ids=["mini-batches", "single-samples-flat", "one-step-steep"],
)
def test_average(student, rng, shape, batch_size, steps):
    """Returns the mean of the iterates after the start."""
    certify_average(student.averaged_sgd, rng, Samples(rng, *shape), batch_size, steps)


@part("averaged_sgd")
def test_average_twice(student, rng):
    """Is right when called again."""
    check_twice(rng, lambda rng: certify_average(student.averaged_sgd, rng, Samples(rng, 7), 1, 4))


def compare_momentum(student, reference, bowl, lr, beta, steps):
    grad, settings = Watched(bowl.gradient, len(bowl.start)), (lr / bowl.scale, beta, steps)
    path = student.momentum(grad.plain, bowl.start.copy(), *settings)
    assert_path(path, reference.momentum(bowl.gradient, bowl.start, *settings), MOMENTUM, grad)


@part("momentum", weight=2)
@pytest.mark.parametrize(
    ("shape", "lr", "beta", "steps"),
    [
        pytest.param({}, 0.4, 0.9, 12, id="non-quadratic"),
        pytest.param({"d": 2, "bend": 0}, 0.45, 0.3, 105, id="past-convergence"),
        pytest.param({"scale": FLAT, "size": TINY}, 0.3, 0.7, 6, id="flat"),
        pytest.param({"scale": STEEP, "size": 100}, 0.2, 0.0, 5, id="steep-with-beta-0"),
    ],
)
def test_momentum(student, reference, rng, shape, lr, beta, steps):
    """Follows the moving average of the gradients."""
    compare_momentum(student, reference, Bowl(rng, **shape), lr, beta, steps)


@part("momentum")
def test_momentum_twice(student, reference, rng):
    """Starts afresh when called again."""
    check_twice(rng, lambda rng: compare_momentum(student, reference, Bowl(rng, d=12), 0.3, 0.8, 3))


@part("adam", weight=2)
@pytest.mark.parametrize(
    ("shape", "settings"),
    [
        pytest.param({}, (0.1, 0.9, 0.999, 1e-8, 12), id="usual-settings"),
        pytest.param({"d": 3, "bend": 0}, (0.2, 0.6, 0.8, 0.1, 8), id="large-eps"),
        pytest.param({"d": 2}, (0.3, 0.4, 0.9, 0.05, 105), id="past-convergence"),
        pytest.param({"scale": 1e-2, "size": TINY}, (1e-9, 0.8, 0.95, 1e-20, 5), id="flat"),
        pytest.param({"scale": STEEP}, (0.15, 0.0, 0.0, 1e-3, 5), id="steep-with-betas-0"),
    ],
)
def test_adam(student, rng, shape, settings):
    """Takes Adam's step every time, with `eps` in any allowed place."""
    certify_adam(student.adam, Bowl(rng, **shape), *settings)


@part("adam")
def test_adam_twice(student, rng):
    """Starts afresh when called again, with gradients smaller than `eps`."""
    settings = 0.2, 0.7, 0.9, 0.01, 3
    check_twice(rng, lambda rng: certify_adam(student.adam, Bowl(rng, scale=1e-3), *settings))
