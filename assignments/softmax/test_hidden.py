"""The hidden checks. A part's weights, public ones included, add up to its points.

A check of a special case first tries an ordinary one, so that its diagnosis is true: the special
case is what makes the difference.
"""

from functools import partial

import cases
import clues
import numpy as np
import pytest
from cases import KINDS

from assignments.shared.classification_checks import assert_explained, blamed_on
from grader.checks import as_vector, assert_close, require

ABSENT = "The result is wrong when a class is absent from `y`: `y` does not tell you `k`."
ODD_SHAPE = "The result is wrong for some shapes, such as a single point or square data."
LARGE = "The result is wrong for large scores: look for clipping or overflow."


def check_softmax(student, reference, Z):
    right = reference.softmax(Z)
    otherwise = (
        "The probabilities of a row are not in proportion to the exponentials of its scores."
    )
    explain = partial(clues.about_probabilities, right=right)
    assert_explained(student.softmax(Z), right, otherwise, explain)


@pytest.mark.part("softmax", weight=6)
def test_softmax(student, reference, rng):
    """Normalises each row of tall, wide and square scores."""
    for n, k in [(5, 5), (7, 4), (3, 10), (6, 2)]:
        check_softmax(student, reference, cases.spread_rows(rng, n, k))


@pytest.mark.part("softmax", weight=3)
def test_softmax_edges(student, reference, rng):
    """Handles a single row, equal scores, and small probabilities."""
    check_softmax(student, reference, cases.spread_rows(rng, 4, 3))
    with blamed_on("The result is wrong for a single row, which should keep shape `(1, k)`."):
        check_softmax(student, reference, cases.spread_rows(rng, 1, 4))
    with blamed_on("The result is wrong where scores are equal."):
        check_softmax(student, reference, np.array([[0, 0, 0], [1, 1, -1]]) * rng.uniform(1, 2))
    with blamed_on("The result is wrong where a probability is tiny: look for clipping."):
        check_softmax(student, reference, cases.spread_rows(rng, 4, 3) * 12)


@pytest.mark.part("softmax", weight=3.5)
def test_softmax_large(student, reference, rng):
    """Handles scores that are all huge, or all hugely negative."""
    Z = cases.spread_rows(rng, 5, 3)
    check_softmax(student, reference, Z)
    with blamed_on("The result is wrong for huge scores: look for overflow or clipping."):
        check_softmax(student, reference, Z + 9990)
    with blamed_on("The result is wrong for hugely negative scores, which underflow."):
        check_softmax(student, reference, Z - 9990)


@pytest.mark.part("softmax", weight=3.5)
def test_softmax_mixed(student, reference, rng):
    """Handles huge and small scores together, across rows and within a row."""
    Z = cases.spread_rows(rng, 5, 4)
    check_softmax(student, reference, Z)
    with blamed_on("The result is wrong when rows of huge and of small scores come together."):
        check_softmax(student, reference, Z + np.c_[[9000, 0, -9000, 760, -40]])
    with blamed_on("The result is wrong when the scores within one row lie far apart."):
        check_softmax(student, reference, Z + np.array([9990, -9990, 9990, 0]))
        check_softmax(student, reference, Z + np.array([0, 0, -9990, -800]))


def check_loss(student, reference, W, X, y):
    right = reference.cross_entropy(W, X, y)
    otherwise = "The loss is not the mean of minus the log-probabilities of the true classes."
    explain = partial(clues.about_loss, right=right, n=len(y), k=W.shape[1])
    assert_explained(student.cross_entropy(W, X, y), right, otherwise, explain, atol=1e-6)


def check_gradient(student, reference, W, X, y):
    right = reference.cross_entropy_gradient(W, X, y)
    otherwise = "The result is not the gradient of the loss: test it against finite differences."
    explain = partial(clues.about_gradient, right=right, W=W, n=len(y))
    assert_explained(student.cross_entropy_gradient(W, X, y), right, otherwise, explain)


