"""Conversions of sums and products over ranges: writing them out, lining them up, and closed forms."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq_poly

from derive.functions import binomial
from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.terms import Term, fresh, function, make, substitute, subterms
from derive.kernel.theorem import Theorem
from derive.language import Integer, Range, Sum, term
from derive.library import sums
from derive.library.binomials import binomial_moment, binomial_theorem
from derive.library.elementary import product_reverse, sum_cut, sum_reverse, telescope
from derive.matching import heads
from derive.parts import factors_of
from derive.proof.citing import Source
from derive.proof.closing import cite
from derive.proof.rewriting import Conversion
from derive.proof.scope import Scope, chained
from derive.proposers.algebra import Algebra
from derive.proposers.ratios import fraction, gathered
from derive.tactics.auto.steps import canonical, constant, in_algebra, slope
from derive.tactics.derivatives.members import sifted
from derive.tactics.series import turning_points

MOST_WRITTEN_OUT = 40


class _Laws(NamedTuple):
    empty: Source
    first: Source
    last: Source
    shift: Source
    reverse: Source


_LAWS = {
    "sum": _Laws(rules.sum_empty, sums.sum_first, sums.sum_last, rules.sum_shift, sum_reverse),
    "prod": _Laws(rules.product_empty, sums.product_first, sums.product_last, rules.product_shift, product_reverse),
}


def is_ranged(t: Term) -> bool:
    return t.op in _LAWS and t.args[0].op == "range"


def ranges_in(terms: Sequence[Term]) -> list[Term]:
    return list(dict.fromkeys(part.args[0] for t in terms for part in subterms(t) if is_ranged(part)))


def _at_ends(scope: Scope, source: Source, t: Term, **values: Term) -> Theorem:
    return cite(scope, source, a=t.args[0].args[0], b=t.args[0].args[1], f=t.args[1], **values)


def _apart(scope: Scope, t: Term, end: int, again: Conversion) -> Theorem:
    """The first or last term apart, and `again` on the rest."""
    step = _at_ends(scope, _LAWS[t.op].last if end else _LAWS[t.op].first, t)
    rest = again(scope, step.sides[1].args[1])
    return step if rest is None else chained(step, kernel.congruent(step.sides[1], 1, rest))


def written_out(scope: Scope, t: Term) -> Theorem | None:
    """A sum or product of a few terms, or of none."""
    if not is_ranged(t):
        return None
    low, high = t.args[0].args
    if scope.holds(high < low):
        return cite(scope, _LAWS[t.op].empty, J=t.args[0], f=t.args[1])
    length = constant(scope.facts.resolved(high - low))
    if (length is not None and length < MOST_WRITTEN_OUT) or (scope.holds(high <= low) and scope.holds(low <= high)):
        return _apart(scope, t, 0, written_out)
    return None


def cut_at_turn(scope: Scope, t: Term) -> Theorem | None:
    """A sum whose terms compare their index with an integer, as two in which that is decided."""
    if not is_ranged(t) or heads(t.args[1]).isdisjoint(("cases", "abs")):
        return None
    if step := sifted(scope, t):
        return step
    low, high = t.args[0].args
    for last in turning_points(scope, t):
        if scope.holds(low <= last + 1) and scope.holds(last <= high) and constant(high - last) != 0:
            return _at_ends(scope, sum_cut, t, c=canonical(scope, last))
    return None


def trimmed_to(others: Sequence[Term]) -> Conversion:
    """Take terms off the ends of a range while one of these ranges ends a few terms sooner."""
    closed = [other for other in others if not other.loose]
    ends = [[r.args[end] for r in others if not r.args[end].loose] for end in (0, 1)]

    def trimmed(scope: Scope, t: Term) -> Theorem | None:
        if not is_ranged(t) or not scope.holds(t.args[0].args[0] <= t.args[0].args[1]):
            return None
        low, high = t.args[0].args
        if any(0 < (constant(high - other) or 0) < MOST_WRITTEN_OUT for other in ends[1]):
            return _apart(scope, t, 1, trimmed)
        lows = [other.args[0] for other in closed if constant(other.args[1] - high) is not None]
        if any(0 < (constant(other - low) or 0) < MOST_WRITTEN_OUT for other in lows):
            return _apart(scope, t, 0, trimmed)
        return None

    return trimmed


def reindexings(scope: Scope, t: Term, target: Term) -> Iterator[Theorem]:
    """The sum or product `t` as one that starts where the range `target` does: shifted, then reversed."""
    low, high = t.args[0].args
    shift = canonical(scope, low - target.args[0])
    if shift is not term(0):
        yield _at_ends(scope, _LAWS[t.op].shift, t, c=shift)
    yield _at_ends(scope, _LAWS[t.op].reverse, t, c=canonical(scope, high + target.args[0]))


def with_plain_subscripts(scope: Scope, t: Term) -> Theorem | None:
    """Σ x[j+1] or Σ x[k−j], as Σ x[j] over another range."""
    if not is_ranged(t):
        return None
    j = fresh("j")
    subscripts = [p.args[1] for p in subterms(t.args[1][j]) if p.op == "apply" and j in p.args[1].free]
    if not subscripts or any(s.loose or constant(s - subscripts[0]) != 0 for s in subscripts):
        return None
    sign, offset = slope(subscripts[0], j), substitute(subscripts[0], {j: term(0)})
    if sign not in (1, -1) or (sign == 1 and constant(offset) == 0) or not scope.holds(Integer(offset)):
        return None
    if sign == 1:
        return _at_ends(scope, _LAWS[t.op].shift, t, c=-offset)
    return _at_ends(scope, _LAWS[t.op].reverse, t, c=offset)


def other_orders(scope: Scope, t: Term) -> list[Theorem]:
    """For each double sum in the normal form of `t`, its equation with the other order of summation."""
    equations = []
    for total in in_algebra(scope, lambda forms: list(forms.laws.within(forms.form(t).top))):
        if total.op == "sum":
            j, _ = scope.enter(total.args[0])
            factors = factors_of(total.args[1][j])
            inside = [f for f in factors if f.op == "sum" and j not in f.args[0].free]
            if len(inside) == 1:
                i, (domain, family) = fresh("i"), inside[0].args
                body = gathered("mul", [family[i] if f is inside[0] else f for f in factors])
                swap = cite(scope, rules.sum_swap, J=total.args[0], K=domain, f=function(j, function(i, body)))
                equations.append(chained(scope.algebra(total, swap.sides[0]), swap))
    return equations


def coefficients(scope: Scope, t: Term, j: Term) -> dict[int, Term] | None:
    """The coefficient of each power of j, if `t` is a polynomial in it."""

    def collect(forms: Algebra) -> dict[int, Term] | None:
        laws, form = forms.laws, forms.tidy(forms.form(t))
        number, factors = laws.factors(laws.whole(form.bottom))
        bottom = gathered("mul", [term(number), *(laws.term(factor) ** n for factor, n in factors)])
        if j in bottom.free or any(j in atom.free and atom is not j for atom in laws.within(form.top)):
            return None
        laws.index(j)
        return {powers.get(j, 0): laws.term(c) / bottom for powers, c in laws.collect(form.top, [j])}

    return in_algebra(scope, collect)


def _polynomial(numbers: Sequence[Fraction]) -> Callable[[Term], Term]:
    return lambda x: gathered("add", [c * x**n for n, c in enumerate(numbers)])


def power_sum(scope: Scope, t: Term) -> Theorem | None:
    """The sum of a polynomial, which telescopes by Bernoulli's polynomials."""
    if t.op != "sum" or not is_ranged(t) or not scope.holds(t.args[0].args[0] <= t.args[0].args[1] + 1):
        return None
    j, inner = scope.enter(t.args[0], "j")
    powers = coefficients(inner, t.args[1][j], j)
    if not powers or not 0 < max(powers) < MOST_WRITTEN_OUT:
        return None
    parts = [
        c * _polynomial([fraction(b / (n + 1)) for b in fmpq_poly.bernoulli_poly(n + 1).coeffs()])(j)
        for n, c in powers.items()
    ]
    low, high = t.args[0].args
    total = cite(scope, telescope, a=low, b=high, f=function(j, gathered("add", parts)))
    return chained(scope.algebra(t, total.sides[0]), total)


