"""Other right ways to draw batches and to average a run."""

import random
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

Array = np.ndarray


def _follow(grad: Callable, w0: Array, lr: float, steps: int, draw: Callable[[], Any]) -> Array:
    path = np.array([w0] * (steps + 1))
    for t in range(steps):
        path[t + 1 :] -= lr * grad(path[t], draw())
    return path


def _epochs(n: int, size: int, shuffled: Callable[[int], Array]) -> Iterator[Array]:
    while True:
        yield from np.split(shuffled(n), n // size)


def sgd__without_replacement(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    return _follow(grad, w0, lr, steps, lambda: rng.choice(n, size, replace=False))


def sgd__global_generator(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    return _follow(grad, w0, lr, steps, lambda: np.random.randint(0, n, size))


def sgd__sorted_standard_library_sample(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    return _follow(grad, w0, lr, steps, lambda: sorted(random.sample(range(n), size)))


def sgd__seeded_once(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    own = np.random.RandomState(42)
    return _follow(grad, w0, lr, steps, lambda: own.permutation(n)[:size].astype(np.uint16))


def sgd__floored_floats_drawn_ahead(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    batches = iter((rng.random((steps, size)) * n).astype(int).tolist())
    return _follow(grad, w0, lr, steps, batches.__next__)


def sgd__epochs(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    return _follow(grad, w0, lr, steps, _epochs(n, size, rng.permutation).__next__)


def sgd__strided_epochs_shuffled_in_place(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    order, per_epoch, path = np.arange(n), n // size, [w0]
    for t in range(steps):
        if t % per_epoch == 0:
            np.random.shuffle(order)
        path.append(path[-1] - lr * grad(path[-1], idx=order[t % per_epoch :: per_epoch]))
    return path


def averaged_sgd__running_mean(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    w, mean = w0.copy(), np.zeros(len(w0))
    for t in range(1, steps + 1):
        w -= lr * grad(w, [rng.integers(n) for _ in range(size)])
        mean += (w - mean) / t
    return mean


def averaged_sgd__column_from_epochs(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    path = _follow(grad, w0, lr, steps, _epochs(n, size, np.random.permutation).__next__)
    return ((path.sum(axis=0) - w0) / steps)[:, None]


def averaged_sgd__weighted_gradients(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    w = mean = w0
    for remaining in range(steps, 0, -1):
        move = lr * grad(w, np.argsort(rng.random(n))[:size])
        w, mean = w - move, mean - move * remaining / steps
    return list(mean)
