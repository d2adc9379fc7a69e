"""Certificates for the batches of a stochastic run.

The handout allows independent draws, with or without replacement, and shuffled epochs. Each
statistical test states the most often that it rejects any of them. Over all the checks that
call them, these chances add up to less than 1e-7.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from callbacks import Watched

from grader.checks import Mismatch, require

# The bounds in `certify_fresh` are worked out for this run: five epochs of six batches.
FRESH_N, FRESH_SIZE, FRESH_STEPS = 240, 40, 30


def draw_batches(
    part: Callable[..., Any], rng: np.random.Generator, n: int, batch_size: int, steps: int
) -> np.ndarray:
    """The batches of one run, whatever it does with them."""
    # The gradient depends on the batch, so that different faults of sampling give different paths.
    grad = Watched(lambda w, idx: np.array([idx.sum() / n, 1.0]), 2)
    part(grad.batched, np.array([1.0, 2.0]), n, batch_size, 0.01, steps, rng)
    return read_batches(grad, batch_size, steps)


def read_batches(grad: Watched, batch_size: int, steps: int) -> np.ndarray:
    """The batches as rows, once it is clear that there is a whole one for each step."""
    calls = len(grad.batches)
    message = f"`grad` should be called {steps} times, but was called {calls} times"
    require(calls >= steps, message, "`grad` is called too seldom: take every step, one call each.")
    require(
        calls == steps,
        message,
        "`grad` is called too often: make `steps` updates in all, with one call and batch each.",
    )
    for step, batch in enumerate(grad.batches, 1):
        require(
            len(batch) == batch_size,
            f"batch {step} should hold {batch_size} indices, but holds {len(batch)}",
            "A batch does not hold exactly `batch_size` indices.",
        )
    return np.array(grad.batches, dtype=int).reshape(steps, batch_size)


def certify_coverage(batches: np.ndarray, n: int) -> None:
    """Every index is drawn, and no other. Needs `n * (1 - 1/n)**batches.size < 1e-8`."""
    # That is the union bound on a miss with replacement; the other schemes miss less often.
    drawn = set(batches.ravel().tolist())
    require(
        drawn <= set(range(n)),
        f"n is {n}, but the batches hold {sorted(drawn - set(range(n)))}",
        "A batch holds an index outside `range(n)`.",
    )
    missed = sorted(set(range(n)) - drawn)
    diagnosis = "Some samples are never drawn: every batch should come from all of `range(n)`."
    if missed in ([0], [n - 1]):
        diagnosis = f"The {'last' if missed[0] else 'first'} sample is never drawn."
    require(not missed, f"never drawn in {batches.size} draws: {missed}", diagnosis)


def certify_varied(singles: np.ndarray, n: int) -> None:
    """Single draws follow no cycle. For 16 epochs of 3, that fails with a chance of 6**-15."""
    if np.all(singles[n:] == singles[:-n]):
        diagnosis = "With `batch_size = 1`, the samples come in the same order in every epoch."
        # Generic: a fault that shows at every batch size has a better sentence elsewhere.
        raise Mismatch(f"the same {n} draws come again and again", diagnosis, generic=True)


def certify_uniform(batches: np.ndarray, n: int) -> None:
    """The two ends, the middle, the lower half and the even indices each get their share."""
    groups = [[0, n - 1], range(n // 4, n - n // 4), range(n // 2), range(0, n, 2)]
    for group in map(list, groups):
        fair, share = len(group) / n, np.isin(batches, group).mean()
        # Chernoff: P(draws * divergence > 20) <= 2 * exp(-20), so 1.7e-8 for the four groups.
        # Drawing without replacement, or in epochs, only narrows the spread (Hoeffding, 1963).
        pairs = (share, fair), (1 - share, 1 - fair)
        divergence = sum(seen * np.log(seen / due) for seen, due in pairs if seen)
        require(
            batches.size * divergence <= 20,
            f"indices {group} should make up {fair:.0%} of the draws, but make up {share:.0%}",
            "The batches are not drawn uniformly: some samples come up far more often than others.",
        )


def certify_fresh(batches: np.ndarray) -> None:
    """Each batch of a run of the `FRESH` sizes is random, and owes nothing to earlier epochs."""
    members = np.zeros((FRESH_STEPS, FRESH_N))
    members[np.arange(FRESH_STEPS)[:, None], batches % FRESH_N] = 1
    # 20 repeats among 40 draws: at most 30 * C(40, 20) * (20/240)**20 < 2e-9.
    require(
        members.sum(axis=1).min() > 20,
        "a batch holds 20 or fewer different indices out of 40",
        "A batch repeats a few indices over and over: each should be a draw of its own.",
    )
    ordered = np.sort(batches % FRESH_N, axis=1)
    # A special case of the next test, so it adds nothing to the chance of a false alarm.
    require(
        not np.array_equal(ordered.ravel()[:FRESH_N], np.arange(FRESH_N)),
        "the first six batches hold the samples in their given order",
        "The first epoch takes the samples in their given order: shuffle before every epoch.",
    )
    # A batch that fits in a window of 80: at most 30 * 240 * (80/240)**40 < 1e-15.
    gaps = np.diff(ordered, append=ordered[:, :1] + FRESH_N).max(axis=1)
    require(
        gaps.max() <= FRESH_N - 80,
        f"batch {gaps.argmax() + 1} holds only neighbouring indices",
        "A batch is a block of neighbouring samples, not a random choice among all of them.",
    )
    # One index from each block of six: at most 6**40 / C(240, 40) < 1e-14.
    require(
        np.any(ordered // (FRESH_N // FRESH_SIZE) != np.arange(FRESH_SIZE)),
        "every batch holds one index from each block of six samples",
        "The batches are spread evenly over the samples, which random draws are not.",
    )
    # Two batches that share 28 indices: at most C(30, 2) * C(40, 28) * (1/6)**28 < 1e-9.
    shared = np.triu(members @ members.T, 1)
    first, second = np.unravel_index(shared.argmax(), shared.shape)
    diagnosis = "Two batches are nearly or wholly the same: each step or epoch needs a new draw."
    if shared.diagonal(1).min() >= 28:
        diagnosis = (
            "Each step uses the batch of the step before, or nearly: it may be drawn only once, "
            "or from a generator that is seeded again and again."
        )
    require(
        shared.max() < 28,
        f"batches {first + 1} and {second + 1} share {shared.max():.0f} of their 40 indices",
        diagnosis,
    )
    # Two independent batches share 15 indices with a chance under C(40, 15) / 6**15 < 0.09, so
    # all 29 neighbours do with one under 1e-30.
    require(
        shared.diagonal(1).min() < 15,
        "every batch shares 15 or more of its 40 indices with the next",
        "Each batch keeps much of the one before: each step needs a wholly new draw.",
    )
    # With over 20 indices in a batch, an independent one avoids them all with a chance under
    # (219/240)**40 < 0.026. For 15 of the 29 neighbours: at most C(29, 15) * 0.026**15 < 1e-15.
    if np.sum(shared.diagonal(1) == 0) >= 15:
        require(
            np.all(members.reshape(-1, FRESH_N // FRESH_SIZE, FRESH_N).sum(axis=1) == 1),
            "the batches avoid each other, but six in a row do not hold each of 240 samples once",
            "The batches are not independent, nor do they form epochs that use each sample once.",
        )
