"""What a fact says at once: its parts, its meaning, and a witness where it says that something exists."""

from collections.abc import Iterator
from typing import TypeAlias

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Converges, Eq, ForAll, Not, empty, false
from derive.kernel.operations import STRICT
from derive.kernel.terms import Term
from derive.kernel.theorem import Theorem
from derive.proposers.formulas import expansion, links, negation
from derive.proposers.proofs import Deferred, assumed, carried, cut, forced, instance, turned, witnessed

Finding: TypeAlias = tuple[Term, Deferred]  # a formula and its proof


def extensionality(a: Term, b: Term) -> Deferred:
    return Deferred(lambda: instance(rules.extensionality, J=a, K=b))


def consequences(formula: Term, proof: Deferred) -> Iterator[Finding]:
    def forcing(goal: Term, *more: Deferred) -> Finding:
        return goal, Deferred(lambda: forced(goal, proof(), *(each() for each in more)))

    def by_rule(theorem: Theorem) -> Finding:
        return theorem.conclusion, Deferred(lambda: cut(theorem, [proof()]))

    simpler, args = expansion(formula), formula.args
    if simpler is not None:
        yield simpler, Deferred(lambda: forced(simpler, proof(), *links(formula)))
    elif formula.op == "and" or (formula.op == "or" and len(args) == 1):
        yield from map(forcing, args)
    elif formula.op == "eq":
        yield Eq(*args[::-1]), Deferred(lambda: kernel.symmetric(proof()))
        if args[1].partial and not args[0].partial:
            has_value = Deferred(lambda: forced(Converges(args[0]), kernel.convergence(args[0])))
            yield Converges(args[1]), Deferred(lambda: carried(has_value(), proof()))
    elif formula.op in ("lt", "le"):
        compared = Deferred(lambda: instance(rules.compared_converge, s=args[0], t=args[1]))
        yield from (forcing(Converges(side), compared) for side in args if side.partial)
    elif formula.op == "converges" and args[0].op in STRICT:
        strictly = Deferred(lambda: kernel.convergence(args[0]))
        yield from (forcing(Converges(part), strictly) for part in args[0].args if part.partial)
    elif formula.op == "member" and args[1].op == "space" and not args[0].partial:
        yield by_rule(instance(rules.in_space, x=args[0], J=args[1].args[0], U=args[1].args[1]))
    elif formula.op == "member" and args[1].op == "orderings" and not args[0].partial:
        yield by_rule(instance(rules.in_orderings, s=args[0], J=args[1].args[0]))
    elif formula.op == "not" and args[0].op == "eq":
        a, b = args[0].args
        yield forcing(Not(Eq(b, a)), Deferred(lambda: turned(b, a)))
        if b is empty and not a.partial:
            choice = witnessed(ForAll(a, lambda j: false))
            yield forcing(choice.args[1].args[0], assumed(choice), Deferred(lambda: instance(rules.nonempty, J=a)))
    elif formula.op == "not" and args[0].op == "forall":
        choice = witnessed(args[0])
        member, failure = choice.args[1].args
        yield from (forcing(part, assumed(choice)) for part in (member, negation(failure.args[0])))
