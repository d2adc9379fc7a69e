"""The checks that students can run. The hidden ones ask the same of other data."""

import numpy as np
import pytest
from certificates import certify_path, certify_pocket
from ties import assert_loss_with_ties, assert_signs, assert_tie_updates

from grader.checks import assert_close


def table(*rows):
    """Rows of (label, 1, features...) as `X` and `y`."""
    return np.array(rows, dtype=float)[:, 1:], np.array([row[0] for row in rows])


def separable():
    return table(
        (+1, 1, 2.1, 1.3),
        (+1, 1, 3.4, -0.6),
        (-1, 1, 0.7, 0.9),
        (+1, 1, 1.2, 2.8),
        (-1, 1, -0.9, 1.7),
        (-1, 1, 1.1, -1.4),
        (-1, 1, 0.2, 0.3),
    )


def not_separable():
    return table(
        (-1, 1, -1.3, 0.4),
        (+1, 1, 1.9, 0.7),
        (+1, 1, 0.8, -1.6),
        (-1, 1, -0.6, -1.1),
        (+1, 1, 2.3, 1.8),
        (-1, 1, 1.6, 0.5),
        (-1, 1, -2.2, 1.5),
        (+1, 1, 0.9, 1.2),
        (-1, 1, -0.4, 2.1),
    )


def handout_example():
    return table((+1, 1, 2, 1), (-1, 1, 0, 2), (-1, 1, -1, -1), (+1, 1, 1, -2))


@pytest.mark.part("add_bias", weight=1)
def test_add_bias(student):
    """Puts a column of ones before three points."""
    X = np.array([[2.5, -3.0], [0.0, 4.0], [-1.5, 7.25]])
    assert_close(student.add_bias(X), [[1, 2.5, -3], [1, 0, 4], [1, -1.5, 7.25]])


@pytest.mark.part("to_signed", weight=2)
def test_to_signed(student):
    """Converts labels in {0, 1}, and keeps labels in {-1, +1}."""
    assert_close(student.to_signed(np.array([0, 1, 1, 0, 1])), [-1, 1, 1, -1, 1])
    assert_close(student.to_signed(np.array([1, -1, -1, 1, -1])), [1, -1, -1, 1, -1])


@pytest.mark.part("predict", weight=2)
def test_predict(student):
    """Gives the signs of the scores 4, -3, 0.25, -0.5, 0 and 2."""
    X = np.array([[1, 3, 1], [1, 0, 2], [1, 1, 0.75], [1, 0.5, 0.5], [1, 1, 1], [1, 0, -3]])
    assert_signs(student.predict(np.array([-1.0, 2.0, -1.0]), X), [1, -1, 1, -1, 0, 1])


@pytest.mark.part("zero_one_loss", weight=2)
def test_zero_one_loss(student):
    """Finds two mistakes among seven points."""
    X, y = separable()
    assert_close(student.zero_one_loss(np.array([-0.6, 0.5, -0.2]), X, y), 2 / 7)


@pytest.mark.part("zero_one_loss", weight=1)
def test_zero_one_loss_at_zero(student):
    """With w = 0, counts one class or both as misclassified."""
    X, y = separable()
    result = student.zero_one_loss(np.zeros(3), X, y)
    assert_loss_with_ties(result, n=7, wrong=0, positive=3, negative=4)


@pytest.mark.part("perceptron_update", weight=2)
def test_update(student):
    """Moves for a misclassified point of either class, and stays for a correct one."""
    for x, y, expected in [
        ([1.0, 2.0, 3.0], +1, [0.8, -1.4, 1.9]),  # score -0.5
        ([1.0, -1.0, 2.0], -1, [0.2, -1.7, 0.4]),  # score 4.5
        ([1.0, 0.5, 0.75], +1, [0.5, -2.0, 1.0]),  # score 0.25
        ([1.0, 2.0, 3.0], -1, [0.5, -2.0, 1.0]),  # score -0.5
    ]:
        result = student.perceptron_update(np.array([0.5, -2.0, 1.0]), np.array(x), y, 0.3)
        assert_close(result, expected, what=f"the weights after x = {x}, y = {y}")


@pytest.mark.part("perceptron_update", weight=1)
def test_update_at_zero(student):
    """With w = 0, moves for at least one of the two labels."""
    x = [1.0, 3.0, -2.0]
    results = [student.perceptron_update(np.zeros(3), np.array(x), y, 0.5) for y in (1, -1)]
    assert_tie_updates(results, np.zeros(3), moved=[[0.5, 1.5, -1], [-0.5, -1.5, 1]])


@pytest.mark.part("perceptron", weight=2.5)
def test_perceptron_separable(student):
    """Separates seven points by legal updates, then stops."""
    certify_path(student.perceptron(*separable(), 200), *separable(), 200)


@pytest.mark.part("perceptron", weight=2.5)
def test_perceptron_not_separable(student):
    """Makes exactly 25 legal updates on non-separable data."""
    certify_path(student.perceptron(*not_separable(), 25), *not_separable(), 25)


@pytest.mark.part("perceptron", weight=1)
def test_perceptron_limits(student):
    """Keeps to limits of 0 and 1 updates on the handout's example."""
    for limit in (0, 1):
        certify_path(student.perceptron(*handout_example(), limit), *handout_example(), limit)


@pytest.mark.part("decayed_perceptron", weight=2)
def test_decayed_separable(student):
    """Separates the handout's example with steps of lr / t, then stops."""
    result = student.decayed_perceptron(*handout_example(), 0.7, 100)
    certify_path(result, *handout_example(), 100, lr=0.7)


@pytest.mark.part("decayed_perceptron", weight=2)
def test_decayed_not_separable(student):
    """Keeps to limits of 25 and 0 updates on non-separable data."""
    for limit in (25, 0):
        result = student.decayed_perceptron(*not_separable(), 1.5, limit)
        certify_path(result, *not_separable(), limit, lr=1.5)


@pytest.mark.part("pocket", weight=2)
def test_pocket_separable(student):
    """Stops on separable data, with the separating weights in its pocket."""
    certify_pocket(student.pocket(*separable(), 200), *separable(), 200)


@pytest.mark.part("pocket", weight=3)
def test_pocket_not_separable(student):
    """Keeps the best row on non-separable data, with limits of 25, 12 and 0 updates."""
    for limit in (25, 12, 0):
        certify_pocket(student.pocket(*not_separable(), limit), *not_separable(), limit)


@pytest.mark.part("mistake_bound", weight=2)
def test_mistake_bound(student):
    """Matches the handout's example."""
    assert_close(
        student.mistake_bound(*handout_example(), np.array([-1.0, 3.0, -0.2])), 30.73469388
    )
