"""The search for the value of an integral over an interval: cut it, or change its variable, until it is standard."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.polynomials import Ratio
from derive.kernel.terms import Refused, Term, function, make, substitute, subterms, term
from derive.kernel.theorem import Theorem
from derive.language import Above, Below, Between, Eq, pi, positives, reals
from derive.matching import heads
from derive.parts import factors_of, summands_in
from derive.proof.citing import Source, Value, at
from derive.proof.rewriting import outermost
from derive.proof.scope import Scope, chained
from derive.proposers.algebra import Algebra, with_algebra
from derive.proposers.formulas import negation
from derive.proposers.ratios import constant_of
from derive.tactics.instances import first_success
from derive.tactics.integration.angles import by_tangent, in_halves, turns
from derive.tactics.integration.shapes import Group, IntegrandShape, with_shape
from derive.tactics.integration.steps import ONE, Steps, inside, over, then
from derive.tactics.integration.tables import UNIT, IntegralTable
from derive.tactics.prover import Prover

Attempts = Iterator[Callable[[], Theorem]]
_ZERO, _DEEPEST, _MOST_INTEGRALS = term(0), 8, 120


class Intervals(Steps):
    def __init__(self, prover: Prover) -> None:
        super().__init__(prover)
        self._depth = self._tried = 0
        self._open: set[tuple[Term, frozenset[Term]]] = set()  # the integrals that are under way, or have failed

    def value(self, scope: Scope, t: Term) -> Theorem:
        self.prover.keep_time()
        self._tried += 1
        if self._depth > _DEEPEST or self._tried > _MOST_INTEGRALS or (t, scope.hypotheses) in self._open:
            raise Refused(lambda: f"no value is found for {t}")
        self._open.add((t, scope.hypotheses))
        self._depth += 1
        try:
            found = self._value(scope, t)
        finally:
            self._depth -= 1
        self._open.discard((t, scope.hypotheses))
        return found

    def _value(self, scope: Scope, t: Term) -> Theorem:
        region, f = t.args
        if region.op == "between" and region is not UNIT and not self.holds(scope, region.args[0] < region.args[1]):
            return self._perhaps_empty(scope, t)
        if not heads(f).isdisjoint(("cases", "abs")):
            if (step := self.decided(scope, t)).sides[1] is not t:
                return then(step, partial(self.value, scope))
            for point in self._kinks(scope, t):
                if (cut := self._cut(scope, t, point)) is not None:
                    return cut
        if (
            "sin" in heads(f)
            and region.op != "between"
            and (step := inside(scope, t, outermost(self._as_cosine))).sides[1] is not t
        ):
            return then(step, partial(self.value, scope))
        scope = self.prover.with_signs(scope, t)
        with suppress(Refused):
            if (length := turns(scope, t)) == 1:
                return self.both(scope, in_halves(self, scope, t))
            if length in (Fraction(1, 4), Fraction(1, 2)):
                return then(by_tangent(self, scope, t), partial(self.value, scope))
        if self._depth == 1 and (scaled := self.without_constants(scope, t, partial(self.value, scope))):
            return scaled
        return with_shape(scope, t, lambda shape: first_success(scope, _Routes(self, scope, t, shape).attempts()))

    def _as_cosine(self, scope: Scope, t: Term) -> Theorem | None:
        if t.op != "sin":
            return None
        turned = self.cite(scope, rules.cos_as_sin, x=pi / 2 - t.args[0])
        return chained(scope.algebra(t, turned.sides[1]), kernel.symmetric(turned))

    def _perhaps_empty(self, scope: Scope, t: Term) -> Theorem:
        (a, b), f = t.args[0].args, t.args[1]

        def solve(case: Scope) -> Theorem:
            return self.value(case, t) if case.holds(a < b) else self.cite(case, rules.interval_empty, a=a, b=b, f=f)

        if self.holds(scope, b <= a):
            return self.cite(scope, rules.interval_empty, a=a, b=b, f=f)
        self._open.discard((t, scope.hypotheses))
        if (ordered := self.prover.glance(scope, a <= b)) is None:
            return self.in_cases(scope, a < b, solve)
        with suppress(Refused):  # some standard integrals allow the ends to meet
            signed = self.prover.with_signs(scope.knowing(ordered), t)
            return with_shape(signed, t, lambda shape: _Routes(self, signed, t, shape).standard())
        wide, none = scope.given(a < b), scope.given(negation(a < b))
        found = then(solve(wide), partial(self.tidy, wide))
        point = none.knowing(none.knowing(ordered).logic(Eq(a, b)))
        try:
            empty = chained(solve(none), self.prover.prove(point, Eq(0, found.sides[1])))
        except Refused:
            return self.in_cases(scope, a < b, lambda case: found if case is wide else solve(case))
        return scope.by_cases(a < b, lambda case: found if case is wide else empty)

    # Cutting a region

    def _kinks(self, scope: Scope, t: Term) -> list[Term]:
        """The points where an absolute value turns, or a case changes."""
        x, inner = scope.enter(t.args[0])
        gaps = []
        for part in (part for part in subterms(t.args[1][x]) if x in part.free and not part.loose):
            if part.op in ("lt", "le", "abs"):
                gaps.append(part.args[0] if part.op == "abs" else part.args[0] - part.args[1])
            elif part.op == "member":
                gaps += [part.args[0] - end for end in part.args[1].args]

        def roots(gap: Term, forms: Algebra) -> list[Term]:
            shape = IntegrandShape(forms, x, gap)
            found = (shape.root(shape.laws.term(factor)) for factor, _ in shape.laws.factors(shape.form)[1])
            return [shape.write(root) for root in found if root is not None] if shape.form else []

        return [root for gap in gaps for root in with_algebra(inner.facts, partial(roots, gap))]

    def _cut(self, scope: Scope, t: Term, point: Term) -> Theorem | None:
        """The value of an integral from its two sides of a point, unless that point is not inside."""
        region = t.args[0]
        within = [end < point for end in region.args[:1] if region.op != "below"]
        within += [point < end for end in region.args[-1:] if region.op != "above"]
        if any(self.holds(scope, negation(condition)) for condition in within):
            return None
        for condition in within:
            if not self.holds(scope, condition):
                return self.in_cases(scope, condition, lambda case: self.value(case, t))
        return self.both(scope, self.split(scope, t, point))

    def split(self, scope: Scope, t: Term, z: Term) -> Theorem:
        region, f = t.args
        match region.op:
            case "line":
                return self.cite(scope, rules.line_split, f=f, z=z)
            case "above":
                return self.cite(scope, rules.integral_split, f=f, a=region.args[0], b=z)
            case "below":
                return self.cite(scope, rules.below_split, f=f, z=z, b=region.args[0])
        return self.cite(scope, rules.interval_split, f=f, a=region.args[0], z=z, b=region.args[1])

    def both(self, scope: Scope, step: Theorem) -> Theorem:
        for side in (0, 1):
            step = then(step, lambda total: kernel.congruent(total, side, self.value(scope, total.args[side])))  # noqa: B023
        return step


class _Routes:
    """The ways to go on from one integral, the likeliest first."""

    def __init__(self, search: Intervals, scope: Scope, t: Term, shape: IntegrandShape) -> None:
        self.search, self.scope, self.t, self.shape = search, scope, t, shape
        self.region, self.f = t.args
        self.solve = partial(search.value, scope)

    def attempts(self) -> Attempts:
        region = self.region
        yield self.standard
        if region is positives or region is UNIT:
            routes = self._on_unit() if region is UNIT else self._on_half_line()
        else:
            ways: dict[str, Callable[..., Attempts]] = {
                "line": self._on_line,
                "below": self._below,
                "above": self._above,
                "between": self._between,
            }
            routes = ways[region.op](*region.args)
        yield partial(first_success, self.scope, routes)
        yield self._by_summands
        yield self._term_by_term

    def standard(self) -> Theorem:
        search, scope = self.search, self.scope
        return search.combined(scope, self.t, IntegralTable(search, scope, self.region, self.shape, self.solve).parts())

    def _by(self, source: Source, **values: Value | Ratio) -> Callable[[], Theorem]:
        """A change of variable."""

        def attempt() -> Theorem:
            written = {name: self.shape.write(v) if isinstance(v, Ratio) else v for name, v in values.items()}
            return then(self.search.cite(self.scope, source, f=self.f, **written), self.solve)

        return attempt

    def _rest_of(self, region: Term, point: Term) -> Callable[[], Theorem]:
        """The integral as what is left of one over a larger region, which is cut at a point."""

        def attempt() -> Theorem:
            whole = make("integral", region, self.f)
            split = self.search.split(self.scope, whole, point)
            (other,) = (piece for piece in split.sides[1].args if piece is not self.t)
            return self.search.remainder(self.scope, split, self.solve(whole), self.solve(other))

        return attempt

    # What the integrand suggests

    def _positive(self, number: Ratio) -> Ratio:
        return -number if self.search.holds(self.scope, self.shape.write(number) < 0) else number

    def _rate(self) -> Ratio | None:
        return self.shape.common_measure(self.shape.inside.rates)

    def _degree(self) -> Ratio | None:
        """r, if x stands inside powers and functions only as xʳ, and r is not 1."""
        degree = None if self.shape.inside.rates else self.shape.common_measure(self.shape.inside.degrees)
        if degree is not None and not all(
            self.search.holds(self.scope, self.shape.write(d) < 0) for d in self.shape.inside.degrees
        ):
            degree = self._positive(degree)
        elif degree is not None and not any(self.shape.varies(group.weight.exponent) for group in self.shape.groups):
            degree = -degree
        return None if degree is None or constant_of(degree) == 1 else degree

    def _has_logarithm(self) -> bool:
        shape = self.shape
        outside = any(shape.is_logarithm(atom) for group in shape.groups for atom in group.weight.functions)
        squared = any(
            shape.is_logarithm(a) for group in shape.groups for a in shape.laws.within(group.weight.exponent.top)
        )
        if squared and not any(group.weight.bases for group in shape.groups):
            return True
        return (shape.inside.logarithm or outside or squared) and not shape.inside.degrees

    def _is_bell(self) -> bool:
        """Whether each term is a Gaussian or a Cauchy density times a polynomial."""
        shape = self.shape
        weights = [group.weight for group in shape.groups]
        gaussian = [2 in (shape.coefficients(w.exponent) or ()) and not w.bases for w in weights]
        cauchy = [
            [(constant_of(n), shape.root(base)) for base, n in w.bases.items()] == [(Fraction(-1), None)]
            for w in weights
        ]
        return (
            not shape.inside.rates
            and not any(w.power for w in weights)
            and (all(gaussian) or (all(cauchy) and self._is_algebraic()))
        )

    def _is_algebraic(self) -> bool:
        return not any(self.shape.varies(group.weight.exponent) for group in self.shape.groups)

    def _grows(self, group: Group) -> bool:
        """Whether the exponent varies, and is a polynomial in x and 1/x."""
        return self.shape.varies(group.weight.exponent) and self.shape.coefficients(group.weight.exponent) is not None

    def _centre(self) -> Term:
        shape = self.shape
        for w in (group.weight for group in shape.groups):
            for form in (*map(shape.forms.form, w.bases), w.exponent):
                if max(found := shape.coefficients(form) or {0: form}) == 2 and 1 in found:
                    return shape.write(found[1] * (shape.laws.number(-2) * found[2]) ** -1)
        return _ZERO

    # Each kind of region

    def _on_line(self) -> Attempts:
        if (rate := self._rate()) is not None:
            if (origin := self.shape.origin()) is not _ZERO:
                yield self._by(rules.substitute_affine, a=origin, b=rate**-1)
            yield self._by(rules.substitute_growth, c=rate)
        else:
            yield lambda: self.search.both(self.scope, self.search.split(self.scope, self.t, self._centre()))

    def _below(self, b: Term) -> Attempts:
        centre = self._centre()
        is_even = any(self.shape.root(base) is None for group in self.shape.groups for base in group.weight.bases)
        if (
            is_even
            and not self.shape.inside.rates
            and with_algebra(self.scope.facts, lambda forms: bool(forms.form(b - centre)))
        ):
            yield partial(self._moved, b, centre)
        yield self._by(rules.substitute_below, b=b)

    def _moved(self, b: Term, c: Term) -> Theorem:
        chosen = at(rules.below_moved, f=self.f, z=b, c=c).chosen
        tail, rest = (self.solve(substitute(h.args[0], chosen)) for h in rules.below_moved.hypotheses)
        values = {"f": self.f, "z": b, "c": c, "a": tail.sides[1], "b": rest.sides[1]}
        return self.search.cite(self.scope, rules.below_moved, tail, rest, **values)

    def _above(self, a: Term) -> Attempts:
        if self._is_bell():
            yield self._rest_of(reals, a)
        if self._has_logarithm():
            yield self._by(rules.substitute_exp_above, a=a)
        yield self._by(rules.substitute_above, a=a)
        if not self.shape.inside.rates and self.search.holds(self.scope, a > 0):
            yield self._rest_of(positives, a)
        if self._is_algebraic():
            yield self._rest_of(reals, a)

    def _on_half_line(self) -> Attempts:
        degree = self._degree()
        if degree is not None:
            yield self._by(rules.substitute_power, b=1, r=degree**-1)
        if (rate := self._rate()) is not None:
            yield self._by(rules.substitute_decay, c=self._positive(rate))
        elif self._has_logarithm():
            yield self._by(rules.substitute_exp)
        elif self._is_bell():
            yield self._rest_of(reals, _ZERO)
        elif degree is None and not any(map(self._grows, self.shape.groups)):
            yield self._by(rules.substitute_odds, b=self._scale())

    def _scale(self) -> Term:
        """b, if x + b is a base; 1 if it can be."""
        shape = self.shape
        roots = [shape.root(base) for group in shape.groups for base in group.weight.bases]
        scales = [shape.write(-root) for root in roots if root is not None]
        if not scales or len(scales) < len(roots):
            raise Refused("a base is not linear")
        return ONE if ONE in scales else scales[0]

    def _on_unit(self) -> Attempts:
        if (degree := self._degree()) is not None:
            if self.search.holds(self.scope, self.shape.write(degree) > 0):
                yield self._by(rules.substitute_unit_power, r=degree**-1)
            else:
                yield self._by(rules.substitute_inverse_power, r=-(degree**-1))
        if self._has_logarithm():
            yield self._by(rules.substitute_exp_below, b=1)
        if self._is_bell():
            yield self._rest_of(Below(1), _ZERO)
        if any(
            self.shape.is_logarithm(a, 1)
            for g in self.shape.groups
            for a in self.shape.laws.within(g.weight.exponent.top)
        ):
            yield self._by(rules.substitute_between, a=0, b=1)
        yield self._by_fractions

    def _between(self, a: Term, b: Term) -> Attempts:
        positive = self.search.holds(self.scope, a > 0)
        if self._is_bell() or self.shape.inside.rates:
            yield self._rest_of(Below(b), a)
        if self._has_logarithm() and (positive or a is _ZERO):
            yield partial(self._between_logarithms, a, b) if positive else self._by(rules.substitute_exp_below, b=b)
        if positive and any(constant_of(g.weight.power) is None and g.weight.bases for g in self.shape.groups):
            yield self._rest_of(Between(0, b), a)
        yield self._by(rules.substitute_unit, a=a, b=b)
        if positive:
            yield self._rest_of(Between(0, b), a)
            yield self._rest_of(Above(a), b)

    def _between_logarithms(self, a: Term, b: Term) -> Theorem:
        step = self.search.cite(self.scope, rules.substitute_exp_between, f=self.f, a=a, b=b)
        ends = step.sides[1].args[0].args
        return then(
            step,
            partial(self.search.value, self.scope.knowing(self.search.prover.prove(self.scope, ends[0] < ends[1]))),
        )

    # Sums

    def _of_parts(self, parts: list[Term]) -> Theorem:
        if len(parts) < 2:
            raise Refused("the integrand is not a sum")
        values = [(ONE, self.solve(over(self.region, self.shape.x, part))) for part in parts]
        return self.search.combined(self.scope, self.t, values)

    def _by_summands(self) -> Theorem:
        with suppress(Refused):
            return self._of_parts(summands_in(self.shape.body, self.shape.x))
        return self._of_parts([self.shape.write(group.ratio) for group in self.shape.groups])

    def _by_fractions(self) -> Theorem:
        shape = self.shape
        fractions, rest = shape.partial_fractions(shape.form)
        parts = [c * (shape.variable - root) ** -n for c, root, n in fractions] + [rest] * bool(rest)
        return self._of_parts([shape.write(part) for part in parts])

    def _term_by_term(self) -> Theorem:
        """An integrand that is a multiple of a sum over a symbolic range."""
        x, scope = self.shape.x, self.scope
        factors = factors_of(self.shape.body)
        total = next((factor for factor in factors if factor.op == "sum" and x in factor.args[1].free), None)
        if total is None:
            raise Refused("the integrand is not a sum")
        factors.remove(total)
        j, inner = scope.enter(total.args[0], "i")
        each = function(x, make("mul", *factors, total.args[1][j]))
        value = self.search.value(inner, make("integral", self.region, each))
        value = then(value, partial(self.search.tidy, inner))
        values = {"U": self.region, "J": total.args[0], "f": function(j, each), "w": function(j, value.sides[1])}
        summed = self.search.cite(scope, rules.integral_of_sum, kernel.generalise(value, j, total.args[0]), **values)
        return self.search.combined(scope, self.t, [(ONE, summed)])
