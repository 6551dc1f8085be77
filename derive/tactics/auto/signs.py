"""Finding the signs that the kernel does not see at a glance, such as x² − 1 > 0 from x > 1."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import reduce
from itertools import permutations

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.definitions import unfolded
from derive.kernel.linear import linear_form
from derive.kernel.operations import BINDERS
from derive.kernel.signs import read_sign
from derive.kernel.terms import Refused, Term, fresh, substitute, subterms
from derive.kernel.theorem import Theorem
from derive.language import Eq, Ne, Size, Sum, false, pi, term
from derive.library.elementary import abs_above, abs_below, abs_bounds, exp_increases
from derive.library.sums import sum_positive
from derive.matching import heads
from derive.proof.closing import cite
from derive.proof.scope import Scope, from_premises
from derive.proposers.algebra import Algebra
from derive.proposers.formulas import negation
from derive.proposers.linear import limit_of
from derive.proposers.ratios import gathered
from derive.proposers.signs import signs
from derive.tactics.auto.steps import canonical, closed_parts, in_algebra

_MOST_ATOMS = 8


def with_signs(scope: Scope, terms: Iterable[Term]) -> Scope:
    """The scope, with the sign of each part whose sign matters: a base, a divisor, an argument of log, Γ or |·|."""
    seen: set[Term] = set()

    def visit(t: Term) -> None:
        nonlocal scope
        if t in seen or t.sort == "matrix":
            return
        seen.add(t)
        for part in t.args:
            visit(part)
        if t.loose:
            if t.op in ("pow", "log") and t.args[0].op == "mul":
                scope = reduce(with_sign, [part for part in t.args[0].args if not (part.loose or part.partial)], scope)
            return
        if t.op in BINDERS:
            index, inner = scope.enter(t.args[0])
            found = [fact for fact in _news(inner, t.args[1][index]) if index in fact.conclusion.free]
            scope = _knowing(scope, [kernel.generalise(fact, index, t.args[0]) for fact in found])
        elif t.op == "call" and t.data.itself is None:
            visit(unfolded(t))
        elif t.op == "cases":
            for test, branch in zip((t.args[0], negation(t.args[0])), t.args[1:], strict=True):
                if scope.holds(test) and test not in scope.facts.known:
                    scope = scope.knowing(scope.logic(test))
                elif not scope.holds(test) and not scope.holds(negation(test)):
                    scope = _knowing(scope, [kernel.discharge(f, test) for f in _news(scope.given(test), branch)])
        elif t.op in ("sin", "cos") and not t.partial and pi in subterms(t):
            (x,) = t.args
            scope = reduce(with_sign, (x, pi - x) if t.op == "sin" else (pi / 2 + x, pi / 2 - x), scope)
        elif t.op in ("pow", "log", "gamma", "abs") and not t.partial:
            if t.op != "pow" or t.args[1].op != "num" or t.args[1].data < 0 or t.args[1].data.denominator > 1:
                scope = with_sign(scope, t.args[0])
            if t.args[0].op == "add" and "sum" in heads(t) and scope.holds(t.args[0] > 0):
                scope = _knowing(scope, [scope.logic(t.args[0] > 0)])  # so that values are written around this sum
            if t.op == "log":
                scope = with_sign(scope, t.args[0] - 1, effort=False)

    for t in terms:
        visit(t)
    return scope


def _news(scope: Scope, t: Term) -> tuple[Theorem, ...]:
    return with_signs(scope, [t]).theorems[len(scope.theorems) :]


def _knowing(scope: Scope, theorems: Iterable[Theorem]) -> Scope:
    new = [theorem for theorem in theorems if theorem.conclusion not in scope.facts.known]
    return scope.knowing(*new) if new else scope


def _settled(scope: Scope, t: Term) -> bool:
    return len(signs(scope.facts, scope.facts.resolved(t))) < 2


def with_sign(scope: Scope, t: Term, effort: bool = True) -> Scope:
    """The scope, with what can be shown of the signs of `t` and of its factors."""
    if _settled(scope, t):
        return scope
    with suppress(Refused):
        if t.op == "mul" or (t.op == "pow" and t.args[1].op == "num"):
            scope = reduce(with_sign, t.args, scope)
        if not _settled(scope, t):
            factored, factors = in_algebra(scope, lambda forms: _factored(forms, t))
            for factor in factors if effort else ():
                scope = _with_irreducible(scope, factor)
            scope = _through(scope, t, factored) if factors else scope.knowing(scope.algebra(t, factored))
    if effort and not scope.holds(Ne(t, 0)):
        with suppress(Refused):
            scope = scope.knowing(scope.logic(Ne(t, 0)))
    return scope


def _factored(forms: Algebra, t: Term) -> tuple[Term, list[Term]]:
    number, powers = forms.laws.factors(forms.tidy(forms.form(forms.facts.resolved(t))))
    factors = {forms.laws.term(factor): n for factor, n in powers}
    return gathered("mul", [term(number), *(f if n == 1 else f**n for f, n in factors.items())]), list(factors)


def _through(scope: Scope, t: Term, form: Term, helped: Scope | None = None) -> Scope:
    """The scope, with the sign that `t` shares with `form`. The facts of `helped` serve only to show it."""
    helped = helped or scope
    for relation in (Term.__gt__, Term.__lt__, Term.__ge__, Term.__le__, Ne, Eq):
        goal = relation(t, 0)
        if form is not term(0) and not scope.holds(goal) and helped.holds(known := relation(form, 0)):
            place, same = int(known.args[0] is term(0)), helped.algebra(form, t)
            inner = kernel.congruent(known.args[0], 0, same) if known.op == "not" else same
            scope = scope.knowing(kernel.transport(kernel.congruent(known, place, inner), helped.logic(known)))
    return scope


def _with_irreducible(scope: Scope, t: Term) -> Scope:
    if _settled(scope, t):
        return scope
    for rewritten in (_as_known, _about_the_mean, _by_corners):
        with suppress(Refused):
            if (form := rewritten(scope, t)) is not t and _settled(scope := _through(scope, t, form), t):
                return scope
    helped = _with_function_bounds(scope, t)
    scope = _through(scope, t, t, helped)
    for rewritten in (_from_bounds, _completed_square, _rationalised):
        if not _settled(scope, t):
            with suppress(Refused):
                scope = _through(scope, t, rewritten(helped, t), helped)
    if not _settled(scope, t):
        scope = _by_denial(scope, t)
    return scope


def _with_function_bounds(scope: Scope, t: Term) -> Scope:
    """With |u| ≥ ±u, which sums have a positive term at one end, and which side of 1 each exponential lies on."""
    comparisons = [fact for fact in scope.facts.known if fact.op in ("lt", "le")]
    for part in reversed(list(closed_parts([t, *comparisons], "abs"))):
        (u,) = part.args
        source = abs_above if scope.holds(u >= 0) else abs_below if scope.holds(u <= 0) else abs_bounds
        if not u.partial:
            scope = _knowing(scope, [cite(scope, source, x=u)])
    for part in closed_parts([t], "sum"):
        for end in part.args[0].args if part.args[0].op == "range" and not _settled(scope, part) else ():
            if scope.holds(part >= 0) and scope.holds(part.args[1][end] > 0):
                with suppress(Refused):
                    scope = _knowing(scope, [cite(scope, sum_positive, J=part.args[0], f=part.args[1], i=end)])
    errors = [part.args[0] for part in closed_parts([t], "erf") if not part.partial]
    scope = _knowing(scope, [cite(scope, rules.erf_range, x=x) for x in errors])
    for x, z in permutations(errors, 2):
        if (ordered := with_sign(scope, z - x)).holds(z - x > 0):
            scope = _knowing(scope, [cite(ordered, rules.erf_increases, x=x, z=z)])
    for part in closed_parts([t], "exp"):
        (u,) = part.args
        above = cite(scope, exp_increases, x=u)
        for goal in (part > 1, part < 1, part >= 1, part <= 1, Ne(part, 1)):
            with suppress(Refused):
                if len(signs(scope.facts, u)) < 3 and not scope.holds(goal):
                    scope = scope.knowing(scope.knowing(above).logic(goal))
    return scope


def _atoms(scope: Scope, t: Term) -> list[Term]:
    return in_algebra(scope, lambda forms: list(forms.laws.within(forms.form(t).top)))


def _from_bounds(scope: Scope, t: Term) -> Term:
    """`t` as a polynomial in the distances of its atoms from their bounds. Often every coefficient has one sign."""
    distances: dict[Term, Term] = {}
    done: set[Term] = set()
    inner = scope
    while len(done) < _MOST_ATOMS and (pending := [x for x in _atoms(inner, t) if x not in done | distances.keys()]):
        atom = pending[0]
        done.add(atom)
        bounds = [b for b in scope.facts.bounds(atom) if b.relation != "!="]
        lows = [b for b in bounds if dict(b.coefficients)[atom] > 0 and len(done & dict(b.coefficients).keys()) == 1]
        highs = [b for b in bounds if dict(b.coefficients)[atom] < 0 and len(b.coefficients) == 1]
        low = limit_of(max(lows, key=lambda b: (len(b.coefficients), -b.constant)), atom) if lows else None
        high = limit_of(min(highs, key=lambda b: b.constant), atom) if highs else None
        u, v = fresh("u"), fresh("v")
        if low is not None and high is not None:
            value, inner = (low * v + high * u) / (u + v), inner.given(u + v > 0)
            distances |= {u: atom - low, v: high - atom}
        elif low is not None:
            value, distances[u] = low + u, atom - low
        elif high is not None:
            value, distances[v] = high - v, high - atom
        else:
            continue
        t = _in_polynomial(t, atom, value)
    return substitute(in_algebra(inner, lambda forms: _factored(forms, t))[0], distances)


def _in_polynomial(t: Term, atom: Term, value: Term) -> Term:
    """`t` with a value for the atom, but not inside other atoms."""
    if t is atom:
        return value
    if t.op in ("add", "mul"):
        return gathered(t.op, [_in_polynomial(part, atom, value) for part in t.args])
    return _in_polynomial(t.args[0], atom, value) ** t.args[1] if t.op == "pow" and t.args[1].op == "num" else t


def _completed_square(scope: Scope, t: Term) -> Term:
    for x in _atoms(scope, t):
        middle, above, below = (_in_polynomial(t, x, term(value)) for value in (0, 1, -1))
        lead, half = canonical(scope, (above + below) / 2 - middle), canonical(scope, (above - below) / 4)
        if scope.holds(lead > 0) or scope.holds(lead < 0):
            square = lead * (x + half / lead) ** 2
            rest = canonical(scope, t - square)
            if x not in subterms(rest):
                return square + (rest if _settled(scope, rest) else _completed_square(scope, rest))
    return t


def _as_known(scope: Scope, t: Term) -> Term:
    """`t` as a multiple of a sum whose sign is known, but which is not multiplied out."""
    for fact in scope.facts.known:
        reading = read_sign(fact)
        if reading and (known := reading[0]).op == "add" and known.free == t.free and not known.partial:
            with suppress(Refused):
                if (multiple := canonical(scope, t / known)).op == "num":
                    return multiple * known
    return t


def _about_the_mean(scope: Scope, t: Term) -> Term:
    """A quadratic in some data by their sum of squares about the mean, and a square in that mean."""
    sums = [x for x in _atoms(scope, t) if x.op == "sum"] if "sum" in heads(t) else []
    for total in sums:
        domain, y = total.args
        squares, mean = Sum(domain, lambda j: y[j] ** 2), total / Size(domain)  # noqa: B023
        if (atom := canonical(scope, squares)) in sums:
            spread = Sum(domain, lambda j: (y[j] - mean) ** 2)  # noqa: B023
            weight = canonical(scope, _in_polynomial(t, atom, term(1)) - _in_polynomial(t, atom, term(0)))
            rest = canonical(scope, t - weight * spread)
            middle, above, below = (_in_polynomial(rest, total, term(value)) for value in (0, 1, -1))
            lead, half = canonical(scope, (above + below) / 2 - middle), canonical(scope, (above - below) / 4)
            square = lead * (total + half / lead) ** 2 if lead is not term(0) else lead
            return weight * spread + square + canonical(scope, rest - square)
    return t


def _by_corners(scope: Scope, t: Term) -> Term:
    """What is linear in each variable of integration, by its values at the ends of their intervals."""
    members = [(x, domain) for domain, xs in scope.facts.members.items() for x in xs if x in t.free and x.op == "var"]
    intervals = [(x, domain.args) for x, domain in members if domain.op in ("above", "between")]

    def spread(t: Term, left: list[tuple[Term, tuple[Term, ...]]]) -> Term:
        if not left:
            return canonical(scope, t)
        (x, (a, *end)), others = left[0], left[1:]
        low, high = substitute(t, {x: a}), substitute(t, {x: end[0] if end else a + 1})
        if end:
            return (spread(low, others) * (end[0] - x) + spread(high, others) * (x - a)) / (end[0] - a)
        return spread(low, others) + spread(high - low, others) * (x - a)

    return spread(t, intervals) if 0 < len(intervals) < 4 and len(t.free) > 1 else t


def _rationalised(scope: Scope, t: Term) -> Term:
    """a − √b as (a² − b)/(a + √b)."""
    for root in (x for x in _atoms(scope, t) if x.op == "exp"):
        conjugate = _in_polynomial(t, root, -root)
        if scope.holds(conjugate > 0) or scope.holds(conjugate < 0):
            return canonical(scope, t * conjugate) / conjugate
    return t


def _nonlinear_facts(scope: Scope) -> Iterator[Term]:
    for theorem in scope.theorems:
        fact = theorem.conclusion
        if fact.op in ("lt", "le") and theorem.hypotheses == {fact}:
            gap = fact.args[1] - fact.args[0]
            if any(atom.op in ("mul", "pow") for atom in linear_form(gap)):
                yield gap


def _by_denial(scope: Scope, t: Term) -> Scope:
    """The sign of `t`, if the other sign would break a hypothesis such as x² < 1."""
    for gap in [gap for gap in _nonlinear_facts(scope) if t.free <= gap.free]:
        for weak, strict in ((t >= 0, t > 0), (t <= 0, t < 0)):
            scope = _by_contradiction(scope, weak, gap)
            if scope.holds(weak) and (scope := _by_contradiction(scope, strict, gap)).holds(strict):
                return scope
    return scope


def _by_contradiction(scope: Scope, goal: Term, gap: Term) -> Scope:
    """The scope, with the goal if its denial contradicts what is known of `gap`."""
    with suppress(Refused):
        if not scope.holds(goal) and (absurd := against(scope.given(negation(goal)), gap)) is not None:
            return scope.knowing(from_premises(goal, (kernel.discharge(absurd, negation(goal)),)))
    return scope


def against(scope: Scope, gap: Term) -> Theorem | None:
    """A contradiction between what the facts say of `gap` and the sign that another form of it has."""
    for rewritten in (_from_bounds, _completed_square):
        with suppress(Refused):
            form = rewritten(scope, canonical(scope, gap))
            for sign in (form < 0, form <= 0):
                if scope.holds(sign):
                    return scope.knowing(scope.logic(sign), scope.algebra(gap, form)).logic(false)
    return None


def absurdity(scope: Scope) -> Theorem | None:
    """A proof that the facts contradict each other, if one is found."""
    with suppress(Refused):
        return scope.logic(false)
    return next(filter(None, (against(scope, gap) for gap in _nonlinear_facts(scope))), None)
