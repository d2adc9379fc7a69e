"""Known mistakes in the parts that have no loop."""

import numpy as np
from numpy import ndarray as Array


def add_bias__ones_last(X: Array) -> Array:
    """The column of ones comes last: it should come first."""
    return np.hstack([X, np.ones((len(X), 1))])


def add_bias__zeros(X: Array) -> Array:
    """The new column holds zeros, not ones."""
    return np.pad(X, ((0, 0), (1, 0)))


def add_bias__row(X: Array) -> Array:
    """The ones are added as a row, not as a column."""
    return np.insert(X, 0, 1, axis=0)


def add_bias__no_axis(X: Array) -> Array:
    """The result is flattened, with a single 1 in front: an `axis` may be missing."""
    return np.insert(X, 0, 1)


def add_bias__overwrites(X: Array) -> Array:
    """The ones replace the first feature: the result needs one more column than `X`."""
    return np.c_[np.ones(len(X)), X[:, 1:]]


def add_bias__unless_present(X: Array) -> Array:
    """No column is added when the first feature happens to be all ones."""
    return X if np.all(X[:, 0] == 1) else np.insert(X, 0, 1, axis=1)


def to_signed__linear(y: Array) -> Array:
    """A label that is already -1 becomes -3: the labels may come in either form."""
    return 2 * y - 1


def to_signed__keeps_zero(y: Array) -> Array:
    """The labels come back as they were: 0 does not become -1."""
    return np.sign(y)


def to_signed__nonzero_is_positive(y: Array) -> Array:
    """A label that is already -1 becomes +1: the labels may come in either form."""
    return np.where(y == 0, -1, 1)


def to_signed__zero_is_positive(y: Array) -> Array:
    """A label of 0 becomes +1, not -1."""
    return np.where(y >= 0, 1, -1)


def to_signed__by_largest(y: Array) -> Array:
    """The largest label present becomes +1, which is wrong when every label is 0 or -1."""
    return np.where(y == y.max(), 1, -1)


def predict__scores(w: Array, X: Array) -> Array:
    """The result holds the scores themselves, not their signs."""
    return X @ w


def predict__zero_or_one(w: Array, X: Array) -> Array:
    """A negative score gives 0 or False, not -1."""
    return (X @ w > 0).astype(int)


def predict__no_bias(w: Array, X: Array) -> Array:
    """The predictions ignore the bias weight `w[0]`."""
    return np.sign(X[:, 1:] @ w[1:])


def predict__threshold_half(w: Array, X: Array) -> Array:
    """Scores are compared with 0.5, not with 0."""
    return np.where(X @ w > 0.5, 1, -1)


def predict__divides(w: Array, X: Array) -> Array:
    """A score of 0 gives NaN: look for a division by the score's size."""
    with np.errstate(invalid="ignore"):
        return X @ w / np.abs(X @ w)


def predict__elementwise(w: Array, X: Array) -> Array:
    """Each feature gets a sign of its own: the products are never summed into a score."""
    return np.sign(X * w)


def zero_one_loss__count(w: Array, X: Array, y: Array) -> float:
    """The result is the number of mistakes, not their fraction."""
    return np.sum(y * (X @ w) <= 0)


def zero_one_loss__accuracy(w: Array, X: Array, y: Array) -> float:
    """The result is the fraction of points that are right, not wrong."""
    return np.mean(np.sign(X @ w) == y)


def zero_one_loss__ties_are_right(w: Array, X: Array, y: Array) -> float:
    """A score of exactly 0 is treated as right for both classes."""
    return float(np.mean(y * (X @ w) < 0))


def zero_one_loss__half_ties(w: Array, X: Array, y: Array) -> float:
    """A score of exactly 0 counts as half a mistake: a point is either right or wrong."""
    return np.abs(np.sign(X @ w) - y).mean() / 2


def zero_one_loss__broadcast(w: Array, X: Array, y: Array) -> float:
    """Every prediction is compared with every label: a column has met a flat vector."""
    return np.mean(np.sign(X @ w[:, None]) != y)


def zero_one_loss__raw_scores(w: Array, X: Array, y: Array) -> float:
    """The labels are compared with the scores themselves, not with their signs."""
    return np.mean(X @ w != y)


def zero_one_loss__hinge(w: Array, X: Array, y: Array) -> float:
    """Mistakes are weighted by the size of their score: each should count the same."""
    return np.maximum(0, -y * (X @ w)).mean()


