import numpy as np
import pytest
from scipy.optimize import linprog
from sklearn.datasets import load_digits

from assignments.shared import classification as data
from assignments.shared import digits


@pytest.fixture(params=range(4))
def rng(request):
    return np.random.default_rng(request.param)


def is_separable(X, y):
    program = linprog(0 * X[0], -y[:, None] * X, -np.ones(len(y)), bounds=(None, None))
    assert program.status in (0, 2)
    return program.status == 0


@pytest.mark.parametrize(
    ("make", "separable"),
    [
        (data.separable, True),
        (data.separable_with_bias, True),
        (data.integer_grid, True),
        (data.label_noise, False),
        (data.overlapping, False),
        (data.xor, False),
        (data.contradictory, False),
    ],
)
def test_a_linear_program_agrees_on_what_is_separable(rng, make, separable):
    X, y = make(rng)
    assert np.all(X[:, 0] == 1)
    assert set(y) == {-1, 1}
    assert is_separable(X, y) == separable


def test_some_data_need_the_bias(rng):
    X, y = data.separable_with_bias(rng)
    assert not is_separable(X[:, 1:], y)


def test_classes_can_be_unbalanced(rng):
    assert np.sum(data.separable(rng, n=25, positives=3)[1] == 1) == 3


def test_tight_clusters_are_separable_and_every_class_occurs(rng):
    X, y = data.clusters(rng, 24, 2, classes=4, spread=0.69)
    for label in range(4):
        pair = (y == label) | (y == (label + 1) % 4)
        assert label in y
        assert is_separable(X[pair], np.where(y[pair] == label, 1, -1))


def test_turning_keeps_inner_products_and_whole_numbers(rng):
    real, whole = data.overlapping(rng)[0], data.integer_grid(rng)[0]
    turned_real, turned_whole = data.turned(rng, real), data.turned(rng, whole)
    assert not np.allclose(turned_real, real)
    np.testing.assert_allclose(turned_real @ turned_real.T, real @ real.T, atol=1e-12)
    np.testing.assert_array_equal(turned_whole, turned_whole.round())
    np.testing.assert_array_equal(turned_whole @ turned_whole.T, whole @ whole.T)


def test_the_digits_are_sklearns_first_25_of_each():
    source = load_digits()
    X, y = digits.ten_digits(np.random.default_rng(0), each=25)
    for digit in range(10):
        images = source.images[source.target == digit][:25]
        blocks = sum(images[:, i::2, j::2] for i in (0, 1) for j in (0, 1)) / 64
        assert sorted(X[y == digit, 1:].tolist()) == sorted(blocks.reshape(25, 16).tolist())


def test_two_digits_are_not_separable():
    X, y = digits.two_digits()
    assert X.shape == (50, 3)
    assert not is_separable(X, y)


def test_more_digits_than_there_are_is_refused():
    with pytest.raises(ValueError, match="25 images"):
        digits.ten_digits(np.random.default_rng(0), each=26)
