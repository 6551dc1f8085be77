"""Polynomial inequalities: by factors, by squaring roots away, and by multiplying facts into a contradiction."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, combinations_with_replacement
from math import gcd, lcm

from derive.kernel import theorem as kernel
from derive.kernel.signs import NEGATIVE, NONNEGATIVE, POSITIVE, ZERO
from derive.kernel.terms import Refused, Term, make, subterms, term
from derive.kernel.theorem import Theorem
from derive.language import Ne, Not, exp, false
from derive.proof.plain_forms import PlainForms
from derive.proof.scope import Scope
from derive.proposers.algebra import Algebra, with_algebra
from derive.proposers.proofs import carried, forced
from derive.proposers.ratios import constant_of
from derive.tactics.abstraction import replaced
from derive.tactics.inequalities.gaps import Gap, SignSearch, in_variables, slope

_MOST_FACTS, _MOST_ATOMS, _LARGEST_DENOMINATOR = 16, 8, 10**6


def by_factors(search: SignSearch, scope: Scope, gap: Gap) -> Theorem:
    """Show the sign of each factor that lacks one."""

    def factorise(forms: Algebra) -> tuple[Fraction, list[tuple[Term, int]]]:
        constant, factors = forms.laws.factors(forms.tidy(forms.form(gap.term)))
        return constant, [(PlainForms(forms, gap.term).polynomial(factor), n) for factor, n in factors]

    constant, factors = with_algebra(scope.facts, factorise)
    if [n for _, n in factors] in ([], [1]):
        raise Refused("the gap has no factors")
    odd = [factor for factor, n in factors if n % 2]
    unknown = []
    for factor in odd:
        known = next(filter(None, (search.prover.glance(scope, c) for c in _comparisons(factor))), None)
        scope = scope.knowing(known) if known else scope
        unknown += [] if known else [factor]
    product = make("mul", term(constant), *(factor**n for factor, n in factors))
    for factor in unknown[:-1]:
        try:
            scope = scope.knowing(search.shown(scope, Gap(factor, gap.strict)))
        except Refused:
            scope = scope.knowing(search.shown(scope, Gap(-factor, gap.strict)))
    negative = sum(not scope.holds(factor >= 0) for factor in odd if factor not in unknown[-1:]) + (constant < 0)
    facts = [search.shown(scope, Gap(-factor if negative % 2 else factor, gap.strict)) for factor in unknown[-1:]]
    return search.concluded(scope, gap, product, *facts)


def _comparisons(t: Term) -> list[Term]:
    return [t > 0, t < 0, t >= 0, t <= 0]


def by_one_exponential(search: SignSearch, scope: Scope, gap: Gap) -> Theorem:
    """A rational function of one exponential, as that of a variable, since merged powers hide its squares."""
    found = [t for t in subterms(gap.term) if t.op == "exp" and not t.loose]

    def multiples(forms: Algebra) -> list[Fraction | None]:
        return [constant_of(forms.form(t.args[0] / found[0].args[0])) for t in found]

    rates = (
        [rate for rate in with_algebra(scope.given(Ne(found[0].args[0], 0)).facts, multiples) if rate] if found else []
    )
    if not found or len(rates) < len(found):
        raise Refused("the exponentials are not powers of one")
    unit = Fraction(gcd(*(r.numerator for r in rates)), lcm(*(r.denominator for r in rates)))
    u = exp(unit * found[0].args[0])
    powers = replaced(gap.term, {t: u ** (rate / unit) for t, rate in zip(found, rates, strict=True)})
    if not u.free.isdisjoint(replaced(powers, {u: term(1)}).free):
        raise Refused("the gap holds more than exponentials")
    for side in filter(None, (search.prover.glance(scope, test) for test in (u > 1, u < 1, u >= 1, u <= 1))):
        scope = scope.knowing(side)
    return search.concluded(scope, gap, powers, in_variables(search, scope, gap._replace(term=powers), [u]))


def by_squaring(search: SignSearch, scope: Scope, gap: Gap) -> Theorem:
    """P + Q√s, by the sign of P² − Q²s."""

    def split(forms: Algebra) -> Iterator[tuple[Term, Term]]:
        laws, form, write = forms.laws, forms.tidy(forms.form(gap.term)), PlainForms(forms, gap.term)
        for atom in laws.within(form.top):
            if atom in laws.exponents or atom.op == "abs":
                square, q = forms.tidy(laws.atom(atom) ** 2), slope(forms, form, atom)
                if q and not any(x in laws.exponents or x is atom for x in laws.within(square.top)):
                    yield write(form - q * laws.atom(atom)), write(q * laws.atom(atom))

    for plain, root in with_algebra(scope.facts, lambda forms: list(split(forms)))[:2]:
        for large, small in (root, plain), (plain, root):
            if sign := search.prover.glance(scope, large >= 0):
                squares = search.shown(scope, Gap(large**2 - small**2, gap.strict))
                return search.concluded(scope, gap, large + small, _outweighs(scope, large, small, gap, sign, squares))
    raise Refused("no root is squared away")


def _outweighs(scope: Scope, a: Term, b: Term, gap: Gap, sign: Theorem, squares: Theorem) -> Theorem:
    """a + b has the sign of a² − b², where a ≥ 0: otherwise a − b is positive too, and their product is not."""
    goal = Gap(a + b, gap.strict).formula
    denial = Scope((sign,)).given(Not(goal))
    product = denial.logic(Not(Gap((a + b) * (a - b), gap.strict).formula))
    factored = carried(squares, scope.algebra(a**2 - b**2, (a + b) * (a - b)), 1)
    return scope.facts.settled(forced(goal, kernel.discharge(product, Not(goal)), factored))


def by_products(search: SignSearch, scope: Scope, gap: Gap) -> Theorem:
    """Deny the goal, and find weights with which the facts, their products in pairs and some squares add up to 0."""
    denial = Not(gap.formula)
    inner = scope.given(denial)
    found = with_algebra(inner.facts, lambda forms: _combination(forms, gap))
    total = make("add", *(weight * part for weight, part in found))
    zero = inner.algebra(total, term(0))
    absurd = inner.facts.settled(kernel.linear(false, [(inner.logic(total > 0), 1), (zero, 1)]))
    return forced(gap.formula, kernel.discharge(absurd, denial))


def _combination(forms: Algebra, gap: Gap) -> list[tuple[Fraction, Term]]:
    import numpy as np
    from scipy.optimize import nnls  # slow to load, and seldom needed

    laws, columns = forms.laws, {}
    for part in _nonnegative_terms(forms, gap):
        form = forms.tidy(forms.form(part))
        if form.bottom.is_one() and (form or forms.signs(part) <= POSITIVE):
            columns[part] = {frozenset(powers.items()): c for c, powers in laws.monomials(form.top)}
    rows = list({monomial: None for column in columns.values() for monomial in column})
    matrix = [[float(column.get(row, 0)) for column in columns.values()] for row in rows]
    strict = [float(forms.signs(part) <= POSITIVE) for part in columns]
    try:
        weights, residual = nnls(np.array([*matrix, strict]), np.array([0.0] * len(rows) + [1.0]))
    except (RuntimeError, ValueError, OverflowError):
        raise Refused("the search for weights fails") from None
    if residual > 1e-9:
        raise Refused("no weights make the facts contradict each other")
    exact = [Fraction(weight / max(weights)).limit_denominator(_LARGEST_DENOMINATOR) for weight in weights]
    return [(weight, part) for weight, part in zip(exact, columns, strict=True) if weight]


def _nonnegative_terms(forms: Algebra, gap: Gap) -> list[Term]:
    """Terms whose sign the facts show at a glance, without denominators."""
    laws, facts = forms.laws, forms.facts

    def cleared(t: Term) -> Term:
        bottom = laws.term(laws.whole(forms.tidy(forms.form(t)).bottom))
        if bottom is term(1):
            return t
        return t * (
            bottom if forms.signs(bottom) <= POSITIVE else -bottom if forms.signs(bottom) <= NEGATIVE else bottom**2
        )

    atoms = list(laws.within(forms.tidy(forms.form(gap.term)).top))
    relations = [f for f in facts.known if f.op in ("lt", "le", "eq") and f.args[0].sort == "value"]
    bearing = [f for f in relations if not f.free.isdisjoint(gap.term.free) and facts.sides_converge(f)]
    known = {forms.canonical(f.args[1] - f.args[0]): cleared(f.args[1] - f.args[0]) for f in bearing}
    for t in known.values():
        atoms += [atom for atom in laws.within(forms.tidy(forms.form(t)).top) if atom not in atoms]
    atoms = atoms[:_MOST_ATOMS]
    signed = [t for t in (*atoms, *(-atom for atom in atoms)) if forms.signs(t) <= NONNEGATIVE and t not in known]
    first = [cleared(-gap.term), *known.values(), *signed][:_MOST_FACTS]
    squares = [x**2 for x in atoms]
    squares += [(x + sign * y) ** 2 for x, y in combinations([*atoms, term(1)], 2) for sign in (1, -1)]
    products = [a * b for a, b in combinations_with_replacement(first, 2)]
    products += [t * x for t in first if forms.signs(t) <= ZERO for x in atoms]
    products += [a * square for a in first[1:] for square in squares] if len(first) * len(squares) < 200 else []
    return [t for t in (term(1), *first, *squares, *products) if forms.signs(t) <= NONNEGATIVE]
