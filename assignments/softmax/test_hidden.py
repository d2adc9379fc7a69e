"""The hidden checks. A part's weights, public ones included, add up to its points."""

from functools import partial

import cases
import clues
import numpy as np
import pytest
from cases import KINDS

from assignments.shared.diagnoses import assert_explained, check_special, run_for
from grader.checks import as_vector, assert_close

TIE = 1.001e-5  # the handout's 1e-5, with slack for rounding
ABSENT = "The result is wrong when a class has no points: `y` alone does not tell you the classes."
ODD_SHAPE = "The result is wrong for some shapes, such as a single point or square data."
LARGE = "The result is wrong for large scores: look for clipping, overflow or single precision."
LOW = "The result is wrong when a row's scores are all far below 0: look for underflow or a guard."
MIXED = "The result is wrong when rows of very high and of very low scores come together."
CONFIDENT = "The result is wrong where a probability is near 0 or 1: look for a guard or clipping."
STEEP = "The result is wrong for large features, where the gradient is large: look for clipping."


@pytest.fixture
def check_softmax(student, reference):
    def check(Z):
        right = reference.softmax(Z)
        otherwise = "A row's probabilities are not in proportion to the exponentials of its scores."
        explain = partial(clues.about_probabilities, right=right)
        assert_explained(student.softmax(Z), right, otherwise, explain)

    return check


@pytest.fixture
def check_loss(student, reference):
    def check(W, X, y):
        right = reference.cross_entropy(W, X, y)
        otherwise = "The loss is not the mean of minus the log-probabilities of the true classes."
        explain = partial(clues.about_loss, right=right, n=len(y), k=W.shape[1])
        assert_explained(student.cross_entropy(W, X, y), right, otherwise, explain, atol=1e-6)

    return check


@pytest.fixture
def check_gradient(student, reference):
    def check(W, X, y):
        right = reference.cross_entropy_gradient(W, X, y)
        otherwise = "The result is not the loss's gradient: test it against finite differences."
        explain = partial(clues.about_gradient, right=right, W=W, n=len(y))
        assert_explained(student.cross_entropy_gradient(W, X, y), right, otherwise, explain)

    return check


@pytest.fixture
def check_fit(student, reference):
    def check(X, y, k, lr, steps):
        fit = partial(reference.fit_softmax, X, y, k)
        otherwise = "The weights are not those of plain full-batch gradient descent from zero."
        explain = partial(clues.about_fit, fit=fit, lr=lr, steps=steps, n=len(y))
        result = student.fit_softmax(X, y, k, lr, steps)
        assert_explained(result, fit(lr, steps), otherwise, explain)

    return check


@pytest.fixture
def check_predict(student):
    def check(W, X):
        scores, got = X @ W, as_vector(student.predict(W, X), len(X))
        tied = scores >= scores.max(axis=1, keepdims=True) - TIE
        is_right = (tied & (got[:, None] == np.arange(W.shape[1]))).any(axis=1)
        if is_right.all():
            return
        otherwise = "Some rows do not get the class with their highest score."
        explain = partial(clues.about_classes, scores=scores)
        assert_explained(got, np.where(is_right, got, scores.argmax(axis=1)), otherwise, explain)

    return check


@pytest.mark.part("softmax", weight=6)
def test_softmax(check_softmax, rng):
    """Normalises each row of tall, wide and square scores."""
    for n, k in [(5, 5), (7, 4), (3, 12), (100, 2)]:
        check_softmax(cases.spread_rows(rng, n, k))


@pytest.mark.part("softmax", weight=3)
def test_softmax_edges(check_softmax, rng):
    """Handles a single row, equal scores, and small probabilities."""
    Z, equal = cases.spread_rows(rng, 4, 3), np.array([[0, 0, 0], [1, 1, -1]]) * rng.uniform(1, 2)
    check_special(
        check_softmax,
        (Z,),
        ("The result is wrong for a single row, which should keep shape `(1, k)`.", (Z[:1],)),
        ("The result is wrong where scores are equal.", (equal,)),
        (CONFIDENT, (Z * 12,)),
    )


