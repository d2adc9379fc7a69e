"""Other legal behaviours of a helper, which a student's later parts may rely on."""

import numpy as np
from solution import nearest


def nearest__last_of_a_tie(X: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return len(centres) - 1 - nearest(X, centres[::-1])
