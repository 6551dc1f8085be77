"""Integrals in one variable x whose integrand is a sum of Gaussian or gamma kernels, times powers of x.

The coefficients may depend on other variables, so repeating this is Gaussian elimination.
"""

from __future__ import annotations

from typing import TypeAlias

from flint import arb, fmpq

from proofs_check.evaluation import graphs
from proofs_check.evaluation.functions import POSITIVE, apply, gamma
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.scalars import (
    EXACT,
    HALF,
    Divergent,
    Exact,
    Number,
    Undefined,
    Unknown,
    Varying,
    exact,
    exp,
    is_whole,
    is_zero,
    log,
    power,
    rank,
    rate,
    tidy,
)

Powers: TypeAlias = dict[Exact, Number]  # Σ coefficient · x^power, by power
_MOST_TERMS = 300


class NoClosedForm(Unknown):
    def __init__(self) -> None:
        super().__init__("an integral has no closed form")


class KernelSum(Varying):
    """Σ p(x) exp(q(x)), where p and q are sums of powers of x, and q has no constant term."""

    __slots__ = ("positive", "terms")
    rank = 3

    def __init__(self, terms: list[tuple[Powers, Powers]], positive: bool) -> None:
        if len(terms) > _MOST_TERMS:
            raise NoClosedForm
        self.terms, self.positive = [term for term in terms if term[0]], positive  # `positive`: x > 0

    def __add__(self, other: Number) -> KernelSum:
        if rank(other) >= self.rank and type(other) is not KernelSum:
            raise NoClosedForm
        terms = list(self.terms)
        for p, q in other.terms if type(other) is KernelSum else [({0: other}, {})]:
            for place, (known, exponent) in enumerate(terms):
                if _same(q, exponent):
                    terms[place] = _add(known, p), q
                    break
            else:
                terms.append((p, q))
        return KernelSum(terms, self.positive)

    def __mul__(self, other: Number) -> Number:
        if rank(other) >= self.rank and type(other) is not KernelSum:
            raise NoClosedForm
        if type(other) is not KernelSum:
            terms = [({k: c * other for k, c in p.items()}, q) for p, q in self.terms if not is_zero(other)]
            return KernelSum(terms, self.positive)
        products = [(_multiply(p, r), _add(q, s)) for p, q in self.terms for r, s in other.terms]
        product = KernelSum(products, self.positive)
        return product if len(products) < 2 else KernelSum([], self.positive) + product

    def apply(self, function: str, *arguments: Number) -> Number:
        if function not in ("exp", "log", "pow", "abs", "rate"):
            raise NoClosedForm
        parameter = arguments[-1]
        if not self.terms:
            return apply(function, 0, *arguments[1:])
        if function == "exp":
            exponent = dict(self.powers())
            return KernelSum([({0: exp(exponent.pop(0, 0))}, exponent)], self.positive)
        (p, q), *others = self.terms
        if others or len(p) > 1:
            if function == "pow" and type(n := tidy(parameter)) is int and 0 < n <= 64:
                return self * power(self, parameter - 1)
            raise NoClosedForm
        ((degree, coefficient),) = p.items()
        if function == "log" and not degree:
            return KernelSum([(q, {})] if q else [], self.positive) + log(coefficient)
        if function == "pow" and (self.positive or not degree or is_whole(parameter)):
            if degree and not isinstance(parameter, EXACT):
                raise NoClosedForm
            raised = {tidy(degree * exact(parameter)) if degree else 0: power(coefficient, parameter)}
            return KernelSum([(raised, {k: c * parameter for k, c in q.items()})], self.positive)
        if function in ("abs", "rate") and (self.positive or not degree):
            return KernelSum([({degree: apply(function, coefficient, *arguments[1:])}, q)], self.positive)
        raise NoClosedForm

    def powers(self) -> Powers:
        if len(self.terms) > 1 or any(q for _, q in self.terms):
            raise NoClosedForm
        return self.terms[0][0] if self.terms else {}


def _same(p: Powers, q: Powers) -> bool:
    return p.keys() == q.keys() and all(c is q[k] or c == q[k] for k, c in p.items())


