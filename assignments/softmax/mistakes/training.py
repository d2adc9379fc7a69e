"""Known mistakes in the loss, its gradient and the descent."""

import numpy as np
from numpy import ndarray as Array

from reference import softmax as reference


def _own(values: Array, y: Array) -> Array:
    return values[np.arange(len(y)), y]


def _probabilities(W: Array, X: Array) -> Array:
    return reference.softmax(X @ W)


def _errors(W: Array, X: Array, y: Array) -> Array:
    return _probabilities(W, X) - np.eye(W.shape[1])[y]


def cross_entropy__sum(W: Array, X: Array, y: Array) -> float:
    """The losses of the points are summed, not averaged."""
    return len(y) * reference.cross_entropy(W, X, y)


def cross_entropy__no_minus(W: Array, X: Array, y: Array) -> float:
    """The loss has the opposite sign."""
    return -reference.cross_entropy(W, X, y)


def cross_entropy__mean_of_matrix(W: Array, X: Array, y: Array) -> float:
    """The loss is divided by the number of classes as well as of points."""
    return reference.cross_entropy(W, X, y) / W.shape[1]


def cross_entropy__base_two(W: Array, X: Array, y: Array) -> float:
    """The logarithm is to base 2: it should be the natural one."""
    return -np.log2(_own(_probabilities(W, X), y)).mean()


def cross_entropy__log_of_mean(W: Array, X: Array, y: Array) -> float:
    """The probabilities are averaged before the logarithm is taken, not after."""
    return -np.log(_own(_probabilities(W, X), y).mean())


def cross_entropy__whole_columns(W: Array, X: Array, y: Array) -> float:
    """Every point is scored on every point's label: the indexing picks whole columns."""
    return -np.log(_probabilities(W, X)[:, y]).mean()


def cross_entropy__predicted_class(W: Array, X: Array, y: Array) -> float:
    """The loss uses the most probable class, not the true one."""
    return reference.cross_entropy(W, X, reference.predict(W, X))


def cross_entropy__labels_from_one(W: Array, X: Array, y: Array) -> float:
    """The labels are shifted by one: they already start at 0."""
    return -np.log(_own(_probabilities(W, X), y - 1)).mean()


def cross_entropy__softmax_twice(W: Array, X: Array, y: Array) -> float:
    """Softmax is applied twice."""
    return -np.log(_own(reference.softmax(_probabilities(W, X)), y)).mean()


def cross_entropy__no_logarithm(W: Array, X: Array, y: Array) -> float:
    """The logarithm is missing: the probabilities themselves are averaged."""
    return -_own(_probabilities(W, X), y).mean()


def cross_entropy__raw_scores(W: Array, X: Array, y: Array) -> float:
    """The true classes' scores are used as they are, without being normalised."""
    return -_own(X @ W, y).mean()


def cross_entropy__all_classes(W: Array, X: Array, y: Array) -> float:
    """The labels are ignored: the loss averages over every class."""
    return -np.log(_probabilities(W, X)).mean()


def cross_entropy__normalised_over_points(W: Array, X: Array, y: Array) -> float:
    """The probabilities are normalised over the points, not over the classes."""
    return -np.log(_own(reference.softmax(W.T @ X.T).T, y)).mean()


def cross_entropy__binary_terms(W: Array, X: Array, y: Array) -> float:
    """The other classes add terms, as in a two-class loss: only the true class counts."""
    return -np.log(1 - np.abs(_errors(W, X, y)) + 1e-15).sum() / len(y)


def cross_entropy__large_guard(W: Array, X: Array, y: Array) -> float:
    """A guard inside the logarithm is larger than 1e-12, and shows when a probability is small."""
    return -np.log(_own(_probabilities(W, X), y) + 1e-8).mean()


def cross_entropy__log_of_product(W: Array, X: Array, y: Array) -> float:
    """The probabilities are multiplied before the logarithm is taken, so many underflow to 0."""
    return -np.log(_own(_probabilities(W, X), y).prod()) / len(y)


def cross_entropy_gradient__guarded_sum(W: Array, X: Array, y: Array) -> Array:
    """A guard is added to the sum of exponentials, and outweighs it when all scores are low."""
    odds = np.exp(X @ W)
    probabilities = odds / (odds.sum(axis=1, keepdims=True) + 1e-12)
    return X.T @ (probabilities - np.eye(W.shape[1])[y]) / len(y)


def cross_entropy_gradient__sum(W: Array, X: Array, y: Array) -> Array:
    """The gradients of the points are summed, not averaged."""
    return X.T @ _errors(W, X, y)


def cross_entropy_gradient__negated(W: Array, X: Array, y: Array) -> Array:
    """The gradient has the opposite sign."""
    return -reference.cross_entropy_gradient(W, X, y)