@pytest.mark.part("softmax", weight=3.5)
def test_softmax_large(check_softmax, rng):
    """Handles scores that are all huge, or all hugely negative."""
    Z = cases.spread_rows(rng, 5, 3)
    # Near 709 only a sum of exponentials overflows; near -742 they lose digits but are not yet 0.
    high = [(LARGE, (Z + 9990,)), (LARGE, (Z / 10 + 709.3,))]
    check_special(check_softmax, (Z,), *high, (LOW, (Z - 9990,)), (LOW, (Z - 742,)))


@pytest.mark.part("softmax", weight=3.5)
def test_softmax_mixed(check_softmax, rng):
    """Handles huge and small scores together, across rows and within a row."""
    Z = cases.spread_rows(rng, 5, 4)
    apart = "The result is wrong when the scores within one row lie far apart."
    check_special(
        check_softmax,
        (Z,),
        (MIXED, (Z + np.c_[[9000, 0, -9000, 760, -40]],)),
        (apart, (Z + np.array([9990, -9990, 9990, 0]),)),
        (apart, (Z + np.array([0, 0, -9990, -800]),)),
    )


def check_on(check, rng, special_cases, diagnosis):
    """For the loss or its gradient, at random weights."""
    special = [(diagnosis, case.weighted(rng)) for case in special_cases]
    check_special(check, cases.ordinary(rng).weighted(rng), *special)


@pytest.mark.part("cross_entropy", weight=1.6)
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_loss(check_loss, rng, kind):
    """Gives the mean loss of random weights."""
    check_loss(*KINDS[kind](rng).weighted(rng))


@pytest.mark.part("cross_entropy", weight=2)
def test_loss_absent_classes(check_loss, rng):
    """Gives the loss when some classes have no points."""
    check_on(check_loss, rng, cases.absent_classes(rng), ABSENT)


@pytest.mark.part("cross_entropy", weight=2)
def test_loss_shapes(check_loss, rng):
    """Gives the loss for square data, wide data, one point and one feature."""
    check_on(check_loss, rng, cases.odd_shapes(rng), ODD_SHAPE)


@pytest.mark.part("cross_entropy", weight=2)
def test_loss_confident(check_loss, rng):
    """Gives the loss of large scores, and of confident answers, right and wrong."""
    many = "The loss is wrong for many unlikely points together: a product may underflow."
    # Every row's top score is alike and not low, so a guard of 1e-12 passes in any logarithm.
    check_special(
        check_loss,
        cases.shifted(rng, 0),
        (LARGE, cases.shifted(rng, 95)),
        (CONFIDENT, cases.confident(rng, -12)),
        (CONFIDENT, cases.confident(rng, 40)),
        (many, cases.confident(rng, -12, copies=25)),
    )


@pytest.mark.part("cross_entropy_gradient", weight=2)
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_gradient(check_gradient, rng, kind):
    """Gives the gradient at random weights."""
    check_gradient(*KINDS[kind](rng).weighted(rng))


@pytest.mark.part("cross_entropy_gradient", weight=3)
def test_gradient_absent_classes(check_gradient, rng):
    """Gives the gradient when some classes have no points."""
    check_on(check_gradient, rng, cases.absent_classes(rng), ABSENT)


@pytest.mark.part("cross_entropy_gradient", weight=2)
def test_gradient_shapes(check_gradient, rng):
    """Gives the gradient for square data, wide data, one point and one feature."""
    check_on(check_gradient, rng, cases.odd_shapes(rng), ODD_SHAPE)


