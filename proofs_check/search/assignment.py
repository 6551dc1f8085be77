"""A partial assignment of values to cells. Each is drawn when it is first read, so only what matters is in it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from operator import le
from random import Random

from flint import fmpq, fmpq_mat

from derive.kernel.terms import Term
from proofs_check.evaluation import matrices
from proofs_check.evaluation.cells import DIVERGES, Cell
from proofs_check.evaluation.limits import Approach
from proofs_check.evaluation.scalars import Exact
from proofs_check.evaluation.sets import FiniteSet, Integers, Interval, Point, element
from proofs_check.evaluation.truth import FALSE, TRUE
from proofs_check.evaluation.universe import Supplied, Value
from proofs_check.search.curves import CONDITIONS, CONVERGENT, INTEGRANDS, MATRICES, Curve
from proofs_check.search.designs import STYLES, Designs, Style
from proofs_check.search.kinds import Kind, Kinds
from proofs_check.search.numbers import Limits, PointPlan, number

REGIONS = (Interval(), Interval(0), Interval(0, 1), Interval(None, 2), Integers(1))
APPROACHES = (
    Approach(None, (1,)),
    Approach(0, (1,)),
    Approach(1, (1, -1)),
    Approach(None, (-1,)),
    Approach(fmpq(1, 2), (-1,)),
    Approach(0, (1, -1)),
)


def _place(index: Value) -> int:
    return sum(map(_place, index)) if type(index) is frozenset else index if type(index) is int else 0


class Assignment:
    """Call it with a cell to get that cell's value."""

    def __init__(self, kinds: Kinds, plan: PointPlan, random: Random, in_proof: bool = False) -> None:
        self.kinds, self.plan, self.random, self.in_proof = kinds, plan, random, in_proof
        self.values: dict[Cell, Supplied] = {}
        self.limits: defaultdict[Cell, Limits] = defaultdict(Limits)
        self.styles: dict[Term, Style] = {}
        self.designs = Designs(random, plan.size)
        self.layout_sizes: dict[Term, str] = {}  # variables that are the "rows" or "columns" of a layout's blocks
        self.cropping = False  # a matrix whose size falls keeps its first rows and columns

    def changed(self, values: dict[Cell, Supplied]) -> Assignment:
        """A copy that keeps only these values. If a size falls, matrices are cropped and not drawn again."""
        copy = Assignment(self.kinds, self.plan, self.random)
        vars(copy).update(vars(self), values=dict(values), cropping=True)
        return copy

    def __call__(self, cell: Cell) -> Supplied:
        if cell not in self.values:
            indices, kind = self.kinds[cell.variable].applied(cell.variable.arity)
            if len(cell.indices) < len(indices):  # a whole family
                if not any("real" in index.roles for index in indices) or kind.form in ("set", "point", "region"):
                    return None
                self.values[cell] = self.draw(cell, kind)
            elif kind.form == "matrix" and not cell.shape:
                return cell
            else:
                self.values[cell] = self.draw(cell, kind)
        return self.values[cell]

    def draw(self, cell: Cell, kind: Kind) -> Value:
        if len(cell.indices) < cell.variable.arity:
            return self._curve(cell.variable, kind)
        if cell.variable.data.partial and self.random.random() < 0.15:
            return DIVERGES
        limits, layout = self.limits[cell], self.layout_sizes.get(cell.variable)
        term = cell.indices[0] if cell.indices and type(cell.indices[0]) is frozenset else frozenset()
        if cell.shape:
            return self._matrix(cell, term)
        if layout:
            return len(self.designs.observations) if layout == "rows" else self.designs.indicators(term).ncols()
        if limits.choices:
            choices = [x for x in limits.choices if limits.allows(x)] or limits.choices
            if self.plan.flavour == "edge":
                return self.random.choice((choices[0], choices[-1]))
            later = range(1, len(choices) + 1) if self.plan.flavour != "special" else None  # the first is often special
            return self.random.choices(choices, later)[0]
        if kind.form in ("open", "number"):
            return number(
                self.random, self.plan, kind.roles, limits, sum(map(_place, cell.indices)) if cell.indices else None
            )
        return self._of_kind(kind, self.plan.size)

    def _curve(self, variable: Term, result: Kind) -> Curve:
        roles = {role for index in self.kinds[variable].applied(variable.arity)[0] for role in index.roles}
        by_form: dict[str, Collection[str]] = {"truth": CONDITIONS, "matrix": MATRICES}
        profiles = by_form.get(result.form, INTEGRANDS if "integrated" in roles else CONVERGENT)
        drawn = [curve for curve in self.values.values() if type(curve) is Curve and curve.profile in profiles]
        again = drawn and self.random.random() < 0.25  # a hypothesis may need two families to be equal
        return self.random.choice(drawn) if again else Curve(self.random.choice(list(profiles)))

    def _matrix(self, cell: Cell, term: FiniteSet) -> Value:
        for other, known in self.values.items() if self.cropping else ():
            if other[:2] == cell[:2] and type(known) is fmpq_mat and all(map(le, cell.shape, other.shape)):
                left, right = map(matrices.window, cell.shape, other.shape)
                return left * known * right.transpose()
        rows, columns = cell.shape
        odd = self.plan.flavour == "special" and self.random.random() < 0.5
        style = self.styles.get(cell.variable) or (self.random.choice(STYLES) if odd else "any")
        if style == "layout" and matrices.shape(block := self.designs.indicators(term)) == cell.shape:
            return block
        scale: Exact = self.random.choice((1, 10**6, fmpq(1, 10**6))) if self.plan.flavour == "extreme" else 1
        scale = 100 if self.plan.flavour == "far" and style == "any" else scale
        return self.designs.matrix(style, rows, columns, base=cell.indices == (0,)) * (
            scale if style in ("any", "commuting", "definite") else 1
        )

    def _of_kind(self, kind: Kind, size: int) -> Value:
        random, kind = self.random, kind.root
        match kind.form:
            case "truth":
                return TRUE if random.random() < 0.7 else FALSE
            case "approach":
                return random.choice(APPROACHES)
            case "region":
                return random.choice(REGIONS)
            case "set" if kind.parts[0].root.form in ("open", "number"):
                whole = self.plan.flavour == "plain" and random.random() < 0.5
                pool = range(1, size + 2) if self.plan.flavour == "plain" else range(-1, size + 2)
                return frozenset(random.sample(pool, size if whole else random.randint(size // 2, size)))
            case "set":
                return frozenset(element(self._of_kind(kind.parts[0], random.randint(0, size))) for _ in range(size))
            case "point":
                return Point({j: self._of_kind(kind.parts[1], size) for j in range(1, size + 2)})
        return number(random, self.plan, kind.roles, Limits(), None)
