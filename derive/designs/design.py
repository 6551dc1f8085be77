"""A design's strata, found from a layout or from exact columns."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cache, reduce
from itertools import product
from math import prod
from typing import Any

from bayesproof.errors import BadInput
from derive.designs.layouts import Layout
from derive.designs.spaces import Partition, Span, rows_of
from derive.designs.strata import Lattice, lattice
from derive.language import Term, substitute, term, variable
from derive.proof.scope import Scope
from derive.proof.simplify import plain_form
from derive.proposers.ratios import fraction
from derive.tactics.auto.steps import canonical

MOST_COLUMNS, MOST_ENTRIES = 400, 2_000_000
_MOST_WORK = 3_000_000  # rows × pairs of blocks, in one check of a layout

Column = Sequence[Fraction | int]


@dataclass(frozen=True)
class Stratum:
    name: str
    blocks: tuple[int, ...]  # those that contain it, counted from 1
    rank: Term


@dataclass(frozen=True)
class Strata:
    """The strata outside the base's span, and what else Theorem 2 needs to know of a design."""

    blocks: tuple[str, ...]
    strata: tuple[Stratum, ...]
    residual_rank: Term
    n: Term
    base_rank: int
    base_determinant: Term  # |X₀′X₀|
    spaces: Callable[[Mapping[Term, int]], Lattice[Any]]  # the intersections, at these values of the variables
    checked: tuple[dict[str, int], ...] = ()  # for a layout, the level counts at which it was checked on its rows
    only_there: bool = False  # the design's own sizes are symbolic, or too large to be among them

    def sums_of_squares(self, y: Sequence[Fraction], sizes: Mapping[Term, int]) -> tuple[list[Fraction], Fraction]:
        """That of each stratum, and the residual one."""
        if len(y) != (n := at_sizes(self.n, sizes)):
            raise BadInput(f"y has {len(y)} values, but the design has {n} rows")
        shares = self.spaces(sizes).shares(lambda space: space.square(y))
        own = [shares.get(frozenset(stratum.blocks), Fraction()) for stratum in self.strata]
        return own, Fraction(sum(value**2 for value in y) - sum(shares.values()))


def at_sizes(t: Term, sizes: Mapping[Term, int]) -> Fraction:
    number: Fraction = canonical(Scope(), substitute(t, {x: term(size) for x, size in sizes.items()})).data
    return number


def _plain(t: Term | int) -> Term:
    return plain_form(Scope(), term(t))


def _strata(found: Lattice[Any], names: Sequence[str], n: Term, base: Any, determinant: Term) -> Strata:
    ranks = found.shares(lambda space: space.dimension, _plain)
    own = {
        j: min((blocks for blocks in ranks if j in blocks), key=len) for j in range(len(names))
    }  # each block's whole span

    def name(blocks: frozenset[int]) -> str:
        """The smallest of the blocks that contain the stratum."""
        least = [j for j in sorted(blocks) if not any(own[i] > own[j] for i in blocks)]
        return " ∩ ".join(names[j] for j in least)

    outside = [blocks for blocks, rank in ranks.items() if 0 not in blocks and rank is not term(0)]
    outside.sort(key=lambda blocks: (min(blocks), -len(blocks)))
    strata = tuple(Stratum(name(blocks), tuple(sorted(blocks)), ranks[blocks]) for blocks in outside)
    base_rank, residual = int(at_sizes(term(base.dimension), {})), _plain(n - sum(ranks.values()))
    if not n.free and at_sizes(n, {}) <= base_rank:
        raise BadInput(f"no degrees of freedom: {names[0]} fits all {n} rows")
    return Strata(tuple(names[1:]), strata, residual, n, base_rank, determinant, lambda sizes: found)


def from_factors(terms: Mapping[str, Partition]) -> Strata:
    """An intercept, and a block of cell indicators for each term."""
    rows = len(next(iter(terms.values())).leaders)
    names, base = ["the intercept", *terms], Partition([0] * rows)
    return _strata(lattice([base, *terms.values()], names), names, term(rows), base, term(rows))


