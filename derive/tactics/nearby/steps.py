"""Small steps that limits and derivatives share."""

from contextlib import suppress
from functools import cache

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import reals, variable
from derive.kernel.rules import Rule
from derive.kernel.terms import Like, Refused, Term, make, term
from derive.kernel.theorem import Theorem
from derive.matching import heads
from derive.order import order
from derive.proposers.proofs import cut, instance
from derive.tactics.closing import equal
from derive.tactics.prover import Prover
from derive.tactics.rewriting import innermost
from derive.tactics.scope import Scope


def applied(rule: Rule, *premises: Theorem, **values: Like) -> Theorem:
    """The rule at these values, without the hypotheses that the premises prove."""
    return cut(instance(rule, **values), list(premises))


def shown(prover: Prover, scope: Scope, goal: Term) -> Theorem:
    return prover.glance(scope, goal) or prover.prove(scope, goal)


def met(prover: Prover, scope: Scope, rule: Rule, *premises: Theorem, **values: Like) -> Theorem:
    """The rule at these values, with each hypothesis that the premises leave shown in `scope`."""
    theorem = instance(rule, **values)
    left = theorem.hypotheses.difference(premise.conclusion for premise in premises)
    return cut(theorem, [*premises, *(shown(prover, scope, h) for h in sorted(left, key=order))])


def always(theorem: Theorem, x: Term, approach: Term) -> Theorem:
    """What holds for any x does so eventually."""
    everywhere = kernel.generalise(theorem, x, reals)
    return applied(rules.eventually_always, everywhere, F=approach, phi=everywhere.conclusion.args[1])


def in_pairs(t: Term) -> Theorem:
    """A sum or product of any number of parts but two = the same with one or two at the top."""
    variables, regrouping = _regrouping(t.op, len(t.args))
    return kernel.instantiate(regrouping, dict(zip(variables, t.args, strict=True)))


@cache
def _regrouping(op: str, count: int) -> tuple[list[Term], Theorem]:
    parts = [variable(f"s{place}", partial=True) for place in range(count)]
    if count < 2:
        return parts, Scope().algebra(make(op, *parts), parts[0] if parts else term(int(op == "mul")))
    rest = make(op, *parts[1:])
    return parts, Scope().algebra(make(op, *parts), make(op, parts[0], rest))


def restored(scope: Scope, t: Term) -> Theorem:
    """t, with x[j] for each "x[h] if j = h, else x[j]", which is left when one member of a family has varied."""

    def collapse(inner: Scope, part: Term) -> Theorem | None:
        if part.op == "cases" and part.args[1].op == part.args[2].op == "apply":
            with suppress(Refused):
                return equal(inner, part, part.args[2])
        return None

    return innermost(collapse, lambda part: "cases" in heads(part))(scope, t) or kernel.reflexive(t)
