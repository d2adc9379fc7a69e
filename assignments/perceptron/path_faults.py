"""Naming what is wrong with a path that has failed its certificate.

Each sentence states what the path shows, so it is true of whatever code made that path. A short
or special run fits several causes: its sentence is `generic`, and yields to another check's.
"""

from typing import NamedTuple

import numpy as np

RTOL = 1e-6


class Finding(NamedTuple):
    diagnosis: str
    generic: bool = False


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


def explain_start(path: np.ndarray, first_updates: np.ndarray) -> Finding:
    """Why the first row is not zero."""
    if len(path) > 1 and np.all(path == path[0]):
        return Finding(
            "Every row of the path is the same: they may be one array, changed in place."
        )
    if len(path) > 2 and np.all(path[0] == path[-1]):
        return Finding("The first row equals the last, not zero: it may have been changed later.")
    if equal_rows(first_updates, path[0]).any():
        return Finding("The path begins after the first update: its first row should be the start.")
    return Finding("The path does not start at `w = 0`.", generic=True)


def explain_overrun(updates: int, max_updates: int) -> Finding:
    if max_updates == 0:
        return Finding("With `max_updates = 0`, an update is still made.", generic=True)
    if updates == max_updates + 1:
        return Finding("The run makes one update more than `max_updates` allows.", max_updates < 10)
    return Finding("The run goes on past `max_updates`, which limits updates, not sweeps.")


def explain_early_stop(updates: int, max_updates: int, only_ties: bool) -> Finding:
    """Why a run ended with updates to spare and a point misclassified."""
    if updates == max_updates - 1:
        sentence = "The run stops one update short of `max_updates`, with a point misclassified."
        return Finding(sentence, max_updates < 10)
    if updates == 0:
        return Finding("The run never leaves `w = 0`, though a score of 0 is wrong for some class.")
    if only_ties:
        sentence = "The run stops early while points of both classes have a score of exactly 0."
        return Finding(sentence, generic=True)
    return Finding(
        "The run stops before `max_updates` updates with a point still misclassified: "
        "check what ends it, and that every point is looked at."
    )


def explain_step(
    path: np.ndarray, row: int, signed_points: np.ndarray, step_sizes: np.ndarray, lr: float | None
) -> Finding:
    """Why the update from `path[row]` adds no point. `lr` is None if the step should be 1."""
    steps = np.diff(path, axis=0)
    if not steps[row].any():
        return Finding("The path repeats a row: it should gain one only when the weights move.")
    if len(steps) > 2 and not steps[1:].any():
        return Finding("The path jumps to its last row and stays: its rows may be one array.")

    def all_add(points: np.ndarray, columns: slice = slice(None)) -> bool:
        return bool(matches(path[:, columns], points[:, columns], step_sizes).any(axis=1).all())

    labels = signed_points[:, :1]  # the bias column holds ones
    unlabelled, subtracted = all_add(labels * signed_points), all_add(-signed_points)
    if unlabelled and subtracted:
        return Finding("The updates go the wrong way: check their sign and the label.", True)
    if unlabelled:
        return Finding("Every update adds a point as it is, whatever its label.", len(steps) < 3)
    if subtracted:
        return Finding("The updates have the wrong sign: they are subtracted.", len(steps) < 3)
    if all_add(signed_points, slice(1, None)):
        return Finding("The bias weight `w[0]` is not updated like the other weights.")
    # A step along a point shows its size in the bias weight.
    taken = np.abs(steps[:, 0])
    if taken.all() and matches(path, signed_points, taken).any(axis=1).all():
        return _explain_step_sizes(taken, step_sizes, lr, len(signed_points))
    if _close(np.linalg.norm(path[1:], axis=1), 1):
        return Finding("The weights are scaled to length 1 after each update.")
    return Finding(
        "A row of the path is not the previous row plus one step along one point: "
        "each row should record exactly one update.",
        generic=True,
    )


def _explain_step_sizes(taken: np.ndarray, wanted: np.ndarray, lr: float | None, n: int) -> Finding:
    t = np.arange(1, len(taken) + 1)
    schedules = [(2 * wanted, "Every update is exactly twice as long as it should be.")]
    if lr is not None:
        schedules += [
            (lr * t**0, "The step size stays at `lr`: it never decays."),
            (1 / t, "The step size decays, but `lr` has no effect on it."),
            (lr / (t + 1), "The step size decays one update early: the first should use `t = 1`."),
            (lr / np.maximum(t - 1, 1), "The step size decays one update late."),
            (lr / np.sqrt(t), "The step size decays with the square root of `t`."),
            (lr / t**2, "The step size decays with the square of `t`."),
        ]
    # A run of less than a sweep fits many schedules, so it is evidence of none.
    if len(taken) > max(n, 4):
        for schedule, sentence in schedules:
            if _close(taken, schedule):
                return Finding(sentence)
        if lr is not None and _close(lr / taken, np.round(lr / taken)):
            return Finding("The step size is `lr` over a count that is not the update's number.")
    return Finding("The updates point the right way, but their step size is wrong.", generic=True)


def _close(first: np.ndarray, second: np.ndarray | float) -> bool:
    return bool(np.allclose(first, second, rtol=RTOL, atol=0))
