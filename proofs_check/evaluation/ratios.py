"""The parts of a graph that are rational functions of one variable, found exactly: to simplify them, or find roots."""

import math
from collections.abc import Iterator
from typing import Any, TypeAlias

from flint import arb, fmpq, fmpq_poly

from proofs_check.evaluation import graphs
from proofs_check.evaluation.functions import FUNCTIONS, POSITIVE
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.scalars import EXACT, Constant, Number, Unknown, power

Ratio: TypeAlias = tuple[fmpq_poly, fmpq_poly]
_ONE = fmpq_poly([1])
_HIGHEST_DEGREE, _MOST_BITS = 60, 4000


def rational_parts(steps: list[Node], x: Node) -> dict[Node, Ratio]:
    """Each of the steps that is a rational function of x."""
    found = {x: (fmpq_poly([0, 1]), _ONE)}

    def ratio(value: Number) -> Ratio | None:
        if type(value) is Node:
            return found.get(value)
        return (fmpq_poly([value]), _ONE) if isinstance(value, EXACT) else None

    for node in steps:
        if node.op not in ("add", "mul", "pow") or (left := ratio(node.left)) is None:
            continue
        top, bottom = left
        if node.op == "pow":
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


def simplified(f: Number, x: Node, single_use: bool = False) -> Number:
    """`f`, with each rational part in lowest terms. Cancellation inside such a part would widen every enclosure.

    With `single_use`, (ax + b)/(cx + d) is written with x in one place, so that a wide ball for x does no harm.
    """
    steps = graphs.schedule(f, x.mask)
    if not steps or any(step.op == "integral" for step in steps):
        return f
    parts = rational_parts(steps, x)
    others = [node for node in steps if node not in parts]
    outermost = [f, *(argument for node in others for argument in node.args)]
    known: dict[str, Number] = {}

    def factored(polynomial: fmpq_poly, sign: int) -> Number:
        constant, factors = polynomial.factor()
        for factor, _ in factors:
            known.setdefault(str(factor), sum(c * power(x, k) for k, c in enumerate(factor.coeffs())))
        return math.prod((power(known[str(factor)], sign * n) for factor, n in factors), start=power(constant, sign))

    def written(top: fmpq_poly, bottom: fmpq_poly) -> Number:
        if single_use and top.degree() == bottom.degree() == 1:
            return (top // bottom)[0] + (top % bottom)[0] * factored(bottom, -1)
        return factored(top, 1) * factored(bottom, -1)

    used = dict.fromkeys(node for node in outermost if type(node) is Node and node in parts)
    given = {node: written(*parts[node]) for node in used}
    return graphs.run(others, given) if others else next(iter(given.values()))


def zeros(f: Number, x: Node, parts: dict[Node, Ratio] | None = None) -> Iterator[fmpq_poly | Node]:
    """Functions at whose roots `f` is 0: polynomials, where they can be."""
    if type(f) is not Node:
        return
    parts = parts or rational_parts(graphs.schedule(f, x.mask), x)
    for factor in dict.fromkeys(
        factor for factor in graphs.factors(f) if type(factor) is Node and factor.mask & x.mask
    ):
        if abs(factor.sign) == POSITIVE:
            continue
        if factor in parts:
            yield parts[factor][0]
        elif factor.op == "log" and type(factor.left) is Node and factor.left in parts:
            yield parts[factor.left][0] - parts[factor.left][1]
        else:
            yield from zeros(factor.left, x, parts) if factor.op in ("pow", "abs") else [factor]


def breaks(steps: list[Node], x: Node) -> Iterator[fmpq_poly | Node]:
    """Functions at whose roots one of the steps may have a pole, a kink or the end of its domain."""
    parts = rational_parts(steps, x)
    for node in steps:
        smooth = node.op == "pow" and type(node.right) is int and node.right > 0
        if node.op in ("pow", "rate") and not smooth:
            yield from zeros(node.left, x, parts)
        elif node.op not in ("pow", "variable", "integral"):
            for edge in FUNCTIONS[node.op].edges:
                yield from zeros(node.right - edge, x, None if edge else parts)


class UnknownSign(Unknown):
    def __init__(self) -> None:
        super().__init__("a condition varies under an integral")


class SignChange(Unknown):
    """A comparison is decided once the domain of this variable is cut at these places."""

    def __init__(self, variable: Node, places: list[fmpq]) -> None:
        super().__init__("a condition varies under an integral")
        self.variable, self.places = variable, places


def real_roots(polynomial: fmpq_poly) -> list[arb]:
    roots: list[Any] = polynomial.complex_roots()
    return [root.real for root, _ in roots if root.imag == 0]


def inside(domain: str, place: Constant) -> bool:
    return domain == "line" or bool(place > 0 and (domain != "unit" or place < 1))


def constant_sign(f: Node) -> int:
    """1 or −1, if `f` has that sign throughout the domain of its variables. Otherwise this raises `Unknown`."""
    if abs(f.sign) == POSITIVE:
        return f.compared()
    steps = graphs.schedule(f, f.mask)
    x = steps[0]
    if (
        f.mask == x.mask
        and x.op == "variable"
        and (ratio := rational_parts(steps, x).get(f))
        and ratio[0].degree() >= 0
    ):
        polynomial = ratio[0] * ratio[1]
        exact = [root for root, _ in polynomial.roots()]
        if places := sorted(root for root in exact if inside(x.domain, root)):
            raise SignChange(x, places)
        others = real_roots(polynomial)
        others = [root for root in others if not any(root.overlaps(arb(known)) for known in exact)]
        if (x.domain != "line" and all(root < 0 or (x.domain == "unit" and root > 1) for root in others)) or not others:
            return 1 if polynomial(fmpq(1, 2)) > 0 else -1
    raise UnknownSign
