"""What a wrong answer shows, whatever code made it. For the hidden checks only."""

from collections.abc import Callable

import numpy as np

from assignments.shared.diagnoses import Clues
from grader.checks import is_close


def about_probabilities(got: np.ndarray, right: np.ndarray) -> Clues:
    yield is_close(got, np.log(right)), "The result holds the logarithms of the probabilities."
    yield got.min() < 0, "Some of the probabilities are negative."
    yield is_close(got.sum(), 1), "The whole matrix sums to 1: each row should."
    yield is_close(got.sum(axis=0), np.ones(got.shape[1])), "The columns sum to 1, not the rows."
    yield (
        np.abs(got - right).max() < 0.006,
        "The probabilities are slightly off: look for rounding, or a guard that is too large.",
    )
    # Relative to a row's first entry, so that these hold whether or not the rows sum to 1.
    odds, right_odds, ones = got / got[:, :1], right / right[:, :1], np.ones(got.shape)
    factors = odds / right_odds
    yield is_close(odds * right_odds, ones), "The exponent has the wrong sign."
    yield (
        is_close(factors / factors[0], ones) and not is_close(factors, ones),
        "Each column is off by a factor of its own: look for a maximum or a sum that is taken, "
        "or broadcast, along the wrong axis.",
    )
    yield not is_close(got.sum(axis=1), ones[:, 0]), "The rows do not sum to 1."


def about_loss(got: np.ndarray, right: float, n: int, k: int) -> Clues:
    for factor, sentence in [
        (-1, "The loss has the opposite sign."),
        (n, "The losses of the points are summed, not averaged."),
        (1 / k, "The loss is divided by the number of classes as well as of points."),
        (n / k, "The summed loss is divided by the number of classes, not of points."),
        (n / max(n - 1, 1), "The summed loss is divided by one less than the number of points."),
        (1 / np.log(2), "The logarithm is to base 2: it should be the natural one."),
        (1 / np.log(10), "The logarithm is to base 10: it should be the natural one."),
    ]:
        yield is_close(got, factor * right), sentence
    yield got < 0, "The loss is negative, which minus the logarithm of a probability never is."
    yield (
        is_close(got, right, rtol=1e-4),
        "The loss is slightly off: look for rounding, or a guard that is too large.",
    )


def about_gradient(got: np.ndarray, right: np.ndarray, W: np.ndarray, n: int) -> Clues:
    extra = got - right
    yield is_close(got, n * right), "The gradients of the points are summed, not averaged."
    for count, name in zip(W.shape, ("columns of `X`", "classes"), strict=True):
        yield is_close(got * count, n * right), f"The sum is divided by the number of {name}."
    yield is_close(got * (n - 1), n * right), "The sum is divided by `n - 1`, not by `n`."
    yield (
        is_close(extra, W * np.vdot(extra, W) / np.vdot(W, W)),
        "A multiple of `W` is added to the gradient: this loss has no penalty.",
    )
    yield is_close(got[1:], right[1:]), "Only the first row, that of the bias, is wrong."
    yield is_close(got[:, :-1], right[:, :-1]), "Only the column of the last class is wrong."
    yield (
        np.abs(got.sum(axis=1)).max() > 1e-3 * np.abs(got).max(),
        "The gradient does not sum to 0 over the classes, as it must: check the probabilities "
        "and the one-hot labels.",
    )


def about_fit(
    got: np.ndarray, fit: Callable[[float, int], np.ndarray], lr: float, steps: int, n: int
) -> Clues:
    """For a run of several steps. `fit(lr, steps)` is the right answer for other settings."""
    yield not got.any(), "The weights never move from zero."
    for settings, sentence in [
        ((lr, steps - 1), "The run takes one step too few."),
        ((lr, steps + 1), "The run takes one step too many."),
        ((lr, 1), "The result is the weights after a single step."),
        ((-lr, steps), "The steps go uphill: the gradient, or its use, has the wrong sign."),
        ((lr * n, steps), "The steps use the sum of the points' gradients, not their mean."),
        ((lr / n, steps), "The steps are divided by the number of points twice."),
        ((2 * lr, steps), "Every step is twice as long as it should be."),
        ((lr / 2, steps), "Every step is half as long as it should be."),
        ((1, steps), "The steps ignore `lr`."),
        ((lr * steps, 1), "Every step uses the gradient at zero: it is never computed again."),
    ]:
        yield is_close(got, fit(*settings)), sentence


def about_classes(got: np.ndarray, scores: np.ndarray) -> Clues:
    best = scores.argmax(axis=1)
    yield is_close(got, best + 1), "The classes are numbered from 1, not from 0."
    yield is_close(got, scores.argmin(axis=1)), "The result is the least probable class."
    yield not is_close(got, got.round()), "The result holds scores or probabilities, not classes."
    yield got.min() < 0 or got.max() >= scores.shape[1], "Some results are not in `0 ... k - 1`."
