"""Simple relations between a wrong answer and the right one, which need no authoring.

Each sentence is fixed, so that no number made from hidden data reaches a student.
"""

import numpy as np

_FACTORS = {
    -1.0: "The result has the opposite sign.",
    2.0: "The result is exactly twice the right one: look for an extra factor 2 or a lost half.",
    0.5: "The result is exactly half the right one: look for a lost factor 2 or an extra half.",
}


def name_relation(got: np.ndarray, expected: np.ndarray) -> str | None:
    """A sentence on how `got` relates to `expected`, or None. Both have one shape."""
    if np.isinf(got).any() and np.isfinite(expected).all():
        return "The result holds an infinity: look for overflow, log(0) or a division by zero."
    # Small whole numbers and constant arrays stand in many relations by chance.
    varied = len(np.unique(np.abs(expected[expected != 0]))) >= 3
    telling = varied or not np.all(expected * 1e3 == np.round(expected * 1e3))
    with np.errstate(all="ignore"):
        if expected.size >= 4 and _same(got, -expected):
            return _FACTORS[-1.0]
        if not telling:
            return None
        for factor, sentence in _FACTORS.items():
            if _same(got, factor * expected):
                return sentence
        if got.ndim == 2 and _same(got.T, expected):
            return "The result is transposed."
        if got.ndim == 2 and len(got) >= 3 and (sentence := _name_row_relation(got, expected)):
            return sentence
        if _same(got, expected, rtol=1e-4):
            return "The result is close but not close enough: look for rounding or lost precision."
        return _name_scaling(got, expected, varied)


def _name_row_relation(got: np.ndarray, expected: np.ndarray) -> str | None:
    if np.all(got == got[0]):
        return "Every row of the result is the same: the rows may share one array in memory."
    if _same(got[:-1], expected[1:]):
        return "Every row comes one step early: the first is missing and there is one too many."
    if _same(got[1:], expected[:-1]):
        return "Every row comes one step late: the last is missing."
    return None


def _name_scaling(got: np.ndarray, expected: np.ndarray, varied: bool) -> str | None:
    factor = np.vdot(got, expected) / np.vdot(expected, expected)
    if factor == 0 or not _same(got, factor * expected):
        shifted = varied and got.any() and _same(got - (got - expected).mean(), expected)
        return "The result is off by the same amount in every entry." if shifted else None
    for ratio, direction in ((factor, "large"), (1 / factor, "small")):
        if 2.5 < ratio < 1e4 and abs(ratio - round(ratio)) < 1e-8:
            return f"The result is a whole number of times too {direction}: check what divides it."
    return "The result is a constant multiple of the right one." if varied else None


def _same(first: np.ndarray, second: np.ndarray, rtol: float = 1e-8) -> bool:
    if first.shape != second.shape or not second.any():
        return False
    return bool(np.all(np.abs(first - second) <= rtol * np.abs(second).max()))
