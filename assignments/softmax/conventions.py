"""A helper may return `np.matrix`, and its callers may then rely on `*` being a matrix product."""

import numpy as np
from numpy.typing import ArrayLike

from reference import softmax as reference


def softmax__as_matrix(Z: ArrayLike) -> np.ndarray:
    return np.asmatrix(reference.softmax(Z))
