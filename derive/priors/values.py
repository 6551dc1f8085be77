"""The closed form of any quantity, as a lemma; and conditions under which it has one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain

from derive.functions import binomial, infinite_integral, tends_to_infinity, tends_to_minus_infinity
from derive.kernel import theorem as kernel
from derive.kernel.defined import conditions, within_domain
from derive.kernel.terms import Refused, Term, fresh, function, make, subterms
from derive.kernel.theorem import Theorem
from derive.language import Eq, Integer
from derive.lemma import Lemma, ProofError
from derive.matching import heads
from derive.order import order
from derive.proof import Proof
from derive.proof.rewriting import Conversion, innermost
from derive.proof.scope import Scope, chained
from derive.proof.simplify import tidied
from derive.tactics.auto import auto, ranges
from derive.tactics.auto.functions import evaluated
from derive.tactics.auto.goals import Goals
from derive.tactics.auto.steps import GivenUp
from derive.tactics.limits.constants import with_known_values
from derive.tactics.limits.sequences import closed_sum

_INFINITE = {"limit": (tends_to_infinity, tends_to_minus_infinity), "integral": (infinite_integral,)}
_MOST_ROUNDS = 5


def closed(prover: Goals, scope: Scope, t: Term) -> Theorem:
    """`t` = a plain formula without integrals, series, limits or derivatives. Only sums over data may be left."""
    step = prover.evaluated(scope, t)
    for convert in (
        _at_each_range(partial(_summed, prover)),
        innermost(evaluated, lambda part: not heads(part).isdisjoint(("abs", "cases"))),
        partial(with_known_values, prover),
        tidied,
    ):
        if not step.sides[1].partial:
            scope = prover.with_signs(scope, step.sides[1])
            step = chained(step, convert(scope, step.sides[1]) or kernel.reflexive(step.sides[1]))
    if step.sides[1].partial or any(map(_is_open_sum, subterms(step.sides[1]))):
        raise Refused(lambda: f"no closed form is found for {t}")
    return step


def _is_open_sum(t: Term) -> bool:
    """Whether it is a sum whose terms are a formula in the index, and not data."""
    return t.op == "sum" and bool(t.args[1].args[0].loose) and not any(x.arity for x in t.args[1].free)


def _summed(prover: Goals, scope: Scope, t: Term) -> Theorem | None:
    """A finite sum or product = what it comes to over a long range, or what SymPy proposes, if that is then proved."""
    if any(x.arity for x in t.free):
        return ranges.written_out(scope, t)
    (first, last), value = t.args[0].args, _constants_outside(t)
    long = scope if scope.holds(last < first + _MOST_ROUNDS) else scope.given(last >= first + _MOST_ROUNDS)
    for convert in (ranges.binomial_sum, ranges.written_out, ranges.power_sum) * _MOST_ROUNDS:
        step = _at_each_range(convert)(prover.with_signs(long, value), value)
        value = step.sides[1] if step else value
    if not heads(value).isdisjoint(("sum", "prod")):
        return None if binomial in heads(t) else closed_sum(prover, scope, t)
    return prover.prove(scope, Eq(t, tidied(prover.with_signs(long, value), value).sides[1]))


def _constants_outside(t: Term) -> Term:
    """A sum, with the factors that do not depend on its index in front. It serves only to propose a value."""

    def factors(part: Term) -> list[Term]:
        if part.op == "pow" and part.args[0].op == "mul" and part.args[1].op == "num":
            return [factor for base in part.args[0].args for factor in factors(base ** part.args[1])]
        return [factor for each in part.args for factor in factors(each)] if part.op == "mul" else [part]

    if t.op != "sum":
        return t
    j = fresh("j")
    parts = factors(t.args[1][j])
    varying = make("mul", *(part for part in parts if j in part.free))
    return make("mul", *(part for part in parts if j not in part.free), make("sum", t.args[0], function(j, varying)))


def _at_each_range(convert: Conversion) -> Conversion:
    def carefully(scope: Scope, t: Term) -> Theorem | None:
        with suppress(Refused):
            return convert(scope, t) if t.op in ("sum", "prod") and t.args[0].op == "range" else None
        return None

    return innermost(carefully, lambda t: not heads(t).isdisjoint(("sum", "prod")))


def value_of(t: Term, hypotheses: Sequence[Term]) -> Lemma | None:
    """The proved lemma that gives `t` a closed form, if one is found."""

    def script(p: Proof) -> None:
        prover = Goals()
        p.scope = prover.prepared(p.scope, t)
        theorem = closed(prover, p.scope, t)
        p.scope = prover.prepared(p.scope, theorem.sides[1])
        p.add(theorem)

    return _if_proved(Lemma("closed_form", "A closed form", hypotheses, None, script))


def value_or_infinity(t: Term, hypotheses: Sequence[Term]) -> Lemma | None:
    """The same, or else the lemma that a limit, integral or series is infinite."""
    claims = (Lemma("infinite", "It is infinite", hypotheses, says(*t.args), auto) for says in _INFINITE.get(t.op, ()))
    return value_of(t, hypotheses) or next(filter(None, map(_if_proved, claims)), None)


def _if_proved(lemma: Lemma) -> Lemma | None:
    with suppress(ProofError, GivenUp):
        lemma.prove()
        return lemma
    return None


def under_conditions(t: Term, hypotheses: Sequence[Term], can_hold: Callable[[list[Term]], bool]) -> Iterator[Lemma]:
    """Closed forms under further conditions, which follow the hypotheses. Each lemma needs fewer than the last."""
    for more in _likely_conditions(t, hypotheses):
        if (lemma := value_of(t, [*hypotheses, *more])) and can_hold([*hypotheses, *more]):
            yield lemma
            for condition in list(more):
                fewer = [other for other in more if other is not condition]
                if fewer and (lemma := value_of(t, [*hypotheses, *fewer])):
                    more = fewer
                    yield lemma
            return


def _likely_conditions(t: Term, hypotheses: Sequence[Term]) -> Iterator[list[Term]]:
    """That the variables are positive, and then also that one is below 1, large, or above another."""
    known = Proof(hypotheses).scope
    arrays = {x for part in subterms(t) if part.op == "matrix" for x in part.args[0].free}
    numbers = sorted((x for x in t.free - arrays if not x.arity and x not in known.facts.values), key=order)
    positive = [x > 0 for x in numbers if not (known.holds(x > 0) or known.holds(x <= 0))]
    plain = [c.formula for c in conditions(t, within_domain) if c.formula.op in ("lt", "le", "not")]
    needed = [
        formula for formula in plain if not known.holds(formula) and not any(a.partial for a in subterms(formula))
    ]
    bounds = chain(
        (x < 1 for x in numbers if not known.holds(Integer(x))),
        (x > least for least in (1, 2) for x in numbers),
        (x > y for x in numbers for y in numbers if x is not y),
    )
    candidates = chain([needed, positive, [*positive, *needed]], ([*positive, bound] for bound in bounds))
    seen: set[frozenset[Term]] = {frozenset()}
    for candidate in candidates:
        if frozenset(candidate) not in seen:
            seen.add(frozenset(candidate))
            yield list(dict.fromkeys(candidate))
