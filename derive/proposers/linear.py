"""Linear inequalities over opaque atoms: Fourier–Motzkin elimination, which leaves a Farkas certificate."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from math import gcd, lcm
from typing import Literal, NamedTuple, TypeAlias

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.linear import ONE, linear_form
from derive.kernel.notation import Eq, false
from derive.kernel.terms import Term, make, memoised, term
from derive.kernel.theorem import Theorem
from derive.order import order
from derive.proposers.proofs import Deferred, assumed, cut, denied, instance
from derive.proposers.ratios import gathered

Relation: TypeAlias = Literal[">", ">=", "!="]
_MOST_BOUNDS, _ZERO = 400, term(0)


class Bound(NamedTuple):
    """constant + Σ coefficient · atom, compared with 0."""

    coefficients: frozenset[tuple[Term, int]]
    constant: int
    relation: Relation


def _negated(b: Bound, relation: Relation) -> Bound:
    """Minus the same sum, compared with 0."""
    return Bound(frozenset([(atom, -c) for atom, c in b.coefficients]), -b.constant, relation)


@memoised
def _positive(t: Term) -> Bound:
    form = linear_form(t)
    scale = lcm(*[c.denominator for c in form.values()])
    whole = {atom: c.numerator * (scale // c.denominator) for atom, c in form.items()}
    constant = whole.pop(ONE, 0)
    return Bound(frozenset(whole.items()), constant, ">")


def bounds_for_sign(t: Term, sign: int) -> tuple[Bound, ...]:
    """What it says that `t` has the sign 1, −1 or 0."""
    above = _positive(t)
    if sign:
        return (above if sign > 0 else _negated(above, ">"),)
    return _negated(above, ">="), Bound(above.coefficients, above.constant, ">=")


@memoised
def bounds_of(literal: Term) -> tuple[Bound, ...]:
    """What a literal says about numbers, provided that they converge."""
    is_denial = literal.op == "not"
    relation = literal.args[0] if is_denial else literal
    if relation.op not in (("eq",) if is_denial else ("eq", "lt", "le")) or relation.args[0].sort != "value":
        return ()
    a, b = relation.args
    gap = _positive(b) if a is _ZERO else _negated(_positive(a), ">") if b is _ZERO else _positive(b - a)
    if is_denial or relation.op == "lt":
        return (Bound(gap.coefficients, gap.constant, "!=") if is_denial else gap,)
    at_least = Bound(gap.coefficients, gap.constant, ">=")
    return (at_least,) if relation.op == "le" else (at_least, _negated(gap, ">="))


def limit_of(b: Bound, atom: Term) -> Term:
    """What a bound compares one of its atoms with."""
    slope = dict(b.coefficients)[atom]
    others = [
        Fraction(c, -slope) * x for x, c in sorted(b.coefficients, key=lambda pair: order(pair[0])) if x is not atom
    ]
    return gathered("add", [*others, term(Fraction(b.constant, -slope))] if b.constant else others)


# The search

_Origins: TypeAlias = dict[Bound, tuple[tuple[Bound, int], ...]]  # two bounds that are added, or one that is rounded


class Contradiction(NamedTuple):
    last: Bound
    origins: _Origins


class SplitRefutation(NamedTuple):
    """One side of a ≠ is impossible, and so is the other."""

    unequal: Bound
    sides: tuple[Bound, Bound]
    first: Contradiction
    second: Contradiction | SplitRefutation


@memoised
def _rounded(b: Bound, integers: frozenset[Term]) -> Bound:
    if not b.coefficients or any(atom not in integers for atom, _ in b.coefficients):
        return b
    step = gcd(*(c for _, c in b.coefficients))
    return Bound(
        frozenset((atom, c // step) for atom, c in b.coefficients), (b.constant - (b.relation == ">")) // step, ">="
    )


def _eliminated(system: Iterable[Bound], integers: frozenset[Term]) -> Contradiction | None:
    origins: _Origins = dict.fromkeys(system, ())

    def tightened(b: Bound) -> Bound:
        if not integers:
            return b
        origins.setdefault(rounded := _rounded(b, integers), ((b, 1),))
        return rounded

    def without(atom: Term, lower: Bound, upper: Bound) -> Bound:
        low, up = dict(lower.coefficients), dict(upper.coefficients)
        m, n = -up[atom], low[atom]
        sums = ((x, low.get(x, 0) * m + up.get(x, 0) * n) for x in low | up)
        relation: Relation = ">" if ">" in (lower.relation, upper.relation) else ">="
        total = Bound(frozenset(pair for pair in sums if pair[1]), lower.constant * m + upper.constant * n, relation)
        origins.setdefault(total, ((lower, m), (upper, n)))
        return tightened(total)

    bounds = {tightened(b) for b in list(origins)}
    while len(bounds) < _MOST_BOUNDS:
        for b in bounds:
            if not b.coefficients and b.constant < (b.relation == ">"):
                return Contradiction(b, origins)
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
        bounds = {b for b in slopes if not slopes[b]} | {without(atom, *pair) for pair in pairs}
    return None


@memoised
def refutation(system: frozenset[Bound], integers: frozenset[Term]) -> Contradiction | SplitRefutation | None:
    """Why no numbers meet every bound, if that is found. A ≠ is used once one of its two sides is ruled out."""
    bounds = {b for b in system if b.relation != "!="}
    if direct := _eliminated(bounds, integers):
        return direct
    for b in system - bounds:
        above, below = b._replace(relation=">"), _negated(b, ">")
        for side, other in ((above, below), (below, above)):
            if first := _eliminated(bounds | {side}, integers):
                second = refutation(system - {b} | {other}, integers)
                return second and SplitRefutation(b, (side, other), first, second)
    return None


# The proof

_Weights: TypeAlias = dict[Theorem, Fraction]


def _sum(b: Bound) -> Term:
    return make("add", *(c * atom for atom, c in sorted(b.coefficients, key=lambda pair: order(pair[0]))))


def _weight(b: Bound, comparison: Term) -> Fraction:
    """The multiple of a comparison that is this bound."""
    atom, coefficient = next(iter(b.coefficients), (ONE, b.constant))
    return coefficient / linear_form(comparison.args[1] - comparison.args[0])[atom] if coefficient else Fraction(1)


def refuted(
    found: Contradiction | SplitRefutation, sources: Mapping[Bound, Deferred], prove: Callable[[Term], Theorem]
) -> Theorem:
    """`false`, from the literals behind the bounds. `prove` shows that sums of integers are integers."""
    if isinstance(found, SplitRefutation):
        unequal, t = sources[found.unequal](), _sum(found.unequal) + found.unequal.constant
        side, other = (t > 0, t < 0) if found.sides[0] == found.unequal._replace(relation=">") else (t < 0, t > 0)
        equation = unequal.conclusion.args[0]
        equal = kernel.linear(equation, [(kernel.assume(Eq(t, 0)), -1 / _weight(found.unequal, equation))])
        excluded = denied(side, refuted(found.first, {**sources, found.sides[0]: assumed(side)}, prove))
        remaining = kernel.sign(other, [excluded, denied(Eq(t, 0), equal, unequal)])
        return refuted(found.second, {**sources, found.sides[1]: Deferred(None, remaining)}, prove)
    return kernel.linear(false, farkas_weights(found, sources, prove).items())


def farkas_weights(
    found: Contradiction, sources: Mapping[Bound, Deferred], prove: Callable[[Term], Theorem]
) -> _Weights:
    """The comparisons whose weighted sum is absurd."""
    done: dict[Bound, _Weights] = {}

    def weights(b: Bound) -> _Weights:
        if b not in done:
            origin, total = found.origins[b], _Weights()
            if not origin:
                total[sources[b]()] = _weight(b, sources[b]().conclusion)
            elif len(origin) == 1:
                total[rounded(b, origin[0][0])] = Fraction(1)
            else:
                for part, multiple in origin:
                    total |= {premise: total.get(premise, 0) + multiple * w for premise, w in weights(part).items()}
            done[b] = total
        return done[b]

    def rounded(b: Bound, loose: Bound) -> Theorem:
        step, below = gcd(*(c for _, c in loose.coefficients)), term(-b.constant - 1)
        above = kernel.linear(below < _sum(b), [(premise, w / step) for premise, w in weights(loose).items()])
        gap = instance(rules.integer_gap, a=below, b=_sum(b))
        return cut(gap, [above, *map(prove, sorted(gap.hypotheses - {above.conclusion}, key=order))])

    return weights(found.last)
