"""The posteriors of many models with one g each. Given g, the least-squares fit shrinks by s = g/(1+g)."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from numeric import one_block
from numeric.arrays import Flags, Floats, Reals
from numeric.effects.coding import Coding
from numeric.models.design import Block, Codes
from numeric.models.matrices import upper_triangle
from numeric.priors import Prior
from numeric.quadrature.gauss import condensed

_MODELS = 2048  # in a batch
_LIGHT = 1e-2  # the probability of a model, below which a short Gauss rule stands for its nodes
_GAUSS_NODES = 4


@dataclass(frozen=True, eq=False)
class Shrunk:
    """`Components` of models of one rank, with the nodes of each model together."""

    weights: Floats
    quadratics: Floats
    shrinkage: Floats  # (model, node)
    change: Floats  # from the columns outside X₀ of all the blocks to the coefficients
    chosen: Codes  # (model, column)
    inverses: Floats  # (model, column, column): R⁻¹, from the QR decomposition of the model's columns
    response: Floats  # (model, column): Q'y
    flat: Floats  # from an orthonormal basis of X₀ to the coefficients
    flat_response: Floats  # y in that basis
    flat_fitted: Floats  # the basis less its means, in orthonormal coordinates

    @property
    def random_variances(self) -> Floats:
        return np.zeros((0, len(self.weights)))

    def moments(self, combinations: Floats) -> tuple[Floats, Floats]:
        own = (combinations @ self.change).T[self.chosen].mT @ self.inverses  # (model, combination, column)
        means = (own @ self.response[..., None]).transpose(1, 0, 2) * self.shrinkage
        variances = np.einsum("mfp,mfp->fm", own, own)[..., None] * self.shrinkage
        flat = combinations @ self.flat
        means, variances = means.reshape(len(flat), -1), variances.reshape(len(flat), -1)
        return means + (flat @ self.flat_response)[:, None], variances + (flat**2).sum(axis=1, keepdims=True)

    def explained(self, nodes: Codes, sigma: Floats, random: np.random.Generator) -> Floats:
        response, s = self.response[nodes // self.shrinkage.shape[1]].T, self.shrinkage.take(nodes)
        own = s * response / sigma + np.sqrt(s) * random.standard_normal(response.shape)
        flat = self.flat_response[:, None] / sigma + random.standard_normal((len(self.flat_response), len(nodes)))
        return np.asarray((own**2).sum(axis=0) + ((self.flat_fitted @ flat) ** 2).sum(axis=0))


def shrunk(
    coding: Coding,
    blocks: Sequence[Block],
    models: Flags,
    weights: Floats,
    prior_of: Callable[[int, int], Prior[Reals]],
) -> Iterator[Shrunk]:
    """The components of models whose columns outside X₀ have one g, whose prior may depend on their rank and ν."""
    flat, y = coding.flat, coding.chosen(np.array([coding.width]))
    bases = [coding.orthonormal(coding.chosen(coding.spans[block]), flat) for block in blocks]
    change = np.hstack([*bases, coding.residual(y, flat)])
    table, flat_columns = (coding.triangle @ change).T, coding.triangle @ flat
    shared = flat[:-1], coding.triangle[:, -1] @ flat_columns, flat_columns[1:]
    dof, widths = coding.design.n - flat.shape[1], [basis.shape[1] for basis in bases]
    kinds = 2 * (models @ np.array(widths, np.intp)) + (weights < _LIGHT)
    for kind in np.unique(kinds).tolist():
        (rank, light), alike = divmod(kind, 2), np.flatnonzero(kinds == kind)
        for rows in np.array_split(alike, min(len(alike), 1 + len(alike) * (1 + rank // 16) ** 2 // _MODELS)):
            chosen = np.column_stack([models[rows].repeat(np.array(widths, np.intp), axis=1), np.ones(len(rows), bool)])
            chosen = chosen.nonzero()[1].reshape(len(rows), -1)
            triangle = upper_triangle(table[chosen].mT)
            response, sse = triangle[:, :rank, -1], (triangle[:, rank:, -1] ** 2).sum(axis=1)
            explained = (response**2).sum(axis=1)
            left = shares = np.ones((len(rows), 1))  # 1/(1+g), and its posterior probabilities
            if rank:
                g, shares = one_block.posterior(one_block.OneBlock(explained / sse, dof, rank, prior_of(rank, dof)))
                left = np.broadcast_to(1 / (1 + g), shares.shape)
            if light and shares.shape[1] > _GAUSS_NODES:
                left, shares = condensed(left, shares, _GAUSS_NODES)
                left = left.clip(0, 1)
            yield Shrunk(
                (weights[rows, None] * shares).ravel(),
                (sse[:, None] + explained[:, None] * left).ravel(),
                1 - left,
                change[:-1],
                chosen[:, :-1],
                np.asarray(np.linalg.inv(triangle[:, :rank, :rank]), float),
                response,
                *shared,
            )
