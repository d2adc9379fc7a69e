import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import minimize
from sklearn import linear_model, metrics, preprocessing

from assignments.shared import classification as data
from assignments.shared.digits import two_digits
from reference import perceptron as ref

CHOICES = ["first", "cyclic", "random", "worst"]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@st.composite
def whole_number_data(draw):
    """Small whole numbers: arithmetic is exact, and ties are common."""
    n, d = draw(st.integers(1, 7)), draw(st.integers(1, 4))
    X = draw(arrays(int, (n, d), elements=st.integers(-3, 3)))
    return data.with_bias(X), draw(arrays(int, n, elements=st.sampled_from([-1, 1])))


def sklearn_perceptron(X, y, sweeps):
    model = linear_model.Perceptron(fit_intercept=False, shuffle=False, tol=None, max_iter=sweeps)
    return model.fit(X, y)


def test_bias_and_labels_match_sklearn(rng):
    X, y = rng.normal(size=(5, 3)), np.array([0, 1, 1, 0, 0])
    signed = preprocessing.label_binarize(y, classes=[0, 1], neg_label=-1).ravel()
    np.testing.assert_array_equal(ref.add_bias(X), preprocessing.add_dummy_feature(X))
    np.testing.assert_array_equal(ref.to_signed(y), signed)
    np.testing.assert_array_equal(ref.to_signed(signed), signed)


def test_predictions_and_loss_match_sklearn():
    X, y = two_digits()
    model = sklearn_perceptron(X, y, sweeps=3)
    loss = metrics.zero_one_loss(y, model.predict(X))
    assert loss > 0
    np.testing.assert_array_equal(ref.predict(model.coef_, X), model.predict(X))
    assert ref.zero_one_loss(model.coef_, X, y) == pytest.approx(loss)


def test_a_zero_score_is_wrong_for_both_classes():
    assert ref.zero_one_loss([0, 0], [[1, 2], [1, 3]], [1, -1]) == 1
    for y in (1, -1):
        assert ref.perceptron_update([2, -1], [1, 2], y, 0.5).tolist() == [2 + y / 2, y - 1]


def test_a_sweep_of_updates_matches_sklearn(rng):
    X, y = data.overlapping(rng)
    w = np.zeros(3)
    for x, label in zip(X, y, strict=True):
        w = ref.perceptron_update(w, x, label, 0.25)
    np.testing.assert_allclose(w, 0.25 * sklearn_perceptron(X, y, sweeps=1).coef_[0])


def test_the_cyclic_choice_ends_where_sklearn_does(rng):
    X, y = data.separable(rng, margin=0.05)
    path = ref.perceptron_by_choice(X, y, 10_000, "cyclic")
    assert len(path) > 5
    np.testing.assert_allclose(path[-1], sklearn_perceptron(X, y, sweeps=500).coef_[0])


@seeded
@given(whole_number_data(), st.integers(0, 12), st.sampled_from([*CHOICES, "plain", "decayed"]))
def test_every_step_adds_a_misclassified_point(dataset, limit, learner):
    X, y = dataset
    lr = 27720  # every t up to 12 divides it
    if learner == "decayed":
        path = ref.decayed_perceptron(X, y, lr, limit)
    elif learner == "plain":
        path = ref.perceptron(X, y, limit)
    else:
        path = ref.perceptron_by_choice(X, y, limit, learner, seed=0)
    assert not path[0].any()
    for t in range(1, len(path)):
        size = lr / t if learner == "decayed" else 1
        wrong = y * (X @ path[t - 1]) <= 0
        assert list(path[t] - path[t - 1]) in (size * y[wrong, None] * X[wrong]).tolist()
    separated = np.all(y * (X @ path[-1]) > 0)
    assert len(path) == limit + 1 or (len(path) <= limit and separated)


@seeded
@given(whole_number_data(), st.integers(0, 12))
def test_the_pocket_holds_a_best_row(dataset, limit):
    X, y = dataset
    best, path = ref.pocket(X, y, limit)
    np.testing.assert_array_equal(path, ref.perceptron(X, y, limit))
    assert best.tolist() in path.tolist()
    assert np.sum(y * (X @ best) > 0) == np.sum(y * (path @ X.T) > 0, axis=1).max()
    assert not np.shares_memory(best, path)


