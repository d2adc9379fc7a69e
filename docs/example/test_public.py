"""Cases so small that each has one right answer, which is stated and not worked out."""

import numpy as np
import pytest

from grader.checks import as_matrix, assert_close


@pytest.mark.part("nearest")
def test_nearest(student):
    """Assigns three points to two centres."""
    X = np.array([[0.0, 0.0], [4.0, 0.0], [3.0, 3.0]])
    assert_close(student.nearest(X, np.array([[3.0, 0.0], [2.0, 2.0]])), [1, 0, 1])


@pytest.mark.part("KMeans")
def test_two_groups(student):
    """Finds the means of two groups on a line."""
    model = student.KMeans(2)
    model.fit(np.array([[0.0], [1.0], [5.0], [100.0], [102.0]]))
    centres = as_matrix(model.centres, (2, 1), "centres")
    assert_close(np.sort(centres[:, 0]), [2, 101], what="the centres, in rising order")
