"""What a wrong answer to a small part shows. For the hidden checks only.

Known mistakes are matched by all their outputs, so they miss a student with another tie rule.
These clues look at answers with no tie in them, and hold whatever the rule.
"""

import numpy as np

from assignments.shared.diagnoses import Clues
from grader.checks import is_close


def about_bias(got: np.ndarray, X: np.ndarray) -> Clues:
    yield is_close(got[:, :-1], X), "The new column comes last: it should come first."
    yield is_close(got[:, 1:], X), "The new first column does not hold ones."
    yield is_close(got[:, 1:], np.trunc(X)), "The values of `X` are cut to whole numbers."
    yield np.all(got[:, 0] == 1), "The ones are right, but the other columns differ from `X`."


def about_labels(got: np.ndarray, y: np.ndarray) -> Clues:
    ones, others = got[y == 1], got[y != 1]
    yield np.all(ones == -1) and np.all(others == 1), "The two classes are swapped."
    yield np.any(ones != 1), "A label of 1 does not stay +1."
    yield np.any(y == 0), "A label of 0 does not become -1."
    yield True, "A label of -1 does not stay -1: the labels may be signed already."


def about_signs(got: np.ndarray, scores: np.ndarray, bias: float) -> Clues:
    signs = np.sign(scores)
    yield is_close(got, scores), "The result holds the scores themselves, not their signs."
    yield is_close(got, 1.0 * (signs > 0)), "A negative score gives 0 or False, not -1."
    yield is_close(got, -signs), "Every prediction has the opposite sign."
    yield not np.isin(got, (-1, 0, 1)).all(), "Some predictions are neither -1 nor +1."
    sizes, right = np.abs(scores), got == signs
    yield (
        right[sizes > 1].all(),
        "Large scores get the right sign, but small ones do not: look for a threshold other "
        "than 0, rounding, or too wide a tolerance.",
    )
    yield is_close(got, np.sign(scores - bias)), "The predictions ignore the bias weight `w[0]`."
    yield is_close(got, np.sign(scores + bias)), "The bias weight `w[0]` is counted twice."


def about_loss(got: np.ndarray, y: np.ndarray, wrong: np.ndarray, d: int) -> Clues:
    n, count = len(y), wrong.sum()
    for value, sentence in [
        (count, "The result is the number of mistakes, not their fraction."),
        (1 - count / n, "The result is the fraction of points that are right, not wrong."),
        (n - count, "The result is the number of points that are right."),
        (100 * count / n, "The result is a percentage, not a fraction."),
        (2 * count / n, "Each mistake counts twice: the two labels are 2 apart."),
        (4 * count / n, "Each mistake counts four times, as in a squared difference of labels."),
        (count / d, "The mistakes are divided by the number of columns, not of points."),
        (count / (n - 1), "The mistakes are divided by one less than the number of points."),
        (count / (n + 1), "The mistakes are divided by one more than the number of points."),
        (round(count / n, 2), "The result is rounded: return it with all its digits."),
        (np.mean(wrong & (y > 0)), "Only the mistakes on points labelled +1 are counted."),
        (np.mean(wrong & (y < 0)), "Only the mistakes on points labelled -1 are counted."),
        (0, "The result is 0 although some of the points are misclassified."),
        (1, "The result is 1 although most of the points are classified correctly."),
    ]:
        yield is_close(got, value), sentence
    yield (
        not is_close(got * n, np.round(got * n)),
        "The result is not a count of points divided by the number of points.",
    )


def about_update(got: np.ndarray, w: np.ndarray, x: np.ndarray, y: int, lr: float) -> Clues:
    """For a misclassified point."""
    step, wanted = got - w, lr * y * x
    yield is_close(got, w), "A misclassified point leaves `w` unchanged."
    yield is_close(got, wanted), "The result is the step alone, without `w`."
    yield is_close(step, y * x), "The step ignores `lr`."
    yield is_close(step, 2 * wanted), "The step is exactly twice as long as it should be."
    yield (
        is_close(step, -wanted),
        "The step has the wrong sign for one label or both: check how `y` enters it.",
    )
    yield is_close(step, step[0] * x), "The step lies along `x`, but its size is wrong."
    yield is_close(step[1:], wanted[1:]), "The bias weight `w[0]` is not updated like the others."
    yield is_close(np.linalg.norm(got), 1), "The new weights are scaled to length 1."


def about_bound(got: np.ndarray, X: np.ndarray, y: np.ndarray, w_star: np.ndarray) -> Clues:
    """Each quantity of the formula, replaced in turn by what it is often confused with."""
    norms, margins = np.linalg.norm(X, axis=1), y * (X @ w_star)
    R, length, rho = norms.max(), np.linalg.norm(w_star), margins.min()
    bound = (R * length / rho) ** 2
    yield is_close(got**2, bound), "The result is the square root of the bound."
    yield got in (np.floor(bound), np.ceil(bound)), "The bound is rounded to a whole number."
    yield is_close(got * bound, 1), "The fraction is upside down."
    for factor, name in [(R, "`R`"), (length, "the norm of `w_star`"), (1 / rho, "`rho`")]:
        for power in (-2, -1, 2):
            yield is_close(got, bound * factor**power), f"The power of {name} is not 2."
    yield (
        is_close(got, bound * (1 - (w_star[0] / length) ** 2)),
        "The norm of `w_star` leaves out the bias weight.",
    )
    radii = [norms.min(), norms.mean(), np.abs(X).max(), np.linalg.norm(X[:, 1:], axis=1).max()]
    for other in radii + [np.linalg.norm(X, order) for order in (2, np.inf, "fro")]:
        yield is_close(got, bound * (other / R) ** 2), "`R` is not the largest Euclidean row norm."
    for other in (margins.max(), margins.mean(), (y * margins).min(), margins[y > 0].min()):
        yield is_close(got, bound * (rho / other) ** 2), "`rho` is not the smallest margin."
