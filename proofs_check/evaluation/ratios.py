"""The parts of a graph that are rational functions of one variable, found exactly: to simplify them, or find roots."""

import math
from collections.abc import Iterator
from typing import TypeAlias

from flint import fmpq_poly

from proofs_check.evaluation import graphs
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.scalars import EXACT, Value, power

Ratio: TypeAlias = tuple[fmpq_poly, fmpq_poly]
_ONE = fmpq_poly([1])
_HIGHEST_DEGREE, _MOST_BITS = 60, 4000


def rational_parts(steps: list[Node], x: Node) -> dict[Node, Ratio]:
    """Each of the steps that is a rational function of x."""
    found = {x: (fmpq_poly([0, 1]), _ONE)}

    def ratio(value: Value) -> Ratio | None:
        if type(value) is Node:
            return found.get(value)
        return (fmpq_poly([value]), _ONE) if isinstance(value, EXACT) else None

    for node in steps:
        if node.op not in ("add", "mul", "power") or (left := ratio(node.left)) is None:
            continue
        top, bottom = left
        if node.op == "power":
            n = node.right
            if (
                type(n) is int
                and abs(n) * max(top.degree(), bottom.degree(), 1) <= _HIGHEST_DEGREE
                and top.degree() >= 0
            ):
                found[node] = (top**n, bottom**n) if n > 0 else (bottom**-n, top**-n)
        elif (right := ratio(node.right)) is not None:
            top = top * right[0] if node.op == "mul" else top * right[1] + right[0] * bottom
            bottom = bottom * right[1]
            if bottom != _ONE:
                common = top.gcd(bottom) * bottom.leading_coefficient()
                top, bottom = top // common, bottom // common
            if max(top.degree(), bottom.degree()) <= _HIGHEST_DEGREE and _height(top, bottom) <= _MOST_BITS:
                found[node] = top, bottom
    return found


def _height(*polynomials: fmpq_poly) -> int:
    return max(p.numer().height_bits() + p.denom().bit_length() for p in polynomials)


def simplified(f: Value, x: Node) -> Value:
    """`f`, with each rational part in lowest terms. Cancellation inside such a part would widen every enclosure."""
    steps = graphs.schedule(f, x.mask)
    if not steps or any(step.op == "integral" for step in steps):
        return f
    parts = rational_parts(steps, x)
    others = [node for node in steps if node not in parts]
    outermost = [f, *(argument for node in others for argument in (node.left, node.right))]
    known: dict[str, Value] = {}

    def factored(polynomial: fmpq_poly, sign: int) -> Value:
        constant, factors = polynomial.factor()
        for factor, _ in factors:
            known.setdefault(str(factor), sum(c * power(x, k) for k, c in enumerate(factor.coeffs())))
        return math.prod((power(known[str(factor)], sign * n) for factor, n in factors), start=power(constant, sign))

    used = dict.fromkeys(node for node in outermost if type(node) is Node and node in parts)
    given = {node: factored(parts[node][0], 1) * factored(parts[node][1], -1) for node in used}
    return graphs.run(others, given) if others else given[f]


def zeros(f: Value, x: Node, parts: dict[Node, Ratio] | None = None) -> Iterator[fmpq_poly | Node]:
    """Functions at whose roots `f` is 0: polynomials, where they can be."""
    parts = parts or rational_parts(graphs.schedule(f, x.mask), x)
    for factor in dict.fromkeys(factor for factor in graphs.factors(f) if graphs.mask(factor) & x.mask):
        if abs(factor.sign) == graphs.POSITIVE:
            continue
        if factor in parts:
            yield parts[factor][0]
        elif factor.op == "log" and factor.left in parts:
            yield parts[factor.left][0] - parts[factor.left][1]
        else:
            yield from zeros(factor.left, x, parts) if factor.op in ("power", "absolute") else [factor]


def breaks(steps: list[Node], x: Node) -> Iterator[fmpq_poly | Node]:
    """Functions at whose roots one of the steps may have a pole, a kink or the end of its domain."""
    parts = rational_parts(steps, x)
    for node in steps:
        smooth = node.op == "power" and type(node.right) is int and node.right > 0
        if node.op in ("power", "log", "absolute", "rate", "gamma") and not smooth:
            yield from zeros(node.left, x, parts)
