"""The terms' columns, and the linear combinations of their coefficients that are reported."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from bayesproof.errors import BadInput
from numeric.arrays import Floats
from numeric.models.columns import check_size, condense, contrasts, triangle_of, unit
from numeric.models.design import Block, CodedDesign, Codes, Product, combined, products_of, representatives

INTERCEPT = Block("(intercept)")

_ROUNDING = 1e-13  # of a singular value of unit columns


class Reported(NamedTuple):
    """The effect of a block in one cell of its factors, or its slope there for one product of covariates."""

    block: Block
    cell: int  # a cell of the design with those levels
    product: Product


class Coding:
    """The raw columns of the intercept and of each block, with covariates and y in their `unit`."""

    def __init__(
        self, design: CodedDesign, kept: Sequence[Block], blocks: Sequence[Block], others: Sequence[Block]
    ) -> None:
        """The rows are condensed so that the columns of the `others` can be had from them too."""
        self.design, self.blocks = design, [INTERCEPT, *kept, *blocks]
        widths = [self._width(block) * len(block.products) for block in self.blocks]
        check_size(len(design.counts), sum(widths))
        self.spans = dict(zip(self.blocks, np.split(np.arange(sum(widths)), np.cumsum(widths)[:-1]), strict=True))
        self.width, self._flat = sum(widths), np.arange(sum(widths[: 1 + len(kept)]))
        self.rows = condense(design, (*kept, *blocks, *others))
        self.units = {name: unit(column.centred) for name, column in design.covariates.items()}
        self.unit = unit(design.response.centred)

    @cached_property
    def table(self) -> Floats:
        """The columns and y, on the condensed rows."""
        parts = [
            _row_products(self._code(block, self.rows.cells), [self.rows.products[p] for p in block.products])
            for block in self.blocks
        ]
        return np.column_stack([*parts, self.rows.response])

    @cached_property
    def triangle(self) -> Floats:
        """The `table` in orthonormal coordinates, of which the first is the intercept's."""
        return triangle_of(self.table)

    @cached_property
    def flat(self) -> Floats:
        """Combinations of the columns that are an orthonormal basis of X₀."""
        return self.orthonormal(self.chosen(self._flat))

    def chosen(self, columns: Codes) -> Floats:
        """Each of these columns, as a combination of the columns and y."""
        combinations = np.zeros((self.width + 1, len(columns)))
        combinations[columns, np.arange(len(columns))] = 1
        return combinations

    def orthonormal(self, combinations: Floats, outside: Floats | None = None) -> Floats:
        """Combinations that are an orthonormal basis of these, after the orthonormal `outside` has been taken away."""
        lengths = np.linalg.norm(self.triangle @ combinations, axis=0)
        units = combinations / np.where(lengths > _ROUNDING * math.sqrt(self.design.n), lengths, np.inf)
        units = units if outside is None else self.residual(units, outside)
        _, sizes, directions = np.linalg.svd(self.triangle @ units, full_matrices=False)
        return np.asarray(units @ directions[sizes > _ROUNDING].T / sizes[sizes > _ROUNDING])

    def residual(self, combinations: Floats, basis: Floats) -> Floats:
        return combinations - basis @ ((self.triangle @ basis).T @ (self.triangle @ combinations))

    def spread(self, product: Product) -> float:
        """The root mean square of a product of covariates."""
        return float(np.linalg.norm(self.rows.products[product])) / math.sqrt(self.design.n) or 1.0

    def new_products(
        self, covariates: Mapping[str, Floats], blocks: Sequence[Block], count: int
    ) -> dict[Product, Floats]:
        """The products of covariates in new rows, from covariates that are centred on the data's means."""
        return {
            product: math.prod((covariates[name] / self.units[name] for name in product), start=np.ones(count))
            for product in products_of(blocks)
        }

    def new_rows(self, levels: Mapping[str, Codes], products: Mapping[Product, Floats]) -> Floats:
        """The columns' values in new rows. They are 0 for a block with a factor that is not given."""
        rows = np.zeros((len(products[()]), self.width))
        for block in self.blocks:
            if block.factors <= levels.keys():
                code = self._coded(block, self._known_cells(block, levels, len(rows)), levels)
                rows[:, self.spans[block]] = _row_products(code, [products[p] for p in block.products])
        return rows

    def reported(self) -> tuple[list[Reported], Floats, Floats]:
        """Each effect, the combination of coefficients that gives it, and its unit.

        A block of cell indicators spans its margins. What it has in common with a margin that is a term itself goes to
        that term, so effects sum to zero over the cells of every such margin, under every prior.
        """
        tables, examples = {}, {block: representatives(self.design.partition(block.factors)) for block in self.blocks}
        for block in self.blocks:
            code = self._code(block, examples[block])
            for place, product in enumerate(block.products):
                tables[block, product] = np.zeros((len(code), self.width))
                tables[block, product][:, self.spans[block][place :: len(block.products)]] = code
        mixed = {key for key in tables if key[0].factors - key[0].contrasts}
        for block, product in sorted(tables, key=lambda key: -len(key[0].factors)):
            margins = [key for key in tables if key[1] == product and key[0].factors < block.factors]
            if margins and (block, product) in mixed:
                cells = examples[block]
                parts = [np.eye(len(tables[key]))[self.design.partition(key[0].factors)[cells]] for key in margins]
                shares = np.linalg.lstsq(np.hstack(parts), tables[block, product], 1e-10)[0]
                shares[np.abs(shares) < _ROUNDING] = 0
                tables[block, product] -= np.hstack(parts) @ shares
                ends = np.cumsum([part.shape[1] for part in parts])[:-1]
                for key, share in zip(margins, np.split(shares, ends), strict=True):
                    tables[key] += share
                mixed.update(margins)
        effects = [Reported(block, cell, product) for block, product in tables for cell in examples[block].tolist()]
        combinations = np.vstack(list(tables.values()))
        self._check_estimable(effects, combinations)
        scales = [self.unit / math.prod(self.units[name] for name in effect.product) for effect in effects]
        return effects, combinations, np.array(scales)

    def _check_estimable(self, effects: Sequence[Reported], combinations: Floats) -> None:
        """Refuse effects that collinear kept columns leave unidentified, since their prior is flat."""
        if self.flat.shape[1] < len(self._flat):
            free = np.linalg.svd(self.triangle[:, self._flat])[2][self.flat.shape[1] :]
            lost = np.abs(combinations[:, self._flat] @ free.T).max(axis=1) > 1e-8
            if names := dict.fromkeys(effect.block.name for effect, flag in zip(effects, lost, strict=True) if flag):
                raise BadInput(
                    f"the kept terms are collinear, so the effects of {' and '.join(names)} cannot be told apart; "
                    "leave one of them out"
                )

    def _width(self, block: Block) -> int:
        coded = math.prod(self.design.level_counts[name] - 1 for name in block.contrasts)
        return coded * (int(self.design.partition(block.factors - block.contrasts).max()) + 1)

    def _code(self, block: Block, cells: Codes) -> Floats:
        levels = {name: self.design.levels[name][cells] for name in block.contrasts}
        return self._coded(block, self.design.partition(block.factors - block.contrasts)[cells], levels)

    def _coded(self, block: Block, parts: Codes, levels: Mapping[str, Codes]) -> Floats:
        """The indicators of the plain factors' cells, times the contrasts of the others."""
        code = (parts[:, None] == np.arange(self.design.partition(block.factors - block.contrasts).max() + 1)) * 1.0
        for name in sorted(block.contrasts):
            code = _row_products(code, contrasts(self.design.level_counts[name])[:, levels[name]])
        return np.asarray(code)

    def _known_cells(self, block: Block, levels: Mapping[str, Codes], count: int) -> Codes:
        plain = block.factors - block.contrasts
        parts = self.design.partition(plain)
        codes = combined(
            [np.append(self.design.levels[name], levels[name]) for name in sorted(plain)], len(parts) + count
        )
        known = np.full(codes.max() + 1, -1)
        known[codes[: len(parts)]] = parts
        if (new := known[codes[len(parts) :]]).min() < 0:
            raise BadInput(
                f"new row {new.argmin() + 1} has a combination of {' and '.join(sorted(plain))} that the data lack, "
                f"so the term {block.name} has no effect for it"
            )
        return np.asarray(new)


def _row_products(code: Floats, columns: Sequence[Floats] | Floats) -> Floats:
    return np.asarray((code[:, :, None] * np.transpose(columns)[:, None]).reshape(len(code), -1))
