"""Balanced layouts, whose level counts may be symbols.

Every combination of levels occurs equally often, except that three factors may form a Latin square. The levels of a
nested factor are counted within each level of the outer one, so nested and split-plot designs are layouts too.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np

from bayesproof.errors import BadInput
from derive.designs.spaces import Partition
from derive.language import Term, term

MOST_ROWS = 1_000_000


@dataclass(frozen=True)
class Layout:
    """Each count is a number or a variable."""

    levels: Mapping[str, Term]
    replicates: Term
    latin: frozenset[str] = frozenset()  # any two of these three determine the other

    @property
    def variables(self) -> list[Term]:
        return list(dict.fromkeys(count for count in (*self.levels.values(), self.replicates) if count.free))

    @property
    def size(self) -> Term:
        return self.cells(self.levels).dimension * self.replicates

    @property
    def row_order(self) -> str:
        """How a response is read."""
        free = self.free_factors(self.levels)
        order = f"Rows of y run through {', '.join(free)}, then the replicates, with the last changing fastest."
        square = [factor for factor in self.levels if factor in self.latin]
        return order + (" {2} is ({0} + {1}) mod the side, counting from 0.".format(*square) if square else "")

    def cells(self, factors: Collection[str]) -> Cells:
        chosen = frozenset(factors)
        return Cells(chosen | self.latin if len(chosen & self.latin) > 1 else chosen, self)

    def free_factors(self, factors: Collection[str]) -> list[str]:
        """These factors, without one that the others determine."""
        last = [factor for factor in self.levels if factor in self.latin][2:] if self.latin <= set(factors) else []
        return [factor for factor in self.levels if factor in factors and factor not in last]

    def partitions(self, terms: Sequence[Collection[str]], sizes: Mapping[Term, int]) -> list[Partition]:
        """The terms' classes of rows. Replicates run fastest, then the last factor; a Latin square is cyclic."""
        free = self.free_factors(self.levels)
        shape = [_count(count, sizes) for count in (*(self.levels[factor] for factor in free), self.replicates)]
        if math.prod(shape) > MOST_ROWS:
            raise BadInput(f"the layout has {math.prod(shape):,} rows, and the limit is {MOST_ROWS:,}")
        codes: dict[str, Any] = dict(zip(free, np.indices(shape).reshape(len(shape), -1), strict=False))
        for factor in self.latin.difference(free):
            codes[factor] = sum(codes[other] for other in self.latin - {factor}) % _count(self.levels[factor], sizes)
        factors = {factor: Partition(code) for factor, code in codes.items()}
        whole = Partition(np.zeros(math.prod(shape), int))
        return [reduce(Partition.crossed, (factors[factor] for factor in names), whole) for names in terms]

    def trial_sizes(self) -> Iterator[dict[Term, int]]:
        """Values for the variables: small, and unequal so that no two of them can be confused."""
        symbols = self.variables
        for counts in ((2,), (3, 2), (2, 3), (3, 4, 2, 5), (5, 3, 4, 2)):
            yield {x: counts[place % len(counts)] for place, x in enumerate(symbols)}


def _count(count: Term, sizes: Mapping[Term, int]) -> int:
    return sizes[count] if count.free else int(count.data)


@dataclass(frozen=True)
class Cells:
    """The span of the indicators of some factors' combinations."""

    factors: frozenset[str]
    layout: Layout = field(compare=False)

    def meet(self, other: Cells) -> Cells:
        return Cells(self.factors & other.factors, self.layout)

    @property
    def dimension(self) -> Term:
        counts = [self.layout.levels[factor] for factor in self.layout.free_factors(self.factors)]
        return reduce(Term.__mul__, counts) if counts else term(1)
