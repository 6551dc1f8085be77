"""The posterior of effects, σ², R² and new rows, averaged over some models."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from bayesproof.errors import BadInput
from numeric.arrays import Flags, Floats, Reals
from numeric.effects.coding import Coding, Reported
from numeric.effects.components import Components, allocated, thinned
from numeric.effects.mixtures import Parts, Summaries, of_t_laws, of_variance
from numeric.effects.ridge import Ridges
from numeric.effects.shrinkage import shrunk
from numeric.models.columns import width
from numeric.models.design import Block, CodedDesign, Codes, Product, groups_of
from numeric.models.integrator import ModelIntegrator
from numeric.models.layouts import strata_of_layout
from numeric.models.likelihood import ModelLikelihood, WeightedPoints
from numeric.models.patterns import choose_subject
from numeric.models.reduction import Reduction
from numeric.models.strata import StrataSums
from numeric.models.subjects import BySubject
from numeric.priors import MixingLaw, Prior

DRAWS = 4096  # for R²
MAX_RANDOM_COLUMNS = 1000  # to predict for known levels of a random factor

_MOST_MODELS = 4096  # that need integrals of their own
_MOST_SAMPLED = 400  # if those may be over more than three g's
_MOST_NODES = 600  # of a model
_WORK = 2e9  # nodes × columns³, for each model
_MOST_PARTS = 4  # that wait to be merged
_CHUNK = 1 << 18  # rows × components that are held at once


class Estimated(NamedTuple):
    effects: list[Reported]
    coefficients: Summaries  # of those effects; the intercept is that of the centred response
    variance: Summaries
    r_squared: Summaries


class Posterior:
    """The posterior averaged over models. If they have one g each, `shared` gives its prior from a rank and ν."""

    def __init__(
        self,
        design: CodedDesign,
        blocks: Sequence[Block],
        kept: Sequence[Block],
        models: Flags,
        probabilities: Floats,
        law: MixingLaw | None,
        shared: Callable[[int, int], Prior[Reals]] | None = None,
    ) -> None:
        many = sum(not block.pooled for block in blocks) + any(block.pooled for block in blocks) > 3
        most = len(models) if shared else _MOST_SAMPLED if many else _MOST_MODELS
        rows, weights = thinned(probabilities / probabilities.sum(), most)
        self.design, self.blocks, self.kept, self.law, self.shared = design, blocks, kept, law, shared
        self.models, self.weights = models[rows], weights / weights.sum()
        self._random = [block for block in blocks if block.random]
        self._subject = choose_subject(design, (*blocks, *kept)) if self._random else None
        self._coding = cache(self._code)
        self.dof = design.n - self._coding(False).flat.shape[1]
        if self.dof <= 4:
            raise BadInput(
                f"estimates need 5 more rows than the intercept and kept terms have columns, and there are {self.dof} "
                "more; with fewer, σ² has no standard deviation"
            )

    def estimates(self, level: float) -> Estimated:
        """R² is the variance of the fixed terms' fitted values, over that plus the variances of all random parts."""
        coding = self._coding(False) if self._subject or not self._random else self._coding(True)
        effects, combinations, units = self._coding(False).reported()
        combinations = np.pad(combinations, ((0, 0), (0, coding.width - combinations.shape[1])))
        sizes = np.array(
            [self._random_size(block, coding.rows.products).sum() / self.design.n for block in self._random]
        )
        random, start = np.random.default_rng(0), 0.0
        parts, weights, quadratics, draws = [], [], [], []
        for batch in self._components(coding):
            parts.append(self._parts(batch, *batch.moments(combinations)))
            weights.append(batch.weights)
            quadratics.append(batch.quadratics)
            nodes = np.repeat(np.arange(len(batch.weights)), allocated(batch.weights, DRAWS, start))
            sigma = np.sqrt(batch.quadratics[nodes] / random.chisquare(self.dof, len(nodes)))
            explained = batch.explained(nodes, sigma, random) / self.design.n
            draws.append(explained / (explained + 1 + sizes @ batch.random_variances[:, nodes]))
            start += batch.weights.sum()
        r_squared = np.sort(np.concatenate(draws)).round(15)
        ends = np.interp(
            [(1 - level) / 2, (1 + level) / 2], (np.arange(len(r_squared)) + 0.5) / len(r_squared), r_squared
        )
        return Estimated(
            effects,
            of_t_laws(Parts.joined(parts), len(effects), self.dof, level).times(units),
            of_variance(np.concatenate(weights), np.concatenate(quadratics), self.dof, level).times(coding.unit**2),
            Summaries(*np.array([r_squared.mean(), r_squared.std(), *ends])[:, None]),
        )

    def predictions(
        self, levels: Mapping[str, Codes], covariates: Mapping[str, Floats], count: int, level: float
    ) -> tuple[Summaries, Summaries]:
        """Summaries of the centred response's mean in each new row, and of a new observation there.

        Covariates are centred on the data's means. If a random factor is not given, the mean is that over its levels,
        and the observation has a new one.
        """
        unseen = [not block.factors <= levels.keys() for block in self._random]
        coding = self._coding(not all(unseen) or (bool(unseen) and not self._subject))
        products = coding.new_products(covariates, (*self.blocks, *self.kept), count)
        rows = coding.new_rows(levels, products)
        sizes = np.array([self._random_size(block, products) for block in self._random]).reshape(-1, count).T * unseen
        distinct, which = np.unique(np.hstack([rows, sizes]), axis=0, return_inverse=True)
        nodes = max(_MOST_NODES, 4 * len(self.models) if self.shared else 0)  # about the most in a batch
        groups = np.array_split(distinct, math.ceil(len(distinct) / max(64, _CHUNK // nodes)))
        found: list[tuple[list[Parts], ...]] = [([], []) for _ in groups]  # of the mean, and of an observation
        for batch in self._components(coding):
            for group, both in zip(groups, found, strict=True):
                means, variances = batch.moments(group[:, : coding.width])
                noise = 1 + group[:, coding.width :] @ batch.random_variances
                for parts, own in zip(both, (variances, variances + noise), strict=True):
                    parts.append(self._parts(batch, means, own))
                    if len(parts) > _MOST_PARTS:
                        parts[:] = [Parts.joined(parts)]
        figures = [
            [of_t_laws(Parts.joined(parts), len(group), self.dof, level) for parts in both]
            for group, both in zip(groups, found, strict=True)
        ]
        mean, observation = np.concatenate(figures, axis=-1)[..., which.ravel()] * coding.unit
        return Summaries(*mean), Summaries(*observation)

    def _parts(self, batch: Components, means: Floats, variances: Floats) -> Parts:
        return Parts.of(batch.weights, means, variances * (batch.quadratics / (self.dof - 2)))

    def _code(self, with_random: bool) -> Coding:
        """The design matrix. The random blocks have columns of their own only where their effects are needed."""
        fixed = [block for block in self.blocks if not block.random]
        if not with_random:
            return Coding(self.design, self.kept, fixed, self._random)
        if (columns := sum(width(self.design, block) for block in self._random)) > MAX_RANDOM_COLUMNS:
            raise BadInput(
                f"the random terms have {columns:,} effects, and at most {MAX_RANDOM_COLUMNS:,} can be estimated; "
                "to predict for new levels instead, leave the random factors out of the new rows"
            )
        return Coding(self.design, self.kept, [*fixed, *self._random], ())

    def _random_size(self, block: Block, products: Mapping[Product, Floats]) -> Floats:
        """The sum of squares of a random block's columns in each row."""
        contrasts = math.prod(1 - 1 / self.design.level_counts[name] for name in block.contrasts)
        spread = self._coding(False).spread
        return np.asarray(contrasts * sum((products[product] / spread(product)) ** 2 for product in block.products))

    def _components(self, coding: Coding) -> Iterator[Components]:
        if self.shared:
            yield from shrunk(coding, self.blocks, self.models, self.weights, self.shared)
            return
        ridges = Ridges(coding, self.blocks, self._subject if coding is self._coding(False) else None)
        outer = (
            0
            if not self._subject
            else sum(width(self.design, b) for b in self._random if self._subject not in b.factors)
        )
        most = int(np.clip(_WORK / (coding.width + outer) ** 3, 128, _MOST_NODES))
        for model, weight, nodes in zip(self.models, self.weights, self._nodes, strict=True):
            chosen, shares = thinned(nodes.weights, max(int(most * min(2 * math.sqrt(weight), 1)), 32))
            yield from ridges.of(model, WeightedPoints(nodes.h[:, chosen], weight * shares / shares.sum()))

    @cached_property
    def _nodes(self) -> list[WeightedPoints]:
        """Each model's nodes, from the same rules as its Bayes factor. A less probable model gets coarser ones."""
        every = []
        for model, weight in zip(self.models, self.weights, strict=True):
            if not model.any():
                every.append(WeightedPoints(np.ones((0, 1)), np.ones(1)))
                continue
            integrator = ModelIntegrator(self.law, None, 1).over(
                self.blocks[g[0]] for g in groups_of(self.blocks, model)
            )
            tolerance = {0: 1e-9, 1: 1e-9, 2: 1e-5, 3: 1e-3}.get(int(integrator.free.sum()), 0.05)
            every.append(integrator.integrate(*self._likelihood(model), min(tolerance / weight, 0.05)).nodes())
        return every

    def _likelihood(self, model: Flags) -> tuple[ModelLikelihood, int]:
        """The model's likelihood, and its rank."""
        if self._strata is not None:
            strata = self._strata.only(model)
            return strata, int(strata.ranks.sum())
        if self._by_subject and (subjects := self._by_subject.only(model)) and subjects.rounding < 1e-4:
            return subjects, subjects.dof - subjects.spare
        pooled = np.array([block.pooled for block in self.blocks])
        members = np.flatnonzero(model & pooled).tolist()
        matrices = self._reduction.matrices(members).only(np.append(model[~pooled], np.ones(len(members[:1]), bool)))
        return matrices, matrices.dof - matrices.spare

    @cached_property
    def _strata(self) -> StrataSums | None:
        strata = strata_of_layout(self.design, self.blocks, self.kept)
        return strata and strata.in_floats()

    @cached_property
    def _by_subject(self) -> BySubject | None:
        subject = BySubject.subject_of(self.design, self.blocks, self.kept)
        return BySubject(self.design, self.blocks, self.kept, subject) if subject else None

    @cached_property
    def _reduction(self) -> Reduction:
        return Reduction(self.design, self.blocks, self.kept)
