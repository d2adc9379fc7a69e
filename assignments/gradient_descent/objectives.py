"""Random convex functions for the hidden checks."""

import numpy as np

from assignments.shared.regression import weights


class Bowl:
    """`scale` times a quadratic plus `bend * sum(log(cosh(w - centre)))`.

    At scale 1 the curvature lies between 1 and `3 + bend`. So with `bend < 1` every step size
    below 0.5 is stable, and Newton's method converges from anywhere.
    """

    def __init__(
        self,
        rng: np.random.Generator,
        d: int = 4,
        bend: float = 0.8,
        scale: float = 1,
        size: float = 1,
    ) -> None:
        self.start, offset = size * weights(rng, 2, d)
        self.centre = self.start - offset
        # With these signs nothing cancels, so no entry of the first gradient is near zero.
        mixing = np.sign(offset)[:, None] * rng.uniform(size=(d, d))
        self.curvature = np.eye(d) + 2 * (mixing @ mixing.T) / np.sum(mixing**2)
        self.bend, self.scale = bend, scale

    def gradient(self, w: np.ndarray) -> np.ndarray:
        offset = w - self.centre
        return self.scale * (self.curvature @ offset + self.bend * np.tanh(offset))

    def hessian(self, w: np.ndarray) -> np.ndarray:
        bending = self.bend * (1 - np.tanh(w - self.centre) ** 2)
        return self.scale * (self.curvature + np.diag(bending))


class Samples:
    """A mean over `n` samples, each of which pulls `w` towards a centre of its own."""

    def __init__(self, rng: np.random.Generator, n: int, scale: float = 1, size: float = 1) -> None:
        self.n, self.scale = n, scale
        self.start = size * weights(rng, 3)
        self.centres = self.start + size * (2 * weights(rng, 3) + rng.uniform(-0.5, 0.5, (n, 3)))

    def gradient(self, w: np.ndarray, idx: np.ndarray) -> np.ndarray:
        # A stray index turns up only by chance, so it is left to the checks that draw enough.
        centre = self.centres.take(idx, axis=0, mode="wrap").sum(axis=0) / max(len(idx), 1)
        return self.scale * (w - centre)


class Ripples:
    """A function that couples its arguments, and that no difference formula gets exactly."""

    def __init__(self, rng: np.random.Generator, d: int, scale: float) -> None:
        self.direction, self.cubic, self.scale = weights(rng, d) / 2, weights(rng, d), scale

    def value(self, w: np.ndarray) -> float:
        along = self.direction @ w
        return float(self.scale * (np.sin(along) + along**2 + self.cubic @ w**3))
