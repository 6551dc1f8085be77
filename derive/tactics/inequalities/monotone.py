"""The sign of a function from its value at one point, and the sign of its derivative on either side of that point."""

from contextlib import suppress
from functools import partial
from typing import NamedTuple

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.operations import FUNCTIONS
from derive.kernel.signs import NONZERO
from derive.kernel.terms import Refused, Term, function, substitute, subterms, term
from derive.kernel.theorem import Theorem
from derive.language import (
    Above,
    Abs,
    Below,
    Between,
    Derivative,
    Eq,
    FromAbove,
    FromBelow,
    Limit,
    Not,
    downward,
    exp,
    log,
    upward,
)
from derive.matching import heads
from derive.order import order
from derive.proof.plain_forms import PlainForms
from derive.proof.scope import Scope
from derive.proposers.algebra import Algebra, with_algebra
from derive.proposers.linear import limit_of
from derive.proposers.proofs import carried
from derive.tactics import special
from derive.tactics.inequalities.bounds import logarithms
from derive.tactics.inequalities.gaps import Gap, SignSearch, slope
from derive.tactics.nearby.steps import met

_MOST_ANCHORS = 3


class Anchor(NamedTuple):
    """Where the gap may be least, as one variable varies: at a number, or as it goes to ±∞."""

    variable: Term
    place: Term


def by_derivative(search: SignSearch, scope: Scope, gap: Gap) -> Theorem:
    anchors = _anchors(search, scope, gap.term)[:_MOST_ANCHORS]
    for anchor in anchors:
        with suppress(Refused):
            return _from_anchor(search, scope, gap, anchor)
    for x, peak in anchors[2:]:  # a gap that rises from one end, and falls to the other
        if peak.sort == "value" and not (scope.holds(x <= peak) or scope.holds(x >= peak)):
            return scope.by_cases(x <= peak, lambda case: by_derivative(search, case, gap))
    raise Refused("no derivative shows the sign")


def is_line_and_curve(scope: Scope, t: Term) -> bool:
    """Whether `t` is a multiple of x plus a quotient of functions of x, so that its derivative has only those."""

    def test(forms: Algebra) -> bool:
        form = forms.tidy(forms.form(t))
        below = forms.laws.term(forms.laws.whole(form.bottom)).free
        slopes = ((x, slope(forms, form, x)) for x in forms.laws.within(form.top) if x in below)
        return any(c and x not in forms.laws.term(forms.tidy(c * forms.laws.one)).free for x, c in slopes)

    return with_algebra(scope.facts, test)


def _from_anchor(search: SignSearch, scope: Scope, gap: Gap, anchor: Anchor) -> Theorem:
    x, place = anchor
    if place.sort == "approach":
        return _on_one_side(search, scope, gap, anchor, above=place is downward)
    for fact in scope.facts.comparisons.get(x, ()):  # the way from the anchor to x stays where the gap is defined
        if fact.op in ("lt", "le") and (inside := search.prover.glance(scope, substitute(fact, {x: place}))):
            scope = scope.knowing(inside)
    cases = []
    for case in x < place, Eq(x, place), place < x:
        inner = scope.given(case)
        if not (never := search.prover.glance(scope, Not(case))):
            proof = (
                search.shown(inner, gap)
                if case.op == "eq"
                else _on_one_side(search, inner, gap, anchor, case.args[1] is x)
            )
        cases.append(never or kernel.discharge(proof, case))
    return Scope(tuple(cases)).logic(gap.formula)


def _on_one_side(search: SignSearch, scope: Scope, gap: Gap, anchor: Anchor, above: bool) -> Theorem:
    """The gap grows from the anchor to x, so the function f, which is the gap or its negative, rises."""
    (x, place), prover = anchor, search.prover
    f = function(x, gap.term if above else -gap.term)
    if place.sort == "approach":
        region, far = (Below(x) if above else Above(x)), place
    else:
        region, far = (Between(place, x), FromAbove(place)) if above else (Between(x, place), FromBelow(place))
    at_anchor = _limit(search, scope, far, f)
    least = at_anchor.sides[1] if above else -at_anchor.sides[1]
    start = prover.glance(scope, least > 0) or search.shown(scope, Gap(least, False))
    strict = gap.strict and start.conclusion.op == "le"
    t, inner = scope.enter(region, "t")
    rate = _value(search, inner, Derivative(t, f))
    rising = carried(search.shown(inner, Gap(rate.sides[1], strict)), kernel.symmetric(rate), 1)
    at_x = _by_continuity(search, scope, FromBelow(x) if above else FromAbove(x), f)
    first, last = (at_anchor, at_x) if above else (at_x, at_anchor)
    ends = {"a": region.args[0], "b": region.args[-1], "c": first.sides[1], "e": last.sides[1]}
    grown = met(
        prover, scope, _RULES[region.op][strict], kernel.generalise(rising, t, region), first, last, f=f, **ends
    )
    return scope.facts.settled(kernel.linear(gap.formula, [(grown, 1), (start, 1)]))


