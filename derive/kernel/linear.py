"""Linear inequalities over opaque atoms, decided by Fourier–Motzkin elimination."""

from collections import Counter
from collections.abc import Iterable
from fractions import Fraction
from functools import cache, lru_cache
from math import gcd, lcm
from typing import Literal, NamedTuple

from derive.kernel.terms import Term, term
from derive.order import order

ONE = term(1)
_MOST_BOUNDS = 400


class Bound(NamedTuple):
    """constant + Σ coefficient · atom, compared with 0."""

    coefficients: frozenset[tuple[Term, int]]
    constant: int
    relation: Literal[">", ">=", "!="]


@cache
def linear_form(t: Term) -> dict[Term, Fraction]:
    """The coefficient of each atom of `t`, with the constant under `ONE`."""
    if t.op == "num":
        return {ONE: t.data}
    form: dict[Term, Fraction] = {}
    if t.op == "add":
        for part in t.args:
            for atom, coefficient in linear_form(part).items():
                form[atom] = form.get(atom, 0) + coefficient
        return {atom: coefficient for atom, coefficient in form.items() if coefficient}
    if t.op == "mul":
        form = {ONE: Fraction(1)}
        for factor in map(linear_form, t.args):
            number, other = (form, factor) if form.keys() <= {ONE} else (factor, form)
            if not number.keys() <= {ONE}:
                return {t: Fraction(1)}
            form = {atom: number[ONE] * c for atom, c in other.items() if number.get(ONE)}
        return form
    if t.op == "pow" and t.args[1] is term(-1) and t.args[0].op == "num" and t.args[0].data:
        return {ONE: 1 / t.args[0].data}
    return {t: Fraction(1)}


@cache
def bound(t: Term, relation: Literal[">", ">=", "!="]) -> Bound:
    form = linear_form(t)
    scale = lcm(*(c.denominator for c in form.values()))
    atoms = frozenset((atom, int(c * scale)) for atom, c in form.items() if atom is not ONE and c)
    return Bound(atoms, int(form.get(ONE, 0) * scale), relation)


@cache
def bounds_of(literal: Term) -> tuple[Bound, ...]:
    """What a literal says about numbers."""
    denied = literal.op == "not"
    relation = literal.args[0] if denied else literal
    if relation.op not in (("eq",) if denied else ("eq", "lt", "le")):
        return ()
    a, b = relation.args
    if a.sort != "value" or a.partial or b.partial:
        return ()
    if denied or relation.op == "lt":
        return (bound(b - a, "!=" if denied else ">"),)
    return (bound(b - a, ">="),) if relation.op == "le" else (bound(b - a, ">="), bound(a - b, ">="))


@lru_cache(maxsize=1 << 16)
def _tightened(b: Bound, integers: frozenset[Term]) -> Bound:
    if not b.coefficients or any(atom not in integers for atom, _ in b.coefficients):
        return b
    step = gcd(*(c for _, c in b.coefficients))
    return Bound(
        frozenset((atom, c // step) for atom, c in b.coefficients), (b.constant - (b.relation == ">")) // step, ">="
    )


def _without(atom: Term, lower: Bound, upper: Bound) -> Bound:
    low, up = dict(lower.coefficients), dict(upper.coefficients)
    sums = ((x, low.get(x, 0) * -up[atom] + up.get(x, 0) * low[atom]) for x in low | up)
    constant = lower.constant * -up[atom] + upper.constant * low[atom]
    strict = ">" in (lower.relation, upper.relation)
    return Bound(frozenset(pair for pair in sums if pair[1]), constant, ">" if strict else ">=")


def _eliminates(system: Iterable[Bound], integers: frozenset[Term]) -> bool:
    bounds = {_tightened(b, integers) for b in system}
    while len(bounds) < _MOST_BOUNDS:
        if any(not b.coefficients and b.constant < (b.relation == ">") for b in bounds):
            return True
        uses = Counter([(atom, c > 0) for b in bounds for atom, c in b.coefficients])
        if not uses:
            break
        one_sided = {x for x, rising in uses if (x, not rising) not in uses}  # such an atom can meet all its bounds
        if one_sided:
            bounds = {b for b in bounds if one_sided.isdisjoint([x for x, _ in b.coefficients])}
            continue
        atom = min((x for x, _ in uses), key=lambda x: (uses[x, True] * uses[x, False], x in integers, order(x)))
        slopes = {b: dict(b.coefficients).get(atom, 0) for b in bounds}
        pairs = ((low, up) for low in slopes if slopes[low] > 0 for up in slopes if slopes[up] < 0)
        bounds = {b for b in slopes if not slopes[b]} | {_tightened(_without(atom, *pair), integers) for pair in pairs}
    return False


@lru_cache(maxsize=1 << 16)
def impossible(system: frozenset[Bound], integers: frozenset[Term]) -> bool:
    """True only if no numbers meet every bound. A ≠ is used once one of its two sides is ruled out."""
    bounds = {b for b in system if b.relation != "!="}
    if _eliminates(bounds, integers):
        return True
    for b in system - bounds:
        above = b._replace(relation=">")
        below = Bound(frozenset((atom, -c) for atom, c in b.coefficients), -b.constant, ">")
        for side, other in ((above, below), (below, above)):
            if _eliminates(bounds | {side}, integers):
                return impossible(system - {b} | {other}, integers)
    return False
