"""Mistakes in stochastic gradient descent and its average."""

import itertools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

Array = np.ndarray


def _path(grad: Callable, w0: Array, lr: float, batches: Iterable[Any]) -> Array:
    path = [w0]
    for idx in batches:
        path.append(path[-1] - lr * grad(path[-1], idx))
    return np.array(path)


def _cycle(order: Array, size: int, steps: int) -> Array:
    return np.resize(order, (steps, size))


def _sgd(grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any) -> Array:
    return _path(grad, w0, lr, rng.integers(n, size=(steps, size)))


def sgd__in_order(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    """The samples are taken in their given order, never shuffled."""
    return _path(grad, w0, lr, _cycle(np.arange(n), size, steps))


def sgd__shuffled_once(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    """The samples are shuffled only once: each epoch needs a new shuffle."""
    return _path(grad, w0, lr, _cycle(rng.permutation(n), size, steps))


def sgd__shuffled_late(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    """The first epoch takes the samples in their given order: shuffle before every epoch."""
    epochs = [np.arange(n), *(rng.permutation(n) for _ in range(steps * size // n))]
    return _path(grad, w0, lr, _cycle(np.concatenate(epochs), size, steps))


def sgd__one_batch(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    """One batch is drawn and then used for every step."""
    return _path(grad, w0, lr, [rng.integers(n, size=size)] * steps)


def sgd__seeded_each_step(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    """The generator is seeded anew at each step, so every batch is the same."""
    return _path(grad, w0, lr, (np.random.default_rng(0).choice(n, size) for _ in range(steps)))


def sgd__random_block(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    """Each batch is a block of neighbouring samples from a random start."""
    starts = rng.integers(n - size + 1, size=(steps, 1))
    return _path(grad, w0, lr, starts + np.arange(size))


def sgd__never_last(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    """The last sample is never drawn: the upper bound is already exclusive."""
    return _path(grad, w0, lr, rng.integers(n - 1, size=(steps, size)))


def sgd__past_the_end(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    """The index `n` can be drawn, which is outside `range(n)`."""
    return _path(grad, w0, lr, rng.integers(n + 1, size=(steps, size)))


def sgd__rounded_floats(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    """Indices are rounded from real numbers, so the first and last come up half as often."""
    return _path(grad, w0, lr, rng.uniform(0, n - 1, (steps, size)).round().astype(int))


def sgd__single_sample(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    """Each batch holds one index: `batch_size` is ignored."""
    return _path(grad, w0, lr, rng.integers(n, size=(steps, 1)))


def sgd__full_batch(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    """Each step uses all the samples: `batch_size` is ignored."""
    return _path(grad, w0, lr, [np.arange(n)] * steps)


def sgd__epochs_for_steps(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    """`steps` is taken as a number of epochs. It counts updates."""
    epochs = (rng.permutation(n).reshape(-1, size) for _ in range(steps))
    return _path(grad, w0, lr, itertools.chain.from_iterable(epochs))


def sgd__averaged_again(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    """The gradient is divided by `batch_size`, but `grad` has already averaged."""
    return _sgd(grad, w0, n, size, lr / size, steps, rng)


def sgd__uphill(*arguments: Any) -> Any:
    """The steps go uphill: the gradient is added, not subtracted."""
    grad, *rest = arguments
    return _sgd(lambda w, idx: -grad(w, idx), *rest)


def averaged_sgd__with_start(*arguments: Any) -> Any:
    """The mean includes the start `w0`."""
    return _sgd(*arguments).mean(axis=0)


def averaged_sgd__before_each_step(*arguments: Any) -> Any:
    """The mean includes `w0` and leaves out the last iterate."""
    return _sgd(*arguments)[:-1].mean(axis=0)


def averaged_sgd__last_iterate(*arguments: Any) -> Any:
    """The result is the last iterate, not the mean."""
    return _sgd(*arguments)[-1]


def averaged_sgd__sum(*arguments: Any) -> Any:
    """The iterates are summed, but not divided by their number."""
    return _sgd(*arguments)[1:].sum(axis=0)


def averaged_sgd__divided_by_one_more(*arguments: Any) -> Any:
    """The sum of `steps` iterates is divided by `steps + 1`."""
    path = _sgd(*arguments)
    return path[1:].sum(axis=0) / len(path)


def averaged_sgd__no_axis(*arguments: Any) -> Any:
    """The mean runs over the entries as well as the iterates, and gives one number."""
    return _sgd(*arguments)[1:].mean()


def averaged_sgd__in_order(
    grad: Callable, w0: Array, n: int, size: int, lr: float, steps: int, rng: Any
) -> Any:
    """The samples are taken in their given order, never shuffled."""
    return _path(grad, w0, lr, _cycle(np.arange(n), size, steps))[1:].mean(axis=0)
