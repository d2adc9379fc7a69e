"""Many clusterings are right, so the learner is judged by a certificate."""

import pytest

from grader.checks import as_matrix, assert_close, require


@pytest.mark.part("nearest")
@pytest.mark.parametrize("d", [1, 5], ids=["on a line", "in five dimensions"])
def test_nearest(student, reference, rng, d):
    """Assigns random points to random centres."""
    X, centres = rng.normal(size=(200, d)), rng.normal(size=(7, d))
    assert_close(student.nearest(X, centres), reference.nearest(X, centres))


@pytest.mark.part("KMeans", weight=2)
@pytest.mark.parametrize("copies", [1, 50], ids=["distinct points", "repeated points"])
def test_fit(student, reference, rng, copies):
    """Each centre is the mean of its points."""
    X = rng.uniform(size=(200, 2))
    X[:copies] = X[0]
    model = student.KMeans(6)
    model.fit(X)
    centres = as_matrix(model.centres, (6, 2), "centres")
    labels = reference.nearest(X, centres)
    for j, centre in enumerate(centres):
        require(j in labels, f"centre {j} has no points", "A centre is left without points.")
        assert_close(
            centre,
            X[labels == j].mean(axis=0),
            what=f"centre {j}",
            diagnosis="A centre is not the mean of its points: go on until nothing changes.",
        )


@pytest.mark.part("KMeans")
def test_predict(student, reference, rng):
    """New points go to the nearest of the model's own centres."""
    model = student.KMeans(3)
    model.fit(rng.normal(size=(30, 4)))
    centres, new = as_matrix(model.centres, (3, 4), "centres"), rng.normal(size=(200, 4))
    assert_close(model.predict(new), reference.nearest(new, centres))