_RULES = {
    "between": (rules.never_falls_between, rules.rises_between),
    "above": (rules.never_falls_above, rules.rises_above),
    "below": (rules.never_falls_below, rules.rises_below),
}


def _value(search: SignSearch, scope: Scope, t: Term) -> Theorem:
    step = search.prover.evaluated(scope, t)
    if step.sides[1].partial:
        raise Refused(lambda: f"no value is found for {t}")
    return step


def _by_continuity(search: SignSearch, scope: Scope, side: Term, f: Term) -> Theorem:
    (point,), rate = side.args, _value(search, scope, Derivative(side.args[0], f))
    rule = rules.continuous_from_above if side.op == "from_above" else rules.continuous_from_below
    return met(search.prover, scope, rule, rate, x=point, f=f, a=rate.sides[1])


def _limit(search: SignSearch, scope: Scope, approach: Term, f: Term) -> Theorem:
    with suppress(Refused):
        if approach.args:
            return _by_continuity(search, search.prover.with_signs(scope, f[approach.args[0]]), approach, f)
    return _value(search, scope, Limit(approach, f))


def _anchors(search: SignSearch, scope: Scope, t: Term) -> list[Anchor]:
    """The likeliest first: places where the gap is 0, then stationary points, then the ends of a variable's range.

    A variable comes sooner if the derivative by it is rational, and if few facts constrain it.
    """
    found: dict[Anchor, tuple[int, bool, int]] = {}
    variables = [x for x in sorted(t.free - _indices(t) - scope.facts.values.keys(), key=order) if not x.arity]
    for x in reversed(variables):
        try:
            rate = _value(search, scope, Derivative(x, function(x, t))).sides[1]
        except Refused:
            continue
        bounds = [b for b in scope.facts.bounds(x) if b.relation != "!="]
        roots = with_algebra(scope.facts, partial(_roots, rate, x))
        ends = [end for b in bounds if x not in (end := limit_of(b, x)).free]
        ease = not heads(rate).isdisjoint(FUNCTIONS), len(bounds)
        guesses = [
            y for y in (*variables, term(0), term(1)) if y is not x and not (scope.holds(x < y) or scope.holds(x > y))
        ]
        for place in dict.fromkeys([*roots, *ends, *guesses]):
            if _vanishes(search, scope, t, x, place):
                found[Anchor(x, place)] = 0 if place in roots else 1, *ease
            elif place in roots or place in ends:
                found[Anchor(x, place)] = 3 if place in roots else 5, *ease
        for approach, sign in (upward, -1), (downward, 1):
            is_wanted = all(rank[0] > 1 for rank in found.values()) or any(rank[0] == 3 for rank in found.values())
            if is_wanted and all(sign * dict(b.coefficients)[x] < 0 for b in bounds):
                with suppress(Refused):
                    far = _value(search, scope, Limit(approach, function(x, t))).sides[1]
                    found[Anchor(x, approach)] = 2 if far is term(0) else 4, *ease
    return sorted(found, key=found.__getitem__)


def _indices(t: Term) -> frozenset[Term]:
    """The variables of subscripts, ranges and matrices, which cannot vary smoothly."""
    return frozenset[Term]().union(*(part.free for part in subterms(t) if part.op in ("apply", "range", "matrix")))


def _roots(t: Term, x: Term, forms: Algebra, depth: int = 2) -> list[Term]:
    """Where a factor is 0 that is linear in x, or is the logarithm of such a ratio, or a difference of exponentials."""
    laws, roots = forms.laws, list[Term]()
    for factor, n in laws.factors(forms.tidy(forms.form(t)))[1]:
        if n > 0 and depth and x in laws.term(factor).free:
            if pairs := logarithms(forms, laws.term(factor), x):
                roots += _roots(exp(laws.term(factor) / pairs[0][0]) - 1, x, forms, depth - 1)
            elif len(factor.top) == 2 and laws.exponents.keys() & laws.within(factor.top):
                a, b = laws.term(factor).args
                roots += _roots(log(Abs(a)) - log(Abs(b)), x, forms, depth - 1)
        if n > 0 and (lead := slope(forms, factor, x)) and forms.signs(forms.laws.term(lead)) <= NONZERO:
            root = PlainForms(forms)(forms.laws.atom(x) - factor * lead**-1)
            if x not in root.free:
                roots.append(root)
    return roots


def _vanishes(search: SignSearch, scope: Scope, t: Term, x: Term, place: Term) -> bool:
    there = substitute(t, {x: place})
    with suppress(Refused):
        scope = search.prover.with_signs(scope, there)
        if special.applies(there) and (step := special.rewritten(search.prover, scope, there)):
            there = step.sides[1]
        return with_algebra(scope.facts, lambda forms: not forms.tidy(forms.form(there)))
    return False
