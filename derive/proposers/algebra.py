"""Proving that two numbers or matrices are equal, by bringing their difference to a normal form.

Whatever no law covers is an atom, so a failure to simplify is never a wrong answer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Converges, Eq, Not
from derive.kernel.operations import STRICT
from derive.kernel.polynomials import Ratio, with_room
from derive.kernel.terms import Refused, Term, term
from derive.kernel.theorem import Theorem
from derive.proposers.facts import Facts
from derive.proposers.forms import Form
from derive.proposers.matrices import Matrices
from derive.proposers.proofs import Deferred, chained, cut, forced, instance, without_witnesses
from derive.proposers.ratios import Atoms

T = TypeVar("T")


class Unequal(Refused):
    """Algebra does not make two terms equal."""

    def __init__(self, leftover: Callable[[], Term]) -> None:
        self.leftover = leftover

    def __str__(self) -> str:
        from derive.printing import readable  # only words the refusal

        return f"algebra leaves over: {readable(self.leftover())}"


class Algebra(Matrices):
    """All the laws, and the normal forms of numbers for searches that need no proof."""

    def form(self, t: Term) -> Ratio:
        ratio: Ratio = self.of(t).value
        return ratio

    def tidy(self, ratio: Ratio) -> Ratio:
        return self.tidied(Form(term(0), ratio)).value

    def canonical(self, t: Term) -> Term:
        return self.normal(t)[0]

    def solve(self, equation: Theorem) -> None:
        """Use an equation of numbers to replace an atom: the left side's last, if it can."""
        (left, right), laws = equation.sides, self.laws
        preferred, difference = laws.within(self.form(left).top), self.tidied(self.of(left - right))
        top = difference.value.top
        atoms = [atom for atom, degree in laws.within(top).items() if degree == 1]
        for atom in sorted(atoms, key=lambda a: (a in preferred, a.op in ("sum", "prod"), laws.index(a)), reverse=True):
            slope = self.plain(laws.whole(top.derivative(laws.index(atom))))
            if self.is_nonzero(slope.term):
                self._replace(
                    atom, laws.whole(difference.value.bottom) * self.raised(slope, -1).value, difference, equation
                )
                return

    def _replace(self, atom: Term, multiple: Ratio, difference: Form[Ratio], equation: Theorem) -> None:
        """Let an atom stand for itself less a multiple of the difference of an equation's sides."""
        value = self.laws.atom(atom) - difference.value * multiple

        def prove() -> Theorem:
            v, a, c = map(self.written, (value, difference.value, multiple))
            gap = self.facts.settled(kernel.linear(Eq(difference.term, 0), [(equation, 1)]))
            zero = chained(kernel.symmetric(self.equation(difference)), gap)
            return self.cite(rules.multiple_of_zero, self.identity(atom, v + a * c), zero, x=atom, v=v, a=a, c=c)

        self.solved[atom] = Form(atom, value, (), Deferred(prove))
        self._forget()


def with_algebra(facts: Facts, work: Callable[[Algebra], T]) -> T:
    def run(room: int) -> T:
        forms = Algebra(facts, Atoms(room))
        try:
            return work(forms)
        finally:
            forms.release()

    return with_room(run, 16)  # FLINT's time grows with the number of generators, used or not


def algebra(facts: Facts, left: Term, right: Term, using: Sequence[Theorem] = ()) -> Theorem:
    """An equation of numbers or matrices whose sides have one normal form, given the equations `using`."""
    goal = Eq(left, right)
    on_left, on_right = ({t: None for t in _partial_atoms(side) if not facts.holds(Converges(t))} for side in goal.args)
    if on_left.keys() != on_right.keys() or (on_left and left.shape):
        raise Refused("an integral on one side only may diverge")
    if not on_left:
        return without_witnesses(_equal(facts, goal, using))
    cases = [_equal(facts.assume(*map(Converges, on_left)), goal, using)]
    for t in on_left:
        cases[0] = kernel.discharge(cases[0], Converges(t))
        cases.append(kernel.discharge(_both_diverge(goal, t), Not(Converges(t))))
    return without_witnesses(kernel.propagate(goal, cases))


def _equal(facts: Facts, goal: Term, using: Sequence[Theorem]) -> Theorem:
    a, b = facts.resolved(goal).args
    usable = [equation for equation in using if facts.sides_converge(equation.conclusion)]
    equations = [facts.restated(equation) for equation in usable]

    def check(forms: Algebra) -> Theorem:
        for equation in equations:
            if equation.sides[0].sort == "value":
                forms.solve(equation)
        if a.shape:
            words, zero = forms.remainder(a - b, [equation for equation in equations if equation.sides[0].shape])
            if words:
                raise Unequal(lambda: forms.written(words, a))
            return forms.cite(rules.matrix_difference_zero, zero(), A=a, B=b, n=a.shape[0], p=a.shape[1])
        one, other = forms.of(a), forms.of(b)
        if not one.value - other.value:
            return chained(forms.equation(one), kernel.symmetric(forms.equation(other)))
        difference = forms.tidied(forms.of(a + -1 * b))
        if difference.value:
            raise Unequal(lambda: forms.laws.term(forms.laws.whole(difference.value.top)))
        return forms.cite(rules.difference_zero, forms.equation(difference), a=a, b=b)

    theorem = with_algebra(facts, check)
    return (
        theorem if theorem.conclusion is goal else kernel.transport(kernel.symmetric(facts.resolution(goal)()), theorem)
    )


def _partial_atoms(t: Term) -> Iterator[Term]:
    """The largest parts that may diverge of their own accord."""
    if t.op in STRICT or t.op in ("madd", "mmul", "scale", "transpose"):
        for part in t.args if t.partial or t.shape else ():
            yield from _partial_atoms(part)
    elif t.partial:
        yield t


def _both_diverge(goal: Term, atom: Term) -> Theorem:
    """An equation, from the hypothesis that an atom of both its sides diverges."""

    def strictness(t: Term) -> Iterator[Theorem]:
        if t.partial and t.op in STRICT:
            yield kernel.convergence(t)
            yield from (theorem for part in t.args for theorem in strictness(part))

    diverges = kernel.assume(Not(Converges(atom)))
    sides = [forced(Not(Converges(side)), diverges, *strictness(side)) for side in goal.args]
    return cut(instance(rules.both_diverge, s=goal.args[0], t=goal.args[1]), sides)