def check_fit(student, reference, case, lr, steps):
    right = reference.fit_softmax(*case, lr, steps)
    otherwise = "The weights are not those of plain full-batch gradient descent from zero."
    fit = partial(reference.fit_softmax, *case)
    explain = partial(clues.about_fit, fit=fit, lr=lr, steps=steps, n=len(case.y))
    assert_explained(student.fit_softmax(*case, lr, steps), right, otherwise, explain)


@pytest.fixture
def loss_on(student, reference, rng):
    return lambda case: check_loss(student, reference, case.weights(rng), case.X, case.y)


@pytest.fixture
def gradient_on(student, reference, rng):
    return lambda case: check_gradient(student, reference, case.weights(rng), case.X, case.y)


@pytest.fixture
def fit_on(student, reference, rng):
    return lambda case, steps=4: check_fit(student, reference, case, case.stable_step(rng), steps)


def check_special(check, rng, special_cases, diagnosis):
    check(cases.ordinary(rng))
    with blamed_on(diagnosis):
        for case in special_cases:
            check(case)


@pytest.mark.part("cross_entropy", weight=1.6)
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_loss(loss_on, rng, kind):
    """Gives the mean loss of random weights."""
    loss_on(KINDS[kind](rng))


@pytest.mark.part("cross_entropy", weight=2)
def test_loss_absent_classes(loss_on, rng):
    """Gives the loss when some classes have no points."""
    check_special(loss_on, rng, cases.absent_classes(rng), ABSENT)


@pytest.mark.part("cross_entropy", weight=2)
def test_loss_shapes(loss_on, rng):
    """Gives the loss for square data, wide data, one point and one feature."""
    check_special(loss_on, rng, cases.odd_shapes(rng), ODD_SHAPE)


@pytest.mark.part("cross_entropy", weight=2)
def test_loss_confident(student, reference, loss_on, rng):
    """Gives the loss of large scores, and of confident answers, right and wrong."""
    loss_on(cases.ordinary(rng))
    y = np.array([1, 0, 2, 1])
    # Every row's top score is alike, so a guard of 1e-12 passes in any of the logarithms.
    with blamed_on(LARGE):
        check_loss(student, reference, *cases.scored(rng, cases.spread_rows(rng, 4, 3) + 95), y)
    with blamed_on("The loss is wrong where a probability is near 0 or 1: check any guard."):
        for own_score in (-12.0, 40.0):
            scores = rng.uniform(-0.3, 0.3, (4, 3)) + own_score * np.eye(3)[y]
            check_loss(student, reference, *cases.scored(rng, scores), y)


@pytest.mark.part("cross_entropy_gradient", weight=2)
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_gradient(gradient_on, rng, kind):
    """Gives the gradient at random weights."""
    gradient_on(KINDS[kind](rng))


@pytest.mark.part("cross_entropy_gradient", weight=3)
def test_gradient_absent_classes(gradient_on, rng):
    """Gives the gradient when some classes have no points."""
    check_special(gradient_on, rng, cases.absent_classes(rng), ABSENT)


@pytest.mark.part("cross_entropy_gradient", weight=2)
def test_gradient_shapes(gradient_on, rng):
    """Gives the gradient for square data, wide data, one point and one feature."""
    check_special(gradient_on, rng, cases.odd_shapes(rng), ODD_SHAPE)


@pytest.mark.part("cross_entropy_gradient", weight=2)
def test_gradient_large(student, reference, gradient_on, rng):
    """Gives the gradient for large scores and for large features."""
    gradient_on(cases.ordinary(rng))
    with blamed_on(LARGE):
        W, X = cases.scored(rng, cases.spread_rows(rng, 4, 3) + 95)
        check_gradient(student, reference, W, X, np.array([1, 0, 2, 1]))
    with blamed_on("The gradient is wrong when it is large: look for clipping."):
        gradient_on(cases.large_features(rng))


