"""A graph laid out as a list of calls to Arb, for the inner loop of a quadrature."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from flint import acb, arb

from proofs_check.evaluation import graphs
from proofs_check.evaluation.functions import FUNCTIONS
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.scalars import EXACT, HALF, Value

_POWERS: dict[Value, tuple[Callable[[arb], arb], Callable[[acb], acb]]] = {
    2: (lambda x: x * x, lambda x: x * x),
    -1: (lambda x: 1 / x, lambda x: 1 / x),
    HALF: (arb.sqrt, lambda x: x.sqrt(analytic=True)),
    -HALF: (arb.rsqrt, lambda x: x.rsqrt(analytic=True)),
}


def _wide_product(x: arb, y: arb) -> arb:
    (a, b), (c, d) = (x.lower(), x.upper()), (y.lower(), y.upper())
    return (a * c).union(b * d).union((a * d).union(b * c))


def _wide_power(x: arb, exponent: arb) -> arb:
    ends = (x.lower() ** exponent).union(x.upper() ** exponent)
    return ends if x != 0 else ends.union(0) if exponent > 0 else arb("nan")


def tape(f: Value, variables: Sequence[Node], analytic: bool = False, wide: bool = False) -> Callable[..., Any]:
    """`f` as a function of real balls or, if `analytic`, of complex ones. Where it may be singular it is not finite.

    Its exact constants are rounded to the precision of the moment. For `wide` real balls, products and powers are
    taken at the ends, which is slower and much tighter.
    """
    number: Any = acb if analytic else arb
    steps = [step for step in graphs.schedule(f, graphs.mask(f)) if step.op != "variable"]
    if not steps:
        return (lambda *x: x[variables.index(f)]) if type(f) is Node else lambda *_: number(f)
    places = {node: place for place, node in enumerate([*variables, *steps])}
    slots: list[Any] = [None] * len(places)

    def place(argument: Value) -> int:
        if type(argument) is Node:
            return places[argument]
        slots.append(number(argument))
        return len(slots) - 1

    def instruction(node: Node) -> tuple[int, Callable[..., Any], int, int | None]:
        function: Callable[..., Any] = FUNCTIONS[node.op].analytic if analytic else FUNCTIONS[node.op].ball
        if wide and node.op in ("mul", "pow"):
            return places[node], _wide_product if node.op == "mul" else _wide_power, *map(place, node.args)  # type: ignore[return-value]
        if node.op == "pow" and isinstance(node.right, EXACT) and node.right in _POWERS:
            return places[node], _POWERS[node.right][analytic], places[node.left], None
        first, *others = map(place, node.args)
        if len(others) < 2:
            return places[node], function, first, others[0] if others else None
        rest = operator.itemgetter(*others)
        return places[node], lambda x: function(x, *rest(slots)), first, None

    program, count, result = [instruction(node) for node in steps], len(variables), places[f]

    def run(*point: Any) -> Any:
        slots[:count] = point
        for target, function, first, second in program:
            slots[target] = function(slots[first]) if second is None else function(slots[first], slots[second])
        return slots[result]

    return run
