"""Running `sgd` or `averaged_sgd`, and judging it by the gradients that it was given."""

from collections.abc import Callable
from typing import Any

import numpy as np
from callbacks import Watched
from objectives import Samples
from paths import DESCENT, assert_path, first_wrong_row
from sampling import read_batches

from assignments.shared.diagnoses import Clues, assert_explained
from grader.checks import fail, is_close, require

Part = Callable[..., Any]


def certify_sgd(
    part: Part, rng: np.random.Generator, samples: Samples, batch_size: int, steps: int
) -> np.ndarray:
    """Each row of the path is one legal step from the row before. Returns the batches."""
    value, grad, iterates = _run(part, rng, samples, batch_size, steps)
    assert_path(value, iterates, DESCENT, grad)
    if steps:
        row = first_wrong_row(np.array(grad.points), iterates[:-1])
        require(
            row is None,
            f"`grad` should be called at row {row} of the path, but is called elsewhere",
            "`grad` is called at a point other than the current iterate.",
        )
    return np.array(grad.batches)


def certify_average(
    part: Part, rng: np.random.Generator, samples: Samples, batch_size: int, steps: int
) -> np.ndarray:
    """The run, as `grad` sees it, is legal, and the result is its mean. Returns the batches."""
    value, grad, iterates = _run(part, rng, samples, batch_size, steps)
    points = np.array(grad.points)
    require(
        steps < 3 or np.ptp(points, axis=0).any(),
        "every call of `grad` has the same `w`",
        "`grad` is called at the same point every time: the iterate is never carried on.",
    )
    if not is_close(points[0], iterates[0], atol=0):
        message = f"the first call of `grad` is at {points[0]}"
        fail(message, "The first call of `grad` is not at the given `w0`.")
    assert_path(points, iterates[:-1], DESCENT, grad, "the points at which `grad` is called")
    assert_explained(
        value,
        iterates[1:].mean(axis=0),
        "The run is right, but the result is not the plain mean of its iterates after `w0`.",
        # In a very short run, different mistakes give one result.
        lambda mean: _average_clues(mean, iterates) if steps > 2 else (),
        atol=1e-6 * np.abs(iterates).max(),
    )
    return np.array(grad.batches)


def _run(
    part: Part, rng: np.random.Generator, samples: Samples, batch_size: int, steps: int
) -> tuple[Any, Watched, np.ndarray]:
    grad = Watched(samples.gradient, len(samples.start))
    # A long run takes short steps, so that it is still moving at its end.
    lr = rng.uniform(0.1, 0.2) * 20 / max(steps, 20) / samples.scale
    value = part(grad.batched, samples.start.copy(), samples.n, batch_size, lr, steps, rng)
    read_batches(grad, batch_size, steps)
    moves = [samples.start, *(-lr * answer for answer in grad.answers)]
    return value, grad, np.cumsum(moves, axis=0)


def _average_clues(mean: np.ndarray, iterates: np.ndarray) -> Clues:
    steps, total = len(iterates) - 1, iterates[1:].sum(axis=0)
    for candidate, sentence in (
        (iterates[-1], "The result is the last iterate, not the mean."),
        (iterates.mean(axis=0), "The mean includes the start `w0`."),
        (iterates[:-1].mean(axis=0), "The mean includes `w0` and leaves out the last iterate."),
        (iterates[1:-1].mean(axis=0), "The mean leaves out the last iterate."),
        (iterates.sum(axis=0) / steps, "The sum includes the start `w0`."),
        ((total - iterates[-1]) / steps, "The sum leaves out the last iterate."),
    ):
        yield is_close(mean, candidate), sentence
    yield (
        mean.any() and is_close(mean * np.linalg.norm(total), total * np.linalg.norm(mean)),
        "The right iterates are summed, but the sum is not divided by their number.",
    )
    yield (
        any(is_close(mean, iterates[skip:].mean(axis=0)) for skip in range(2, steps)),
        "The mean leaves out one or more of the early iterates: only `w0` should be dropped.",
    )
