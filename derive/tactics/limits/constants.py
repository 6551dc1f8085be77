"""The coefficients of an expansion: their normal form and their signs."""

from collections.abc import Sequence
from contextlib import suppress

from derive.kernel import theorem as kernel
from derive.kernel.notation import Eq, Ne
from derive.kernel.operations import FUNCTIONS
from derive.kernel.terms import Refused, Term, substitute, term, transform
from derive.kernel.theorem import Theorem
from derive.matching import heads
from derive.order import order
from derive.proof.scope import Scope
from derive.proof.simplify import tidied
from derive.proposers.algebra import Algebra, with_algebra
from derive.proposers.proofs import chained
from derive.proposers.ratios import gathered
from derive.tactics import special
from derive.tactics.nearby.neighbourhood import Neighbourhood
from derive.tactics.prover import Prover

ZERO, ONE = term(0), term(1)


class Constants:
    def __init__(self, near: Neighbourhood) -> None:
        self.near = near
        self._factored: dict[Term, Term] = {}
        self._signs: dict[Term, int | None] = {}

    def factored(self, t: Term, using: Sequence[Theorem] = ()) -> Term:
        """A normal form that keeps each divisor as a product, so that it can still be seen not to vanish."""

        def work(forms: Algebra) -> Term:
            for equation in using:
                forms.solve(equation)
            value = forms.tidy(forms.form(t))
            if not value:
                return ZERO
            number, powers = forms.laws.factors(value)
            factors = [forms.laws.term(factor) if n == 1 else forms.laws.term(factor) ** n for factor, n in powers]
            return gathered("mul", factors if number == 1 else [term(number), *factors])

        if t.op != "num" and (using or t not in self._factored):
            self._factored[t] = transform(with_algebra(self.near.outer.facts, work), self._with_signs)
        return self._factored.get(t, t)

    def _with_signs(self, t: Term) -> Term:
        """Algebra writes log |a| for log a, and must be able to read it again, with what it divides by."""
        if t.op == "abs" and not t.loose and self.sign(t.args[0]) == 1:
            return t.args[0]
        if t.op == "pow" and not t.loose and t.args[1].op == "num" and t.args[1].data < 0:
            self.is_nonzero(t.args[0])
        return t

    def plus(self, *parts: Term) -> Term:
        if all(part.op == "num" for part in parts):
            return term(sum(part.data for part in parts))
        return parts[0] if len(parts) == 1 else self.factored(gathered("add", list(parts)))

    def times(self, a: Term, b: Term) -> Term:
        if a.op == b.op == "num":
            return term(a.data * b.data)
        return b if a is ONE else a if b is ONE else self.factored(a * b)

    def sign(self, t: Term) -> int | None:
        """1 or −1 for a factored term that is not 0, if the assumptions settle which."""
        if t.op == "num":
            return 1 if t.data > 0 else -1
        if t not in self._signs:
            tests = {1: t > 0, -1: t < 0}
            found = next((sign for sign, test in tests.items() if self.near.outer.holds(test)), None)
            self._signs[t] = found or next((sign for sign, test in tests.items() if self._shown(test)), None)
        return self._signs[t]

    def _shown(self, goal: Term) -> bool:
        theorem = self.near.prover.glance(self.near.outer, goal)
        if theorem is None and goal.op == "lt" and not heads(goal).isdisjoint(FUNCTIONS):
            with suppress(Refused):
                theorem = self.near.prover.prove(self.near.outer, goal)
        if theorem is not None:
            self.near.know(theorem)
        return theorem is not None

    def is_nonzero(self, t: Term) -> bool:
        return self.sign(t) is not None or self.near.outer.holds(Ne(t, 0)) or self._shown(Ne(t, 0))

    def ask(self, t: Term) -> Refused:
        """Note the question that would bring the sign of `t` nearer, and return the refusal to raise."""
        factors = [f.args[0] if f.op == "pow" else f for f in (t.args if t.op == "mul" else [t])]
        factor = next((f for f in factors if self.sign(f) is None), t)
        self.near.questions.append(factor > 0 if self.is_nonzero(factor) else self._vanishes(factor))
        return Refused(lambda: f"the limit depends on the sign of {t}")

    def _vanishes(self, t: Term) -> Term:
        """t = 0, solved for a variable if it can be, since the facts then put its value everywhere."""
        for x in sorted((x for x in t.free if not x.arity), key=order, reverse=True):
            with suppress(Refused):
                start = substitute(t, {x: ZERO})
                slope = self.factored(substitute(t, {x: ONE}) - start)
                if slope is not ZERO and self.factored(start + slope * x - t) is ZERO and self.is_nonzero(slope):
                    return Eq(x, self.factored(-start / slope))
        return Eq(t, 0)


def assumed_totals(scope: Scope, t: Term) -> list[Theorem]:
    """The assumptions such as Σ p[j] = 1, if `t` has a sum."""
    equations = [known for known in scope.theorems if known.conclusion.op == "eq"] if "sum" in heads(t) else []
    return [known for known in equations if known.sides[0].op == "sum" and known.hypotheses == {known.conclusion}]


def with_known_values(prover: Prover, scope: Scope, t: Term) -> Theorem:
    """t = the same with sin(0), Γ(1) and the like evaluated."""
    if not special.applies(t):
        return kernel.reflexive(t)
    step = special.rewritten(prover, scope, t) or kernel.reflexive(t)
    return chained(step, tidied(scope, step.sides[1])) if "gamma" in heads(step.sides[1]) else step
