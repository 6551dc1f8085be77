"""Replacing a function or a whole sum by a bound, such as a tangent line or Jensen's inequality."""

from collections.abc import Iterator
from contextlib import suppress

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.operations import FUNCTIONS
from derive.kernel.polynomials import Ratio
from derive.kernel.rules import Rule
from derive.kernel.signs import NEGATIVE, NONNEGATIVE, ZERO
from derive.kernel.terms import Refused, Term, function, make, term
from derive.kernel.theorem import Theorem
from derive.language import Ne, log
from derive.matching import heads
from derive.order import order
from derive.parts import factors_of
from derive.proof.plain_forms import PlainForms
from derive.proof.scope import Scope
from derive.proposers.algebra import Algebra, with_algebra
from derive.proposers.proofs import forced
from derive.proposers.ratios import constant_of, gathered
from derive.tactics.inequalities.gaps import Gap, SignSearch, slope
from derive.tactics.inequalities.totals import merged, totals_in
from derive.tactics.nearby.steps import met


def _less_slack(search: SignSearch, scope: Scope, gap: Gap, slacks: list[tuple[Term, Theorem]]) -> Theorem:
    """The gap, if what remains of it has the sign, once multiples of these inequalities are taken from it."""
    if any(scope.holds(k < 0) for k, _ in slacks):
        raise Refused("a bound is on the wrong side")
    scope = scope.knowing(*(bound for _, bound in slacks))
    slack = make("add", *(k * (bound.conclusion.args[1] - bound.conclusion.args[0]) for k, bound in slacks))
    scope = scope.knowing(search.prover.prove(scope, slack >= 0))
    rest = search.shown(scope, Gap(gap.term - slack, gap.strict and not scope.holds(slack > 0)))
    return search.concluded(scope, gap, (gap.term - slack) + slack, rest)


def logarithms(forms: Algebra, t: Term, varying: Term | None = None) -> list[tuple[Term, Term]]:
    """The logarithms in `t`, gathered by their coefficients: each pair (w, u) stands for −w log u, with w ≥ 0."""
    laws, form, write = forms.laws, forms.tidy(forms.form(t)), PlainForms(forms, t)
    groups: list[tuple[Ratio, Ratio]] = []
    for atom in laws.within(form.top):
        if atom.op == "log" and (varying is None or varying in atom.free) and (weight := slope(forms, form, atom)):
            for place, (other, exponent) in enumerate(groups):
                if constant_of(weight * other**-1):
                    groups[place] = other, exponent + weight * other**-1 * laws.atom(atom)
                    break
            else:
                groups.append((weight, laws.atom(atom)))
    pairs = []
    for weight, exponent in groups:
        if forms.signs(write(weight)) <= NONNEGATIVE:
            pairs.append((write(weight), write(forms.exp(-exponent))))
        elif forms.signs(write(weight)) <= NEGATIVE | ZERO:
            pairs.append((write(-weight), write(forms.exp(exponent))))
    return pairs


def by_tangents(search: SignSearch, scope: Scope, gap: Gap) -> Theorem:
    """log u ≤ u − 1 for each group of logarithms; or else exp v ≥ 1 + v for each exponential."""

    def exponentials(forms: Algebra) -> list[tuple[Term, Term]]:
        form, write = forms.tidy(forms.form(gap.term)), PlainForms(forms, gap.term)
        atoms = [
            atom for atom in forms.laws.within(form.top) if atom in forms.laws.exponents and "log" not in heads(atom)
        ]
        return [(write(weight), write(forms.laws.atom(a))) for a in atoms if (weight := slope(forms, form, a))]

    pairs = with_algebra(scope.facts, lambda forms: logarithms(forms, gap.term) or exponentials(forms))
    if not pairs:
        raise Refused("there is nothing to bound by a tangent")
    slacks = []
    for weight, u in pairs:
        apart = search.prover.glance(scope, Ne(u, 1)) if gap.strict else None
        rule = rules.log_tangent if apart else rules.log_tangent_weakly
        slacks.append((weight, met(search.prover, scope, rule, *filter(None, [apart]), x=u)))
    return _less_slack(search, scope, gap, slacks)


def by_polygamma_bounds(search: SignSearch, scope: Scope, gap: Gap) -> Theorem:
    """Each digamma or trigamma by its lower bound, or by its upper one where it is subtracted."""

    def weights(forms: Algebra) -> list[tuple[Term, Term]]:
        form, write = forms.tidy(forms.form(gap.term)), PlainForms(forms, gap.term)
        atoms = [atom for atom in forms.laws.within(form.top) if atom.op == "polygamma" and atom.args[0] in _POLYGAMMAS]
        return [(write(weight), atom) for atom in atoms if (weight := slope(forms, form, atom))]

    slacks = []
    for weight, atom in with_algebra(scope.facts, weights):
        both, is_added = met(search.prover, scope, _POLYGAMMAS[atom.args[0]], x=atom.args[1]), scope.holds(weight >= 0)
        slacks.append((weight if is_added else -weight, forced(both.conclusion.args[not is_added], both)))
    if not slacks:
        raise Refused("there is no polygamma function to bound")
    return _less_slack(search, scope, gap, slacks)


