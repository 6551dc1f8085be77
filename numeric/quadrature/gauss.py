"""Gauss rules: a few nodes and weights that have the first moments of a distribution."""

import numpy as np

from numeric.arrays import Array


def from_recurrence(diagonal: Array, below: Array) -> tuple[Array, Array]:
    """The nodes and probabilities of a Jacobi matrix (Golub and Welsch, 1969). Leading axes are a batch."""
    jacobi, k = np.zeros((*diagonal.shape, diagonal.shape[-1])), np.arange(diagonal.shape[-1])
    jacobi[..., k, k], jacobi[..., k[1:], k[:-1]] = diagonal, below
    nodes, vectors = np.linalg.eigh(jacobi)
    return nodes, vectors[..., 0, :] ** 2


def condensed(x: Array, probabilities: Array, count: int) -> tuple[Array, Array]:
    """The rule of `count` nodes for a discrete distribution along the last axis, by the Lanczos recurrence.

    >>> np.round(condensed(np.arange(4.0), np.array([1, 3, 3, 1]) / 8, 2), 3)
    array([[0.634, 2.366],
           [0.5  , 0.5  ]])
    """
    diagonal, below = np.zeros((2, count, *x.shape[:-1]))
    before, vector, norm = np.zeros(x.shape), np.sqrt(probabilities), np.zeros(1)
    for k in range(count):
        diagonal[k] = mean = np.vecdot(x * vector, vector)
        following = (x - mean[..., None]) * vector - norm * before
        below[k] = length = np.sqrt(np.vecdot(following, following))
        norm = length[..., None]
        before, vector = vector, following / norm.clip(1e-300)
    return from_recurrence(np.moveaxis(diagonal, 0, -1), np.moveaxis(below[:-1], 0, -1))
