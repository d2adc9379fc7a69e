"""Known mistakes in the three learners."""

from collections.abc import Callable

import numpy as np
from numpy import ndarray as Array

from reference import perceptron as reference

Pocket = tuple[Array, Array]


def _run(
    X: Array,
    y: Array,
    limit: int,
    step: Callable[[int, int], Array] | None = None,
    threshold: float = 0.0,
) -> Array:
    """Updates on the first margin up to `threshold`. Update `t` on point `i` adds `step(t, i)`."""
    path = [np.zeros(X.shape[1])]
    while len(path) <= limit and (wrong := y * (X @ path[-1]) <= threshold).any():
        i = int(wrong.argmax())
        path.append(path[-1] + (step(len(path), i) if step else y[i] * X[i]))
    return np.array(path)


def _sweeps(
    X: Array, y: Array, limit: float, visits: int, size: Callable[[int], float] = lambda visit: 1
) -> Array:
    """Looks at `visits` points in a cycle, or fewer if a whole sweep finds no mistake."""
    path, last_mistake = [np.zeros(X.shape[1])], 0
    for visit in range(visits):
        if len(path) > limit or visit > last_mistake + len(y):
            break
        i = visit % len(y)
        if y[i] * X[i] @ path[-1] <= 0:
            path.append(path[-1] + size(visit) * y[i] * X[i])
            last_mistake = visit
    return np.array(path)


def perceptron__last_weights(X: Array, y: Array, max_updates: int) -> Array:
    """Only the last weights are returned: the whole path is wanted."""
    return _run(X, y, max_updates)[-1]


def perceptron__no_start(X: Array, y: Array, max_updates: int) -> Array:
    """The path leaves out its start, `w = 0`."""
    return _run(X, y, max_updates)[1:]


def perceptron__one_too_many(X: Array, y: Array, max_updates: int) -> Array:
    """The run makes one update more than `max_updates` allows."""
    return _run(X, y, max_updates + 1)


def perceptron__one_too_few(X: Array, y: Array, max_updates: int) -> Array:
    """The run stops one update short: the start is a row of the path, but not an update."""
    return _run(X, y, max_updates - 1)


def perceptron__zero_limit(X: Array, y: Array, max_updates: int) -> Array:
    """With `max_updates = 0`, an update is still made."""
    return _run(X, y, max(max_updates, 1))


def perceptron__shared_rows(X: Array, y: Array, max_updates: int) -> list[Array]:
    """Every row of the path holds the last weights: they are one array, changed in place."""
    path = _run(X, y, max_updates)
    return [path[-1]] * len(path)


def perceptron__strict(X: Array, y: Array, max_updates: int) -> Array:
    """The run never leaves `w = 0`: a score of 0 cannot be right for both classes."""
    return _run(X, y, max_updates, threshold=-1e-300)


def perceptron__margin_one(X: Array, y: Array, max_updates: int) -> Array:
    """Correct points with a small score are updated on: the threshold is not 0."""
    return _run(X, y, max_updates, threshold=0.999)


def perceptron__wide_tolerance(X: Array, y: Array, max_updates: int) -> Array:
    """A score counts as 0 although it is further than 1e-6 from it."""
    return _run(X, y, max_updates, threshold=1e-4)


def perceptron__subtracts(X: Array, y: Array, max_updates: int) -> Array:
    """The updates have the wrong sign: they subtract `y[i] * X[i]`."""
    return _run(X, y, max_updates, lambda t, i: -y[i] * X[i])


def perceptron__twice_the_step(X: Array, y: Array, max_updates: int) -> Array:
    """Every update is exactly twice as long as it should be."""
    return 2 * _run(X, y, max_updates)


def perceptron__counts_visits(X: Array, y: Array, max_updates: int) -> Array:
    """`max_updates` limits the points that are looked at: only updates should count."""
    return _sweeps(X, y, max_updates, visits=max_updates)


