"""Spans of columns, in exact arithmetic: the indicators of a factor's levels, or any rational matrix."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from derive.proposers.ratios import fraction


class Partition:
    """The vectors that are constant on each class of rows."""

    def __init__(self, labels: Any) -> None:
        _, first, classes = np.unique(labels, return_index=True, return_inverse=True)
        self.leaders = first[classes]  # the first row of each row's class
        self.dimension = len(first)
        self.sizes = np.bincount(classes)[classes]
        self._key = self.leaders.tobytes()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Partition) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def crossed(self, other: Partition) -> Partition:
        return Partition(self.leaders * len(self.leaders) + other.leaders)

    def meet(self, other: Partition) -> Partition | None:
        """Two projections commute just if, within each class of linked rows, the cell counts are proportional."""
        least = np.full(len(self.leaders), len(self.leaders))
        np.minimum.at(least, other.leaders, self.leaders)
        labels = least[other.leaders]
        if (labels != labels[self.leaders]).any():
            return None
        linked = Partition(labels)
        return linked if (self.crossed(other).sizes * linked.sizes == self.sizes * other.sizes).all() else None

    def square(self, y: Sequence[Fraction]) -> Fraction:
        """y′Py."""
        totals: dict[int, Fraction] = {}
        for leader, value in zip(self.leaders.tolist(), y, strict=True):
            totals[leader] = totals.get(leader, 0) + value
        return sum((total**2 / int(self.sizes[leader]) for leader, total in totals.items()), Fraction())

    def columns(self) -> list[list[int]]:
        return [(self.leaders == leader).astype(int).tolist() for leader in np.unique(self.leaders)]


def rows_of(vectors: Sequence[Sequence[Fraction | int]]) -> Any:
    return fmpq_mat([[fmpq(*x.as_integer_ratio()) for x in vector] for vector in vectors])


@dataclass(frozen=True)
class Span:
    dimension: int
    basis: Any = field(hash=False)  # the rows of a matrix in reduced echelon form; None for the span of nothing

    @staticmethod
    def of(rows: Any) -> Span:
        reduced, rank = rows.rref()
        if rank == rows.nrows():
            return Span(rank, reduced)
        first = fmpq_mat([[int(r == c) for c in range(rows.nrows())] for r in range(rank)])
        return Span(rank, first * reduced if rank else None)

    @cached_property
    def _inverse_gram(self) -> Any:
        return (self.basis * self.basis.transpose()).inv()

    def meet(self, other: Span) -> Span | None:
        """Two projections commute just if there and back, from one span to the other, is idempotent."""
        if other.dimension < self.dimension:
            return other.meet(self)
        if not self.dimension:
            return self
        products = self.basis * other.basis.transpose()
        back = products * other._inverse_gram * products.transpose() * self._inverse_gram
        return Span.of(back * self.basis) if back * back == back else None

    def square(self, y: Sequence[Fraction]) -> Fraction:
        """y′Py."""
        if not self.dimension:
            return Fraction()
        products = self.basis * rows_of([y]).transpose()
        return fraction((products.transpose() * self._inverse_gram * products)[0, 0])
