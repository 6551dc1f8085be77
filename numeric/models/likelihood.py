"""The interface between a model's likelihood and the quadrature rules."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import NamedTuple

import numpy as np

from numeric.arrays import Flags, Floats
from numeric.models.axes import Extent

UNRESOLVED = 1e30  # stands for log |V| at h's that float64 cannot resolve, and at which the posterior has no mass


class WeightedPoints(NamedTuple):
    """The posterior of a model's h's. A posterior mean is `f(h) @ weights`."""

    h: Floats  # a column for each node
    weights: Floats  # which sum to 1


class Integrated(NamedTuple):
    log_bf: float  # log E[B]
    error: float
    sure: bool  # whether the rule can be trusted to have seen all of the posterior
    nodes: Callable[[], WeightedPoints]


class ModelLikelihood(ABC):
    """B = |V|^(−1/2) (y'V⁻¹y)^(−ν/2) as a function of the h's of one model, with y'y = 1 outside X₀."""

    dof: int  # ν = n − p₀

    @abstractmethod
    def extents(self) -> list[Extent]: ...

    @abstractmethod
    def parts(self, h: Floats) -> tuple[Floats, Floats]:
        """log |V| and y'V⁻¹y at points, one to a column."""

    def at(self, h: Floats) -> Floats:
        """log B at points, one to a column."""
        log_determinant, quadratic = self.parts(h)
        return np.asarray(-(log_determinant + self.dof * np.log(quadratic)) / 2)

    def on_grid(self, nodes: Sequence[Floats]) -> Floats:
        """log B at every combination of the blocks' nodes."""
        mesh = np.array(np.meshgrid(*nodes, indexing="ij"))
        return self.at(mesh.reshape(len(nodes), -1)).reshape(mesh.shape[1:])


@dataclass(frozen=True, eq=False)
class Pinned(ModelLikelihood):
    """A likelihood in which only the `free` h's vary, and the others are 1."""

    dof: int
    whole: ModelLikelihood
    free: Flags

    def extents(self) -> list[Extent]:
        return list(compress(self.whole.extents(), self.free))

    def parts(self, h: Floats) -> tuple[Floats, Floats]:
        return self.whole.parts(with_ones(h, self.free))

    def on_grid(self, nodes: Sequence[Floats]) -> Floats:
        given = iter(nodes)
        logs = self.whole.on_grid([next(given) if free else np.ones(1) for free in self.free])
        return logs.reshape([len(own) for own in nodes])


def with_ones(h: Floats, free: Flags) -> Floats:
    """The points with a row of ones for each h that is not free."""
    every = np.ones((len(free), h.shape[1]))
    every[free] = h
    return every
