"""The checks that students can run. The hidden ones ask the same of other data."""

import numpy as np
import pytest

from grader.checks import assert_close


def five_points():
    """`W`, `X` and `y`, with three columns and four classes."""
    W = np.array([[0.2, -0.1, 0.4, -0.6], [-0.7, 0.9, -0.2, 0.5], [0.3, -0.6, -0.4, 0.8]])
    X = np.array([[1, 0.5, -1], [1, -1.5, 0.4], [1, 2, 1.2], [1, -0.3, -0.8], [1, 0.9, 1.7]])
    return W, X, np.array([1, 0, 3, 2, 3])


def handout_example():
    W = np.log([[1, 1, 1], [2, 1, 0.5]])
    return W, np.array([[1.0, 0], [1, 1], [1, -1], [1, 2]]), np.array([1, 0, 2, 0])


@pytest.mark.part("softmax", weight=4)
def test_softmax(student):
    """Turns two rows of three scores into probabilities."""
    Z = np.log([[1, 2, 5], [0.3, 0.1, 0.1]])
    assert_close(student.softmax(Z), [[0.125, 0.25, 0.625], [0.6, 0.2, 0.2]])


@pytest.mark.part("softmax", weight=2)
def test_softmax_large(student):
    """Handles a row near 1000 beside rows near 0 and -1000."""
    Z = np.log([[1, 3], [4, 1], [2, 3]]) + np.array([[1000], [0], [-1000]])
    assert_close(student.softmax(Z), [[0.25, 0.75], [0.8, 0.2], [0.4, 0.6]])


@pytest.mark.part("cross_entropy", weight=3)
def test_loss_example(student):
    """Matches the handout's example."""
    assert_close(student.cross_entropy(*handout_example()), 0.622444395)


@pytest.mark.part("cross_entropy", weight=3)
def test_loss(student):
    """Gives the loss of five points in four classes."""
    assert_close(student.cross_entropy(*five_points()), 0.641995206)


@pytest.mark.part("cross_entropy_gradient", weight=4)
def test_gradient_example(student):
    """Matches the handout's example."""
    expected = np.array([[-2, 1, 1], [-11, 4, 7]]) / 42
    assert_close(student.cross_entropy_gradient(*handout_example()), expected)


@pytest.mark.part("cross_entropy_gradient", weight=3)
def test_gradient_absent_class(student):
    """Gives the gradient when the last of four classes has no points."""
    W, X, _ = five_points()
    expected = [
        [-0.151159907, -0.158446722, 0.058158640, 0.251447990],
        [-0.017887835, -0.313748654, 0.037578341, 0.294058148],
        [-0.355102337, -0.041473927, 0.092398471, 0.304177792],
    ]
    assert_close(student.cross_entropy_gradient(W, X, np.array([1, 0, 1, 2, 0])), expected)


@pytest.mark.part("fit_softmax", weight=3)
def test_fit_example(student):
    """Takes one step, then none, on the handout's example."""
    _, X, y = handout_example()
    assert_close(student.fit_softmax(X, y, 3, 0.6, 1), [[0.1, -0.05, -0.05], [0.35, -0.1, -0.25]])
    assert_close(student.fit_softmax(X, y, 3, 0.6, 0), np.zeros((2, 3)))


@pytest.mark.part("fit_softmax", weight=3)
def test_fit(student):
    """Takes 20 steps of size 0.4 on five points."""
    _, X, y = five_points()
    expected = [
        [-0.092873761, 0.013500267, 0.075352395, 0.004021099],
        [-1.230157695, 0.550356140, -0.322284787, 1.002086342],
        [0.448734537, -0.905901664, -0.739857997, 1.197025125],
    ]
    assert_close(student.fit_softmax(X, y, 4, 0.4, 20), expected)


@pytest.mark.part("predict", weight=3)
def test_predict(student):
    """Picks the most probable of four classes for five points."""
    W, X, _ = five_points()
    assert_close(student.predict(W, X), [1, 0, 3, 2, 3])
