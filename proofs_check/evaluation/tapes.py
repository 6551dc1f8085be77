"""A graph laid out as a list of calls to Arb, for the inner loop of a quadrature."""

import operator
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import islice, repeat
from typing import Any

from flint import acb, arb

from proofs_check.evaluation import graphs
from proofs_check.evaluation.functions import FUNCTIONS
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.scalars import EXACT, Number, as_ball, constant, is_whole, tidy


def _wide_product(x: arb, y: arb) -> arb:
    (a, b), (c, d) = (x.lower(), x.upper()), (y.lower(), y.upper())
    return (a * c).union(b * d).union((a * d).union(b * c))


def _wide_power(x: arb, exponent: arb) -> arb:
    ends = (x.lower() ** exponent).union(x.upper() ** exponent)
    return ends if x != 0 else ends.union(0) if exponent > 0 else arb("nan")


class Tape:
    """`f` as a function of real balls or, if `analytic`, of complex ones. Where it may be singular it is not finite.

    Its exact constants are rounded to the precision of the moment. For `wide` real balls, products and powers are
    taken at the ends, which is slower and much tighter.
    """

    def __init__(self, f: Number, variables: Sequence[Node], analytic: bool = False, wide: bool = False) -> None:
        self._analytic, self._wide = analytic, wide
        steps = [step for step in graphs.schedule(f, graphs.mask(f)) if step.op != "variable"]
        self._places = {node: place for place, node in enumerate([*variables, *steps])}
        self._slots: list[Any] = [None] * len(self._places)
        self._program = [(self._places[node], *self._instruction(node)) for node in steps]
        self._result = self._place(f)

    def _place(self, argument: Number) -> int:
        if type(argument) is Node:
            return self._places[argument]
        self._slots.append(acb(constant(argument)) if self._analytic else as_ball(argument))
        return len(self._slots) - 1

    def _instruction(self, node: Node) -> tuple[Callable[..., Any], list[int]]:
        function: Callable[..., Any] = FUNCTIONS[node.op].analytic if self._analytic else FUNCTIONS[node.op].ball
        if self._wide and node.op in ("mul", "pow"):
            function = _wide_product if node.op == "mul" else _wide_power
        elif node.op == "pow" and isinstance(node.right, EXACT) and is_whole(2 * node.right):
            return _half_whole_power(tidy(2 * node.right), self._analytic), [self._place(node.left)]
        return function, [self._place(argument) for argument in node.args]

    def __call__(self, *point: Any) -> Any:
        slots = self._slots
        slots[: len(point)] = point
        for target, function, places in self._program:
            if len(places) == 1:
                slots[target] = function(slots[places[0]])
            elif len(places) == 2:
                slots[target] = function(slots[places[0]], slots[places[1]])
            else:
                slots[target] = function(*[slots[place] for place in places])
        return slots[self._result]

    def over(self, *columns: list[Any]) -> list[Any]:
        """Its values at many points, one operation at a time."""
        slots: list[Any] = [repeat(slot) for slot in self._slots]
        slots[: len(columns)] = columns
        for target, function, places in self._program:
            slots[target] = list(map(function, *[slots[place] for place in places]))
        return list(islice(slots[self._result], len(columns[0])))


@cache
def _half_whole_power(twice: int, analytic: bool) -> Callable[[Any], Any]:
    """x to the power `twice`/2, by a square root and products, which are quicker than a logarithm."""
    if twice % 2:
        name, rest = "sqrt" if twice > 0 else "rsqrt", _half_whole_power(2 * abs(twice), analytic)
        root = operator.methodcaller(name, analytic=True) if analytic else getattr(arb, name)
        return root if abs(twice) == 1 else lambda x: rest(root(x))
    n = twice // 2
    if n in (-1, 2):
        return (lambda x: x * x) if n == 2 else partial(operator.truediv, acb(1) if analytic else arb(1))
    return (lambda x: x**n) if analytic or n < 0 else lambda x: x**n if x != 0 else arb(0, (x.abs_upper() ** n).upper())
