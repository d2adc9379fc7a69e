"""Right solutions that lean on NumPy, in every shape and tie rule that the handout allows."""

import numpy as np
from numpy import ndarray as Array


def add_bias__padded(X: Array) -> Array:
    return np.pad(X, ((0, 0), (1, 0)), constant_values=1)


def add_bias__matrix(X: Array) -> Array:
    return np.asmatrix(np.insert(X, 0, 1, axis=1))


def to_signed__table(y: Array) -> Array:
    return np.array([-1.0, 1.0, -1.0])[y]


def to_signed__column(labels: Array) -> Array:
    return np.sign(labels - 0.5).reshape(-1, 1)


def predict__tie_is_positive(w: Array, X: Array) -> Array:
    return np.where(X @ w >= 0, 1, -1)


def predict__row_with_tolerance(w: Array, X: Array, tolerance: float = 1e-6) -> Array:
    scores = w[None, :] @ X.T
    return np.where(np.abs(scores) <= tolerance, 0.5, np.sign(scores))


def predict__separate_bias(w: Array, X: Array) -> Array:
    return 2 * (X[:, 1:] @ w[1:] > -w[0]) - 1


def zero_one_loss__one_minus_accuracy(w: Array, X: Array, y: Array) -> float:
    return 1 - np.mean((X @ w > 0) == (y > 0))


def zero_one_loss__squared_error(w: Array, X: Array, y: Array) -> Array:
    errors = (np.where(X @ w >= -1e-9, 1, -1) - y)[:, None]
    return errors.T @ errors / (4 * len(y))


def zero_one_loss__single_precision(w: Array, X: Array, y: Array) -> np.floating:
    return np.mean(y * (X @ w) <= 1e-6, dtype=np.float32)


def perceptron_update__error_driven(w: Array, x: Array, y: int, lr: float) -> Array:
    return w + lr / 2 * (y - (1 if w @ x >= 0 else -1)) * x


def perceptron_update__masked_column(w: Array, x: Array, y: int, lr: float) -> Array:
    return (w + (y * w @ x < 1e-8) * lr * y * x)[:, None]


def perceptron__worst_first(X: Array, y: Array, max_updates: int) -> Array:
    path = np.zeros((max_updates + 1, X.shape[1]))
    for t in range(max_updates):
        margins = y * (X @ path[t])
        i = margins.argmin()
        if margins[i] > 0:
            return path[: t + 1]
        path[t + 1] = path[t] + y[i] * X[i]
    return path


def perceptron__dual(X: Array, y: Array, max_updates: int) -> Array:
    gram, counts = X @ X.T, [np.zeros(len(y))]
    for _ in range(max_updates):
        wrong = np.flatnonzero(y * (gram @ (counts[-1] * y)) <= 1e-9)
        if not wrong.size:
            break
        counts.append(counts[-1] + (np.arange(len(y)) == wrong[-1]))
    return np.array(counts) * y @ X


def perceptron__random_columns(X: Array, y: Array, max_updates: int) -> list[Array]:
    columns = [np.zeros((X.shape[1], 1))]
    while len(columns) <= max_updates:
        (wrong,) = np.nonzero(np.where(X @ columns[-1] >= 0, 1, -1).ravel() != y)
        if len(wrong) == 0:
            break
        i = np.random.choice(wrong)
        columns.append(columns[-1] + y[i] * X[[i]].T)
    return columns


def perceptron__single_precision(X: Array, y: Array, max_updates: int) -> Array:
    points = (X.T * y).T.astype(np.float32)
    path = np.zeros_like(points[:1])
    while len(path) <= max_updates and min(margins := points @ path[-1]) <= 0:
        nearest = np.where(margins <= 0, margins, -np.inf).argmax()
        path = np.vstack([path, path[-1] + points[nearest]])
    return path


def decayed_perceptron__scaled_afterwards(X: Array, y: Array, lr: float, max_updates: int) -> Array:
    rng, steps = np.random.default_rng(), [0 * X[0]]
    for t in range(1, max_updates + 1):
        wrong = y * (X @ np.sum(steps, axis=0)) <= 0
        if not wrong.any():
            break
        steps.append(rng.choice(y[wrong, None] * X[wrong]) / t)
    return lr * np.cumsum(steps, axis=0)


def decayed_perceptron__widest_tolerance(X: Array, y: Array, lr: float, limit: int) -> list[Array]:
    w = np.zeros(X.shape[1])
    history = [w.copy()]
    while len(history) <= limit and (wrong := (X @ w > 1e-6) != (y == 1)).any():
        i = np.argmax(wrong * np.abs(X).sum(axis=1))
        w += y[i] * X[i] * lr / len(history)
        history.append(w.copy())
    return history


def pocket__all_rows_at_once(X: Array, y: Array, max_updates: int) -> tuple[Array, Array]:
    path = perceptron__worst_first(X, y, max_updates)
    accuracy = np.mean((path @ X.T >= 0) == (y > 0), axis=1)
    return path[accuracy.argmax()], path


def pocket__latest_best(X: Array, y: Array, max_updates: int) -> list[object]:
    columns = perceptron__random_columns(X, y, max_updates)
    return [min(columns[::-1], key=lambda w: np.sum(y * (X @ w)[:, 0] <= 0)), columns]


def pocket__dual(X: Array, y: Array, max_updates: int) -> tuple[Array, Array]:
    path = perceptron__dual(X, y, max_updates)
    errors = np.count_nonzero(np.where(X @ path.T > 1e-6, 1, -1).T - y, axis=1)
    return path[np.random.choice(np.flatnonzero(errors == errors.min()))], path


def mistake_bound__geometric_margin(X: Array, y: Array, w_star: Array) -> float:
    gamma = np.abs(X @ (w_star / np.linalg.norm(w_star))).min()
    return np.diag(X @ X.T).max() / gamma**2


def mistake_bound__all_pairs(X: Array, y: Array, w_star: Array) -> Array:
    ratios = np.einsum("ij,ij->i", X, X)[:, None] / (X @ w_star) ** 2
    return ratios.max(keepdims=True) * np.vdot(w_star, w_star)