def cross_entropy_gradient__transposed(W: Array, X: Array, y: Array) -> Array:
    """The gradient is transposed: it should have the shape of `W`."""
    return _errors(W, X, y).T @ X / len(y)


def cross_entropy_gradient__over_columns(W: Array, X: Array, y: Array) -> Array:
    """The sum is divided by the number of columns of `X`, not of points."""
    return X.T @ _errors(W, X, y) / len(W)


def cross_entropy_gradient__no_labels(W: Array, X: Array, y: Array) -> Array:
    """The labels are left out: the gradient holds only the probabilities' term."""
    return X.T @ _probabilities(W, X) / len(y)


def cross_entropy_gradient__raw_labels(W: Array, X: Array, y: Array) -> Array:
    """The label's number is subtracted from every class, in place of a 1 from its own class."""
    return X.T @ (_probabilities(W, X) - y[:, None]) / len(y)


def cross_entropy_gradient__raw_scores(W: Array, X: Array, y: Array) -> Array:
    """The gradient uses the scores where it should use the probabilities."""
    return X.T @ (X @ W - np.eye(W.shape[1])[y]) / len(y)


def cross_entropy_gradient__hard_predictions(W: Array, X: Array, y: Array) -> Array:
    """The gradient uses the predicted class where it should use the probabilities."""
    classes = np.eye(W.shape[1])
    return X.T @ (classes[reference.predict(W, X)] - classes[y]) / len(y)


def cross_entropy_gradient__over_classes_too(W: Array, X: Array, y: Array) -> Array:
    """The gradient is divided by the number of classes as well as of points."""
    return reference.cross_entropy_gradient(W, X, y) / W.shape[1]


def cross_entropy_gradient__own_class_only(W: Array, X: Array, y: Array) -> Array:
    """Each point adds only to its own class's column: it affects every column."""
    return X.T @ np.minimum(_errors(W, X, y), 0) / len(y)


def cross_entropy_gradient__classes_from_labels(W: Array, X: Array, y: Array) -> Array:
    """The number of classes is read from `y`, which is wrong when a class has no points."""
    return X.T @ (_probabilities(W, X) - np.eye(y.max() + 1)[y]) / len(y)


def fit_softmax__one_too_few(X: Array, y: Array, k: int, lr: float, steps: int) -> Array:
    """The run takes one step too few."""
    return reference.fit_softmax(X, y, k, lr, steps - 1)


def fit_softmax__one_too_many(X: Array, y: Array, k: int, lr: float, steps: int) -> Array:
    """The run takes one step too many."""
    return reference.fit_softmax(X, y, k, lr, steps + 1)


def fit_softmax__uphill(X: Array, y: Array, k: int, lr: float, steps: int) -> Array:
    """The steps go uphill: the gradient, or its use, has the wrong sign."""
    return reference.fit_softmax(X, y, k, -lr, steps)


def fit_softmax__averaged_twice(X: Array, y: Array, k: int, lr: float, steps: int) -> Array:
    """The steps are divided by the number of points twice."""
    return reference.fit_softmax(X, y, k, lr / len(y), steps)


def fit_softmax__stale_gradient(X: Array, y: Array, k: int, lr: float, steps: int) -> Array:
    """Every step uses the gradient at zero: it is never computed again."""
    return steps * reference.fit_softmax(X, y, k, lr, 1)


def fit_softmax__from_ones(X: Array, y: Array, k: int, lr: float, steps: int) -> Array:
    """The weights start at 1, not at 0."""
    return 1 + reference.fit_softmax(X, y, k, lr, steps)


def fit_softmax__ignores_k(X: Array, y: Array, k: int, lr: float, steps: int) -> Array:
    """The number of classes is read from `y`, not from `k`: a class may have no points."""
    return reference.fit_softmax(X, y, y.max() + 1, lr, steps)


def fit_softmax__stops_early(X: Array, y: Array, k: int, lr: float, steps: int) -> Array:
    """The run stops once the gradient is small: it must take every step."""
    W = np.zeros((X.shape[1], k))
    for _ in range(steps):
        gradient = reference.cross_entropy_gradient(W, X, y)
        if np.linalg.norm(gradient) < 1e-4:
            break
        W -= lr * gradient
    return W


def fit_softmax__point_by_point(X: Array, y: Array, k: int, lr: float, steps: int) -> Array:
    """The weights move after each point: a step should use the gradient over all of them."""
    W = np.zeros((X.shape[1], k))
    for i in list(range(len(y))) * steps:
        W -= lr * np.outer(X[i], _errors(W, X[[i]], y[[i]]))
    return W
