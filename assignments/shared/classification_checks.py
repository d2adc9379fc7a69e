"""Comparisons that give every wrong answer a diagnosis."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from grader.checks import Mismatch, assert_close, is_close
from grader.checks.numeric import as_array

Clues = Iterable[tuple[object, str]]


def assert_explained(
    result: Any,
    expected: ArrayLike,
    otherwise: str,
    clues: Callable[[np.ndarray], Clues] = lambda got: (),
    atol: float = 1e-9,
) -> None:
    """Like `assert_close`, but a wrong answer always has a diagnosis.

    `clues(got)` yields pairs of a condition and a sentence, for an answer of the right shape.
    The first that holds is used; failing that, a generic relation; failing that, `otherwise`.
    """
    __tracebackhide__ = True
    try:
        assert_close(result, expected, atol=atol)
    except Mismatch as mismatch:
        got = as_array(result, "the result")
        if got.squeeze().shape == np.squeeze(expected).shape and np.isfinite(got).all():
            got = got.reshape(np.shape(expected))
            if not is_close(got, expected, atol=atol) and (sentence := _first_true(clues(got))):
                raise Mismatch(str(mismatch), sentence) from None
        raise Mismatch(str(mismatch), mismatch.diagnosis or otherwise, generic=True) from None


def _first_true(clues: Clues) -> str | None:
    with np.errstate(all="ignore"):  # a clue may divide by a wrong answer
        return next((sentence for holds, sentence in clues if holds), None)


@contextmanager
def blamed_on(diagnosis: str) -> Iterator[None]:
    """Give this diagnosis to any wrong answer inside the block."""
    try:
        yield
    except Mismatch as mismatch:
        raise Mismatch(str(mismatch), diagnosis) from None
