"""Certified Bayes factors of models whose blocks are orthogonal.

Given the precision τ the integral factorises, as in `factorised`. Each h takes the nodes of `quadrature.balls`, and τ
the trapezoid rule. docs/trust/certificates.md has the proof.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import count
from typing import NamedTuple

import flint
from flint import arb, fmpq

from bayesproof.errors import BadInput
from numeric import one_block
from numeric.arrays import Flags
from numeric.certified import Certified, certify
from numeric.models.axes import trapezoid_step
from numeric.models.design import Block, CodedDesign, groups_of
from numeric.models.exact import ExactBlock, ExactColumns, Spectrum, orthogonal_strata
from numeric.models.integrator import law_of
from numeric.models.layouts import strata_of_layout
from numeric.models.strata import StrataSums
from numeric.operations import to_balls, to_rational
from numeric.precision import working_precision
from numeric.priors import MixingLaw, Prior
from numeric.quadrature import balls
from numeric.quadrature.lattice import Shape

MAX_DIGITS = 1000  # if every model is one stratum
MAX_DIGITS_OF_SEVERAL = 100
MAX_MODELS = 1024

Laws = list[MixingLaw | None]  # of a model's blocks


def certified_log_bfs(
    data: CodedDesign | StrataSums,
    blocks: Sequence[Block],
    models: Flags,
    law: MixingLaw | None,
    digits: int,
    kept: Sequence[Block] = (),
) -> list[Certified | None]:
    """Each model's log Bayes factor against the first, or None unless both have orthogonal blocks and a residual."""
    check_limits(models, digits)
    strata = data if isinstance(data, StrataSums) else strata_of_layout(data, blocks, kept)
    if strata is not None:
        dof, exact = orthogonal_strata(strata, models)
    else:
        assert isinstance(data, CodedDesign)
        columns = ExactColumns(data, blocks, kept)
        dof, exact = columns.dof, list(map(columns.orthogonal, models))
    null, *others = exact = [None if model is None or _sse(model) == 0 else model for model in exact]
    if not all(not model or _is_one_stratum(model) for model in exact):
        check_limits(models, digits, MAX_DIGITS_OF_SEVERAL)
    if null is None:
        return [None] * len(models)
    least = min(_sse(model) for model in exact if model is not None)
    rule = cache(partial(_Rule, dof, least))
    laws = [[law_of(blocks[group[0]], law) for group in groups_of(blocks, model)] for model in models]

    def enclose(model: list[ExactBlock], own: Laws) -> arb:
        return rule(flint.ctx.prec).log_bf(model, own) - rule(flint.ctx.prec).log_bf(null, laws[0])

    values = [
        None if model is None else certify(partial(enclose, model, own), digits)
        for model, own in zip(others, laws[1:], strict=True)
    ]
    return [certify(Fraction, digits), *values]


def check_limits(models: Flags, digits: int, most_digits: int = MAX_DIGITS) -> None:
    if len(models) > MAX_MODELS:
        raise BadInput(f"digits works for up to {MAX_MODELS:,} models, not {len(models):,}; list those that you need")
    if not 1 <= digits <= most_digits:
        raise BadInput(f"digits must be from 1 to {most_digits:,} for these models, not {digits}")


class _BlockNodes(NamedTuple):
    terms: list[tuple[arb, arb]]  # weight × |I + hK|^(−1/2), and the sum of squares that the block leaves
    scale: arb  # which holds the rule's error

    def mean(self, rate: arb) -> arb:
        """E[|I + hK|^(−1/2) exp(−rate × that sum of squares)]."""
        falling = -rate
        return sum((mass * (falling * left).exp() for mass, left in self.terms), arb(0)) * self.scale


