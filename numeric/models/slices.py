"""The Bayes factor of a model that leaves no residual, slice by slice.

The data then fix each term's variance hσ² but hardly σ², so the posterior has a ridge on which the h's rise together.
Given the h of the block with the highest rank, it has none. So that h gets the trapezoid rule, and the others are
sampled at each of its nodes.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from numeric.arrays import Floats, log_sum_exp, normalised
from numeric.models.axes import Extent, axis
from numeric.models.likelihood import Integrated, ModelLikelihood, WeightedPoints
from numeric.models.sampling import log_bf_sampled
from numeric.priors import MixingLaw

SLICES = 60  # about how many are needed

_RATIO = 100  # of another block's mean square to that of the block that is held, for the axes' first ranges
_ROUGH = 0.1  # the error of a slice when its weight is still unknown


@dataclass(frozen=True, eq=False)
class _Slice(ModelLikelihood):
    """The likelihood with one block's h held at a `value`."""

    dof: int
    whole: ModelLikelihood
    block: int
    value: float

    def extents(self) -> list[Extent]:
        others = self.whole.extents()
        spread = 1 + others.pop(self.block).most * self.value
        return [
            own._replace(signal=own.signal * spread * _RATIO, rival=own.rival * spread, saturated=False)
            for own in others
        ]

    def parts(self, h: Floats) -> tuple[Floats, Floats]:
        return self.whole.parts(np.insert(h, self.block, self.value, axis=0))


def log_bf_sliced(likelihood: ModelLikelihood, laws: Sequence[MixingLaw], tolerance: float) -> Integrated:
    extents, share = likelihood.extents(), tolerance / 20
    block = max(range(len(laws)), key=lambda index: extents[index].rank)
    nodes, others = axis(laws[block], extents[block], share), [*laws[:block], *laws[block + 1 :]]

    def of_slice(index: int, aim: float) -> Integrated:
        one = _Slice(likelihood.dof, likelihood, block, math.exp(nodes.u[index]))
        return log_bf_sampled(one, others, aim, extents[block].rank, near_tree=True, seed=index, bias=share)

    def terms() -> Floats:
        return np.asarray([one.log_bf for one in slices] + nodes.log_weights[: len(slices)])

    slices: list[Integrated] = []
    for index in range(len(nodes.u)):
        slices.append(of_slice(index, _ROUGH))
        weights = normalised(terms())
        if weights[-1] * nodes.beyond < share / 2 and index > nodes.log_weights.argmax():
            break
    # The slices' errors are independent, so their squares add.
    for index, aim in enumerate(0.7 * tolerance / np.sqrt(weights + 1e-100)):
        if slices[index].error > aim:
            slices[index] = of_slice(index, aim)
    weights = normalised(terms())

    def points() -> WeightedPoints:
        used = np.flatnonzero(weights > share / 100)
        parts = [slices[index].nodes() for index in used]
        h = [np.insert(part.h, block, math.exp(nodes.u[i]), axis=0) for i, part in zip(used, parts, strict=True)]
        shares = np.concatenate([weights[index] * part.weights for index, part in zip(used, parts, strict=True)])
        return WeightedPoints(np.hstack(h), shares / shares.sum())

    errors = weights * [one.error for one in slices]
    error = np.linalg.norm(errors) + 3 * share + weights[-1] * nodes.beyond
    return Integrated(float(log_sum_exp(terms())), float(error), all(one.sure for one in slices), points)
