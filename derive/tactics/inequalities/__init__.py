"""Inequalities. Each becomes the sign of a gap, and each method reduces that to the signs of simpler gaps."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from contextvars import ContextVar
from itertools import count

from derive.kernel import theorem as kernel
from derive.kernel.operations import FUNCTIONS
from derive.kernel.polynomials import whole_exponent
from derive.kernel.terms import Refused, Term, subterms
from derive.kernel.theorem import Theorem
from derive.language import Converges, Eq, Integer, Ne
from derive.matching import heads
from derive.order import order
from derive.proof.plain_forms import PlainForms
from derive.proof.scope import Scope, chained
from derive.proposers.algebra import Algebra, with_algebra
from derive.proposers.definedness import Stuck
from derive.proposers.formulas import negation
from derive.proposers.linear import limit_of
from derive.proposers.proofs import carried
from derive.tactics import special
from derive.tactics.inequalities import bounds, monotone, polynomial, totals
from derive.tactics.inequalities.gaps import Gap, SignSearch, in_variables
from derive.tactics.inequalities.sampling import seems_negative
from derive.tactics.prover import Prover
from derive.tactics.series import swapped

_DEEPEST, _MOST_GAPS = 6, 60
_COUNT: ContextVar[Iterator[int]] = ContextVar("gaps")  # a search shares it with those for its side conditions
Method = Callable[[SignSearch, Scope, Gap], Theorem]


def prove(prover: Prover, scope: Scope, goal: Term) -> Theorem:
    """a < b, a ≤ b or a ≠ b, where the sign of the difference is not plain."""
    if goal.op == "not":
        a, b = goal.args[0].args
        for stronger in (b < a, a < b) if goal.args[0].op == "eq" else (b <= a if goal.args[0].op == "lt" else b < a,):
            with suppress(Refused):
                return scope.knowing(prover.prove(scope, stronger)).logic(goal)
        raise Stuck(goal)
    (a, b), search = goal.args, _MethodSearch(prover)
    before = _COUNT.set(search.count)
    try:
        if any(map(_is_product_of_powers, goal.args)):
            with suppress(Refused):
                return bounds.by_their_logarithms(search, scope, goal)
        return scope.facts.settled(kernel.linear(goal, [(search.shown(scope, Gap(b - a, goal.op == "lt")), 1)]))
    except Refused:
        raise Stuck(goal) from None
    finally:
        _COUNT.reset(before)


def compared_integrals(prover: Prover, scope: Scope, goal: Term) -> Theorem | None:
    """Integrals over one region, by their integrands. This comes before their values, which may be no plainer."""
    found = totals.totals_in(goal) if goal.op in ("lt", "le") else []
    if len(found) < 2 or any(t.op != "integral" or t.args[0] is not found[0].args[0] for t in found):
        return None
    if any(t.args[1].partial for t in found):  # a derivative or an integral inside is better evaluated first
        return None
    search, gap = _MethodSearch(prover), Gap(goal.args[1] - goal.args[0], goal.op == "lt")
    with suppress(Refused):
        scope = scope.knowing(*(prover.prove(scope, Converges(t)) for t in found))
        if sign := search.by(totals.by_integrands, scope, gap) or search.by(polynomial.by_factors, scope, gap):
            return scope.facts.settled(kernel.linear(goal, [(sign, 1)]))
    return None


def _is_product_of_powers(t: Term) -> bool:
    if t.op == "mul":
        others = FUNCTIONS.keys() - {"exp", "log", "abs", "gamma"}
        return any(map(_is_product_of_powers, t.args)) and heads(t).isdisjoint(others)
    return t.op in ("prod", "gamma") or (t.op == "pow" and t.args[1].op != "num")


class _MethodSearch:
    def __init__(self, prover: Prover) -> None:
        self.prover, self.count = prover, _COUNT.get(count(1))
        self._path: list[Method] = []  # the methods that led to the present gap

    def shown(self, scope: Scope, gap: Gap) -> Theorem:
        self.prover.keep_time()
        if scope.holds(gap.formula):
            return scope.logic(gap.formula)
        if scope.holds(gap.term < 0):
            raise Stuck(gap.formula)
        if len(self._path) > _DEEPEST or next(self.count) > _MOST_GAPS or seems_negative(scope, gap.term):
            raise Stuck(gap.formula)
        if self._path and special.applies(gap.term) and (step := special.rewritten(self.prover, scope, gap.term)):
            return carried(self._searched(scope, gap._replace(term=step.sides[1])), kernel.symmetric(step), 1)
        return self._searched(scope, gap)

    def _searched(self, scope: Scope, gap: Gap) -> Theorem:
        scope = special.with_bounds(self.prover, self.prover.with_signs(scope, gap.term), gap.term)
        for written in dict.fromkeys([gap.term, self._plain(scope, gap.term)]):
            simpler = Gap(written, gap.strict)
            if found := self.prover.glance(scope, simpler.formula):
                return self.concluded(scope, gap, written, found)
            if totals.totals_in(written) and (found := self.by(totals.by_cauchy_schwarz, scope, simpler)):
                return self.concluded(scope, gap, written, found)
        if simpler.term.op == "num" or seems_negative(scope, simpler.term):
            raise Stuck(gap.formula)
        for method in _methods(scope, simpler.term):
            if found := self.by(method, self.prover.with_signs(scope, simpler.term), simpler):
                return self.concluded(scope, gap, simpler.term, found)
        raise Stuck(gap.formula)

    def by(self, method: Method, scope: Scope, gap: Gap) -> Theorem | None:
        if self._path.count(method) >= _REPEATS.get(method, 1):
            return None
        self._path.append(method)
        try:
            return method(self, scope, gap)
        except Refused:
            return None
        finally:
            self._path.pop()

    def concluded(self, scope: Scope, gap: Gap, other: Term, *facts: Theorem) -> Theorem:
        scope = scope.knowing(*facts)
        sign = scope.logic(Gap(other, gap.strict).formula)
        if other is gap.term:
            return sign
        try:
            return carried(sign, scope.algebra(other, gap.term), 1)
        except Refused:
            inner = self.prover.with_signs(scope, other)
            return carried(sign, inner.algebra(other, gap.term, _equations(inner)), 1)

    def _plain(self, scope: Scope, t: Term) -> Term:
        """`t`, simplified by the equations that are assumed."""

        def write(forms: Algebra) -> Term:
            for equation in _equations(scope):
                forms.solve(equation)
            return PlainForms(forms, resolved)(forms.form(resolved))

        resolved = scope.facts.resolved(t)
        plain = with_algebra(scope.facts, write)
        with suppress(Refused):
            return self.prover.with_signs(scope, plain).algebra(plain, t, _equations(scope)).sides[0]
        return t


def _equations(scope: Scope) -> list[Theorem]:
    assumed = [t for t in scope.theorems if t.conclusion.op == "eq" and t.conclusion in t.hypotheses]
    numbers = [t for t in assumed if t.sides[0].sort == "value" and scope.facts.sides_converge(t.conclusion)]
    found = [t for t in map(scope.facts.restated, numbers) if t.sides[0] is not t.sides[1]]
    return found + [chained(kernel.symmetric(turned), t) for t in found if (turned := swapped(scope, t.sides[0]))]


def _by_cases(search: SignSearch, scope: Scope, gap: Gap) -> Theorem:
    """Split where an absolute value or a choice of cases turns, or at an end that may make a base, or the gap, 0."""
    for t in reversed(list(subterms(gap.term))):
        if t.op in ("abs", "cases") and not t.loose:
            test = t.args[0] >= 0 if t.op == "abs" else t.args[0]
            if not (scope.holds(test) or scope.holds(negation(test))):
                return scope.by_cases(test, lambda case: search.shown(case, gap))
    bases = [t.args[0] for t in subterms(gap.term) if t.op == "log" or (t.op == "pow" and whole_exponent(t) is None)]
    for t in [base for base in bases if not base.loose and not scope.holds(base > 0)] + [gap.term] * gap.strict:
        for x in sorted(t.free - scope.facts.values.keys(), key=order):
            for end in (
                limit_of(b, x) for b in scope.facts.bounds(x) if b.relation == ">=" and len(b.coefficients) == 1
            ):
                if not scope.holds(Ne(x, end)) and not scope.holds(Integer(x)):
                    return scope.by_cases(Eq(x, end), lambda case: search.shown(case, gap))
    raise Refused("there is no case to split")


def _by_members(search: SignSearch, scope: Scope, gap: Gap) -> Theorem:
    """With variables for the members of families, so that they can be varied and split into cases."""
    members = [t for t in subterms(gap.term) if t.op == "apply" and not (t.loose or t.arity)]
    if not members:
        raise Refused("the gap has no members")
    return in_variables(search, scope, gap, members)


_REPEATS: dict[Method, int] = {
    _by_cases: 4,
    polynomial.by_factors: 3,
    polynomial.by_squaring: 2,
    monotone.by_derivative: 3,
}


def _methods(scope: Scope, t: Term) -> Iterator[Method]:
    has_totals, is_transcendental = bool(totals.totals_in(t)), not heads(t).isdisjoint(FUNCTIONS.keys() - {"abs"})
    is_transcendental |= any(part.op == "pow" and part.args[1].op != "num" for part in subterms(t))
    yield from [_by_cases] if any(part.op == "abs" and totals.totals_in(part) for part in subterms(t)) else []
    yield from [_by_cases] if "cases" in heads(t) and not has_totals else []
    yield from [totals.by_weights] if t.op == "sum" else []
    yield from (totals.by_integrands, polynomial.by_factors) if "integral" in heads(t) else ()
    yield from [totals.by_one_term] if has_totals else []
    yield from [bounds.by_jensen] if any(part.op == "log" and part.args[0].op == "sum" for part in subterms(t)) else []
    yield from (totals.by_terms, bounds.by_jensen) if has_totals else ()
    yield from [polynomial.by_one_exponential] if "exp" in heads(t) and not has_totals else []
    yield from [monotone.by_derivative] if is_transcendental and monotone.is_line_and_curve(scope, t) else []
    yield from [bounds.by_polygamma_bounds] if "polygamma" in heads(t) else []
    yield from (polynomial.by_factors, _by_cases, polynomial.by_squaring)
    yield from (bounds.by_logarithms, bounds.by_tangents) if is_transcendental and "gamma" not in heads(t) else ()
    yield from (monotone.by_derivative,) if is_transcendental else ()
    yield polynomial.by_products
    yield from () if has_totals else (_by_members,)
    yield from () if is_transcendental or has_totals else (monotone.by_derivative,)
