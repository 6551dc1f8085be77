"""The steps that the searches for integrals and for series share."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, Term, function, make, term
from derive.kernel.theorem import Theorem
from derive.language import Cases, Converges, Eq
from derive.matching import heads
from derive.parts import factors_of
from derive.proof.citing import Source, Value
from derive.proof.rewriting import Conversion, in_argument, innermost
from derive.proof.scope import Scope, chained
from derive.proof.simplify import tidied
from derive.proposers.formulas import negation
from derive.proposers.proofs import carried, forced
from derive.proposers.ratios import gathered
from derive.tactics import special
from derive.tactics.instances import cited
from derive.tactics.integrals import combination
from derive.tactics.prover import Prover

ONE, INTERVALS = term(1), ("line", "above", "below", "between")
Part = tuple[Term, Theorem]  # a coefficient, and the value of an integral


def then(step: Theorem, convert: Callable[[Term], Theorem]) -> Theorem:
    return chained(step, convert(step.sides[1]))


def over(region: Term, x: Term, body: Term) -> Term:
    return make("integral", region, function(x, body))


def inside(scope: Scope, integral: Term, convert: Conversion) -> Theorem:
    return in_argument(scope, integral, 1, convert) or kernel.reflexive(integral)


class Steps:
    def __init__(self, prover: Prover) -> None:
        self.prover = prover

    def cite(self, scope: Scope, source: Source, *premises: Theorem, **values: Value) -> Theorem:
        return cited(self.prover, scope, source, *premises, **values)

    def holds(self, scope: Scope, formula: Term) -> bool:
        return self.prover.glance(scope, formula) is not None

    def combined(self, scope: Scope, integral: Term, parts: Sequence[Part]) -> Theorem:
        """The value of an integral whose integrand is, by algebra, a combination of evaluated ones."""
        if not parts:
            zero = self.cite(scope, rules.integral_of_zero, U=integral.args[0])
            return chained(self.alike(scope, integral, zero.sides[0]), zero)
        return combination(self.prover.with_signs(scope, *(value.sides[0] for _, value in parts)), integral, parts)

    def without_constants(self, scope: Scope, t: Term, solve: Callable[[Term], Theorem]) -> Theorem | None:
        """The value of an integral, from that of the same without its constant factors, if it has any."""
        x, _ = scope.enter(t.args[0])
        factors = factors_of(t.args[1][x])
        c, rest = (gathered("mul", [f for f in factors if (x in f.free) == varies]) for varies in (False, True))
        if not c.free or rest is ONE:
            return None
        value = solve(over(t.args[0], x, rest))
        values = {"U": t.args[0], "c": c, "f": value.sides[0].args[1], "a": value.sides[1]}
        same = kernel.generalise(kernel.polynomial(t.args[1][x], c * rest), x, t.args[0])
        return chained(kernel.congruent_body(t, same), self.cite(scope, rules.integral_multiple, value, **values))

    def alike(self, scope: Scope, one: Term, other: Term) -> Theorem:
        """That two integrals over one region are equal, by algebra on their integrands."""
        x, inner = self.prover.with_signs(scope, one, other).enter(one.args[0])
        same = inner.algebra(one.args[1][x], other.args[1][x])
        return kernel.congruent_body(one, kernel.generalise(same, x, one.args[0]))

    def remainder(self, scope: Scope, split: Theorem, whole: Theorem, part: Theorem) -> Theorem:
        """The value of one piece of an integral, from `split`, the value of the whole and that of the other piece."""
        pieces = split.sides[1]
        place = pieces.args.index(part.sides[0])
        wanted, known = pieces.args[1 - place], part.sides[1]
        total = chained(kernel.symmetric(kernel.congruent(pieces, place, part)), kernel.symmetric(split), whole)
        both = carried(scope.logic(Converges(total.sides[1])), kernel.symmetric(total))
        converges = forced(Converges(wanted), both, kernel.convergence(total.sides[0]))
        return scope.knowing(converges).facts.settled(kernel.linear(Eq(wanted, whole.sides[1] - known), [(total, 1)]))

    def in_cases(self, scope: Scope, condition: Term, solve: Callable[[Scope], Theorem]) -> Theorem:
        """A value that is found one way if a condition holds, and another way if not."""
        found = {case: solve(case) for case in map(scope.given, (condition, negation(condition)))}
        found = {case: then(step, lambda t: self.tidy(case, t)) for case, step in found.items()}  # noqa: B023
        value = Cases(condition, *(step.sides[1] for step in found.values()))
        return scope.by_cases(
            condition,
            lambda case: then(
                found[case], lambda t: kernel.symmetric(self._branch(case, value) or case.algebra(value, t))
            ),
        )

    def _branch(self, scope: Scope, t: Term) -> Theorem | None:
        """Cases(…) = the branch that the facts choose."""
        for test, rule in (
            ((t.args[0], rules.case_holds), (negation(t.args[0]), rules.case_fails)) if t.op == "cases" else ()
        ):
            if (shown := self.prover.glance(scope, test)) is not None:
                with suppress(Refused):
                    return self.cite(scope.knowing(shown), rule, phi=t.args[0], s=t.args[1], t=t.args[2])
        return None

    def _settled(self, scope: Scope, t: Term) -> Theorem | None:
        for rule in (rules.abs_of_nonnegative, rules.abs_of_nonpositive) if t.op == "abs" and not t.partial else ():
            with suppress(Refused):
                return self.cite(scope, rule, x=t.args[0])
        return self._branch(scope, t)

    def decided(self, scope: Scope, integral: Term) -> Theorem:
        """The integral, without the cases and absolute values that its region decides."""
        return inside(scope, integral, innermost(self._settled, lambda t: not heads(t).isdisjoint(("cases", "abs"))))

    def tidy(self, scope: Scope, t: Term, *sources: Term) -> Theorem:
        """A value, as a reader would want it."""
        if "cases" in heads(t):  # whose branches are tidy already
            return kernel.reflexive(t)
        scope = self.prover.with_signs(scope, t)
        step = special.rewritten(self.prover, scope, t) or kernel.reflexive(t)
        return then(step, lambda value: tidied(self.prover.with_signs(scope, value), value, *sources))
