"""A variable that is far enough along an approach: it may be assumed to meet whatever holds eventually."""

from __future__ import annotations

import copy
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Self

from derive.functions import binomial
from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.defined import conditions, within_domain
from derive.kernel.notation import Abs, Eq, Eventually, ForAll, Implies, Ne, Not, false
from derive.kernel.operations import PARTIAL
from derive.kernel.terms import Refused, Term, fresh, function, subterms
from derive.kernel.theorem import Theorem
from derive.library.binomials import binomial_gammas
from derive.matching import heads
from derive.proof.closing import cite
from derive.proof.rewriting import in_arguments
from derive.proof.scope import Scope
from derive.proposers.algebra import Algebra, with_algebra
from derive.proposers.formulas import expansion, negation
from derive.proposers.proofs import Deferred, chained, denied, forced, instance
from derive.tactics import special
from derive.tactics.nearby.continuity import Continuity
from derive.tactics.nearby.steps import always, applied, met, restored
from derive.tactics.prover import Prover


class Neighbourhood:
    """`scope` is `outer` with some formulas about `x`, each of which has been shown to hold eventually.

    Here they come from continuity, so they hold at the point of the approach too, and around each such x.
    """

    def __init__(self, prover: Prover, scope: Scope, approach: Term, questions: list[Term] | None = None) -> None:
        self.prover, self.outer, self.approach = prover, scope, approach
        self.x, self.scope = fresh("x"), scope
        self.facts: dict[Term, Deferred] = {}
        self.questions = [] if questions is None else questions  # about parameters: their answers would have helped

    def add(self, fact: Term, proof: Callable[[], Theorem], *, quietly: bool = False) -> None:
        """Let theorems assume a formula that holds eventually. One that is added quietly stays out of `scope`."""
        if fact not in self.facts:
            self.facts[fact] = Deferred(proof)
        if not (quietly or fact in self.scope.hypotheses):
            self.scope = self.scope.given(fact)

    def know(self, theorem: Theorem) -> None:
        """Keep a theorem that does not depend on x."""
        self.outer, self.scope = self.outer.knowing(theorem), self.scope.knowing(theorem)

    def eventually(self, theorem: Theorem) -> Theorem:
        """That a theorem of `scope` holds eventually, in `outer`."""
        used = [fact for fact in self.facts if fact in theorem.hypotheses]
        for fact in reversed(used):
            theorem = kernel.discharge(theorem, fact)
        result, formula = always(theorem, self.x, self.approach), theorem.conclusion
        for fact in used:
            formula = formula.args[1]
            phi, psi = function(self.x, fact), function(self.x, formula)
            result = applied(rules.eventually_follows, self.facts[fact](), result, F=self.approach, phi=phi, psi=psi)
        return result

    def same_limit(self, equation: Theorem) -> Theorem:
        """The limit of the left side = that of the right."""
        f, h = (function(self.x, side) for side in equation.sides)
        return applied(rules.limit_congruent, self.eventually(equation), F=self.approach, f=f, h=h)

    def within(self, outer: Scope) -> Self:
        """The same variable, in a scope that assumes more."""
        inner = copy.copy(self)
        inner.outer, inner.facts, inner.questions = outer, dict(self.facts), []
        inner.scope = outer.knowing(*(kernel.assume(fact) for fact in self.facts if fact in self.scope.hypotheses))
        return inner

    # Finding what holds eventually

    def learn(self, formula: Term) -> None:
        """Settle the comparisons in a formula that depend on x, as far as they can be."""
        args = formula.args
        if self.x not in formula.free:
            return
        match formula.op:
            case "or":
                for option in args:
                    if self.scope.holds(formula):
                        break
                    self.learn(option)
            case "implies" if self.x not in args[0].free:
                if not self.scope.holds(negation(args[0])):
                    self._learn_given(args[0], args[1])
            case "implies":
                self.learn(args[0])
                if not self.scope.holds(negation(args[0])):
                    self.learn(args[1])
            case "member" if args[1].op in ("above", "below", "between") and (ends := expansion(formula)) is not None:
                self.learn(ends)
            case "and" | "not":
                for part in args:
                    self.learn(part)
            case "forall" if args[0].sort == "value" and self.x not in args[0].free:
                self._learn_throughout(*args)
            case "forall":
                for part in subterms(args[1]):
                    if part.op in ("lt", "le", "eq") and not part.loose:
                        self.learn(part)
            case "eventually" if args[0].op == "toward":
                there = restored(self.scope, args[1][args[0].args[0]]).sides[1]
                self.learn_domain(there)
                self.learn(there)
            case "lt" | "le" | "eq" if args[0].sort == "value":
                gap = args[0] if _is_zero(args[1]) else args[1] if _is_zero(args[0]) else args[1] - args[0]
                self.prover.keep_time()
                if not (self.scope.holds(gap > 0) or self.scope.holds(gap < 0)):
                    with suppress(Refused):
                        self.settle(gap)
                        self._learn_factors(gap)

    def learn_domain(self, t: Term) -> None:
        """Settle what makes `t` defined and smooth."""
        for condition in conditions(t, _smoothness):
            self.learn(condition.formula)
        self._learn_rates(t)

    def _learn_factors(self, t: Term) -> None:
        """A derivative of 1/t is written with the factors of t, so the next one needs their signs."""
        if t.op == "add" and not t.partial and self.approach.op == "toward":
            factors = with_algebra(self.scope.facts, partial(_factors, t))
            for factor in factors if factors[1:] else ():
                self.learn(factor > 0)

    def _learn_rates(self, t: Term) -> None:
        """Settle the signs on which the integrals in `t` may converge: those of rates, and of powers plus 1."""
        for integral in subterms(t):
            if integral.op == "integral" and not integral.loose and self.x in integral.args[1].free:
                y, inner = self.scope.enter(integral.args[0])
                for rate in with_algebra(inner.facts, partial(_rates, integral.args[1][y], y)):
                    self.learn(rate > 0)

    def settle(self, t: Term) -> None:
        """Add the eventual sign of `t`."""
        continuity, prover, outer = Continuity(self.prover, self.outer, self.approach, self.x), self.prover, self.outer
        value = outer.facts.resolved(continuity.limit(t).sides[1])
        outer = special.with_bounds(prover, outer, value)
        for known in (outer.holds, lambda goal: prover.glance(outer, goal)):
            if known(value > 0):
                return self.add_positive(continuity.limit(t))
            if known(value < 0):
                return self.add_positive(continuity.limit(-t))
        if not prover.glance(outer, Ne(value, 0)):
            return self.add_positive(continuity.limit(t))
        self.questions.append(value > 0)
        self.add_positive(continuity.limit(Abs(t)))
        absurd = kernel.linear(false, [(kernel.assume(Abs(t) > 0), 1), (instance(rules.abs_zero, x=t), 1)])
        nonzero = denied(Eq(t, 0), absurd)
        return self.add(Ne(t, 0), lambda: self.eventually(nonzero))

    def add_positive(self, limit: Theorem) -> None:
        """Add that a function is positive, if its limit is."""
        f, a = limit.sides[0].args[1], limit.sides[1]
        proof = met(self.prover, self.outer, rules.eventually_positive, limit, F=self.approach, f=f, a=a)
        self.add(f[self.x] > 0, lambda: proof)

    def _news(self, inner: Self, formula: Term) -> list[tuple[Term, Deferred]]:
        inner.learn(formula)
        return [(fact, proof) for fact, proof in inner.facts.items() if fact not in self.facts]

    def _learn_throughout(self, domain: Term, body: Term) -> None:
        j, outer = self.outer.enter(domain, "near")
        for part in subterms(body):  # what is the same for every index must be known outside too
            if part.op in ("lt", "le", "eq") and not part.loose:
                self.learn(part)

        def lift(fact: Term, proof: Deferred) -> None:
            each = function(j, function(self.x, fact))
            self.add(
                ForAll(domain, function(j, fact)),
                lambda: applied(
                    rules.eventually_all, kernel.generalise(proof(), j, domain), F=self.approach, J=domain, phi=each
                ),
            )

        for fact, proof in self._news(self.within(outer), body[j]):
            lift(fact, proof)

    def _learn_given(self, guard: Term, formula: Term) -> None:
        inner = self.within(self.outer.given(guard))

        def lift(fact: Term) -> None:
            guarded = Implies(guard, fact)

            def prove() -> Theorem:
                cases = [
                    kernel.discharge(inner.eventually(forced(guarded, kernel.assume(reason))), case)
                    for reason, case in ((fact, guard), (Not(guard), Not(guard)))
                ]
                return forced(Eventually(self.approach, function(self.x, guarded)), *cases)

            self.add(guarded, prove)

        for fact, _ in self._news(inner, formula):
            lift(fact)

    # Terms

    def evaluated(self, t: Term) -> Theorem:
        """t = the same, with the case that eventually holds, and a value for each integral, limit and derivative."""
        step = self.decided(t)
        if all(isinstance(name, str) and name not in PARTIAL for name in heads(step.sides[1])):
            return step
        self.learn_domain(step.sides[1])
        self.scope = self.prover.with_signs(self.scope, step.sides[1])
        step = chained(step, self.prover.evaluated(self.scope, step.sides[1]))
        return chained(step, self.decided(step.sides[1]))

    def decided(self, t: Term) -> Theorem:
        def is_open(part: Term) -> bool:
            return self.x in part.free and not heads(part).isdisjoint(("cases", binomial))

        for part in subterms(t):
            if part.op == "cases" and not part.args[0].loose:
                self.learn(part.args[0])
            elif part.data is binomial and not part.loose:
                for argument in (*part.args, part.args[0] - part.args[1]):
                    self.learn(argument > -1)

        def convert(scope: Scope, part: Term) -> Theorem | None:
            step = _case(scope, part) if is_open(part) else None
            if step is None:
                return in_arguments(scope, part, convert) if is_open(part) else None
            further = convert(scope, step.sides[1])
            return chained(step, further) if further else step

        return convert(self.scope, t) or kernel.reflexive(t)


