"""Exact strata of mutually orthogonal factors, from counts alone or from an ANOVA table.

This is Theorem 3, extended to nested, Latin-square and proportional designs. If P_τ P_σ = P_{τ∩σ} for the projections
on the cells of sets of factors, each set owns one stratum: what its cells span and those of no smaller set do.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from numeric.arrays import Integers
from numeric.models.design import Block, CodedDesign, Factors, exact_sums, representatives
from numeric.models.strata import StrataSums

_MOST_STRATA = 1024

_LATEST: WeakKeyDictionary[CodedDesign, tuple[object, StrataSums | None]] = (
    WeakKeyDictionary()
)  # digits and estimates ask again


def strata_of_layout(design: CodedDesign, blocks: Sequence[Block], kept: Sequence[Block] = ()) -> StrataSums | None:
    """The strata in fractions, or None if there is a covariate or the counts are not orthogonal."""
    key, latest = (tuple(blocks), tuple(kept)), _LATEST.get(design)
    if latest is None or latest[0] != key:
        _LATEST[design] = latest = key, _from_counts(design, blocks, kept)
    return latest[1]


def _from_counts(design: CodedDesign, blocks: Sequence[Block], kept: Sequence[Block]) -> StrataSums | None:
    terms = (*blocks, *kept)
    if any(block.has_covariates for block in terms) or any(2 ** len(b.contrasts) > _MOST_STRATA for b in blocks):
        return None
    complete = len(design.counts) == math.prod(design.level_counts.values()) and np.ptp(design.counts) == 0

    @cache
    def cells(factors: Factors) -> int:
        return int(design.partition(factors).max()) + 1

    @cache
    def closure(factors: Factors) -> Factors:
        """These factors, and any that they determine, as a subject determines its group."""
        if complete:
            return factors
        return frozenset(name for name in design.levels if cells(factors | {name}) == cells(factors))

    uniform = {part for block in blocks if not block.projected for part, _ in _expansion(block, design.level_counts)}
    if not complete and any(np.ptp(design.sizes(part)) for part in uniform):
        return None
    family = _intersections(map(closure, [frozenset(), *uniform, *(block.factors for block in terms)]))
    if not family or not (complete or all(_orthogonal(design, *pair) for pair in combinations(family, 2))):
        return None

    y = design.response.exact[0]
    sums = exact_sums(design.cell, y)
    ranks: dict[Factors, int] = {}
    squares: dict[Factors, Fraction] = {}
    for factors in family:
        margins = [margin for margin in ranks if margin < factors]
        fitted = _fitted(exact_sums(design.partition(factors), sums), design.sizes(factors))
        squares[factors] = fitted - sum(squares[margin] for margin in margins)
        ranks[factors] = cells(factors) - sum(ranks[margin] for margin in margins)
    sse = Fraction(y.dot(y)) - sum(squares.values())
    del ranks[family[0]]  # the intercept
    return _assemble(design.n, ranks, squares, sse, blocks, kept, design.level_counts, closure)


def strata_of_table(
    ranks: Mapping[Factors, int],
    squares: Mapping[Factors, Any],
    residual_rank: int,
    residual_squares: Any,
    blocks: Sequence[Block],
    kept: Sequence[Block] = (),
) -> StrataSums:
    """The strata of a balanced design, from the degrees of freedom and sum of squares of each row of its ANOVA table.

    The sums of squares are fractions, or arrays of floats of one shape for a batch of tables. Blocks that are not
    `projected` need a row for each of their margins.

    >>> a, b = frozenset("a"), frozenset("b")
    >>> blocks = [Block("a", a), Block("a:b", a | b)]
    >>> strata = strata_of_table({a: 1, b: 2, a | b: 2}, {a: 5.0, b: 1.0, a | b: 2.0}, 6, 3.0, blocks)
    >>> strata.dof, strata.weights.astype(int).tolist()
    (11, [[1, 0, 0], [1, 1, 1]])
    """

    def cells(factors: Factors) -> int:
        return 1 + sum(rank for row, rank in ranks.items() if row <= factors)

    # A factor's own row is the smallest that holds it. If it is nested, these are its levels within each parent.
    own = {name: row for row in sorted(ranks, key=len, reverse=True) for name in row}
    levels = {name: cells(row) // cells(row - {name}) for name, row in own.items()}
    n = 1 + sum(ranks.values()) + residual_rank
    return _assemble(n, ranks, squares, residual_squares, blocks, kept, levels, lambda factors: factors)


def _assemble(
    n: int,
    ranks: Mapping[Factors, int],
    squares: Mapping[Factors, Any],
    sse: Any,
    blocks: Sequence[Block],
    kept: Sequence[Block],
    levels: Mapping[str, int],
    closure: Callable[[Factors], Factors],
) -> StrataSums:
    strata = [s for s in ranks if ranks[s] and not any(s <= closure(block.factors) for block in kept)]

    @cache
    def replicates(factors: Factors) -> Fraction:
        return Fraction(n, 1 + sum(rank for stratum, rank in ranks.items() if stratum <= closure(factors)))

    weights = np.zeros((len(blocks), len(strata)), object)
    for row, block in zip(weights, blocks, strict=True):
        if block.projected:
            row[[stratum <= closure(block.factors) for stratum in strata]] = block.scale
        else:
            for part, coefficient in _expansion(block, levels):
                row[[stratum <= closure(part) for stratum in strata]] += block.scale * coefficient * replicates(part)
    dof = n - 1 - sum(ranks.values()) + sum(ranks[stratum] for stratum in strata)
    table = np.moveaxis(np.array([sse, *(squares[stratum] for stratum in strata)]), 0, -1)
    return StrataSums(dof, table[..., 0], table[..., 1:], np.array([ranks[s] for s in strata], np.int64), weights)


def _expansion(block: Block, levels: Mapping[str, int]) -> Iterator[tuple[Factors, Fraction]]:
    """XX' is a product of δ for each plain factor and δ − 1/levels for each contrast. These are its terms."""
    for count in range(len(block.contrasts) + 1):
        for dropped in combinations(block.contrasts, count):
            yield (
                block.factors.difference(dropped),
                Fraction((-1) ** count, math.prod(map(levels.__getitem__, dropped))),
            )


def _intersections(sets: Iterable[Factors]) -> list[Factors]:
    """All intersections of the sets, smallest first, or none if they are too many."""
    family: set[Factors] = set()
    for factors in set(sets):
        family |= {factors, *(factors & other for other in family)}
        if len(family) > _MOST_STRATA:
            return []
    return sorted(family, key=lambda factors: (len(factors), sorted(factors)))


def _orthogonal(design: CodedDesign, first: Factors, second: Factors) -> bool:
    """Whether, within each cell of the shared factors, the counts are proportional."""
    if first <= second:
        return True
    cells = representatives(design.partition(first | second))
    both, shared, left, right = (
        design.sizes(factors)[design.partition(factors)[cells]]
        for factors in (first | second, first & second, first, second)
    )
    return np.array_equal(both * shared, left * right)


def _fitted(sums: NDArray[Any], sizes: Integers) -> Fraction:
    """Σ sum²/size, with one division for each distinct size."""
    distinct, codes = np.unique(sizes, return_inverse=True)
    return sum(map(Fraction, exact_sums(codes, sums * sums), distinct.tolist()), Fraction())