def perceptron__counts_sweeps(X: Array, y: Array, max_updates: int) -> Array:
    """`max_updates` limits the sweeps through the data, not the updates."""
    return _sweeps(X, y, np.inf, visits=max_updates * len(y))


def perceptron__one_sweep(X: Array, y: Array, max_updates: int) -> Array:
    """The run ends after one sweep, although an update can spoil points seen earlier."""
    return _sweeps(X, y, max_updates, visits=len(y))


def perceptron__hundred_sweeps(X: Array, y: Array, max_updates: int) -> Array:
    """A long run is cut off by a limit of its own, before `max_updates` updates."""
    return _sweeps(X, y, max_updates, visits=100 * len(y))


def perceptron__skips_last_point(X: Array, y: Array, max_updates: int) -> Array:
    """The last point is never looked at."""
    return _run(X[:-1], y[:-1], max_updates)


def perceptron__padded(X: Array, y: Array, max_updates: int) -> Array:
    """The path goes on repeating its last row once the data are separated: it should end there."""
    path = _run(X, y, max_updates)
    return path[np.minimum(np.arange(max_updates + 1), len(path) - 1)]


def perceptron__batch(X: Array, y: Array, max_updates: int) -> list[Array]:
    """An update adds all the misclassified points at once: it should add one."""
    path = [np.zeros(X.shape[1])]
    while len(path) <= max_updates and (wrong := y * (X @ path[-1]) <= 1e-9).any():
        path.append(path[-1] + y[wrong] @ X[wrong])
    return path


def perceptron__stale_mistakes(X: Array, y: Array, max_updates: int) -> list[Array]:
    """The list of mistakes is not renewed after each update, so correct points get added."""
    path = [np.zeros(X.shape[1])]
    while len(path) <= max_updates and (wrong := y * (X @ path[-1]) <= 0).any():
        for step in y[wrong, None] * X[wrong]:
            path.append(path[-1] + step)
    return path[: max_updates + 1]


def decayed_perceptron__constant(X: Array, y: Array, lr: float, max_updates: int) -> Array:
    """The step size stays at `lr`: it never decays."""
    return lr * _run(X, y, max_updates)


def decayed_perceptron__no_lr(X: Array, y: Array, lr: float, max_updates: int) -> Array:
    """The step size decays, but `lr` has no effect on it."""
    return reference.decayed_perceptron(X, y, 1.0, max_updates)


def decayed_perceptron__from_two(X: Array, y: Array, lr: float, max_updates: int) -> Array:
    """The step size decays one update early: the first should use `t = 1`."""
    return _run(X, y, max_updates, lambda t, i: lr / (t + 1) * y[i] * X[i])


def decayed_perceptron__root(X: Array, y: Array, lr: float, max_updates: int) -> Array:
    """The step size decays with the square root of `t`."""
    return _run(X, y, max_updates, lambda t, i: lr / np.sqrt(t) * y[i] * X[i])


def decayed_perceptron__compounds(X: Array, y: Array, lr: float, max_updates: int) -> Array:
    """Each step size is the previous one over `t`, so it collapses: `lr` itself should be kept."""
    sizes = np.divide.accumulate([lr, *range(1, max_updates + 1)])
    return _run(X, y, max_updates, lambda t, i: sizes[t] * y[i] * X[i])


def decayed_perceptron__t_counts_visits(X: Array, y: Array, lr: float, max_updates: int) -> Array:
    """`t` counts the points that are looked at: only updates should count."""
    return _sweeps(X, y, max_updates, max_updates * len(y), lambda visit: lr / (visit + 1))


