"""Equations between integrals that have no value: change one into another, or merge them into one that has a value."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.polynomials import Ratio
from derive.kernel.terms import Refused, Term, function, make, subterms, term
from derive.kernel.theorem import Theorem
from derive.language import Converges, Eq, positives, reals, sqrt
from derive.proof.rewriting import outermost
from derive.proof.scope import Scope, chained
from derive.proposers.algebra import Algebra, with_algebra
from derive.tactics.instances import first_success
from derive.tactics.integration.antiderivatives import Antiderivatives
from derive.tactics.integration.convergence import Convergence
from derive.tactics.integration.series import NATURALS, Summation
from derive.tactics.integration.shapes import IntegrandShape, with_shape
from derive.tactics.integration.steps import INTERVALS, ONE, Steps, over, then

Scale = tuple[str, Term, Term]  # a base or an exponent, a degree d, and the value of x^d at which it changes character


def _integrals(t: Term) -> list[Term]:
    found = (part for part in subterms(t) if part.op == "integral" and not part.loose)
    return [part for part in found if part.args[0].op in (*INTERVALS, "from") and not part.args[1].partial]


class Equations(Steps):
    def prove(self, scope: Scope, goal: Term) -> Theorem:
        """Rewrite one integral, and go on from there. Nothing is lost by that, so no other way is tried."""
        found = _integrals(goal)
        for one, other in combinations(found, 2):
            if (one.args[0].op == "from") == (other.args[0].op == "from"):
                try:
                    multiple = self.proportional(scope, other, one)
                except Refused:
                    continue
                return self._after(scope, goal, multiple)
        if len(found) == 1:
            with suppress(Refused):
                return self._after(scope, goal, self._as_claimed(scope, goal, found[0]))
        mixed = len({t.args[0] for t in found}) > 1
        for t in found:
            if (mixed and t.args[0] not in (positives, NATURALS)) or t.args[0] is reals:
                return self._after(scope, goal, self._standard(scope, t))
        if len(found) < 2:
            raise Refused("there are no integrals to compare")
        return self._merged(scope, goal, found)

    def _after(self, scope: Scope, goal: Term, equation: Theorem) -> Theorem:
        """The goal, from what it becomes when one integral is rewritten."""
        step = outermost(lambda _, part: equation if part is equation.sides[0] else None)(scope, goal)
        if step is None:
            raise Refused("the integral is not in the goal")
        return kernel.transport(kernel.symmetric(step), self.prover.prove(scope, step.sides[1]))

    def _as_claimed(self, scope: Scope, goal: Term, t: Term) -> Theorem:
        """An integral up to a variable, with the value that the goal claims for it as the antiderivative."""
        region, f = t.args
        (weight,), rest = _linear_in(scope, goal.args[0] - goal.args[1], [t])
        for place, end in enumerate(region.args if region.op in INTERVALS else ()):
            if end.op == "var" and end not in f.free:
                sign = -1 if place or region.op == "below" else 1
                return Antiderivatives(self.prover).by(scope, t, function(end, sign * rest / weight))
        raise Refused("neither end is a variable")

    def _standard(self, scope: Scope, t: Term) -> Theorem:
        """A series counted from 0, or an integral over the half-line, or the sum of two."""
        if t.args[0].op == "from":
            return Summation(self.prover).opened(scope, t)
        if t.args[0] is positives:
            return kernel.reflexive(t)
        signed = self.prover.with_signs(scope, t)
        return with_shape(signed, t, partial(Convergence(self.prover).to_half_line, signed, t))

    # One integral as a multiple of another

    def proportional(self, scope: Scope, t: Term, other: Term) -> Theorem:
        """t = c × `other`."""
        with suppress(Refused):
            if t.args[0] is other.args[0]:
                return self._scaled(scope, t, kernel.reflexive(other))
        if t.args[0] is reals and other.args[0] is reals:
            with suppress(Refused):
                return self._affine(scope, t, other)
        step, target = self._standard(scope, t), self._standard(scope, other)
        one, goal = step.sides[1], target.sides[1]
        if "add" in (one.op, goal.op):
            raise Refused("an integral has become two")
        if one.args[0].op == "from":
            return then(step, lambda series: self._scaled(scope, series, target))
        scope = self.prover.with_signs(scope, one, goal)

        def attempt(b: Term, r: Term) -> Theorem:
            changed = self.cite(scope, rules.substitute_power, f=one.args[1], b=b, r=r)
            return chained(step, then(changed, lambda moved: self._scaled(scope, moved, target)))

        return first_success(scope, (partial(attempt, *change) for change in self._changes(scope, one, goal)))

    def _affine(self, scope: Scope, t: Term, other: Term) -> Theorem:
        """Two integrals over the line, by a substitution that gives one a quadratic of the other."""
        scope = self.prover.with_signs(scope, t, other)
        ours, theirs = (with_shape(scope, integral, _quadratics) for integral in (t, other))

        def attempt(a: Term, b: Term) -> Theorem:
            changed = self.cite(scope, rules.substitute_affine, f=t.args[1], a=a, b=b)
            return then(changed, lambda moved: self._scaled(scope, moved, kernel.reflexive(other)))

        changes = [
            (centre - other_centre * b, b)
            for kind, centre, spread in ours[:1]
            for other_kind, other_centre, other_spread in theirs
            for b in (sqrt(spread / other_spread), -sqrt(spread / other_spread))
            if kind == other_kind
        ]
        return first_success(scope, (partial(attempt, *change) for change in [*changes, (term(0), term(-1))]))

    def _scaled(self, scope: Scope, t: Term, target: Theorem) -> Theorem:
        """t = c × the left side of `target`, if it is that multiple of the right side by algebra."""
        self.prover.keep_time()
        region, f = target.sides[1].args
        scope = self.prover.with_signs(scope, t, target.sides[1])
        c = with_shape(scope, t, lambda shape: shape.multiple(shape.form, f[shape.x]))
        if c is ONE:
            return chained(self.alike(scope, t, target.sides[1]), kernel.symmetric(target))
        scaled = self.cite(scope, rules.integral_scale, U=region, c=c, f=f)
        back = kernel.congruent(scaled.sides[1], 1, kernel.symmetric(target))
        return chained(self.alike(scope, t, scaled.sides[0]), scaled, back)

    def _changes(self, scope: Scope, t: Term, other: Term) -> Iterator[tuple[Term, Term]]:
        """b and r of the substitutions x = buʳ that would give one integrand a base or an exponent of the other."""
        ours, theirs = (with_shape(scope, integral, _scales) for integral in (t, other))
        seen = set()
        for kind, degree, size in ours[:1]:
            for other_kind, other_degree, other_size in theirs:
                for sign in (1, -1) if kind == "base" else (1,):
                    change = ((size / other_size**sign) ** (1 / degree), sign * other_degree / degree)
                    plain = tuple(self.tidy(scope, part).sides[1] for part in change) if kind == other_kind else ()
                    if plain and plain not in seen:
                        seen.add(plain)
                        yield plain[0], plain[1]
        yield from (change for change in ((ONE, ONE), (ONE, term(-1))) if change not in seen)

    # A combination of integrals as one

    def _merged(self, scope: Scope, goal: Term, found: list[Term]) -> Theorem:
        (a, b), region = goal.args, found[0].args[0]
        scope = scope.knowing(*(self.prover.prove(scope, Converges(t)) for t in found))
        weights, rest = _linear_in(scope, a - b, found)
        x, _ = scope.enter(region)
        whole = over(region, x, make("add", *(c * t.args[1][x] for c, t in zip(weights, found, strict=True))))
        value = self.prover.evaluated(scope, whole)
        if value.sides[1].partial:
            raise Refused("the merged integral has no value either")
        apart = self.combined(scope, whole, [(c, kernel.reflexive(t)) for c, t in zip(weights, found, strict=True)])
        zero = self.prover.prove(scope, Eq(value.sides[1] + rest, 0))
        gap = scope.algebra(a - b, apart.sides[1] + rest)
        gap = chained(gap, kernel.congruent(gap.sides[1], 0, chained(kernel.symmetric(apart), value)), zero)
        return scope.facts.settled(kernel.linear(goal, [(gap, 1)]))


def _linear_in(scope: Scope, difference: Term, found: list[Term]) -> tuple[list[Term], Term]:
    """The coefficient of each integral, and the rest."""

    def slopes(forms: Algebra) -> tuple[list[Term], Term]:
        laws, gap = forms.laws, forms.tidy(forms.form(difference))
        atoms = [next(iter(laws.within(forms.form(t).top))) for t in found]
        each = [Ratio(gap.top.derivative(laws.index(atom)), gap.bottom) * laws.one for atom in atoms]
        rest = gap - sum((c * laws.atom(atom) for c, atom in zip(each, atoms, strict=True)), laws.zero)
        return [laws.term(c) for c in each], laws.term(rest)

    weights, rest = with_algebra(scope.facts, slopes)
    if any(part.partial for part in (*weights, rest)):
        raise Refused("the sides are not linear in their integrals")
    return weights, rest


def _quadratics(shape: IntegrandShape) -> list[tuple[str, Term, Term]]:
    """m and v of each exponent −(x − m)²/v and of each base v + (x − m)², up to constants."""
    found = []
    for w in (group.weight for group in shape.groups):
        for kind, form in [("exponent", w.exponent), *(("base", shape.forms.form(base)) for base in w.bases)]:
            c = dict.fromkeys((0, 1), shape.laws.zero) | (shape.coefficients(form) or {})
            if c.keys() == {0, 1, 2}:
                m = c[1] * (shape.laws.number(-2) * c[2]) ** -1
                found.append(
                    (kind, shape.write(m), shape.write(c[0] * c[2] ** -1 - m**2 if kind == "base" else -(c[2] ** -1)))
                )
    return found


def _scales(shape: IntegrandShape) -> list[Scale]:
    found, write = list[Scale](), shape.write
    for w in (group.weight for group in shape.groups):
        with suppress(Refused):
            found += [("exponent", write(degree), write(-(c**-1))) for degree, c in shape.power_terms(w.exponent)]
        for base in w.bases:
            with suppress(Refused):
                a, b, degree = shape.binomial(base)
                found.append(("base", write(degree), write(a * b**-1)))
    return found
