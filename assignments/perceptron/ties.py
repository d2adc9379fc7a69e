"""Judging the small parts, where a score of 0 allows more than one answer."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grader.checks import Mismatch, as_number, as_vector, assert_close, fail, is_close

# These are generic: a function that is wrong everywhere fails here too, and is named elsewhere.
_BOTH_RIGHT = "A score of exactly 0 is treated as right for both classes."
_NO_RULE = "With scores of exactly 0, the loss follows none of the allowed rules."
_PART_STEP = "At a score of exactly 0, the result is neither `w` nor one full update of it."
_NO_UPDATE = "A point that scores exactly 0 causes no update under either label."


def assert_signs(result: Any, signs: ArrayLike) -> None:
    """Fail unless `result` equals `signs`. Where that is 0, any value in [-1, 1] will do."""
    __tracebackhide__ = True
    signs = np.asarray(signs)
    got = as_vector(result, len(signs))
    tied = signs == 0
    assert_close(np.where(tied, 0, got), signs, what="the predictions (0 where a score is 0)")
    if np.any(np.abs(got[tied]) > 1):
        message = f"a score of 0 should give a value in [-1, 1], but gives {got[tied]}"
        fail(message, "A score of 0 gives a prediction outside [-1, 1].")


def assert_loss_with_ties(result: Any, n: int, wrong: int, positive: int, negative: int) -> None:
    """Of `n` points, `wrong` are on the wrong side; `positive` and `negative` ones score 0."""
    __tracebackhide__ = True
    got = as_number(result)
    allowed = [(wrong + lost) / n for lost in (positive + negative, positive, negative)]
    if not any(is_close(got, loss) for loss in allowed):
        choices = ", ".join(f"{loss:.6g}" for loss in allowed)
        raise Mismatch(
            f"expected one of {choices}, depending on the rule for a score of 0, but got {got:.6g}",
            _BOTH_RIGHT if is_close(got, wrong / n) else _NO_RULE,
            generic=True,
        )


def assert_tie_updates(results: list[Any], w: np.ndarray, moved: list[ArrayLike]) -> None:
    """One point that scores 0, tried under each label: either may leave `w` alone, not both."""
    __tracebackhide__ = True
    stayed = [is_close(as_vector(result, len(w)), w) for result in results]
    for result, expected, unchanged in zip(results, moved, stayed, strict=True):
        if not unchanged and not is_close(got := as_vector(result, len(w)), expected):
            message = f"the weights after a score of 0: expected {expected} or {w}, got {got}"
            raise Mismatch(message, _PART_STEP, generic=True)
    if all(stayed):
        message = f"a point with a score of 0 leaves w = {w} unchanged under both labels"
        raise Mismatch(message, _NO_UPDATE, generic=True)