def by_their_logarithms(search: SignSearch, scope: Scope, goal: Term) -> Theorem:
    """a < b or a ≤ b, for positive sides, from the same of their logarithms."""
    (a, b), signs = goal.args, [search.prover.glance(scope, side > 0) for side in goal.args]
    if not all(signs):
        raise Refused("a side may not be positive")
    scope = scope.knowing(*filter(None, signs))
    ordered = kernel.linear(
        make(goal.op, log(a), log(b)), [(search.shown(scope, Gap(log(b) - log(a), goal.op == "lt")), 1)]
    )
    return scope.facts.settled(forced(goal, ordered, met(search.prover, scope, rules.log_keeps_order, x=a, y=b)))


def by_logarithms(search: SignSearch, scope: Scope, gap: Gap) -> Theorem:
    """A gap between an exponential or a power, and one or more others."""

    def parts(forms: Algebra) -> list[Term]:
        laws, form = forms.laws, forms.tidy(forms.form(gap.term))
        powers = [atom for atom in laws.within(form.top) if atom in laws.exponents]
        groups = laws.collect(form.top, powers)
        if len(groups) < 2 or not all(heads(laws.term(c)).isdisjoint(FUNCTIONS) for _, c in groups):
            raise Refused("the gap is not between products")
        return [
            PlainForms(forms, gap.term)(c * laws.monomial(each) * laws.whole(form.bottom) ** -1) for each, c in groups
        ]

    summands = with_algebra(scope.facts, parts)
    above = [t for t in summands if scope.holds(t > 0)] or summands[-1:]
    below = [-t for t in summands if t not in above]
    if min(len(above), len(below)) != 1:
        raise Refused("neither side is one product")
    large, small = gathered("add", above), gathered("add", below)
    ordered = by_their_logarithms(search, scope, small < large if gap.strict else small <= large)
    return search.concluded(scope, gap, large - small, ordered)


def by_jensen(search: SignSearch, scope: Scope, gap: Gap) -> Theorem:
    """Jensen's inequality, which for the logarithm is Gibbs's and the log-sum inequality."""
    for rule, total, values in _convex_totals(scope, gap.term):
        with suppress(Refused):
            domain = {"J" if total.op == "sum" else "U": total.args[0]}
            bound = met(search.prover, scope, rule, **domain, **values)
            return _less_slack(search, scope, gap, [(_multiple(scope, gap.term, bound.conclusion.args[1]), bound)])
    raise Refused("Jensen's inequality does not settle it")


def _multiple(scope: Scope, t: Term, total: Term) -> Term:
    """k, such that t − k·total lacks the largest sum or integral of `total`."""

    def ratio(forms: Algebra) -> Term:
        whole, part = (forms.tidy(forms.form(each)) for each in (t, total))
        atom = max(forms.laws.within(part.top), key=order, default=term(1))
        if not ((above := slope(forms, whole, atom)) and (below := slope(forms, part, atom))):
            raise Refused("the bound does not fit")
        return PlainForms(forms, t)(above * below**-1)

    return with_algebra(scope.facts, ratio)


def _convex_totals(scope: Scope, t: Term) -> Iterator[tuple[Rule, Term, dict[str, Term]]]:
    """The ways to read a sum or integral in `t` as weights w times a convex function of u."""
    for total, _ in merged(scope, t, lambda atom: "log" in heads(atom) and "exp" not in heads(atom)):
        j, inner = scope.enter(total.args[0])
        for w, u in with_algebra(inner.facts, lambda forms: logarithms(forms, total.args[1][j], j))[:2]:  # noqa: B023
            yield rules.jensen_log_sum, total, {"w": function(j, w), "u": function(j, u)}
    for total in totals_in(t):
        (j, inner), is_sum = scope.enter(total.args[0]), total.op == "sum"
        factors = factors_of(total.args[1][j])
        for factor in factors:
            if factor.op in _JENSEN and j in factor.args[0].free and not any(j in a.free for a in factor.args[1:]):
                if factor.op == "pow" and not inner.holds(factor.args[0] >= 0):
                    continue
                values = {"w": function(j, gathered("mul", [x for x in factors if x is not factor]))}
                values |= {"u": function(j, factor.args[0]), "r": factor.args[-1]}
                for pair in _JENSEN[factor.op][: 1 if scope.holds(factor.args[-1] > 1) else None]:
                    yield pair[not is_sum], total, values


_POLYGAMMAS = {term(0): rules.digamma_bounds, term(1): rules.trigamma_bounds}
_JENSEN = {
    "exp": [(rules.jensen_exp_sum, rules.jensen_exp_integral)],
    "log": [(rules.jensen_log_sum, rules.jensen_log_integral)],
    "pow": [(rules.jensen_power_sum, rules.jensen_power_integral), (rules.jensen_root_sum, rules.jensen_root_integral)],
}