def binomial_sum(scope: Scope, t: Term) -> Theorem | None:
    """Σ (a polynomial in j) binomial(n, j) xʲ yⁿ⁻ʲ over the whole row, a step nearer to its closed form."""
    if t.op != "sum" or not is_ranged(t) or constant(t.args[0].args[0]) not in (0, 1):
        return None
    n, (j, inner) = t.args[0].args[1], scope.enter(t.args[0], "j")
    factors = factors_of(t.args[1][j])
    if binomial(n, j) not in factors or not scope.holds(n >= 0):
        return None
    factors.remove(binomial(n, j))
    x, y, weight = [], [], []
    for factor in factors:
        if factor.op == "pow" and j not in factor.args[0].free and constant(factor.args[1] - j) == 0:
            x.append(factor.args[0])
        elif factor.op == "pow" and j not in factor.args[0].free and constant(factor.args[1] + j - n) == 0:
            y.append(factor.args[0])
        elif coefficients(inner, factor, j) is None:  # such as exp(t j)
            weight.append(substitute(factor, {j: term(0)}))
            x.append(substitute(factor, {j: term(1)}) / weight[-1])
        else:
            weight.append(factor)
    step = _binomial_step(scope, Sum(Range(0, n), t.args[1]), j, *(gathered("mul", f) for f in (x, y, weight)))
    if constant(t.args[0].args[0]) == 0:
        return chained(scope.algebra(t, step.sides[0]), step)
    rest = step.sides[0] - t.args[1][0]
    apart = scope.algebra(t, rest, [_at_ends(scope, sums.sum_first, step.sides[0])])
    return chained(apart, kernel.congruent(rest, 0, step))


def _binomial_step(scope: Scope, t: Term, j: Term, x: Term, y: Term, weight: Term) -> Theorem:
    n, powers = t.args[0].args[1], coefficients(scope, weight, j) or {}
    whole = cite(scope, binomial_theorem, n=n, x=x, y=y)
    lower = gathered("add", [c * j ** (degree - 1) for degree, c in powers.items() if degree])
    moment = cite(scope, binomial_moment, n=n, x=x, y=y, f=function(j, lower))
    free = powers.get(0, term(0))
    step = scope.algebra(t, make("add", free * whole.sides[0], *[moment.sides[0]] * (max(powers, default=0) > 0)))
    step = chained(step, kernel.congruent(step.sides[1], 0, kernel.congruent(free * whole.sides[0], 1, whole)))
    return chained(step, kernel.congruent(step.sides[1], 1, moment)) if step.sides[1].args[1:] else step
