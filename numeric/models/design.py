"""A model's blocks of columns, and the data coded into the cells of their factors."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from numeric.arrays import Flags, Floats, Integers

Codes = NDArray[np.intp]
Factors = frozenset[str]
Product = tuple[str, ...]  # of centred covariates; the empty one is 1
Group = tuple[int, ...]  # the places of blocks that share one h


class Column(Protocol):
    """A numeric column of the data."""

    @property
    def centred(self) -> Floats:
        """The values less their mean."""

    @property
    def exact(self) -> tuple[NDArray[Any], int]:
        """The values exactly, as Python integers over a common denominator."""


@dataclass(frozen=True)
class Block:
    """A term's columns X, and the covariance K that its effects have at h = 1.

    X is the indicators of the factors' non-empty cells, times each product of covariates. If `projected`, K is `scale`
    times the projection on X, as in Min and Sun. If not, K = `scale` · XX', after the `contrasts` among the factors
    have been given an orthonormal sum-to-zero basis. The `pooled` blocks of a model have their columns centred and
    joined, and share one projection and one h. A `random` block is in every model and is never projected; its
    covariates are standardised, and its h is inverse gamma under every prior.
    """

    name: str
    factors: Factors = frozenset()
    products: tuple[Product, ...] = ((),)
    scale: Fraction = Fraction(1)
    projected: bool = True
    contrasts: Factors = frozenset()
    pooled: bool = False
    random: bool = False

    def __hash__(self) -> int:
        return hash(self.name)  # a fraction is slow to hash

    @property
    def has_covariates(self) -> bool:
        return self.products != ((),)


class CodedDesign:
    """A response, its factors (as codes from 0, with no level empty) and its covariates.

    The rows are sorted into cells once. A cell is a combination of all the factors' levels that occurs.
    """

    def __init__(self, response: Column, factors: Mapping[str, Codes], covariates: Mapping[str, Column]) -> None:
        self.response, self.covariates = response, covariates
        self.n = len(response.centred)
        self.level_counts = {name: int(codes.max()) + 1 for name, codes in factors.items()}
        self.cell = combined([factors[name] for name in sorted(factors)], self.n)
        self.counts = np.bincount(self.cell)
        examples = representatives(self.cell)
        self.levels = {name: codes[examples] for name, codes in factors.items()}
        self._partitions: dict[Factors, Codes] = {}

    def partition(self, factors: Factors) -> Codes:
        """For each cell, a code from 0 for its combination of these factors' levels."""
        if factors not in self._partitions:
            self._partitions[factors] = combined([self.levels[name] for name in sorted(factors)], len(self.counts))
        return self._partitions[factors]

    def sizes(self, factors: Factors) -> Integers:
        """The number of rows in each part of `partition`."""
        return np.bincount(self.partition(factors), self.counts).astype(np.int64)


def groups_of(blocks: Sequence[Block], model: Flags) -> Iterator[Group]:
    """A model's blocks, grouped by the h that they share: those that have their own, and then the pooled ones."""
    chosen = np.flatnonzero(model).tolist()
    yield from ((index,) for index in chosen if not blocks[index].pooled)
    if pooled := tuple(index for index in chosen if blocks[index].pooled):
        yield pooled


def representatives(codes: Codes) -> Codes:
    """A position at which each code occurs."""
    positions = np.empty(codes.max() + 1, np.intp)
    positions[codes] = np.arange(len(codes))
    return positions


def exact_sums(codes: Codes, integers: NDArray[Any]) -> NDArray[Any]:
    """The sum of the Python integers that have each code."""
    sums = np.zeros(codes.max() + 1, object)
    np.add.at(sums, codes, integers)
    return sums


def products_of(blocks: Iterable[Block]) -> list[Product]:
    """The products of covariates that blocks use, after the empty one."""
    return sorted({(), *(product for block in blocks for product in block.products)})


def combined(columns: Sequence[Codes], length: int) -> Codes:
    """A code from 0 for each combination that occurs, in lexicographic order."""
    codes, bound = np.zeros(length, np.intp), 1
    for column in columns:
        levels = int(column.max()) + 1
        codes, bound = codes * levels + column, bound * levels
        if bound > 4 * length + 4096:
            distinct, codes = np.unique(codes, return_inverse=True)
            bound = len(distinct)
    renumbered: Codes = (np.cumsum(np.bincount(codes) > 0) - 1)[codes]
    return renumbered
