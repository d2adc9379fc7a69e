"""Pictures for the student's report, on public data only."""

from typing import Any

import numpy as np

from grader.checks import as_matrix

_POINTS = np.random.default_rng(0).normal([[25, 20], [50, 45], [75, 25]], 5, size=(30, 3, 2))


def KMeans__centres(student: Any) -> str:
    """Three clouds of points, with a ring at each of your centres."""
    X = _POINTS.reshape(-1, 2)
    model = student.KMeans(3)
    model.fit(X)
    dots = [f'<circle cx="{x:.1f}" cy="{y:.1f}" r="0.7" fill="grey"/>' for x, y in X]
    rings = [
        f'<circle cx="{x:.1f}" cy="{y:.1f}" r="2" fill="none" stroke="chocolate"/>'
        for x, y in as_matrix(model.centres, (3, 2))
    ]
    shapes = "".join(dots + rings)
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 65">{shapes}</svg>'
