"""Right solutions made of loops and lists."""

import math
import random
from collections import deque
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import count, islice

from numpy import ndarray as Array

Vector = list[float]


def _dot(first: Iterable[float], second: Iterable[float]) -> float:
    return math.fsum(a * b for a, b in zip(first, second, strict=True))


def _plus(w: Iterable[float], factor: float, x: Iterable[float]) -> Vector:
    return [a + factor * b for a, b in zip(w, x, strict=True)]


def add_bias__lists(X: Array) -> list[Vector]:
    return [[1, *row] for row in X.tolist()]


def to_signed__tuple(y: Array) -> tuple[int, ...]:
    return tuple(int(label) or -1 for label in y)


def predict__copysign(w: Array, X: Array) -> Vector:
    return [math.copysign(1, _dot(w, x)) for x in X]


def zero_one_loss__counting(w: Array, X: Array, y: Array) -> float:
    mistakes = sum(1 for x, label in zip(X, y, strict=True) if label * _dot(w, x) <= 0)
    return float(Fraction(mistakes, len(y)))


def perceptron_update__tie_is_negative(w: Array, x: Array, y: int, lr: float) -> Vector:
    guess = 1 if _dot(w, x) > 0 else -1
    return list(w) if guess == y else _plus(w, lr * y, x)


def perceptron__sweeps(X: Array, y: Array, max_updates: int) -> list[Vector]:
    path, changed = [[0.0] * len(X[0])], True
    while changed:
        changed = False
        for x, label in zip(X.tolist(), y.tolist(), strict=True):
            if len(path) <= max_updates and label * _dot(path[-1], x) <= 0:
                path.append(_plus(path[-1], label, x))
                changed = True
    return path


def perceptron__recursive(
    X: Array, y: Array, max_updates: int, w: Vector | None = None
) -> tuple[Vector, ...]:
    w = w or [0.0] * len(X[0])
    for i in reversed(range(len(y))):
        if max_updates and (_dot(w, X[i]) > 0) != (y[i] > 0):
            return w, *perceptron__recursive(X, y, max_updates - 1, _plus(w, y[i], X[i]))
    return (w,)


def _shuffled_iterates(X: Array, y: Array, sizes: Iterator[float]) -> Iterator[Vector]:
    w, points = [0.0] * len(X[0]), list(zip(X.tolist(), y.tolist(), strict=True))
    while True:
        yield w
        random.shuffle(points)
        found = next(((x, label) for x, label in points if label * _dot(w, x) <= 1e-7), None)
        if found is None:
            return
        w = _plus(w, next(sizes) * found[1], found[0])


def perceptron__generator(X: Array, y: Array, max_updates: int) -> list[Vector]:
    return list(islice(_shuffled_iterates(X, y, count(1, 0)), max_updates + 1))


def decayed_perceptron__generator(X: Array, y: Array, lr: float, max_updates: int) -> list[Vector]:
    sizes = (lr * (1 / t) for t in count(1))
    return list(islice(_shuffled_iterates(X, y, sizes), 1 + max_updates))


def decayed_perceptron__queue(X: Array, y: Array, lr: float, max_updates: int) -> list[Vector]:
    path, queue, clean = [[0.0] * len(X[0])], deque(range(len(y))), 0
    while clean < len(y) and len(path) <= max_updates:
        queue.rotate()
        i = queue[0]
        clean += 1
        if (1 if _dot(path[-1], X[i]) >= 0 else -1) != y[i]:
            path.append(_plus(path[-1], lr / len(path) * y[i], X[i]))
            clean = 0
    return path


def pocket__running_best(X: Array, y: Array, max_updates: int) -> tuple[Vector, list[Vector]]:
    path = perceptron__sweeps(X, y, max_updates)
    best, fewest = path[0], math.inf
    for w in path:
        mistakes = sum(label * _dot(w, x) <= 0 for x, label in zip(X, y, strict=True))
        if mistakes < fewest:
            best, fewest = w, mistakes
    return best, path


def pocket__sorted(X: Array, y: Array, max_updates: int) -> tuple[Vector, list[Vector]]:
    path = perceptron__generator(X, y, max_updates)
    hits = [sum((_dot(w, X[i]) > 0) == (y[i] == 1) for i in range(len(y))) for w in path]
    return sorted(zip(hits, path, strict=True))[-1][1], path


def mistake_bound__hypot(X: Array, y: Array, w_star: Array) -> float:
    rho = min(label * _dot(w_star, x) for x, label in zip(X, y, strict=True))
    return (max(math.hypot(*x) for x in X) * math.hypot(*w_star) / rho) ** 2
