"""Regression problems `(X, y)` of several kinds. The first column of `X` is the bias."""

from pathlib import Path

import numpy as np

Problem = tuple[np.ndarray, np.ndarray]

# Efron, Hastie, Johnstone and Tibshirani (2004); the file's first lines say more.
_DIABETES = np.loadtxt(Path(__file__).with_name("regression_diabetes.csv"), delimiter=",")


def weights(rng: np.random.Generator, *shape: int) -> np.ndarray:
    """Numbers of order 1 and of either sign, none of them near zero."""
    return np.copysign(rng.uniform(0.5, 2, shape), rng.uniform(-1, 1, shape))


def noisy(rng: np.random.Generator, n: int = 30, d: int = 4, noise: float = 0.5) -> Problem:
    """Features of order 1, and a linear target with Gaussian noise."""
    X = rng.normal(0.3, 1, (n, d))
    X[:, 0] = 1
    return _with_target(rng, X, noise)


def exact(rng: np.random.Generator) -> Problem:
    """Some weights fit every sample."""
    return noisy(rng, 17, 3, noise=0)


def square(rng: np.random.Generator) -> Problem:
    """As many samples as columns, which are far from dependent."""
    X = 3 * np.eye(4) + rng.uniform(-0.5, 0.5, (4, 4))
    X[:, 0] = 1
    return _with_target(rng, X)


def badly_scaled(rng: np.random.Generator) -> Problem:
    """Features in very different units: the condition number is between 1e4 and 1e5."""
    X, y = noisy(rng, 40, 5)
    return X / np.sqrt(np.mean(X**2, axis=0)) * [1, 300, 0.01, 10, 0.2], y


def nearly_collinear(rng: np.random.Generator) -> Problem:
    """One feature almost repeats another: the condition number is in the hundreds."""
    X, _ = noisy(rng, 40, 4)
    X[:, 2] = X[:, 1] + 0.01 * X[:, 2]
    return _with_target(rng, X)


def with_outliers(
    rng: np.random.Generator,
    n: int = 40,
    d: int = 3,
    shifts: tuple[float, ...] = (100, -60, 30, -10),
    noise: float = 0.5,
) -> Problem:
    """Like `noisy`, but each shift is added to the target of one sample."""
    X, y = noisy(rng, n, d, noise)
    y[rng.choice(n, len(shifts), replace=False)] += shifts
    return X, y


def diabetes(rng: np.random.Generator, n: int = 100) -> Problem:
    """Real measurements of `n` patients in their own units, and how their diabetes progressed."""
    rows = _DIABETES[rng.choice(len(_DIABETES), n, replace=False)]
    return np.column_stack([np.ones(n), rows[:, :-1]]), rows[:, -1].copy()


def disguised(rng: np.random.Generator, problem: Problem) -> Problem:
    """The same residuals under other weights and in another order.

    A method that stops near the best fit is as near on every disguise of one problem, so
    its verdict does not hang on the seed.
    """
    X, y = problem
    order = rng.permutation(len(X))
    return X[order], (y + X @ rng.uniform(-0.5, 0.5, X.shape[1]))[order]


# Whether a solver notices that X.T @ X is singular is a matter of rounding. So each problem below
# has fixed whole numbers in shuffled rows: X.T @ X is exact, and the same on every seed.


def collinear(rng: np.random.Generator) -> Problem:
    """One feature is exactly twice another."""
    X = _whole_numbers(16, 5)
    X[:, 2] = 2 * X[:, 1]
    return _with_target(rng, rng.permutation(X))


def one_hot(rng: np.random.Generator) -> Problem:
    """Three indicator columns add up to the bias column."""
    X = _whole_numbers(16, 6)
    X[:, 1:4] = np.repeat(np.eye(3), [8, 4, 4], axis=0)
    return _with_target(rng, rng.permutation(X))


def constant_columns(rng: np.random.Generator) -> Problem:
    """One feature is always 0, and another always 2."""
    X = _whole_numbers(16, 5)
    X[:, [1, 3]] = 0, 2
    return _with_target(rng, rng.permutation(X))


def wide(rng: np.random.Generator) -> Problem:
    """Fewer samples than columns, so many weights fit exactly."""
    return _with_target(rng, rng.permutation(_whole_numbers(4, 7)))


def wide_with_repeat(rng: np.random.Generator) -> Problem:
    """Fewer samples than columns, but one comes twice with two targets, so nothing fits exactly."""
    X, y = _with_target(rng, _whole_numbers(3, 6))
    return np.vstack([X[0], X]), np.append(y[0] + rng.uniform(1, 2), y)


def _whole_numbers(n: int, d: int) -> np.ndarray:
    X = (np.arange(3, 3 + n * d) ** 3 % 101 % 7 - 3.0).reshape(n, d)
    X[:, 0] = 1
    return X


def _with_target(rng: np.random.Generator, X: np.ndarray, noise: float = 0.5) -> Problem:
    return X, X @ weights(rng, X.shape[1]) + noise * rng.normal(size=len(X))
