"""The perceptron: the assignment's nine parts, then the lecture's variations.

`X` is `(n, d)`, one sample a row, and holds its bias column. Labels are -1 and +1. The margin
of a point is `y * (w @ x)`, and the point is misclassified when its margin is 0 or less.
A path holds every iterate, the start included, so `k` updates give `k + 1` rows.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike


def add_bias(X: ArrayLike) -> np.ndarray:
    """Put a column of ones before `X`, so that `w[0]` acts as the bias."""
    X = np.asarray(X, dtype=float)
    return np.column_stack([np.ones(len(X)), X])


def to_signed(y: ArrayLike) -> np.ndarray:
    """Labels in {0, 1} or {-1, +1} as {-1, +1}."""
    return np.where(np.asarray(y) > 0, 1, -1)


def predict(w: ArrayLike, X: ArrayLike) -> np.ndarray:
    """The sign of each score: 0 on the boundary, which matches neither label."""
    return np.sign(np.asarray(X) @ _vector(w))


def zero_one_loss(w: ArrayLike, X: ArrayLike, y: ArrayLike) -> float:
    """The fraction of points that are misclassified."""
    wrong = predict(w, X) != _vector(y)
    return float(np.count_nonzero(wrong) / wrong.size)


def perceptron_update(w: ArrayLike, x: ArrayLike, y: ArrayLike, lr: float) -> np.ndarray:
    """Move `w` by `lr * y * x` if the point is misclassified. The result is shaped like `w`."""
    w = np.array(w, dtype=float)
    signed_point = _vector(y) * _vector(x)
    if _vector(w) @ signed_point <= 0:
        return w + lr * signed_point.reshape(w.shape)
    return w


def perceptron(X: ArrayLike, y: ArrayLike, max_updates: int) -> np.ndarray:
    """The path from zero that adds one misclassified `y[i] * X[i]` at a time.

    On separable data it ends within `mistake_bound` updates. On other data only
    `max_updates` ends it.
    """
    return _learn(X, y, max_updates, step_size=lambda t: 1.0, choose=_first)


def decayed_perceptron(X: ArrayLike, y: ArrayLike, lr: float, max_updates: int) -> np.ndarray:
    """The perceptron's path when update `t = 1, 2, ...` has step size `lr / t`.

    The lecture says that this step makes the perceptron converge. That is a slip: on
    non-separable data only the weights settle, typically at 0, and the mistakes never stop.
    """
    return _learn(X, y, max_updates, step_size=lambda t: lr / t, choose=_first)


def pocket(X: ArrayLike, y: ArrayLike, max_updates: int) -> tuple[np.ndarray, np.ndarray]:
    """The perceptron's best iterate by 0-1 loss, and its whole path.

    The pocket only watches: every update is made, whether or not it helps.
    """
    path = perceptron(X, y, max_updates)
    return min(path, key=lambda w: zero_one_loss(w, X, y)).copy(), path


def mistake_bound(X: ArrayLike, y: ArrayLike, w_star: ArrayLike) -> float:
    """The most updates that the perceptron can make on data that `w_star` separates.

    After `k` updates `w @ w_star >= k * rho` while `norm(w)**2 <= k * R**2`.
    The Cauchy-Schwarz inequality turns the two into a bound on `k`.
    """
    X, y, w_star = np.asarray(X), _vector(y), _vector(w_star)
    R = np.linalg.norm(X, axis=1).max()
    rho = np.min(y * (X @ w_star))
    return float(R**2 * np.linalg.norm(w_star) ** 2 / rho**2)


def _learn(
    X: ArrayLike,
    y: ArrayLike,
    max_updates: int,
    step_size: Callable[[int], float],
    choose: Callable[[np.ndarray], int],
) -> np.ndarray:
    """The loop of every learner here. `choose` picks a misclassified point from the margins."""
    signed_points = _vector(y)[:, None] * np.asarray(X)
    w = np.zeros(signed_points.shape[1])
    path = [w]
    for t in range(1, max_updates + 1):
        margins = signed_points @ w
        if margins.min() > 0:
            break
        w = w + step_size(t) * signed_points[choose(margins)]
        path.append(w)
    return np.array(path)


def _first(margins: np.ndarray) -> int:
    return int((margins <= 0).argmax())


def _vector(values: ArrayLike) -> np.ndarray:
    """A list, a column or a row as a flat array."""
    return np.asarray(values, dtype=float).ravel()


# Beyond the assignment.


def perceptron_by_choice(
    X: ArrayLike,
    y: ArrayLike,
    max_updates: int,
    choice: Literal["first", "cyclic", "random", "worst"],
    seed: int | np.random.Generator | None = None,
) -> np.ndarray:
    """The perceptron's path under one way of choosing among the misclassified points.

    `first` takes the lowest index, `cyclic` the next one after the last update, `random` any
    with equal chance, and `worst` the lowest margin. All four separate separable data, and
    they usually end at different lines.
    """
    rng = np.random.default_rng(seed)
    previous = -1

    def cyclic(margins: np.ndarray) -> int:
        nonlocal previous
        start = previous + 1
        previous = (start + _first(np.roll(margins, -start))) % len(margins)
        return previous

    choosers: dict[str, Callable[[np.ndarray], int]] = {
        "first": _first,
        "cyclic": cyclic,
        "random": lambda margins: int(rng.choice(np.flatnonzero(margins <= 0))),
        "worst": lambda margins: int(margins.argmin()),
    }
    if choice not in choosers:
        raise ValueError(f"choice must be one of {', '.join(choosers)}, not {choice!r}")
    return _learn(X, y, max_updates, step_size=lambda t: 1.0, choose=choosers[choice])


def error_driven_update(w: ArrayLike, x: ArrayLike, y: float, lr: float) -> np.ndarray:
    """The update `w + lr * (y - prediction) * x`, which needs no test for a mistake.

    `y - prediction` is 0 for a right point and `2 * y` for a wrong one, so this is
    `perceptron_update` at twice the step. A score of 0 predicts +1 here.
    """
    w, x = _vector(w), _vector(x)
    prediction = 1 if w @ x >= 0 else -1
    return w + lr * (y - prediction) * x


def squared_loss(predictions: ArrayLike, y: ArrayLike) -> float:
    """The mean of `(prediction - y)**2`.

    With labels and predictions in {0, 1} each mistake costs 1, so this equals the 0-1 loss.
    In {-1, +1} each costs 4.
    """
    return float(np.mean((_vector(predictions) - _vector(y)) ** 2))