def zero_one_loss__floor_division(w: Array, X: Array, y: Array) -> float:
    """The fraction is rounded down to a whole number: look for `//` or `int`."""
    return int(np.count_nonzero(y * (X @ w) <= 0)) // len(y)


def perceptron_update__always(w: Array, x: Array, y: int, lr: float) -> Array:
    """The weights move even when the point is classified correctly."""
    return w + lr * y * x


def perceptron_update__no_lr(w: Array, x: Array, y: int, lr: float) -> Array:
    """The step ignores `lr`."""
    return w + y * x * (y * w @ x <= 0)


def perceptron_update__subtracts(w: Array, x: Array, y: int, lr: float) -> Array:
    """The step has the wrong sign: it is subtracted."""
    return w if y * w @ x > 0 else w - lr * y * x


def perceptron_update__no_label(w: Array, x: Array, y: int, lr: float) -> Array:
    """The step ignores the label, so it goes the wrong way for -1."""
    return w + lr * x if y * w @ x <= 0 else w


def perceptron_update__strict(w: Array, x: Array, y: int, lr: float) -> Array:
    """A point that scores exactly 0 causes no update under either label."""
    return w + lr * y * x if y * w @ x < 0 else w


def perceptron_update__error_driven(w: Array, x: Array, y: int, lr: float) -> Array:
    """The step is twice too long: a label and a wrong prediction differ by 2, not by 1."""
    return w + lr * (y - np.sign(w @ x)) * x


def perceptron_update__margin_one(w: Array, x: Array, y: int, lr: float) -> Array:
    """A correct point changes `w` if its score is small: the threshold is not 0."""
    return w + lr * y * x if y * w @ x < 1 else w


def perceptron_update__inverted(w: Array, x: Array, y: int, lr: float) -> Array:
    """The test is the wrong way round: correct points move `w` and misclassified ones do not."""
    return w + lr * y * x if y * w @ x > 0 else w


def perceptron_update__no_else(w: Array, x: Array, y: int, lr: float) -> Array | None:
    """Nothing is returned for a correct point: the result should then be `w`."""
    return w + lr * y * x if y * w @ x <= 0 else None


def _longest_row(X: Array) -> float:
    return np.linalg.norm(X, axis=1).max()


def _rho(X: Array, y: Array, w_star: Array) -> float:
    return np.min(y * (X @ w_star))


def mistake_bound__unsquared(X: Array, y: Array, w_star: Array) -> float:
    """The result is the square root of the bound."""
    return float(_longest_row(X) * np.linalg.norm(w_star) / _rho(X, y, w_star))


def mistake_bound__unit_weights(X: Array, y: Array, w_star: Array) -> float:
    """The norm of `w_star` is left out: it need not be 1."""
    return (_longest_row(X) / _rho(X, y, w_star)) ** 2


def mistake_bound__geometric_margin(X: Array, y: Array, w_star: Array) -> float:
    """The norm of `w_star` enters twice: `rho` should not be divided by it."""
    return (_longest_row(X) * (w_star @ w_star) / _rho(X, y, w_star)) ** 2


def mistake_bound__column_norms(X: Array, y: Array, w_star: Array) -> float:
    """`R` is taken over the columns of `X`, not over its rows."""
    return (_longest_row(X.T) / _rho(X, y, w_star)) ** 2 * (w_star @ w_star)


def mistake_bound__whole_norm(X: Array, y: Array, w_star: Array) -> float:
    """`R` is the norm of the whole matrix, not of its longest row."""
    return np.sum(X**2) * (w_star @ w_star) / _rho(X, y, w_star) ** 2


def mistake_bound__no_bias_in_radius(X: Array, y: Array, w_star: Array) -> float:
    """`R` leaves out the bias column, which is part of each row."""
    return (w_star @ w_star) * (_longest_row(X[:, 1:]) / _rho(X, y, w_star)) ** 2


def mistake_bound__no_labels(X: Array, y: Array, w_star: Array) -> float:
    """`rho` is the smallest score, without the labels."""
    return _longest_row(X) ** 2 * (w_star @ w_star) / np.min(X @ w_star) ** 2


def mistake_bound__largest_margin(X: Array, y: Array, w_star: Array) -> float:
    """`rho` is the largest margin, not the smallest."""
    return _longest_row(X) ** 2 * (w_star @ w_star) / np.max(y * (X @ w_star)) ** 2