@pytest.mark.part("cross_entropy_gradient", weight=2)
def test_gradient_large(check_gradient, rng):
    """Gives the gradient for high and low scores, unlikely points and large features."""
    check_special(
        check_gradient,
        cases.shifted(rng, 0),
        (LARGE, cases.shifted(rng, 95)),
        (LOW, cases.shifted(rng, -95)),
        (MIXED, cases.shifted(rng, np.c_[[95, -95, 0, 40]])),
        (CONFIDENT, cases.confident(rng, -10)),
        (STEEP, cases.large_features(rng).weighted(rng)),
    )


@pytest.mark.part("fit_softmax", weight=1.8)
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_fit(check_fit, rng, kind):
    """Takes twelve steps of gradient descent."""
    check_fit(*KINDS[kind](rng).run(rng, steps=12))


@pytest.mark.part("fit_softmax", weight=2.5)
def test_fit_first_steps(student, check_fit, rng):
    """Takes no step, one step and two steps, in one call after another."""
    X, y, k, lr, _ = one_step = cases.ordinary(rng).run(rng, steps=1)
    diagnosis = "With `steps = 0` the weights are not all zero: check the start and the loop."
    start = run_for(0, partial(student.fit_softmax, X, y, k, lr))
    assert_close(start, np.zeros((X.shape[1], k)), diagnosis=diagnosis)
    second = "The first step is right, but not the second: every step should be alike."
    check_special(check_fit, one_step, (second, (X, y, k, lr, 2)))


@pytest.mark.part("fit_softmax", weight=2.5)
def test_fit_special_data(check_fit, rng):
    """Fits data with absent classes, unusual shapes and large features."""
    check_special(
        check_fit,
        cases.ordinary(rng).run(rng),
        *[(ABSENT, case.run(rng)) for case in cases.absent_classes(rng)],
        *[(ODD_SHAPE, case.run(rng, steps=2)) for case in cases.odd_shapes(rng)],
        (STEEP, cases.large_features(rng).run(rng)),
    )


@pytest.mark.part("fit_softmax", weight=2)
def test_fit_long(check_fit, rng):
    """Takes every step of a long run, even when the steps become tiny."""
    case = cases.converging(rng)
    check_special(
        check_fit,
        (*case, 0.4, 5),
        ("A short run is right, but a long one is not: it may stop early.", (*case, 0.4, 130)),
        ("The run is wrong for a tiny `lr`: look for an early stop or rounding.", (*case, 1e-5, 5)),
    )


@pytest.mark.part("predict", weight=4)
def test_predict(check_predict, rng):
    """Picks the most probable class on every kind of data."""
    for make in KINDS.values():
        W, X, _ = make(rng).weighted(rng)
        W[0] += 4  # negative scores have their own check
        check_predict(W, X)


@pytest.mark.part("predict", weight=3)
def test_predict_edges(check_predict, rng):
    """Handles large, negative and close scores, square data and one point."""
    Z = cases.spread_rows(rng, 6, 4)
    special = [
        (LARGE, Z + 95),
        (LOW, Z - 95),
        (MIXED, Z + np.c_[[95, -95, 0, -95, 40, -95]]),
        ("The result is wrong when the scores are close: look for rounding.", Z / 20_000),
        (ODD_SHAPE, Z[:4]),
        (ODD_SHAPE, Z[:1]),
    ]
    scored = [(diagnosis, cases.scored(rng, scores)) for diagnosis, scores in special]
    check_special(check_predict, cases.scored(rng, Z), *scored)


@pytest.mark.part("predict", weight=2)
def test_predict_ties(check_predict, rng):
    """Picks one of the most probable classes at a tie."""
    X = np.array([[1.0, 2, 0], [1, 0, 3], [1, -2, -1], [1, 1, 1], [1, 0, 0]])
    W = np.array([[-1.0, 0, 0, 0], [-1, 1, 0, 1], [-1, 0, 1, 0]]) * rng.integers(1, 4)
    diagnosis = "At a tie, the result is not one of the classes that share the top score."
    ordinary = cases.scored(rng, cases.spread_rows(rng, 6, 4))
    check_special(check_predict, ordinary, (diagnosis, (W, X)), (diagnosis, (0 * W, X)))
