"""The immediate consequences of a fact: its parts, its meaning, and a witness where it says that something exists."""

from collections.abc import Callable, Iterator
from typing import TypeAlias

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Converges, Eq, ForAll, Not, empty, false
from derive.kernel.operations import STRICT
from derive.kernel.terms import Term, memoised
from derive.kernel.theorem import Theorem
from derive.proposers.formulas import expansion, links, negation
from derive.proposers.proofs import Deferred, assumed, carried, cut, forced, instance, turned, witnessed

Finding: TypeAlias = tuple[Term, Deferred]  # a formula and its proof
Consequence: TypeAlias = tuple[Term, Callable[[Theorem], Theorem]]  # a formula, and how it follows from the fact


def extensionality(a: Term, b: Term) -> Deferred:
    return Deferred(lambda: instance(rules.extensionality, J=a, K=b))


@memoised
def consequences(formula: Term) -> tuple[Consequence, ...]:
    return tuple(_consequences(formula))


def _forcing(goal: Term, *more: Deferred) -> Consequence:
    return goal, lambda fact: forced(goal, fact, *(each() for each in more))


def _by_rule(theorem: Theorem) -> Consequence:
    return theorem.conclusion, lambda fact: cut(theorem, [fact])


def _consequences(formula: Term) -> Iterator[Consequence]:
    simpler, args = expansion(formula), formula.args
    if simpler is not None:
        yield simpler, lambda fact: forced(simpler, fact, *links(formula))
    elif formula.op == "and" or (formula.op == "or" and len(args) == 1):
        yield from map(_forcing, args)
    elif formula.op == "eq":
        yield Eq(*args[::-1]), kernel.symmetric
        if args[1].partial and not args[0].partial:
            yield (
                Converges(args[1]),
                lambda fact: carried(forced(Converges(args[0]), kernel.convergence(args[0])), fact),
            )
    elif formula.op in ("lt", "le"):
        compared = Deferred(lambda: instance(rules.compared_converge, s=args[0], t=args[1]))
        yield from (_forcing(Converges(side), compared) for side in args if side.partial)
    elif formula.op == "converges" and args[0].op in STRICT:
        strictly = Deferred(lambda: kernel.convergence(args[0]))
        yield from (_forcing(Converges(part), strictly) for part in args[0].args if part.partial)
    elif formula.op == "member" and args[1].op == "space" and not args[0].partial:
        yield _by_rule(instance(rules.in_space, x=args[0], J=args[1].args[0], U=args[1].args[1]))
    elif formula.op == "member" and args[1].op == "orderings" and not args[0].partial:
        yield _by_rule(instance(rules.in_orderings, s=args[0], J=args[1].args[0]))
    elif formula.op == "not" and args[0].op == "eq":
        a, b = args[0].args
        yield _forcing(Not(Eq(b, a)), Deferred(lambda: turned(b, a)))
        if b is empty and not a.partial:
            choice = witnessed(ForAll(a, lambda j: false))
            yield _forcing(choice.args[1].args[0], assumed(choice), Deferred(lambda: instance(rules.nonempty, J=a)))
    elif formula.op == "not" and args[0].op == "forall":
        choice = witnessed(args[0])
        member, failure = choice.args[1].args
        yield from (_forcing(part, assumed(choice)) for part in (member, negation(failure.args[0])))
