"""Inequalities with sums and integrals: term by term, and by Cauchy and Schwarz."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import combinations

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, Term, function, make, subterms, term
from derive.kernel.theorem import Theorem
from derive.language import And, Converges, Eq, ForAll, In, Size
from derive.matching import heads
from derive.parts import factors_of
from derive.proof.plain_forms import PlainForms
from derive.proof.rewriting import rewritten
from derive.proof.scope import Scope
from derive.proposers.algebra import Algebra, with_algebra
from derive.proposers.proofs import carried
from derive.proposers.ratios import gathered
from derive.tactics.inequalities.gaps import Gap, SignSearch, in_variables, slope
from derive.tactics.integrals import combination
from derive.tactics.nearby.steps import met

_MOST_TOTALS = 7


def totals_in(t: Term) -> list[Term]:
    """The outermost sums and integrals."""
    if t.op in ("sum", "integral"):
        return [t]
    return list({total: None for part in t.args if not part.arity for total in totals_in(part)})


def merged(scope: Scope, t: Term, wanted: Callable[[Term], bool]) -> list[tuple[Term, Term]]:
    """For each domain, `t` as one sum of all the wanted sums in which it is linear, and the rest."""

    def merge(forms: Algebra) -> Iterator[tuple[Term, Term]]:
        laws, form = forms.laws, forms.tidy(forms.form(t))
        atoms = [atom for atom in laws.within(form.top) if atom.op == "sum" and wanted(atom)]
        for domain in dict.fromkeys(atom.args[0] for atom in atoms):
            j, rest, parts = scope.enter(domain)[0], form, []
            for atom in atoms:
                if atom.args[0] is domain and (weight := slope(forms, rest, atom)):
                    rest -= weight * laws.atom(atom)
                    parts.append(PlainForms(forms)(weight) * atom.args[1][j])
            if parts:
                yield make("sum", domain, function(j, make("add", *parts))), PlainForms(forms)(rest)

    return with_algebra(scope.facts, lambda forms: list(merge(forms)))


def by_terms(search: SignSearch, scope: Scope, gap: Gap) -> Theorem:
    """One sum, each of whose terms has the sign, perhaps with a share of the rest."""
    for total, rest in merged(scope, gap.term, lambda atom: True):
        domain, (j, inner) = total.args[0], scope.enter(total.args[0])
        inner = _with_shares(search, inner, [*_assumed_totals(scope, domain), *totals_in(total.args[1][j])], domain, j)
        weights = [t.args[1][j] / t for t in _assumed_totals(scope, domain) if scope.holds(t > 0)]
        weights += [(weights[0] + weights[1]) / 2] if len(weights) == 2 else []
        weights.append(1 / Size(domain))
        for share in [term(0)] + [rest * weight for weight in weights if rest is not term(0)]:
            with suppress(Refused):
                left = Gap(rest if share is term(0) else term(0), False)
                others = search.shown(scope, left)
                strict = gap.strict and not scope.holds(left.term > 0)
                each = search.shown(inner, Gap(total.args[1][j] + share, strict))
                whole = make("sum", domain, function(j, each.conclusion.args[1]))
                return search.concluded(scope, gap, whole + left.term, kernel.generalise(each, j, domain), others)
    raise Refused("the terms of the sum lack the sign")


def by_weights(search: SignSearch, scope: Scope, gap: Gap) -> Theorem:
    """A weighted sum of positive numbers, where some weights may be 0 but their total is not."""
    domain, (j, inner) = gap.term.args[0], scope.enter(gap.term.args[0])
    factors = factors_of(gap.term.args[1][j])
    u, w = (gathered("mul", [f for f in factors if inner.holds(f > 0) == positive]) for positive in (True, False))
    if u is term(1) or not search.prover.glance(inner, w >= 0):
        raise Refused("the terms are not plainly weights times positive numbers")
    sign = met(search.prover, scope, rules.mean_positive, J=domain, w=function(j, w), u=function(j, u))
    return search.concluded(scope, gap, sign.conclusion.args[1], sign)


def by_integrands(search: SignSearch, scope: Scope, gap: Gap) -> Theorem:
    """Convergent integrals over one region as one, whose integrand has the sign."""

    def split(forms: Algebra) -> tuple[list[tuple[Term, Term]], Term]:
        laws, rest, write, parts = forms.laws, forms.tidy(forms.form(gap.term)), PlainForms(forms), []
        for atom in [atom for atom in laws.within(rest.top) if atom.op == "integral"]:
            if weight := slope(forms, rest, atom):
                rest -= weight * laws.atom(atom)
                parts.append((write(weight), atom))
        return parts, write(rest)

    parts, rest = with_algebra(scope.facts, split)
    if len({t.args[0] for _, t in parts}) != 1 or any(c.partial for c, _ in parts) or not scope.holds(rest >= 0):
        raise Refused("the gap is no combination of integrals over one region")
    region = parts[0][1].args[0]
    x, inner = scope.enter(region)
    integrand = make("add", *(c * t.args[1][x] for c, t in parts))
    each = kernel.generalise(search.shown(inner, Gap(integrand, gap.strict)), x, region)
    scope = scope.knowing(*(search.prover.prove(scope, Converges(t)) for _, t in parts))
    whole = make("integral", region, function(x, integrand))
    apart = combination(scope, whole, [(c, kernel.reflexive(t)) for c, t in parts])
    converges = carried(scope.logic(Converges(apart.sides[1])), kernel.symmetric(apart))
    sign = carried(scope.knowing(each, converges).logic(Gap(whole, gap.strict).formula), apart, 1)
    return search.concluded(scope, gap, apart.sides[1] + rest, sign)


def _assumed_totals(scope: Scope, domain: Term) -> list[Term]:
    facts = [fact for fact in scope.facts.known if fact.op in ("eq", "lt", "le") and fact in scope.hypotheses]
    return list({t: None for fact in facts for t in fact.args if t.op == "sum" and t.args[0] is domain})


def _with_shares(search: SignSearch, scope: Scope, totals: list[Term], domain: Term, j: Term) -> Scope:
    """The scope inside a sum, knowing that no term is more than its total."""
    for total in totals:
        if total.op == "sum" and total.args[0] is domain and scope.holds(total.args[1][j] >= 0):
            scope = scope.knowing(met(search.prover, scope, rules.term_at_most_sum, J=domain, f=total.args[1], i=j))
    return scope


def by_one_term(search: SignSearch, scope: Scope, gap: Gap) -> Theorem:
    """A sum with no negative term is at least each term that the gap names."""
    subscripts = {t.args[1]: None for t in subterms(gap.term) if t.op == "apply" and not t.loose}
    sums = [t for t in totals_in(gap.term) if t.op == "sum"]
    bounds = [
        met(search.prover, scope, rules.term_at_most_sum, J=domain, f=f, i=i)
        for domain, f in (t.args for t in sums)
        for i in subscripts
        if scope.holds(In(i, domain)) and scope.holds(ForAll(domain, lambda j: f[j] >= 0))  # noqa: B023
    ]
    if not bounds:
        raise Refused("the gap names no term of a sum")
    return in_variables(search, scope.knowing(*bounds), gap, sums)


def by_cauchy_schwarz(search: SignSearch, scope: Scope, gap: Gap) -> Theorem:
    """With (Σu)² ≤ Σf Σh wherever u² = fh, the gap may have its sign for any values of the sums."""
    assumed = [t for fact in scope.facts.known if fact.op in ("eq", "lt", "le") for t in totals_in(fact)]
    totals = list(dict.fromkeys([*totals_in(gap.term), *assumed]))[:_MOST_TOTALS]
    counts = [Size(domain) for domain in dict.fromkeys(t.args[0] for t in totals if t.op == "sum")]
    bounds = [
        bound
        for f, h in combinations(dict.fromkeys(totals + counts), 2)
        for bound in _cauchy_schwarz(search, scope, f, h, totals + counts)
    ]
    if not bounds:
        raise Refused("no three sums are as Cauchy and Schwarz need")
    for count in counts:  # as the gap writes it
        written = scope.algebra(count, with_algebra(scope.facts, lambda forms: forms.canonical(count)))  # noqa: B023
        bounds = [kernel.transport(rewritten(scope, bound.conclusion, written), bound) for bound in bounds]
    return in_variables(search, scope.knowing(*bounds), gap, [t for t in totals if t not in counts])


def _cauchy_schwarz(search: SignSearch, scope: Scope, f: Term, h: Term, totals: list[Term]) -> Iterator[Theorem]:
    if f.args[0] is not h.args[0]:
        return
    domain, (j, inner) = f.args[0], scope.enter(f.args[0])
    product = f.args[1][j] * h.args[1][j]
    for u in totals if inner.holds(f.args[1][j] >= 0) and inner.holds(h.args[1][j] >= 0) else ():
        if u.args[0] is domain and u not in (f, h):
            with suppress(Refused):
                square = u.args[1][j] ** 2
                if inner.holds(product > 0) or "pow" not in heads(u):
                    same = inner.knowing(inner.algebra(square, product))
                else:  # algebra needs a root to be positive, so it only says whether the cases are worth trying
                    inner.given(f.args[1][j] > 0).given(h.args[1][j] > 0).algebra(square, product)
                    same = inner.knowing(search.prover.prove(inner, Eq(square, product)))
                rule = rules.cauchy_schwarz_sum if f.op == "sum" else rules.cauchy_schwarz_integral
                each = same.logic(And(f.args[1][j] >= 0, h.args[1][j] >= 0, u.args[1][j] ** 2 <= product))
                values = {"J": domain, "U": domain, "f": f.args[1], "h": h.args[1], "u": u.args[1]}
                yield met(search.prover, scope, rule, kernel.generalise(each, j, domain), **values)