def from_data(
    terms: Mapping[str, Sequence[Sequence[str]]],
    factors: Mapping[str, Partition],
    covariates: Mapping[str, Sequence[Fraction]],
    rows: int,
) -> Strata:
    """An intercept, and a block for each term: a product of factors and of groups of covariates, which are centred."""
    cells = {
        name: reduce(
            Partition.crossed, (factors[part[0]] for part in parts if part[0] in factors), Partition([0] * rows)
        )
        for name, parts in terms.items()
    }
    if not covariates:
        return from_factors(cells)
    groups = {name: [part for part in parts if part[0] in covariates] for name, parts in terms.items()}
    require_modest(rows, sum(cells[name].dimension * prod(map(len, groups[name])) for name in terms))
    means = {name: Fraction(sum(values), rows) for name, values in covariates.items()}
    centred = {name: [value - means[name] for value in values] for name, values in covariates.items()}
    blocks = {
        name: [
            list(map(prod, zip(indicator, *(centred[covariate] for covariate in chosen), strict=True)))
            for chosen in product(*groups[name])
            for indicator in cells[name].columns()
        ]
        for name in terms
    }
    return from_columns(blocks)


def from_columns(blocks: Mapping[str, Sequence[Column]], base: Sequence[Column] | None = None) -> Strata:
    """Each block, and the base, as a list of columns. The base is an intercept unless it is given."""
    first = next(iter(blocks))
    rows = len(blocks[first][0])
    names = ["the intercept" if base is None else "the base", *blocks]
    matrices = [[[1] * rows] if base is None else base, *blocks.values()]
    require_modest(rows, sum(map(len, matrices)))
    for name, columns in zip(names, matrices, strict=True):
        if len(columns[0]) != rows:
            raise BadInput(f"{name} has {len(columns[0])} rows, but {first} has {rows}")
    spans = [Span.of(rows_of(columns)) for columns in matrices]
    for name, columns, span in zip(names, matrices, spans, strict=True):
        if span.dimension < len(columns):
            raise BadInput(f"the columns of {name} are linearly dependent")
    determinant = fraction((rows_of(matrices[0]) * rows_of(matrices[0]).transpose()).det())
    return _strata(lattice(spans, names), names, term(rows), spans[0], term(determinant))


def require_modest(rows: int, columns: int) -> None:
    if columns > MOST_COLUMNS or rows * columns > MOST_ENTRIES:
        limits = f"{MOST_COLUMNS} columns and {MOST_ENTRIES:,} entries"
        raise BadInput(f"the design has {rows:,} rows and {columns:,} columns, and the limits are {limits}")


def from_layout(layout: Layout, terms: Mapping[str, Collection[str]]) -> Strata:
    """An intercept, and a block of cell indicators for each term. The ranks are then checked on actual rows."""
    names, factors = ["the intercept", *terms], [(), *terms.values()]

    def derived(layout: Layout) -> Strata:
        found, n = lattice([layout.cells(f) for f in factors], names), _plain(layout.size)
        strata = _strata(found, names, n, layout.cells(()), n)
        return replace(strata, spaces=lambda sizes: lattice(layout.partitions(factors, sizes), names))

    def affordable(layout: Layout) -> list[dict[Term, int]]:
        trials = list({tuple(sizes.values()): sizes for sizes in layout.trial_sizes()}.values())
        return [s for s in trials if at_sizes(layout.size, s) * max(len(names), 4) ** 2 <= _MOST_WORK]

    strata, stand_in = derived(layout), layout
    if not affordable(layout):  # check the same derivation with every count left open
        count = cache(lambda factor: variable(f"levels of {factor}"))
        levels = {factor: count(min(layout.latin) if factor in layout.latin else factor) for factor in layout.levels}
        stand_in = Layout(levels, variable("replicates"), layout.latin)
    if not (trials := affordable(stand_in)):
        raise BadInput(f"the layout is too large to check: it has {len(layout.levels)} factors and {len(terms)} terms")
    general = strata if stand_in is layout else derived(stand_in)
    for sizes in trials:
        _confirm(general, sizes)
    counts = {**stand_in.levels, "replicates": stand_in.replicates}
    checked = tuple({name: int(at_sizes(count, sizes)) for name, count in counts.items()} for sizes in trials)
    return replace(strata, checked=checked, only_there=bool(stand_in.variables))


def _confirm(strata: Strata, sizes: Mapping[Term, int]) -> None:
    """The projections of the actual rows commute, and have strata of the derived ranks."""
    shares = strata.spaces(sizes).shares(lambda space: space.dimension)
    actual = {blocks: rank for blocks, rank in shares.items() if rank and 0 not in blocks}
    derived = {frozenset(s.blocks): rank for s in strata.strata if (rank := at_sizes(s.rank, sizes))}
    if actual != derived:
        raise BadInput(f"the derived ranks fail their check at {dict(sizes)}, so none is given")