class _Rule:
    """The nodes and tables that all models share at one precision. The variable t is log(τ SST/ν)."""

    def __init__(self, dof: int, least_sse: Fraction, bits: int) -> None:
        self.dof, self.bits = dof, bits
        self.nats = (bits + 12) * math.log(2)
        self.small = arb(2) ** -(bits + 12)
        self.step, self.height = trapezoid_step(dof / 2, self.nats)
        self.last = self._last_node(least_sse)
        self.nodes, self.table = cache(self._nodes), cache(self._table)

    def log_bf(self, model: list[ExactBlock], laws: Laws) -> arb:
        if not model:
            return arb(0)
        sse, first = _sse(model), model[0]
        if isinstance(first, Spectrum) and _is_one_stratum(model):
            prior = Prior(laws[0], first.weights[0])
            return one_block.enclose(one_block.OneBlock(first.explained / sse, self.dof, first.rank, prior))
        with working_precision(self.bits * 5 // 4 + 40 + 2 * self.dof.bit_length()):
            return self._over_precision(list(zip(model, laws, strict=True)), sse).log()

    def _over_precision(self, model: list[tuple[ExactBlock, MixingLaw | None]], sse: Fraction) -> arb:
        half, step, residual = arb(self.dof) / 2, arb(self.step), to_balls(sse)

        def kernel(node: int) -> arb:
            gamma: arb = (half * (node * step - (node * step).exp() * residual)).exp()
            return gamma

        def factor(node: int) -> arb:
            return math.prod((self.table(block, law, node) for block, law in model), start=arb(1))

        # The blocks' factor falls as t rises, and is greatest at τ = 0.
        last = self._last_node(sse)
        greatest = math.prod(self.nodes(block, law).mean(arb(0)) for block, law in model)
        total = _up_to(_tail(kernel(last), kernel(last + 1)) * factor(last))
        for node in count(last, -1):
            total += kernel(node) * factor(node)
            if (tail := _tail(kernel(node), kernel(node - 1)) * greatest) < self.small * total.upper():
                break
        constant = (half * half.log() - half.lgamma()).exp()
        return (total + _up_to(tail)) * step * constant / balls.lattice_error(half, self.step, self.height)

    def _last_node(self, sse: Fraction) -> int:
        """The node of t past which τ's gamma distribution is negligible, even if y'Ry is SSE."""
        excess = 2 * self.nats / self.dof
        log_sse = math.log(sse.numerator) - math.log(sse.denominator)
        return math.ceil((math.log1p(math.sqrt(2 * excess) + excess) - log_sse) / self.step)

    def _rate(self, node: int) -> arb:
        return (node * arb(self.step)).exp() * self.dof / 2

    def _table(self, block: ExactBlock, law: MixingLaw | None, node: int) -> arb:
        return self.nodes(block, law).mean(self._rate(node))

    def _nodes(self, block: ExactBlock, law: MixingLaw | None) -> _BlockNodes:
        """Nodes that serve every rate up to that of the last node of t."""
        if law is None:
            return _BlockNodes([block.at(arb(1))], arb(1))
        least, most = block.eigenvalue_bounds
        law = law.map(Fraction)
        slope = fmpq(block.rank, 2) + self._rate(self.last).upper().fmpq() * to_rational(block.explained)
        rate, pole = (0, 0) if law.rise is None else (to_rational(law.rate), 1)
        lower, upper = (balls.reach(slope * size + rate, max(size, fmpq(pole))) for size in (most, 1 / least))
        decay = Fraction(block.rank, 2) + Fraction(law.decay)
        h, weights, scale = balls.rule(law, Shape(decay, law.rise, decay), lower, upper, self.bits + 12)
        parts = zip(weights, map(block.at, h), strict=True)
        return _BlockNodes([(weight * shrinkage, left) for weight, (shrinkage, left) in parts], scale)


def _sse(model: list[ExactBlock]) -> Fraction:
    return Fraction(1) - sum(block.explained for block in model)


def _is_one_stratum(model: list[ExactBlock]) -> bool:
    return len(model) == 1 and isinstance(model[0], Spectrum) and len(model[0].ranks) == 1


def _tail(last: arb, following: arb) -> arb:
    """A bound on the sum of the terms of a log-concave sequence from `following` on."""
    return following / (1 - following / last) if following < last else arb.pos_inf()


def _up_to(bound: arb) -> arb:
    """A ball that holds everything from 0 to the bound."""
    return arb(0, bound.upper())
