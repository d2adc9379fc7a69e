"""Real handwritten digits.

From Optical Recognition of Handwritten Digits, by E. Alpaydin and C. Kaynak (1998), in the UCI
Machine Learning Repository. The data file's first lines give its source and licence.
"""

from pathlib import Path

import numpy as np

from assignments.shared.classification import Dataset, with_bias

_TABLE = np.loadtxt(Path(__file__).with_name("digits.csv"), delimiter=",", dtype=int)
_LABELS = _TABLE[:, 0]
_IMAGES = _TABLE[:, 1:].reshape(-1, 8, 8) / 16
_COARSE = _IMAGES.reshape(-1, 4, 2, 4, 2).mean(axis=(2, 4)).reshape(-1, 16)
_ROWS_BY_DIGIT = np.argsort(_LABELS, kind="stable").reshape(10, -1)


def two_digits(positive: int = 1, negative: int = 5) -> Dataset:
    """Fifty images as rows of (1, intensity, asymmetry), standardised, with labels +1 and -1.

    Intensity is the mean ink; asymmetry is the mean difference from the left-right mirror image.
    """
    chosen = np.isin(_LABELS, (positive, negative))
    images = _IMAGES[chosen]
    intensity = images.mean(axis=(1, 2))
    asymmetry = np.abs(images - images[:, :, ::-1]).mean(axis=(1, 2))
    features = np.column_stack([intensity, asymmetry])
    features = (features - features.mean(axis=0)) / features.std(axis=0)
    return with_bias(features), np.where(_LABELS[chosen] == positive, 1, -1)


def ten_digits(rng: np.random.Generator, each: int) -> Dataset:
    """`each` images of every digit (up to 25), shuffled: a bias, then 4 x 4 pixels in [0, 1]."""
    if not 1 <= each <= _ROWS_BY_DIGIT.shape[1]:
        raise ValueError(f"there are {_ROWS_BY_DIGIT.shape[1]} images of each digit, not {each}")
    rows = rng.permutation(rng.permuted(_ROWS_BY_DIGIT, axis=1)[:, :each].ravel())
    return with_bias(_COARSE[rows]), _LABELS[rows]
