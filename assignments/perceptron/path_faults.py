"""Naming what is wrong with a path that has failed its certificate.

Each sentence states what the path shows, so it is true of whatever code made that path.
"""

import numpy as np

RTOL = 1e-6


def matches(path: np.ndarray, points: np.ndarray, step_sizes: np.ndarray) -> np.ndarray:
    """A mask of shape (updates, points): whether that update adds that point at its step size."""
    sizes = np.abs(path).max(axis=1)
    tolerance = RTOL * (sizes[:-1] + sizes[1:])
    steps = (path[1:] - path[:-1]).T
    errors = np.abs(steps[:, :, None] - step_sizes[:, None] * points.T[:, None, :])
    return (errors <= tolerance[:, None]).all(axis=0)


def equal_rows(rows: np.ndarray, vector: np.ndarray) -> np.ndarray:
    """A mask of the rows that equal `vector`."""
    return np.abs(rows - vector).max(axis=1) <= 1e-12 + RTOL * np.abs(rows).max(axis=1)


def explain_start(path: np.ndarray, first_updates: np.ndarray) -> str:
    """Why the first row is not zero."""
    if len(path) > 1 and np.all(path == path[0]):
        return "Every row of the path is the same: the rows may all be one array, changed in place."
    if len(path) > 2 and np.all(path[0] == path[-1]):
        return "The first row equals the last, not zero: it may be an array that changed later."
    if equal_rows(first_updates, path[0]).any():
        return "The path begins with the result of an update: its first row should be the start."
    return "The path does not start at `w = 0`."


def explain_step(
    path: np.ndarray, row: int, signed_points: np.ndarray, step_sizes: np.ndarray, lr: float | None
) -> str:
    """Why the update from `path[row]` adds no point. `lr` is None if the step should be 1."""
    steps = np.diff(path, axis=0)
    if not steps[row].any():
        return "The path repeats a row: it should gain a row only when the weights are updated."

    def all_add(points: np.ndarray, columns: slice = slice(None)) -> bool:
        return bool(matches(path[:, columns], points[:, columns], step_sizes).any(axis=1).all())

    labels = signed_points[:, :1]  # the bias column holds ones
    if len(steps) > 2 and all_add(labels * signed_points):
        return "Every update adds a point as it is, whatever its label."
    if all_add(-signed_points):
        return "The updates have the wrong sign: they subtract `y[i] * X[i]`."
    if not path[:, 0].any():
        return "The bias weight `w[0]` never changes."
    if all_add(signed_points, slice(1, None)):
        return "The bias weight `w[0]` is updated by another rule than the other weights."
    # A step along a point shows its size in the bias weight.
    taken = np.abs(steps[:, 0])
    if taken.all() and matches(path, signed_points, taken).any(axis=1).all():
        return _explain_step_sizes(taken, step_sizes, lr)
    return (
        "A row of the path is not the previous row plus one point times its label: "
        "each row should record exactly one update."
    )


def _explain_step_sizes(taken: np.ndarray, wanted: np.ndarray, lr: float | None) -> str:
    t = np.arange(1, len(taken) + 1)
    ratios = taken / wanted
    # A single update fits every schedule, so it is evidence of none.
    if len(taken) > 2 and _close(ratios, 2):
        return "Every update is exactly twice as long as it should be."
    if len(taken) > 2 and lr is not None:
        schedules = [
            (lr, "The step size stays at `lr`: it never decays."),
            (1 / t, "The step size decays, but `lr` has no effect on it."),
            (lr / (t + 1), "The step size decays one update early: the first should use `t = 1`."),
            (lr / np.sqrt(t), "The step size decays with the square root of `t`."),
            (lr / t**2, "The step size decays with the square of `t`."),
        ]
        for schedule, sentence in schedules:
            if _close(taken, schedule):
                return sentence
        if _close(lr / taken, np.round(lr / taken)):
            return "The step size is `lr` over a count that is not the number of the update."
    return "The updates point the right way, but their step size is wrong."


def _close(first: np.ndarray, second: np.ndarray | float) -> bool:
    return bool(np.allclose(first, second, rtol=RTOL, atol=0))