def _add(p: Powers, q: Powers) -> Powers:
    total = dict(p)
    for k, c in q.items():
        total[k] = total[k] + c if k in total else c
        if is_zero(total[k]):
            del total[k]
    return total


def _multiply(p: Powers, q: Powers) -> Powers:
    if len(p) * len(q) > 10 * _MOST_TERMS:
        raise NoClosedForm
    product: Powers = {}
    for i, a in p.items():
        for j, b in q.items():
            k = tidy(i + j)
            product[k] = product[k] + a * b if k in product else a * b
    return {k: c for k, c in product.items() if not is_zero(c)}


def expand(f: Number, x: Node, positive: bool = False, direction: int = 1) -> KernelSum:
    """f at `direction` · x, as an expansion in x."""
    steps = graphs.schedule(f, x.mask)
    if any(step.op == "integral" for step in steps):
        raise NoClosedForm
    value = graphs.run(steps, {x: KernelSum([({1: direction}, {})], positive)}) if steps else f
    return value if type(value) is KernelSum else KernelSum([], positive) + value


def collapsed(f: Number) -> Number:
    """`f` written afresh from its expansion, if it has one variable. An inner integral leaves much that cancels."""
    if type(f) is not Node or f.mask.bit_count() > 1 or len(steps := graphs.schedule(f, f.mask)) < 30:
        return f
    x = steps[0]

    def written(powers: Powers) -> Number:
        return sum(c * power(x, k) for k, c in powers.items())

    try:
        short = sum(written(p) * exp(written(q)) for p, q in expand(f, x, x.domain != "line").terms)
    except (Unknown, Undefined):
        return f
    return short if abs(graphs.sign(short)) >= abs(f.sign) else f


def closed_form(f: Number, x: Node) -> Number:
    """∫ f dx over the domain of x. Raises `NoClosedForm`, or `Divergent`."""
    if x.domain == "line":
        try:
            return _termwise(expand(f, x), "line")
        except NoClosedForm:
            return sum(_termwise(expand(f, x, True, direction), "positive") for direction in (1, -1))
    return _termwise(expand(f, x, True), x.domain)


def _termwise(f: KernelSum, domain: str) -> Number:
    total: Number = 0
    for p, q in f.terms:
        # Where there are several terms, their divergences might cancel.
        decisive = {k for k, c in p.items() if len(f.terms) == 1 and abs(graphs.sign(c)) == POSITIVE}
        if domain == "line":
            total += _gaussian(p, q, bool(decisive))
        else:
            total += sum(c * _monomial(k, q, domain, k in decisive) for k, c in p.items())
    return total


def _gaussian(p: Powers, q: Powers, decisive: bool) -> Number:
    """∫ p(x) exp(−ax² + bx) dx, from the moments of N(b/2a, 1/2a)."""
    if not q.keys() <= {1, 2} or min(p) < 0:
        raise NoClosedForm
    a, b = _rate(-q.get(2, 0), decisive), q.get(1, 0)
    variance = HALF * power(a, -1)
    mean = b * variance
    moments: list[Number] = [1, mean]
    for k in range(1, int(max(p))):
        moments.append(mean * moments[k] + k * variance * moments[k - 1])
    return sum(c * moments[int(k)] for k, c in p.items()) * (arb.pi().sqrt() * power(a, -HALF) * exp(HALF * b * mean))


def _monomial(k: Exact, q: Powers, domain: str, decisive: bool) -> Number:
    """∫ xᵏ dx on (0, 1), or ∫ xᵏ exp(−bxʳ) dx on (0, ∞)."""
    if len(q) > (domain == "positive"):
        raise NoClosedForm
    if domain == "unit":
        return power(_rate(k + 1, decisive), -1)
    ((r, c),) = q.items() or [(1, 0)]
    shape = _rate(fmpq(k + 1) / r, decisive)
    return gamma(shape) * power(abs(fmpq(r)), -1) * power(_rate(-c, decisive), -shape)


def _rate(x: Number, decisive: bool) -> Number:
    if type(x) is Node and x.sign < 0:
        raise Divergent if decisive else NoClosedForm
    try:
        return rate(x, decisive)
    except Unknown:
        raise NoClosedForm from None
