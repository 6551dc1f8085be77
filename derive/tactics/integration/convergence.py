"""Showing that an integral or a series converges, by comparing it with one that has a value or passes a test."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Limit, upward
from derive.kernel.polynomials import Ratio
from derive.kernel.terms import Refused, Term, function, substitute
from derive.kernel.theorem import Theorem
from derive.language import Abs, Converges, Gamma, pi, positives
from derive.proof.citing import Citation, at
from derive.proof.scope import Scope
from derive.proposers.proofs import carried
from derive.tactics import special
from derive.tactics.instances import first_success
from derive.tactics.integration.angles import by_tangent, turns
from derive.tactics.integration.intervals import Intervals
from derive.tactics.integration.series import NATURALS, Summation
from derive.tactics.integration.shapes import IntegrandShape, Weight, with_shape
from derive.tactics.integration.steps import ONE, Steps, over

_CONSTANT_BOUNDS = {"sin": ONE, "cos": ONE, "erf": ONE, "atan": pi / 2, "asin": pi / 2}


def through(equation: Theorem, converges: Theorem) -> Theorem:
    """That the left side of an equation converges, given that its right side does."""
    return carried(converges, kernel.symmetric(equation))


class Convergence(Steps):
    def prove(self, scope: Scope, t: Term) -> Theorem:
        self.prover.keep_time()
        step = Summation(self.prover).opened(scope, t) if t.args[0].op == "from" else self.decided(scope, t)
        t, scope = step.sides[1], self.prover.with_signs(scope, step.sides[1])
        return through(step, with_shape(scope, t, partial(self._by_terms, scope, t)))

    def _valued(self, scope: Scope, t: Term) -> Theorem:
        """By a value, or else by a test."""
        with suppress(Refused):
            step = (Summation if t.args[0].op == "from" else Intervals)(self.prover).value(scope, t)
            return through(step, scope.logic(Converges(step.sides[1])))
        return self.prove(scope, t)

    def _by_terms(self, scope: Scope, t: Term, shape: IntegrandShape) -> Theorem:
        region, groups = t.args[0], shape.groups
        if len(groups) == 1:
            with suppress(Refused):
                return self._one_term(scope, t, shape)
        parts = [g.ratio for g in groups] if len(groups) > 1 else [m for g in groups for m in shape.monomials(g)]
        if len(parts) < 2:
            raise Refused("no test shows convergence")
        each = [self._valued(scope, over(region, shape.x, shape.write(part))) for part in parts]
        return self._combined(scope, t, [(ONE, known) for known in each])

    def _combined(self, scope: Scope, t: Term, parts: list[tuple[Term, Theorem]]) -> Theorem:
        """That an integral converges, whose integrand is a combination of those of convergent ones."""
        scope = scope.knowing(*(known for _, known in parts))
        step = self.combined(scope, t, [(c, kernel.reflexive(known.conclusion.args[0])) for c, known in parts])
        return through(step, scope.logic(Converges(step.sides[1])))

    def _multiple_of(self, scope: Scope, t: Term, known: Theorem) -> Theorem:
        other = known.conclusion.args[0]
        signed = self.prover.with_signs(scope, other)
        c = with_shape(signed, t, lambda shape: shape.multiple(shape.form, other.args[1][shape.x]))
        return self._combined(signed, t, [(c, known)])

    def _one_term(self, scope: Scope, t: Term, shape: IntegrandShape) -> Theorem:
        region, w = t.args[0], shape.weight(shape.form)
        for atom, n in w.functions.items():
            if n > 0 and atom.op not in ("gamma", "pow", "prod"):
                return self._by_bound(scope, t, shape, atom)
        if region is NATURALS:
            return first_success(scope, (partial(test, scope, t, shape) for test in (self._by_power, self._by_ratio)))
        if region is positives:
            return self._on_half_line(scope, t, shape, w)
        step = self.to_half_line(scope, t, shape)
        if (moved := step.sides[1]).op == "add":
            return through(
                step, scope.knowing(*(self.prove(scope, half) for half in moved.args)).logic(Converges(moved))
            )
        return through(step, self.prove(scope, moved))

    def to_half_line(self, scope: Scope, t: Term, shape: IntegrandShape) -> Theorem:
        """An integral over an interval, as one over the half-line, or as the sum of two."""
        region, f = t.args
        if turns(scope, t) in (Fraction(1, 4), Fraction(1, 2)):
            with suppress(Refused):
                return by_tangent(self, scope, t)
        if region.op == "line":
            if (rate := shape.common_measure(shape.inside.rates)) is None:
                return self.cite(scope, rules.integral_halves, f=f)
            return self.cite(scope, rules.substitute_growth, f=f, c=shape.write(rate))
        rule, names = {
            "above": (rules.substitute_above, "a"),
            "below": (rules.substitute_below, "b"),
            "between": (rules.substitute_between, "ab"),
        }[region.op]
        return self.cite(scope, rule, f=f, **dict(zip(names, region.args, strict=True)))

    # Bounding a function

    def _by_bound(self, scope: Scope, t: Term, shape: IntegrandShape, atom: Term) -> Theorem:
        region, (x, inner) = t.args[0], scope.enter(t.args[0])
        rest, factor = shape.write(shape.form * shape.laws.atom(atom) ** -1), shape.write(shape.laws.atom(atom))
        bound = first_success(scope, self._bounds(inner, x, region, factor))
        larger = self._valued(scope, over(region, x, rest * bound.conclusion.args[1]))
        f, h, w = (function(x, part) for part in (rest, factor, bound.conclusion.args[1]))
        known = self.cite(
            scope, rules.comparison_test, larger, kernel.generalise(bound, x, region), U=region, f=f, h=h, w=w
        )
        return self._multiple_of(scope, t, known)

    def _bounds(self, scope: Scope, x: Term, region: Term, t: Term) -> Iterator[Callable[[], Theorem]]:
        """Proofs that |t| is at most something simpler."""

        def within(bound: Term, *facts: Theorem) -> Theorem:
            known = special.with_bounds(self.prover, scope, t).knowing(*facts)

            def case(inner: Scope) -> Theorem:
                rule = rules.abs_of_nonnegative if inner.holds(t >= 0) else rules.abs_of_nonpositive
                return inner.knowing(self.cite(inner, rule, x=t)).logic(Abs(t) <= bound)

            return known.by_cases(t >= 0, case)

        if t.op in _CONSTANT_BOUNDS or t.op == "lowergamma":
            yield lambda: within(_CONSTANT_BOUNDS[t.op] if t.op != "lowergamma" else Gamma(t.args[0]))
        elif t.op == "hyp2f1":
            known = self.cite(scope, rules.hyp2f1_bound, **dict(zip("abcz", t.args, strict=True)))
            positive = self.cite(scope, rules.hyp2f1_positive, **dict(zip("abcx", t.args, strict=True)))
            yield lambda: within(known.conclusion.args[1], known, positive)
        elif t.op == "log":
            rule, y = (
                (rules.log_gamma_growth, t.args[0].args[0])
                if t.args[0].op == "gamma"
                else (rules.log_growth, t.args[0])
            )
            for least in [substitute(y, {x: end}) for end in region.args[:1]] + [y]:
                yield partial(self.cite, scope, rule, x=y, a=least)

    # Tests for series

    def _by_power(self, scope: Scope, t: Term, shape: IntegrandShape) -> Theorem:
        for base, power in shape.weight(shape.form).bases.items():
            if (root := shape.root(base)) is not None:
                return self._multiple_of(
                    scope, t, self.cite(scope, rules.zeta_test, a=shape.write(-root), c=shape.write(-power))
                )
        raise Refused("the terms are not powers")

    def _by_ratio(self, scope: Scope, t: Term, shape: IntegrandShape) -> Theorem:
        summation = Summation(self.prover)
        step, ratio = summation.ratio(scope, t)
        h = function(shape.x, ratio)
        limit = self.prover.evaluated(scope, Limit(upward, h))
        if limit.sides[1].partial:
            raise Refused("the ratio of the terms finds no limit")
        small = self.prover.prove(scope, Abs(limit.sides[1]) < 1)
        terms = summation.recurrence(scope, t, step, h)
        return self.cite(scope, rules.ratio_test, terms, limit, small, f=t.args[1], h=h, a=limit.sides[1])

    # The test for the half-line

    def _on_half_line(self, scope: Scope, t: Term, shape: IntegrandShape, w: Weight) -> Theorem:
        """Each base is as good as a power of 1 + x, and each part of the exponent that decays can only help."""
        laws, write = shape.laws, shape.write
        tests = [(*self._test_for(scope, shape, base), power) for base, power in w.bases.items()]
        total = sum((degree * power for _, degree, power in tests), laws.zero)
        decay = self._decay(scope, shape, w.exponent)
        known = self.cite(scope, rules.power_test, s=write(w.power + laws.one), p=write(total), **decay)
        for test, _, power in tests:
            known = self.cite(scope, test, known, f=known.conclusion.args[0].args[1], p=write(power))
        return self._multiple_of(scope, t, known)

    def _test_for(self, scope: Scope, shape: IntegrandShape, base: Term) -> tuple[Citation, Ratio]:
        """The rule that puts a power of 1 + x for a base, and the degree of that base."""
        write, two = shape.write, shape.laws.number(2)
        if (c := shape.coefficients(shape.forms.form(base))) and c.keys() == {0, 1, 2}:
            centre = -c[1] * (two * c[2]) ** -1
            return at(rules.quadratic_test, a=write(c[0] * c[2] ** -1 - centre**2), b=write(centre)), two
        a, b, r = shape.binomial(base)
        a, b = (-a, -b) if self.holds(scope, write(a) < 0) else (a, b)
        return at(rules.binomial_test, a=write(a), b=write(b), r=write(r)), r

    def _decay(self, scope: Scope, shape: IntegrandShape, exponent: Ratio) -> dict[str, Term]:
        """An exponent as −a x^r − b/x^q + c x^e, where e < r."""
        write, terms = shape.write, shape.power_terms(exponent)
        rising = [(degree, c) for degree, c in terms if self.holds(scope, write(degree) > 0)]
        falling = [(-degree, c) for degree, c in terms if not self.holds(scope, write(degree) > 0)]
        if len(rising) == 2 and self.holds(scope, write(rising[0][0]) < write(rising[1][0])):
            rising.reverse()
        if len(rising) > 2 or len(falling) > 1:
            raise Refused("the exponent has too many terms")
        absent = (shape.laws.one, shape.laws.zero)
        (r, a), (e, c), (q, b) = [*rising, absent, absent][:2] + (falling or [absent])
        return dict(zip("abcerq", map(write, (-a, -b, c, e, r, q)), strict=True))
