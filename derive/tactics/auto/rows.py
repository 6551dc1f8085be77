"""Finite hypergeometric sums, of terms with 1/(k!(n − k)!) as a factor: the binomial theorem and Vandermonde's sum."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from derive.functions import binomial
from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.polynomials import Ratio
from derive.kernel.terms import Refused, Term, function, make, substitute, subterms, term
from derive.kernel.theorem import Theorem
from derive.language import Gamma, Range, exp
from derive.library import sums
from derive.library.binomials import binomial_absorbed, binomial_convolution, binomial_theorem
from derive.matching import heads
from derive.proof.citing import Citation, at
from derive.proof.closing import cite
from derive.proof.plain_forms import PlainForms
from derive.proof.scope import Scope, chained
from derive.proposers.algebra import Algebra
from derive.proposers.ratios import gathered
from derive.tactics.abstraction import replaced
from derive.tactics.auto.ranges import coefficients
from derive.tactics.auto.signs import with_signs
from derive.tactics.auto.steps import canonical, constant, in_algebra, slope
from derive.tactics.series import by_gammas

_HIGHEST_DEGREE = 4


class _SummandPart(NamedTuple):
    """A part of a summand. If `standard` is given, it is `factor` times the summand of that."""

    summand: Term
    factor: Term = term(1)
    standard: Citation | None = None
    lowered: Term | None = None  # if it is a multiple of k/k!: the same with 1/(k − 1)! for that


def row_sum(scope: Scope, t: Term, degree: int = _HIGHEST_DEGREE) -> Theorem | None:
    """The sum, with a closed form for each part that has one."""
    if t.op != "sum" or t.args[0].op != "range" or heads(t.args[1]).isdisjoint(("gamma", binomial)):
        return None
    low, high = t.args[0].args
    if not scope.holds(low <= high):
        return None
    step = kernel.reflexive(t)
    if low is not term(0):
        step = cite(scope, rules.sum_shift, a=low, b=high, c=low, f=t.args[1])
        step = chained(
            step, kernel.congruent(step.sides[1], 0, scope.algebra(step.sides[1].args[0], Range(0, high - low)))
        )
    with suppress(Refused):
        return chained(step, _convolution(scope, step.sides[1]))
    step = chained(step, by_gammas(scope, step.sides[1]))
    row = step.sides[1]
    (domain, family), (k, inner) = row.args, scope.enter(row.args[0])
    inner = with_signs(inner, [family[k]])
    pieces = in_algebra(inner, lambda forms: list(_pieces(forms, family[k], k, domain.args[1])))
    if not any(piece.standard or piece.lowered is not None for piece in pieces):
        with suppress(Refused):
            return chained(step, _with_term_before(scope, row, degree))
        return step if any(part.op == "log" and binomial in heads(part) for part in subterms(t)) else None
    parts = [make("sum", domain, function(k, piece.summand)) for piece in pieces]
    each = inner.algebra(family[k], make("add", *(piece.summand for piece in pieces)))
    step = chained(step, kernel.congruent_body(row, kernel.generalise(each, k, domain)))
    step = chained(step, scope.algebra(step.sides[1], make("add", *parts)))
    for place, (piece, part) in enumerate(zip(pieces, parts, strict=True)):
        if piece.standard:
            known = cite(scope, piece.standard)
            known = chained(kernel.symmetric(by_gammas(scope, known.sides[0])), known)
            whole = piece.factor * known.sides[0]
            value = chained(scope.algebra(part, whole), kernel.congruent(whole, 1, known))
        elif piece.lowered is not None:
            value = _without_first_term(scope, part, function(k, piece.lowered), degree)
        else:
            continue
        step = chained(step, kernel.congruent(step.sides[1], place, value))
    return step


def _convolution(scope: Scope, t: Term) -> Theorem:
    """Σ binomial(a, k) binomial(b, n − k) times a polynomial, where a or b may be too small for the ratios of Γ."""
    n, (k, inner) = t.args[0].args[1], scope.enter(t.args[0])
    body = t.args[1][k]
    found = [part for part in subterms(body) if part.data is binomial and k in part.args[1].free]
    first = next((part.args[0] for part in found if constant(part.args[1] - k) == 0), None)
    second = next((part.args[0] for part in found if constant(part.args[1] + k - n) == 0), None)
    if first is None or second is None or k in first.free | second.free:
        raise Refused("the sum is no convolution")
    known = cite(scope, binomial_convolution, a=first, b=second, n=n)
    factor = canonical(inner, replaced(body, dict.fromkeys(found, term(1))))
    if (weights := coefficients(inner, factor, k)) is None:
        raise Refused("the weight of the convolution is no polynomial")
    whole = weights.get(0, term(0)) * known.sides[0]
    step = kernel.congruent(whole, 1, known)
    if k not in factor.free:
        return chained(scope.algebra(t, whole), step)
    lower = gathered("add", [c * k ** (degree - 1) for degree, c in weights.items() if degree])
    moment = cite(scope, binomial_absorbed, a=first, n=n, f=function(k, lower * binomial(second, n - k)))
    if shorter := row_sum(scope, moment.sides[1].args[1]):  # before its binomial coefficients are written with Γ
        moment = chained(moment, kernel.congruent(moment.sides[1], 1, shorter))
    step = kernel.congruent(whole + moment.sides[0], 0, step)
    return chained(scope.algebra(t, step.sides[0]), step, kernel.congruent(step.sides[1], 1, moment))


def _without_first_term(scope: Scope, t: Term, lowered: Term, degree: int) -> Theorem:
    """A sum of multiples of k/k!, as a shorter row."""
    low, n = t.args[0].args
    rest, (k, inner) = make("sum", Range(low + 1, n), t.args[1]), scope.enter(Range(low + 1, n))
    each = inner.algebra(t.args[1][k], lowered[k], [cite(inner, rules.gamma_step, x=k)])
    step = cite(scope, sums.sum_first, a=low, b=n, f=t.args[1])
    step = chained(step, scope.algebra(step.sides[1], rest))
    step = chained(step, kernel.congruent_body(rest, kernel.generalise(each, k, rest.args[0])))
    if degree and not scope.holds(low + 1 <= n):  # whether a term is left is asked next
        return step
    if not degree or (further := row_sum(scope, step.sides[1], degree - 1)) is None:
        raise Refused("the shorter row has no closed form")
    return chained(step, further)


def _with_term_before(scope: Scope, t: Term, degree: int) -> Theorem:
    """A sum of multiples of 1/((k + 1) k!), as a longer row without its first term."""
    n, (k, inner) = t.args[0].args[1], scope.enter(t.args[0])
    if not degree or not _divides(with_signs(inner, [t.args[1][k]]), k + 1, t.args[1][k]):
        raise Refused("the sum is no part of a longer row")
    shifted, domain = cite(scope, rules.sum_shift, a=0, b=n, c=-1, f=t.args[1]), Range(1, n + 1)
    shifted = chained(shifted, kernel.congruent(shifted.sides[1], 0, scope.algebra(shifted.sides[1].args[0], domain)))
    family, (k, inner) = shifted.sides[1].args[1], scope.enter(domain)
    inner = with_signs(inner, [family[k]])
    raised = function(k, canonical(inner, family[k] * k * Gamma(k)) / Gamma(k + 1))
    each = inner.algebra(family[k], raised[k], [cite(inner, rules.gamma_step, x=k)])
    step = chained(shifted, kernel.congruent_body(shifted.sides[1], kernel.generalise(each, k, domain)))
    whole = cite(scope, sums.sum_first, a=0, b=n + 1, f=raised)
    if (value := row_sum(scope, whole.sides[0], degree - 1)) is None:
        raise Refused("the longer row has no closed form")
    rest = whole.sides[1] - whole.sides[1].args[0]
    known = kernel.congruent(rest, 0, chained(kernel.symmetric(whole), value))
    return chained(step, scope.algebra(step.sides[1], rest), known)


def _divides(scope: Scope, factor: Term, t: Term) -> bool:
    """Whether the denominator of `t` has the factor."""
    return in_algebra(scope, lambda forms: not forms.tidy(forms.form(t)).bottom % forms.form(factor).top)


def _pieces(forms: Algebra, body: Term, k: Term, n: Term) -> Iterator[_SummandPart]:
    laws, form, write = forms.laws, forms.tidy(forms.form(body)), PlainForms(forms, body)
    ends, index = forms.form(Gamma(k + 1) * Gamma(n - k + 1)), laws.index(k)
    for powers, polynomial in laws.collect(form.top, [a for a in laws.within(form.top) if k in a.free and a is not k]):
        shape = laws.monomial(powers) * laws.whole(form.bottom) ** -1
        standard = _standard(forms, shape * ends, k, n)
        if standard is None:
            yield _SummandPart(write(polynomial * shape))
            continue
        level = laws.whole(polynomial.top.subs({index: 0}))
        if level:
            factor = forms.tidy(level * shape * ends * forms.form(standard[1]) ** -1)
            yield _SummandPart(write(level * shape), write(factor), standard[0])
        if rest := (polynomial - level) * shape:
            yield _SummandPart(
                write(rest),
                lowered=write(rest * forms.form(Gamma(k + 1)) * (laws.atom(k) * forms.form(Gamma(k))) ** -1),
            )


def _standard(forms: Algebra, weight: Ratio, k: Term, n: Term) -> tuple[Citation, Term] | None:
    """The sum whose summand is a multiple of `weight`/(k!(n − k)!), and its own weight."""
    laws, write = forms.laws, PlainForms(forms)
    above, below = ({a: d for a, d in laws.within(p).items() if k in a.free} for p in (weight.top, weight.bottom))
    if not below and all(atom in laws.exponents for atom in above):
        rates = (laws.term(laws.exponents[atom]) for atom in above)
        z = write(
            forms.form(exp(make("add", *(substitute(r, {k: term(1)}) - substitute(r, {k: term(0)}) for r in rates))))
        )
        return at(binomial_theorem, x=z, y=1, n=n), z**k * Gamma(n + 1)
    gammas = above or below
    offsets = {slope(atom.args[0], k): atom.args[0] for atom in gammas if atom.op == "gamma" and gammas[atom] == 1}
    if (above and below) or len(gammas) != 2 or offsets.keys() != {1, -1}:
        return None
    a, b = write(forms.form(offsets[Fraction(1)] - k)), write(forms.form(offsets[Fraction(-1)] + k - n))
    both = Gamma(a + k) * Gamma(b + n - k)
    return at(
        rules.vandermonde_rising if above else rules.vandermonde_falling, a=a, b=b, n=n
    ), both if above else 1 / both