def _case(scope: Scope, t: Term) -> Theorem | None:
    """The branch that applies, or a binomial coefficient through Γ."""
    if t.op == "cases":
        for test, rule in ((t.args[0], rules.case_holds), (Not(t.args[0]), rules.case_fails)):
            if scope.holds(test):
                return applied(rule, scope.logic(test), phi=t.args[0], s=t.args[1], t=t.args[2])
    with suppress(Refused):
        return cite(scope, binomial_gammas, n=t.args[0], r=t.args[1]) if t.data is binomial else None
    return None


def _smoothness(t: Term) -> Iterator[Term]:
    yield from within_domain(t)
    if t.op in ("abs", "cases"):
        yield Ne(t.args[0], 0) if t.op == "abs" else t.args[0]


def _factors(t: Term, forms: Algebra) -> list[Term]:
    return [forms.laws.term(factor) for factor, _ in forms.laws.factors(forms.tidy(forms.form(t)))[1]]


def _rates(integrand: Term, y: Term, forms: Algebra) -> list[Term]:
    laws, value, rates = forms.laws, forms.tidy(forms.form(integrand)), []
    for exponent in [laws.exponents[atom] for atom in laws.within(value.top) if atom in laws.exponents]:
        varying = [atom for atom in laws.within(exponent.top) if y in atom.free]
        for powers, coefficient in laws.collect(exponent.top, varying):
            rate = laws.term(coefficient * laws.whole(exponent.bottom) ** -1)
            if powers and y not in rate.free:
                rates += [rate + k for k in range(-1, 3)] if any(atom.op == "log" for atom in powers) else [rate]
    return rates


def _is_zero(t: Term) -> bool:
    return t.op == "num" and not t.data