def decayed_perceptron__t_counts_sweeps(X: Array, y: Array, lr: float, max_updates: int) -> Array:
    """`t` counts the sweeps through the data, not the updates."""
    n = len(y)
    return _sweeps(X, y, max_updates, max_updates * n, lambda visit: lr / (visit // n + 1))


def decayed_perceptron__one_too_few(X: Array, y: Array, lr: float, max_updates: int) -> Array:
    """The run stops one update short: `t` should reach `max_updates`."""
    return reference.decayed_perceptron(X, y, lr, max_updates - 1)


def _watch(X: Array, y: Array, limit: int, pick: Callable[[Array], object]) -> Pocket:
    """A right path, and the row that `pick` chooses from the margins of all the rows."""
    path = _run(X, y, limit)
    return path[np.asarray(pick(path @ X.T * y))], path


def _mistakes(margins: Array) -> Array:
    return np.sum(margins <= 0, axis=1)


def pocket__last(X: Array, y: Array, max_updates: int) -> Pocket:
    """`w_best` is always the last row: the best loss or the best weights are not kept apart."""
    return _watch(X, y, max_updates, lambda margins: -1)


def pocket__start(X: Array, y: Array, max_updates: int) -> Pocket:
    """`w_best` never leaves `w = 0`: check when it is replaced, and how a score of 0 counts."""
    return _watch(X, y, max_updates, lambda margins: np.sum(margins < 0, axis=1).argmin())


def pocket__misses_last(X: Array, y: Array, max_updates: int) -> Pocket:
    """The last row of the path is never considered for `w_best`."""
    return _watch(X, y, max_updates, lambda m: _mistakes(m[: max(len(m) - 1, 1)]).argmin())


def pocket__row_before(X: Array, y: Array, max_updates: int) -> Pocket:
    """`w_best` is the row just before the best one: weights and losses are out of step."""
    return _watch(X, y, max_updates, lambda m: max(_mistakes(m).argmin() - 1, 0))


def pocket__beats_previous(X: Array, y: Array, max_updates: int) -> Pocket:
    """Each row is compared with the one before it, not with the best so far."""
    return _watch(
        X, y, max_updates, lambda m: np.flatnonzero(np.diff(_mistakes(m), prepend=np.inf) < 0)[-1]
    )


def pocket__skips_first_update(X: Array, y: Array, max_updates: int) -> Pocket:
    """The row after the first update is passed over for `w_best`."""
    return _watch(
        X, y, max_updates, lambda m: np.argmin(_mistakes(m) + len(y) * (np.arange(len(m)) == 1))
    )


def pocket__starts_at_half(X: Array, y: Array, max_updates: int) -> Pocket:
    """No row is kept unless its loss is below 0.5, but the best one may have a higher loss."""
    return _watch(X, y, max_updates, lambda m: np.minimum(_mistakes(m) / len(y), 0.5).argmin())


def pocket__rounded_loss(X: Array, y: Array, max_updates: int) -> Pocket:
    """Losses are compared too coarsely: a difference of one point among many is lost."""
    return _watch(X, y, max_updates, lambda m: np.round(_mistakes(m) / len(y), 2).argmin())


def pocket__swapped(X: Array, y: Array, max_updates: int) -> Pocket:
    """The two results are swapped: the order is `(w_best, path)`."""
    return reference.pocket(X, y, max_updates)[::-1]


def pocket__path_of_bests(X: Array, y: Array, max_updates: int) -> Pocket:
    """The path records the best weights so far, not the weights after each update."""
    best, path = reference.pocket(X, y, max_updates)
    mistakes = _mistakes(path @ X.T * y)
    return best, path[[mistakes[: row + 1].argmin() for row in range(len(path))]]


def pocket__only_helpful_updates(X: Array, y: Array, max_updates: int) -> Pocket:
    """The run ends at the first update that does not lower the loss: every update must be made."""
    path = _run(X, y, max_updates)
    last = np.argmax(np.diff(_mistakes(path @ X.T * y), append=np.inf) >= 0)
    return path[last], path[: last + 1]


def pocket__never_stops(X: Array, y: Array, max_updates: int) -> Pocket:
    """On separable data the run never ends: it waits for a mistake that does not come."""
    best, path = reference.pocket(X, y, max_updates)
    while len(path) <= max_updates:
        best, path = reference.pocket(X, y, max_updates)
    return best, path