@pytest.mark.parametrize("margin", [0.5, 0.05])
def test_every_choice_separates_within_the_tightest_bound_at_its_own_line(rng, margin):
    X, y = data.separable(rng, features=3, margin=margin)
    margins_of_one = {"type": "ineq", "fun": lambda w: y * (X @ w) - 1}
    widest = minimize(lambda w: w @ w, np.zeros(4), constraints=margins_of_one)
    bound = ref.mistake_bound(X, y, 3 * widest.x)
    assert bound == pytest.approx(widest.fun * np.diag(X @ X.T).max(), rel=1e-4)
    paths = [ref.perceptron_by_choice(X, y, 10**6, choice, seed=1) for choice in CHOICES]
    assert all(len(path) - 1 <= bound and np.all(y * (X @ path[-1]) > 0) for path in paths)
    assert len({tuple(path[-1]) for path in paths}) > 2


def test_orthogonal_points_attain_the_bound():
    X, y = np.eye(6), np.array([1, -1, 1, 1, -1, -1])
    assert len(ref.perceptron(X, y, 100)) - 1 == pytest.approx(ref.mistake_bound(X, y, y))


@pytest.mark.parametrize(("choice", "second"), [("first", 1), ("cyclic", 1), ("worst", 2)])
def test_which_point_each_choice_takes(choice, second):
    X = np.array([[1.0, 0], [-1, 1], [-3, 1]])
    assert list(ref.perceptron_by_choice(X, [1, 1, 1], 2, choice)[2]) == list(X[0] + X[second])


def test_the_random_choice_follows_its_seed(rng):
    X, y = data.xor(rng)
    first, again, other = (ref.perceptron_by_choice(X, y, 20, "random", seed) for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_an_unknown_choice_is_refused():
    with pytest.raises(ValueError, match="first, cyclic, random, worst"):
        ref.perceptron_by_choice([[1]], [1], 1, "best")


def test_decay_settles_the_weights_at_zero_but_the_mistakes_go_on(rng):
    X, y = data.xor(rng)
    path = ref.decayed_perceptron(X, y, 1.0, 2000)
    assert len(path) == 2001
    assert np.abs(path[-100:]).max() < 0.01


@pytest.mark.parametrize("y", [1, -1])
def test_the_error_driven_update_is_the_usual_one_at_twice_the_step(rng, y):
    for w, x in rng.normal(size=(10, 2, 3)):
        usual = ref.perceptron_update(w, x, y, 0.6)
        np.testing.assert_allclose(ref.error_driven_update(w, x, y, 0.3), usual)


def test_squared_loss_is_the_zero_one_loss_on_zeros_and_ones(rng):
    predictions, y = rng.integers(0, 2, (2, 30))
    assert ref.squared_loss(predictions, y) == pytest.approx(metrics.zero_one_loss(y, predictions))
    assert ref.squared_loss([1, -1], [-1, -1]) == 2


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
@pytest.mark.parametrize("form", [list, lambda v: v[:, None], np.asmatrix])
def test_parts_accept_lists_columns_and_matrices(rng, form):
    X, y = data.separable(rng, n=8)
    w, matrix = ref.perceptron(X, y, 100)[-1], np.asmatrix(X)
    np.testing.assert_array_equal(ref.predict(form(w), matrix), y)
    np.testing.assert_array_equal(ref.pocket(X.tolist(), form(y), 100)[0], w)
    assert ref.zero_one_loss(form(-w), matrix, form(y)) == 1
    assert ref.mistake_bound(matrix, form(y), form(w)) == ref.mistake_bound(X, y, w)
    moved = ref.perceptron_update(form(w), form(X[0]), form(-y[:1]), 1.0)
    assert moved.shape == np.shape(form(w))
    np.testing.assert_array_equal(moved.ravel(), w - y[0] * X[0])
