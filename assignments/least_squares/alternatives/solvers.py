"""Other right ways to solve least squares and ridge."""

from typing import Any

import numpy as np

Array = np.ndarray


def least_squares__pseudo_inverse(X: Array, y: Array) -> Any:
    return np.linalg.pinv(X) @ y


def least_squares__pseudo_inverse_of_gram(X: Array, y: Array) -> Any:
    return np.linalg.pinv(X.T @ X) @ X.T @ y


def least_squares__textbook_if_full_rank(X: Array, y: Array) -> Any:
    if np.linalg.matrix_rank(X) == X.shape[1]:
        return np.linalg.inv(X.T @ X) @ X.T @ y
    return np.linalg.pinv(X) @ y


def least_squares__columns_from_normal_equations(X: Array, y: Array) -> Any:
    return np.linalg.lstsq(X.T @ X, X.T @ y.reshape(len(y), -1), rcond=None)[0]


def least_squares__eigenvectors(X: Array, y: Array) -> Any:
    values, vectors = np.linalg.eigh(X.T @ X)
    kept = values > 1e-13 * values.max()
    return (vectors[:, kept] / values[kept] @ vectors[:, kept].T @ X.T @ y).tolist()


def least_squares__drops_dependent_columns(X: Array, y: Array) -> Any:
    kept: list[int] = []
    for j in range(X.shape[1]):
        if np.linalg.matrix_rank(X[:, [*kept, j]]) > len(kept):
            kept.append(j)
    Q, R = np.linalg.qr(X[:, kept])
    w = np.zeros((X.shape[1], *y.shape[1:]))
    w[kept] = np.linalg.solve(R, Q.T @ y)
    return w


def least_squares__far_from_shortest(X: Array, y: Array) -> Any:
    inverse = np.linalg.pinv(X)
    anywhere = np.random.normal(0, 50, (X.shape[1], *y.shape[1:]))
    w = anywhere + inverse @ (y - X @ anywhere)
    return w + inverse @ (y - X @ w)


def least_squares__vanishing_penalty(X: Array, y: Array) -> Any:
    d = X.shape[1]
    Q, R = np.linalg.qr(np.vstack([X, 1e-5 * np.eye(d)]))
    return np.linalg.solve(R, Q[: len(X)].T @ y)


def ridge__inverse(X: Array, y: Array, lam: float) -> Any:
    return np.linalg.inv(X.T @ X + lam * np.eye(X.shape[1])) @ X.T @ y


def ridge__dual(X: Array, y: Array, lam: float) -> Any:
    return X.T @ np.linalg.inv(X @ X.T + lam * np.eye(len(X))) @ y


def ridge__singular_values(X: Array, y: Array, lam: float) -> Any:
    U, s, Vt = np.linalg.svd(X, full_matrices=False)
    return (s / (s**2 + lam) * (y @ U)) @ Vt


def ridge__cholesky_column(X: Array, y: Array, lam: float) -> Any:
    L = np.linalg.cholesky(X.T @ X + lam * np.eye(X.shape[1]))
    return np.linalg.solve(L.T, np.linalg.solve(L, X.T @ y[:, None]))


def ridge__one_sample_at_a_time(X: Array, y: Array, lam: float) -> Any:
    w, P = np.zeros(X.shape[1]), np.eye(X.shape[1]) / lam
    for x, target in zip(X, y, strict=True):
        gain = P @ x / (1 + x @ P @ x)
        w, P = w + gain * (target - x @ w), P - np.outer(gain, x @ P)
    return w