@pytest.mark.part("fit_softmax", weight=1.8)
@pytest.mark.parametrize("kind", KINDS, ids=str)
def test_fit(fit_on, rng, kind):
    """Takes twelve steps of gradient descent."""
    fit_on(KINDS[kind](rng), steps=12)


@pytest.mark.part("fit_softmax", weight=2.5)
def test_fit_first_steps(student, fit_on, rng):
    """Takes no step, one step and two steps, in one call after another."""
    case = cases.ordinary(rng)
    diagnosis = "With `steps = 0` the weights are not all zero: check the start and the loop."
    zeros = np.zeros((case.X.shape[1], case.k))
    assert_close(student.fit_softmax(*case, 0.5, 0), zeros, diagnosis=diagnosis)
    fit_on(case, steps=1)
    with blamed_on("The first step is right, but not the second: every step should be alike."):
        fit_on(case, steps=2)


@pytest.mark.part("fit_softmax", weight=2.5)
def test_fit_special_data(fit_on, rng):
    """Fits data with absent classes, unusual shapes and large features."""
    check_special(fit_on, rng, cases.absent_classes(rng), ABSENT)
    with blamed_on(ODD_SHAPE):
        for case in cases.odd_shapes(rng):
            fit_on(case, steps=2)
    with blamed_on("The result is wrong when the gradient is large: look for clipping."):
        fit_on(cases.large_features(rng))


@pytest.mark.part("fit_softmax", weight=2)
def test_fit_long(student, reference, fit_on, rng):
    """Takes every step of a long run, even when the steps become tiny."""
    fit_on(case := cases.converging(rng))
    with blamed_on("Short runs are right, but a long one is not: it may stop early."):
        check_fit(student, reference, case, lr=0.4, steps=130)
        check_fit(student, reference, case, lr=1e-5, steps=5)


def check_predict(student, W, X):
    scores = X @ W
    otherwise = "Some rows do not get the class with their highest score."
    explain = partial(clues.about_classes, scores=scores)
    assert_explained(student.predict(W, X), scores.argmax(axis=1), otherwise, explain)


@pytest.mark.part("predict", weight=4)
def test_predict(student, rng):
    """Picks the most probable class on every kind of data."""
    for make in KINDS.values():
        case = make(rng)
        W = case.weights(rng)
        W[0] += 4  # negative scores have their own check
        check_predict(student, W, case.X)


@pytest.mark.part("predict", weight=3)
def test_predict_edges(student, rng):
    """Handles large, negative and close scores, square data and one point."""
    Z = cases.spread_rows(rng, 6, 4)
    check_predict(student, *cases.scored(rng, Z))
    for scores, diagnosis in [
        (Z + 95, LARGE),
        (Z - 60, "The result is wrong when all the scores of a row are negative."),
        (Z / 5000, "The result is wrong when the scores are close: look for rounding."),
        (Z[:4], ODD_SHAPE),
        (Z[:1], ODD_SHAPE),
    ]:
        with blamed_on(diagnosis):
            check_predict(student, *cases.scored(rng, scores))


@pytest.mark.part("predict", weight=2)
def test_predict_ties(student, rng):
    """Picks one of the most probable classes at a tie."""
    check_predict(student, *cases.scored(rng, cases.spread_rows(rng, 6, 4)))
    X = np.array([[1.0, 2, 0], [1, 0, 3], [1, -2, -1], [1, 1, 1], [1, 0, 0]])
    tied = np.array([[-1.0, 0, 0, 0], [-1, 1, 0, 1], [-1, 0, 1, 0]]) * rng.integers(1, 4)
    with blamed_on("At a tie, the result is not one of the classes that share the top score."):
        for W in (tied, 0 * tied):
            got = as_vector(student.predict(W, X), len(X))
            for row, scores in enumerate(X @ W):
                best = np.flatnonzero(scores == scores.max())
                require(got[row] in best, f"row {row}: expected one of {best}, got {got[row]:g}")
