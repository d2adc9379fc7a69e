"""Simple relations between a wrong answer and the right one, which need no authoring.

Each sentence is fixed, so that no number made from hidden data reaches a student. A relation is
named only if it holds in every entry, and the right answer is too rich for that to be chance.
"""

from fractions import Fraction

import numpy as np

_FACTORS = {
    -1.0: "The result has the opposite sign.",
    2.0: "The result is exactly twice the right one: look for an extra factor 2 or a lost half.",
    0.5: "The result is exactly half the right one: look for a lost factor 2 or an extra half.",
}


def name_relation(got: np.ndarray, expected: np.ndarray) -> str | None:
    """A sentence on how `got` relates to `expected`, or None. Both have one shape."""
    if not np.isfinite(expected).all():
        return None
    if np.isinf(got).any():
        return "The result holds an infinity: look for overflow, log(0) or a division by zero."
    if not got.any() or not expected.any():
        return None
    with np.errstate(all="ignore"):
        sizes = _distinct_sizes(expected)
        varied = len(sizes) >= 3
        if not varied and all(map(_is_simple_fraction, sizes)):
            # Labels, counts and error rates stand in many relations by chance.
            mixed = min(np.sum(expected > 0), np.sum(expected < 0)) >= 3
            return _FACTORS[-1.0] if mixed and _same(got, -expected) else None
        if sentence := _name_rounding(got, expected):
            return sentence
        if _same(got, expected, rtol=1e-6):
            return None  # so near that any relation would seem to hold
        return _name_arrangement(got, expected) or _name_scaling(got, expected, varied)


def _distinct_sizes(values: np.ndarray) -> np.ndarray:
    """The magnitudes that stand clear of zero and of each other."""
    sizes = np.sort(np.abs(values), axis=None)
    return sizes[np.diff(sizes, prepend=0.0) > 1e-6 * sizes[-1]]


def _is_simple_fraction(size: float) -> bool:
    return abs(float(Fraction(size).limit_denominator(2000)) - size) <= 1e-13 * size


def _name_rounding(got: np.ndarray, expected: np.ndarray) -> str | None:
    # A short number such as 0.5 may be the rounded answer by chance; several digits are not.
    many = len(_distinct_sizes(got)) >= 4
    for decimals in range(13):
        telling = many or np.abs(got).max() * 10**decimals >= 1000
        if telling and np.array_equal(got, np.round(expected, decimals)):
            return "The result is rounded: return it with all its digits."
    if many and np.array_equal(got, np.trunc(expected)):
        return "The result is cut to whole numbers: an array may have an integer type."
    return None


def _name_arrangement(got: np.ndarray, expected: np.ndarray) -> str | None:
    if got.ndim != 2:
        return None
    if _same(got.T, expected):
        return "The result is transposed."
    # Once a path has settled, its rows match at any offset.
    if len(got) < 3 or _same(expected[1], expected[0]) or _same(expected[2], expected[1]):
        return None
    if np.all(got[1:] == got[-1]) and _same(got[-1], expected[-1]):
        return "The last row is repeated in earlier rows: they may share one array in memory."
    if _same(got[:-1], expected[1:]):
        return "Every row comes one step early: the first is missing and there is one too many."
    if _same(got[1:], expected[:-1]):
        return "Every row comes one step late: the last is missing."
    return None


def _name_scaling(got: np.ndarray, expected: np.ndarray, varied: bool) -> str | None:
    largest = np.abs(expected).argmax()
    factor = got.flat[largest] / expected.flat[largest]
    if not _same(got, factor * expected):
        shift = got.flat[largest] - expected.flat[largest]
        if varied and _same(got - shift, expected):
            return "The result is off by the same amount in every entry."
        return None
    for known, sentence in _FACTORS.items():
        if abs(factor - known) < 1e-8:
            return sentence
    for ratio, direction in ((factor, "large"), (1 / factor, "small")):
        if 2.5 < ratio < 1e4 and abs(ratio - round(ratio)) < 1e-8:
            return f"The result is a whole number of times too {direction}: check what divides it."
    return "The result is a constant multiple of the right one." if varied else None


def _same(first: np.ndarray, second: np.ndarray, rtol: float = 1e-8) -> bool:
    """Entry by entry, so that one large entry cannot speak for the rest."""
    if first.shape != second.shape or not np.isfinite(second).all():
        return False
    sizes = np.abs(second)
    return bool(np.all(np.abs(first - second) <= rtol * sizes + 1e-13 * sizes.max()))
