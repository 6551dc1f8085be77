"""Integrals in many variables: take out each variable that has a closed form, and leave the rest to quadrature.

The order of two nested integrals is changed only if the integrand has one sign, as Tonelli's theorem allows.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import count, permutations
from typing import TypeGuard

from proofs_check.evaluation import graphs
from proofs_check.evaluation.cubature import cubature
from proofs_check.evaluation.functions import POSITIVE, gamma
from proofs_check.evaluation.graphs import Domain, Node, is_node, mask, substitute
from proofs_check.evaluation.kernels import NoClosedForm, closed_form, collapsed, expand
from proofs_check.evaluation.numerics import Caveat, Numerics
from proofs_check.evaluation.quadrature import quadrature
from proofs_check.evaluation.ratios import simplified
from proofs_check.evaluation.scalars import Number, Unknown, absolute, exp, is_zero, log, power, rank

Problem = tuple[Number, list[Node]]  # an integrand, and its variables from the outermost in
Move = tuple[Number, list[Node], Node]  # another form of a problem, and a variable that may then have a closed form


@dataclass(frozen=True)
class Pending:
    """An integral with no closed form that still depends on outer variables."""

    integrator: Integrator
    f: Number
    variables: list[Node]

    def at(self, given: Mapping[Node, Number]) -> Number:
        if any(rank(value) > Node.rank for value in given.values()):
            raise Unknown("an integral with no closed form has no expansion in its parameters")
        f = substitute(self.f, given)
        symbolic = any(map(mask, given.values()))
        return self.integrator.finish(f, self.variables) if symbolic else self.integrator.integrate(f, self.variables)


class Integrator:
    def __init__(self, numerics: Numerics) -> None:
        self.numerics, self.spend, self._bits = numerics, numerics.spend, count(1)

    def variable(self, domain: Domain) -> Node:
        return graphs.variable(domain, next(self._bits))

    def integrate(self, f: Number, variables: list[Node]) -> Number:
        if rank(f) > Node.rank:
            raise Unknown("an integrand depends on the variable of a limit or a series")
        sign = graphs.sign(f)
        return collapsed(self.finish(*self._reduce(*(_flattened(f, variables) if sign else (f, variables))), sign))

    def finish(self, f: Number, variables: list[Node], sign: int = 0) -> Number:
        """The integral by quadrature; or a `Pending` one, if it still depends on outer variables."""
        numerics = self.numerics
        if not variables or is_zero(f):
            return f
        if outer := mask(f) & ~sum(x.mask for x in variables):
            return Node("integral", (), outer, sign or graphs.sign(f), pending=Pending(self, f, variables))
        x, *others = variables
        f = simplified(self.finish(f, others), x)
        if type(f) is not Node:
            return closed_form(f, x)
        numerics.truncated = True
        if numerics.rigorous and numerics.margins and len((flat := _flattened(f, [x]))[1]) > 1:
            numerics.caveats.add(Caveat.MARGIN)
            return cubature(*flat, self.spend)
        found = quadrature(f, x, numerics)
        numerics.caveats |= set() if numerics.rigorous else {Caveat.ESTIMATE}
        return found

    def _reduce(self, f: Number, variables: list[Node]) -> Problem:
        while variables:
            for g, remaining, x in self._moves(f, variables):
                self.spend(len(graphs.schedule(g, x.mask)) * 4)
                with suppress(NoClosedForm):
                    g, remaining = closed_form(g, x), [y for y in remaining if y is not x]
                    if len(remaining) == len(variables):  # a variable was added, so it pays only if another goes
                        g, remaining = self._plainly(g, remaining)
                    if len(remaining) < len(variables):
                        f, variables = g, remaining
                        break
            else:
                break
        return f, variables

    def _plainly(self, f: Number, variables: list[Node]) -> Problem:
        for x in reversed(variables):
            with suppress(NoClosedForm):
                return closed_form(f, x), [y for y in variables if y is not x]
        return f, variables

    def _moves(self, f: Number, variables: list[Node]) -> Iterator[Move]:
        yield from ((f, variables, x) for x in reversed(variables))
        for g, sheared in self._shears(f, variables):
            yield from ((g, sheared, x) for x in reversed(sheared))
        for x in variables if len(variables) < 3 else []:
            yield from self._logarithmic(f, variables, x)
        for x, y in permutations([x for x in variables if x.domain == "positive"], 2):  # y = x · ratio
            ratio = self.variable("positive")
            yield substitute(f, {y: x * ratio}) * x, [ratio if z is y else z for z in variables], x
        yield from self._as_mixture(f, variables)

    def _as_mixture(self, f: Number, variables: list[Node]) -> Iterator[Move]:
        parts = graphs.factors(f)
        bits = sum(x.mask for x in variables)
        reciprocals = [(i, part) for i, part in enumerate(parts) if _is_reciprocal_of_sum(part) and part.mask & bits]
        for i, part in reciprocals if len(reciprocals) <= 2 else []:  # P⁻ᵃ = ∫ tᵃ⁻¹ exp(−tP) dt / Γ(a)
            t, base, a = self.variable("positive"), part.left, -part.right
            g = math.prod(parts[:i] + parts[i + 1 :]) * power(t, a - 1) * exp(-t * base) * power(gamma(a), -1)
            if graphs.sign(f):
                yield from ((g, [t, *variables], x) for x in reversed(variables) if x.mask & mask(base))

    def _logarithmic(self, f: Number, variables: list[Node], x: Node) -> Iterator[Move]:
        """The integral in u = log x, where the integrand holds that; or in u = exp x."""
        steps, others = graphs.schedule(f, x.mask), [y for y in variables if y is not x]
        if x.domain != "line" and any(step.op == "log" for step in steps):
            u = self.variable("line" if x.domain == "positive" else "positive")
            yield substitute(f * x, {x: exp(-u)}), [*others, u], u
        elif x.domain == "line" and any(step.op == "exp" for step in steps):
            u = self.variable("positive")
            with suppress(Unknown):
                g = graphs.run(steps, {x: log(u)}, exp=_exp_of_logs) * power(u, -1)
                if not any(step.op == "log" for step in graphs.schedule(g, u.mask)):
                    yield g, [*others, u], u
                    yield from self._as_mixture(g, [*others, u])

    def _shears(self, f: Number, variables: list[Node]) -> Iterator[Problem]:
        """The integral in u = ax + b, where the integrand holds |ax + b|."""
        for x in variables:
            for node in graphs.schedule(f, x.mask) if x.domain == "line" else []:
                if node.op == "abs" and type(node.left) is Node:
                    with suppress(NoClosedForm):
                        line = expand(node.left, x).powers()
                        if line.keys() == {0, 1} and abs(graphs.sign(line[1])) == POSITIVE:
                            u, scale = self.variable("line"), power(line[1], -1)
                            g = substitute(f, {x: (u - line[0]) * scale, node.left: u}) * absolute(scale)
                            yield g, [u if y is x else y for y in variables]


def _flattened(f: Number, variables: list[Node]) -> Problem:
    """One multiple integral, if the integrand has one inner integral as a factor."""
    parts = graphs.factors(f)
    inner = [part for part in parts if type(part) is Node and part.op == "integral"]
    if len(inner) != 1 or type(pending := inner[0].pending) is not Pending:
        return f, variables
    return _flattened(
        math.prod(pending.f if part is inner[0] else part for part in parts), variables + pending.variables
    )


def _exp_of_logs(exponent: Number) -> Number:
    """exp(a log u + b) as uᵃ exp(b)."""
    result: Number = 1
    for term in graphs.factors(exponent, op="add"):
        parts = graphs.factors(term)
        varying = [part for part in parts if type(part) is Node]
        single = len(varying) == 1 and varying[0].op == "log"
        result *= power(varying[0].left, math.prod(c for c in parts if not mask(c))) if single else exp(term)
    return result


def _is_reciprocal_of_sum(x: Number) -> TypeGuard[Node]:
    return is_node(x, "pow") and is_node(x.left, "add") and x.left.sign == POSITIVE and graphs.sign(x.right) < 0
