"""Conversions of |x|, powers, binomial coefficients and cases, where the facts allow; and what to ask otherwise."""

from collections.abc import Callable, Iterator, Sequence

from derive.functions import binomial, ceiling, floor
from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, Term, subterms, term
from derive.kernel.theorem import Theorem
from derive.language import And, Eq, Integer, Natural, Ne
from derive.library import binomials
from derive.library.elementary import abs_above, abs_below
from derive.matching import heads
from derive.order import order
from derive.proof.closing import cite
from derive.proof.scope import Scope, chained
from derive.proposers.formulas import negation
from derive.tactics.abstraction import by_abstraction
from derive.tactics.auto.ranges import MOST_WRITTEN_OUT, is_ranged
from derive.tactics.auto.steps import canonical, closed_parts, constant, slope


def _is_whole(exponent: Term) -> bool:
    number = constant(exponent)
    return number is not None and number.denominator == 1


def evaluated(scope: Scope, t: Term) -> Theorem | None:
    if t.op == "call" and t.data is binomial:
        return _binomial(scope, *t.args)
    if t.op == "cases":
        for test, branch in zip((t.args[0], negation(t.args[0])), t.args[1:], strict=True):
            if scope.holds(test):
                rule = rules.case_holds if branch is t.args[1] and test is t.args[0] else rules.case_fails
                return cite(scope, rule, phi=t.args[0], s=t.args[1], t=t.args[2])
    if t.op == "abs" and not t.partial:
        for test, source in ((t.args[0] >= 0, abs_above), (t.args[0] <= 0, abs_below)):
            if scope.holds(test):
                return cite(scope, source, x=t.args[0])
    if t.op == "pow" and not t.partial and not _is_whole(t.args[1]):
        base, exponent = t.args
        if scope.holds(Eq(base, 0)) and scope.holds(exponent > 0):
            to_zero = kernel.congruent(t, 0, scope.logic(Eq(base, 0)))
            return chained(to_zero, cite(scope, rules.power_of_zero, a=exponent))
        if scope.holds(Eq(exponent, 0)):
            return kernel.congruent(t, 1, scope.logic(Eq(exponent, 0)))
    return None


def by_whole_parts(scope: Scope, goal: Term, prove: Callable[[Scope, Term], Theorem]) -> Theorem:
    """The goal for any integers within 1 of the numbers that it rounds."""
    step = kernel.unfold(goal, {ceiling})
    floors = [t for t in closed_parts([step.sides[1]], "call") if t.data is floor and not t.partial]
    if not floors:
        raise Refused("only a bound variable is rounded")
    for t in floors:
        counted = kernel.unfold(And(Integer(t), t <= t.args[0], t.args[0] < t + 1), {floor})
        known = kernel.transport(kernel.symmetric(counted), cite(scope, rules.floor_bounds, x=t.args[0]))
        scope = scope.knowing(known)
    return kernel.transport(kernel.symmetric(step), by_abstraction(scope, step.sides[1], floors, prove))


def _binomial(scope: Scope, n: Term, r: Term) -> Theorem | None:
    few = (constant(scope.facts.resolved(r)) or 0) < MOST_WRITTEN_OUT and constant(scope.facts.resolved(r)) is not None
    for source, conditions in (
        (binomials.binomial_factors, [Natural(r)] if few else None),
        (binomials.binomial_below, [Integer(r), r < 0]),
        (binomials.binomial_beyond, [Natural(n), Integer(r), r > n]),
        (binomials.binomial_just_beyond, [n > -1, Eq(n - r, -1)]),
        (binomials.binomial_gammas, [n > -1, r > -1, n - r > -1]),
        (binomials.binomial_factors, [Natural(r)] if not scope.holds(Natural(n)) else None),
    ):
        if conditions is not None and all(map(scope.holds, conditions)):
            return cite(scope, source, n=n, r=r)
    return None


def questions(scope: Scope, terms: Sequence[Term]) -> Iterator[Term]:
    """Conditions that the facts leave open, and whose two cases would each be simpler."""
    return (c for c in _conditions(scope, terms) if not (scope.holds(c) or scope.holds(negation(c))))


def row_ends(terms: Sequence[Term]) -> list[Term]:
    """That each sum along a row of binomial coefficients, shortened for a moment, has a term left."""
    rows = (t for t in closed_parts(terms, "sum") if is_ranged(t) and not heads(t).isdisjoint(("gamma", binomial)))
    return [low <= high for low, high in (t.args[0].args for t in rows) if high.op != "var" or low is term(1)]


def _conditions(scope: Scope, terms: Sequence[Term]) -> Iterator[Term]:
    yield from row_ends(terms)
    for t in reversed(list(closed_parts(terms, "cases", "abs", "call"))):
        if t.op == "cases" and "cases" not in heads(t.args[0]):
            yield t.args[0]
        elif t.op == "abs" and not t.partial:
            yield from (factor >= 0 for factor in _open_factors(scope, t.args[0]))
        elif t.data is binomial:
            n, r = t.args
            if scope.holds(n - r >= -1):
                yield is_zero(scope, n - r + 1)
            yield from (r > -1, n - r > -1) if scope.holds(Integer(r)) else ()
    for t in reversed([part for whole in terms for part in subterms(whole) if part.op == "pow" and not part.partial]):
        base, exponent = t.args
        if not base.loose and not _is_whole(exponent):
            for factor in _open_factors(scope, base):
                yield from (is_zero(scope, factor), factor > 0)
            if not exponent.loose and not scope.holds(Ne(base, 0)):
                yield is_zero(scope, exponent)
    for t in closed_parts(terms, "sum", "prod"):
        if is_ranged(t):
            yield t.args[0].args[0] <= t.args[0].args[1]
            yield t.args[0].args[0] <= t.args[0].args[1] + 1


def is_zero(scope: Scope, t: Term) -> Term:
    """t = 0, solved for a variable if it can be, since the facts then put its value everywhere."""
    t = scope.facts.resolved(t)
    for x in sorted(t.free, key=order, reverse=True):
        if not x.arity and slope(t, x) in (1, -1):
            return Eq(x, canonical(scope, x - t * (slope(t, x) or 0)))
    return Eq(t, 0)


def _open_factors(scope: Scope, t: Term) -> Iterator[Term]:
    """The factors that keep the sign of `t` unknown."""
    if not (scope.holds(t > 0) or scope.holds(t < 0) or scope.holds(Eq(t, 0))):
        for part in t.args if t.op == "mul" else t.args[:1] if t.op in ("pow", "abs") else ():
            yield from _open_factors(scope, part)
        yield t
