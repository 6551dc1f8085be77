"""From a design to its `Regression`, and to the Bayes factors of many of its models."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bayesproof.errors import BadInput
from numeric.arrays import Flags, Floats
from numeric.models.compare import MAX_SAMPLED, Estimates, Runner, check_blocks, check_left, compare, in_turn
from numeric.models.design import Block, CodedDesign
from numeric.models.integrator import Method
from numeric.models.layouts import strata_of_layout
from numeric.models.reduction import Reduction
from numeric.models.strata import StrataSums
from numeric.priors import MixingLaw
from numeric.subsets.own_g import OwnG
from numeric.subsets.regression import Regression
from numeric.subsets.shared_g import SharedG

ONE_G, IN_BATCHES = "one g for the model, from its R²", "Theorem 1, Sobol points, in batches"

_MANY = 1024  # models with more than three g's, from which they are integrated in batches
_INDEPENDENT = 1e-5  # the least singular value of terms that do not overlap
_LEAST_SSE = 1e-9  # that cross-products can resolve


@dataclass(frozen=True, eq=False)
class Variables:
    """Blocks that are candidates for selection. None of them is random."""

    data: CodedDesign | StrataSums
    blocks: Sequence[Block]
    kept: Sequence[Block] = ()

    @property
    def regression(self) -> Regression:
        return self._reduced[0]

    def own_g(self, law: MixingLaw | None) -> OwnG:
        regression, eigenvalues = self._reduced
        if (wider := regression.ranks > regression.widths).any():
            raise BadInput(
                f"the term {regression.names[int(wider.argmax())]} has too many levels for a search with a g for each "
                "term; keep it in every model, or share one g"
            )
        if not regression.is_wide and regression.least_sse < _LEAST_SSE:
            raise BadInput(
                "these terms together fit the response perfectly or almost so, and rounding would decide among so many "
                "models; check that the response is not computed from these columns, or list the models to compare"
            )
        return OwnG(regression, eigenvalues, law)

    def with_one_g(self, prior: SharedG, models: Flags, tolerance: float | None = None) -> Estimates:
        """Bayes factors with one g for a model, against the null, which comes first."""
        if (full := models @ self.regression.ranks >= self.regression.dof).any():
            raise BadInput(
                f"the model {self.regression.name(models[full.argmax()])} leaves no residual degree of freedom, "
                "so its prior with one g does not exist; leave it out"
            )
        target = min(tolerance or 1, 1e-8)
        return estimates_of(*prior.estimates(self.regression, models, target), target, ONE_G)

    def suit_batches(self, models: Flags, tolerance: float | None) -> bool:
        """Whether the models are too many for an integral each, and the blocks are neither orthogonal nor overlap."""
        if (models.sum(axis=1) > 3).sum() <= (MAX_SAMPLED if tolerance else _MANY):
            return False
        if isinstance(self.data, StrataSums) or strata_of_layout(self.data, self.blocks, self.kept) is not None:
            return False
        regression = self.regression
        independent = _INDEPENDENT < regression.least_singular_value < 1 - 1e-12
        return (
            independent and regression.least_sse >= _LEAST_SSE and (regression.ranks == regression.widths).all().item()
        )

    def in_batches(
        self, law: MixingLaw | None, models: Flags, log_odds: Floats, tolerance: float | None, run: Runner = in_turn
    ) -> Estimates:
        """Bayes factors with a g for each block. A model whose batch is doubtful gets an integral of its own."""
        prior = self.own_g(law)
        log_bf, error = prior.estimates(models, log_odds, tolerance, run)
        estimates = estimates_of(log_bf, error, tolerance or np.inf, IN_BATCHES if law else Method.MATRICES_FIXED)
        if (doubtful := prior.are_doubtful(models, error)).any():
            doubtful[0] = True
            own = compare(
                self.data, self.blocks, models[doubtful], law, kept=self.kept, tolerance=tolerance or 0.02, run=run
            )
            for name, column in vars(own).items():
                getattr(estimates, name)[doubtful] = column
        return estimates

    @cached_property
    def _reduced(self) -> tuple[Regression, Floats]:
        """The regression, and the eigenvalue of its block's K for each column."""
        names = [block.name for block in self.blocks]
        if isinstance(self.data, StrataSums):
            strata = self.data.in_floats()
            inside, response = strata.weights > 0, np.sqrt(np.append(strata.squares, strata.sse))
            check_blocks(self.blocks, np.count_nonzero(inside, axis=1) > 0)
            bases = [np.eye(len(response))[:, np.flatnonzero(own)] for own in inside]
            return Regression(names, bases, response, inside @ strata.ranks, strata.dof), strata.weights[inside]
        reduction = Reduction(self.data, [replace(block, pooled=False) for block in self.blocks], self.kept)
        check_left(reduction.noise < 0.01)
        matrices = reduction.matrices()
        check_blocks(self.blocks, np.array([root.size > 0 for root in matrices.roots]))
        lengths = [np.linalg.norm(root, axis=0) for root in matrices.roots]
        bases = [root / length for root, length in zip(matrices.roots, lengths, strict=True)]
        ranks = [len(length) for length in lengths] + (matrices.idle.weights > 0) @ matrices.idle.ranks
        regression = Regression(names, bases, matrices.response, ranks, matrices.dof, matrices.noise)
        return regression, np.concatenate(lengths) ** 2


def estimates_of(log_bf: Floats, error: Floats, target: float, method: str) -> Estimates:
    methods = np.array([Method.NULL, *[method] * (len(log_bf) - 1)], object)
    return Estimates(log_bf, error, np.ones(len(log_bf), bool), np.full(len(log_bf), target), methods)
