"""Universal facts, filed under the terms that they speak of."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from derive.kernel import theorem as kernel
from derive.kernel.notation import In
from derive.kernel.terms import Term, fresh, memoised, substitute
from derive.order import order
from derive.proposers.formulas import expansion, links
from derive.proposers.linear import bounds_of
from derive.proposers.proofs import Deferred, assumed, forced


@dataclass(frozen=True, eq=False)
class Schema:
    """For all `variables` that meet the `guards`, `conclusion` holds. It is tried on terms that match `trigger`."""

    trigger: Term
    variables: frozenset[Term]
    guards: tuple[Term, ...]
    conclusion: Term
    proof: Deferred  # which assumes the guards and the universal fact

    @memoised
    def at(self, t: Term) -> tuple[Term, tuple[Term, ...], Deferred] | None:
        """The conclusion, the guards and the proof, if `t` is an instance of the trigger."""
        values: dict[Term, Term] = {}
        if not _matches(self.trigger, t, self.variables, values):
            return None
        conclusion, *guards = (substitute(formula, values) for formula in (self.conclusion, *self.guards))
        return conclusion, tuple(guards), Deferred(lambda: kernel.instantiate(self.proof(), values))


@memoised
def schemas(universal: Term) -> tuple[Schema, ...]:
    return tuple(_within(universal, assumed(universal), frozenset(), ()))


def _within(formula: Term, proof: Deferred, variables: frozenset[Term], guards: tuple[Term, ...]) -> Iterator[Schema]:
    def following(part: Term, *more: Term) -> Deferred:
        return Deferred(lambda: forced(part, proof(), *map(kernel.assume, more), *links(formula)))

    atoms = sorted({atom for bound in bounds_of(formula) for atom, _ in bound.coefficients}, key=order)
    for trigger in (formula, *atoms):
        if variables and variables <= trigger.free and trigger.op != "var":
            yield Schema(trigger, variables, guards, formula, proof)
    args = formula.args
    if formula.op == "forall":
        x = fresh("x")
        each = Deferred(lambda: kernel.specialise(proof(), x))
        yield from _within(args[1][x], each, variables | {x}, (*guards, In(x, args[0])))
    elif formula.op == "implies":
        yield from _within(args[1], following(args[1], args[0]), variables, (*guards, args[0]))
    else:
        simpler = None if formula.op == "eq" else expansion(formula)  # the halves of "if and only if" chain for ever
        for part in args if formula.op == "and" else () if simpler is None else (simpler,):
            yield from _within(part, following(part), variables, guards)


def _matches(pattern: Term, t: Term, variables: frozenset[Term], values: dict[Term, Term]) -> bool:
    if pattern in variables:
        return t.sort == "value" and not (t.loose or t.arity or t.partial) and values.setdefault(pattern, t) is t
    if variables.isdisjoint(pattern.free):
        return pattern is t
    alike = pattern.op == t.op and pattern.data == t.data and len(pattern.args) == len(t.args)
    return alike and all(_matches(p, a, variables, values) for p, a in zip(pattern.args, t.args, strict=True))
