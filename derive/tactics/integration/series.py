"""The search for the value of a series: a polynomial times a hypergeometric term, or a rational function."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from math import prod

from derive.functions import binomial
from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Series, half, sqrt
from derive.kernel.polynomials import Ratio
from derive.kernel.rules import Rule
from derive.kernel.terms import Refused, Term, make, substitute, subterms, term
from derive.kernel.theorem import Theorem
from derive.language import From, variable
from derive.library.binomials import binomial_factors, binomial_gammas, power_next
from derive.library.calculus import series_by_ratio, series_extended
from derive.library.sums import product_last
from derive.matching import heads
from derive.proof.rewriting import innermost, outermost
from derive.proof.scope import Scope, chained
from derive.proof.simplify import gamma_reduce
from derive.proposers.algebra import with_algebra
from derive.proposers.ratios import constant_of
from derive.tactics.derivatives.members import sifted
from derive.tactics.instances import first_success
from derive.tactics.integration.shapes import Group, IntegrandShape, with_shape
from derive.tactics.integration.steps import ONE, Part, Steps, inside, over, then
from derive.tactics.series import turning_points

NATURALS = From(0)
_MOST_FACTORS = 12


class Summation(Steps):
    def value(self, scope: Scope, t: Term) -> Theorem:
        self.prover.keep_time()
        if not heads(t).isdisjoint(("cases", "abs")) and (cut := self._cut(scope, t)) is not None:
            return cut
        step = self.opened(scope, t)
        series = step.sides[1]
        scope = self.prover.with_signs(scope, series)
        attempts = (
            lambda: with_shape(scope, series, partial(self._by_groups, scope, series)),
            lambda: self._rational(scope, series),
        )
        return chained(step, first_success(scope, attempts))

    def _cut(self, scope: Scope, t: Term) -> Theorem | None:
        """A series whose terms compare their index with an integer, as a finite sum and a tail."""
        (start,) = t.args[0].args
        for end in (last + 1 for last in turning_points(scope, t)):
            if self.holds(scope, start < end):
                step = self.cite(scope, rules.series_split, f=t.args[1], a=start, b=end)
                step = then(step, lambda total: kernel.congruent(total, 1, self.value(scope, total.args[1])))
                return then(step, lambda total: sifted(scope, total) or kernel.reflexive(total))
            if not self.holds(scope, start >= end):
                return self.in_cases(scope, start < end, lambda case: self.value(case, t))
        return None

    def opened(self, scope: Scope, t: Term) -> Theorem:
        """The series counted from 0, without cases and binomial coefficients."""
        (start,), f = t.args[0].args, t.args[1]
        step = kernel.reflexive(t) if t.args[0] is NATURALS else self.cite(scope, rules.series_shift, f=f, a=start)
        step = then(step, partial(self.decided, scope))
        return then(
            step, lambda series: inside(scope, series, innermost(self._binomial, lambda part: binomial in heads(part)))
        )

    def _binomial(self, scope: Scope, t: Term) -> Theorem | None:
        for source in (binomial_gammas, binomial_factors) if t.op == "call" and t.data is binomial else ():
            with suppress(Refused):
                return self.cite(scope, source, n=t.args[0], r=t.args[1])
        return None

    def _by_groups(self, scope: Scope, series: Term, shape: IntegrandShape) -> Theorem:
        return self.combined(
            scope, series, [part for group in shape.groups for part in self.moments(scope, shape, group)]
        )

    def moments(self, scope: Scope, shape: IntegrandShape, group: Group) -> Iterator[Part]:
        """The polynomial in falling factorials. The first n terms with k(k − 1)…(k − n + 1) are 0."""
        k, weight = shape.x, shape.write(group.weight.ratio)
        for n, c in enumerate(shape.in_basis(group.coefficients, shape.laws.number)):
            if c:
                series = over(NATURALS, k, make("mul", *(k - i for i in range(n)), weight))
                yield shape.write(c), self._after(scope, series, n)

    def _after(self, scope: Scope, series: Term, n: int) -> Theorem:
        if not n:
            return then(self._hypergeometric(scope, series), lambda t: self._without_products(scope, t))
        step = self.cite(scope, rules.series_first, f=series.args[1])
        return then(step, lambda total: kernel.congruent(total, 1, self._after(scope, total.args[1], n - 1)))

    # The ratio of consecutive terms

    def ratio(self, scope: Scope, series: Term) -> tuple[Theorem, Term]:
        """The next term in terms of the factors of this one, and the quotient of the two terms."""
        k, inner = scope.enter(NATURALS)
        body = series.args[1][k]
        steps = (self._next(inner, part, k) for part in subterms(body) if k in part.free and not part.loose)
        known = {step.sides[0]: step for step in steps if step is not None}
        following = series.args[1][k + 1]
        step = outermost(lambda _, part: known.get(part))(inner, following) or kernel.reflexive(following)

        def quotient(shape: IntegrandShape) -> Term:
            if not shape.form:
                raise Refused("the terms are 0")
            return shape.write(shape.forms.tidy(shape.forms.form(inner.facts.resolved(step.sides[1])) * shape.form**-1))

        return step, with_shape(self.prover.with_signs(scope, over(NATURALS, k, step.sides[1])), series, quotient)

    def _next(self, scope: Scope, t: Term, k: Term) -> Theorem | None:
        """A factor at k + 1, as a multiple of itself at k, where algebra does not see that."""
        if t.op == "gamma":
            moving = t.args[0]
        elif t.op == "prod" and t.args[0].op == "range":
            moving = t.args[0].args[1]
        elif t.op == "pow" and k in t.args[1].free and not (scope.holds(t.args[0] > 0) or scope.holds(t.args[0] < 0)):
            moving = t.args[1]
        else:
            return None
        following = substitute(t, {k: k + 1})
        gap = substitute(moving, {k: k + 1}) - moving
        slope = with_algebra(scope.facts, lambda forms: constant_of(forms.form(gap)))
        if slope is None or slope.denominator > 1 or not 0 < slope <= _MOST_FACTORS:
            return None
        places = [moving + i for i in range(int(slope))]
        if t.op == "gamma":
            rule = rules.gamma_step if self.holds(scope, moving > 0) else rules.gamma_step_between_poles
            return scope.algebra(following, make("mul", *places, t), [self.cite(scope, rule, x=x) for x in places])
        if t.op == "pow":
            laws = [self.cite(scope, power_next, x=t.args[0], n=n) for n in places]
            return scope.algebra(following, t.args[0] ** len(places) * t, laws)
        step = kernel.reflexive(following)
        for _ in places:
            step = then(step, lambda product: outermost(self._last_factor)(scope, product) or kernel.reflexive(product))
        return step

    def _last_factor(self, scope: Scope, t: Term) -> Theorem | None:
        return (
            self.cite(scope, product_last, a=t.args[0].args[0], b=t.args[0].args[1], f=t.args[1])
            if t.op == "prod"
            else None
        )

    def _without_products(self, scope: Scope, t: Term) -> Theorem:
        """A first term, with its short products written out."""

        def convert(inner: Scope, part: Term) -> Theorem | None:
            if part.op != "prod" or part.args[0].op != "range":
                return None
            a, b = part.args[0].args
            if inner.holds(b < a):
                return self.cite(inner, rules.product_empty, J=part.args[0], f=part.args[1])
            if inner.holds(a <= b) and inner.holds(b < a + _MOST_FACTORS) and (step := self._last_factor(inner, part)):
                return then(step, partial(self._without_products, inner))
            return None

        return outermost(convert, ["prod"])(scope, t) or kernel.reflexive(t)

    def recurrence(self, scope: Scope, series: Term, step: Theorem, ratios: Term) -> Theorem:
        """That each term is the one before times its member of `ratios`."""
        k, inner = scope.enter(NATURALS)
        product = ratios[k] * series.args[1][k]
        signed = self.prover.with_signs(inner, step.sides[1], product)
        return kernel.generalise(chained(step, signed.algebra(step.sides[1], product)), k, NATURALS)

    # Hypergeometric series

    def _hypergeometric(self, scope: Scope, series: Term, extensions: int = 4) -> Theorem:
        k, f = scope.enter(NATURALS)[0], series.args[1]
        step, ratio = self.ratio(scope, series)
        z, uppers, lowers = with_shape(scope, over(NATURALS, k, ratio), _parameters)
        late = [c for c in lowers if c.op == "num" and c.data.denominator == 1 and 1 < c.data <= extensions + 1]
        if late and ONE not in lowers:
            with suppress(Refused):  # the terms before the first are known
                longer = self._hypergeometric(scope, Series(lambda j: f[j - 1]), extensions - 1)
                return self.cite(scope, series_extended, longer, f=f, s=longer.sides[1])

        def attempt(rule: Rule, values: dict[str, Term]) -> Theorem:
            radius = [h for h in rule.hypotheses if h.op == "and" and variable("z") in h.free]
            within = [self.prover.prove(scope, substitute(h, {variable("z"): z})) for h in radius]
            known = self.cite(scope, rule, *within, **values)
            ratios = known.sides[0].args[1][k].args[1]
            terms = self.recurrence(scope, series, step, ratios)
            return self.cite(scope, series_by_ratio, known, terms, f=f, h=ratios, s=known.sides[1])

        return first_success(scope, (partial(attempt, *option) for option in self._named(scope, z, uppers, lowers)))

    def _named(
        self, scope: Scope, z: Term, uppers: list[Term], lowers: list[Term]
    ) -> Iterator[tuple[Rule, dict[str, Term]]]:
        """The series whose ratio is z ∏(k + upper)/∏(k + lower)."""
        if ONE in lowers:
            lowers = lowers.copy()
            lowers.remove(ONE)
        else:
            uppers = [*uppers, ONE]
        values = dict(zip("ab", uppers, strict=False)) | dict(zip("c", lowers, strict=False))
        kind = len(uppers), len(lowers)
        if kind == (2, 1) and z is ONE:
            yield rules.gauss_sum, values
        elif rule := {
            (0, 0): rules.series_0f0,
            (1, 0): rules.series_1f0,
            (1, 1): rules.series_1f1,
            (2, 1): rules.series_2f1,
        }.get(kind):
            yield rule, values | {"z": z}
        elif kind == (0, 1) and lowers[0].op == "num" and lowers[0].data in (half.data, 1 + half.data):
            for square, pair in (
                (4 * z, (rules.cosh_series, rules.sinh_series)),
                (-4 * z, (rules.cos_series, rules.sin_series)),
            ):
                yield pair[lowers[0] is not half], {"z": _square_root(scope, square)}
        elif kind == (0, 1):
            yield rules.series_0f1, values | {"z": _square_root(scope, z)}

    # Rational functions

    def _rational(self, scope: Scope, series: Term) -> Theorem:
        def parts(shape: IntegrandShape) -> list[Part]:
            fractions, rest = shape.partial_fractions(shape.form)
            if rest or not fractions:
                raise Refused("the terms are not a sum of partial fractions")
            found, last = [], shape.write(-fractions[-1][1])
            for c, root, n in fractions:
                rule, values = (
                    (rules.digamma_series, {"b": last}) if n == 1 else (rules.polygamma_series, {"n": term(n - 1)})
                )
                found.append((shape.write(c), self.cite(scope, rule, a=shape.write(-root), **values)))
            return found

        step = inside(scope, series, gamma_reduce.convert)
        return then(step, lambda plain: self.combined(scope, plain, with_shape(scope, plain, parts)))


def _parameters(shape: IntegrandShape) -> tuple[Term, list[Term], list[Term]]:
    """z, the a's and the b's of a ratio z ∏(k + a)/∏(k + b)."""
    z, uppers, lowers = shape.form, list[Term](), list[Term]()
    for factor, n in shape.laws.factors(shape.form)[1]:
        if shape.varies(factor):
            if (root := shape.root(shape.laws.term(factor))) is None:
                raise Refused("the series is not hypergeometric")
            (uppers if n > 0 else lowers).extend([shape.write(-root)] * abs(n))
            z *= (shape.variable - root) ** -n
    return shape.write(z), uppers, lowers


def _square_root(scope: Scope, square: Term) -> Term:
    """A term whose square this is, perhaps of either sign."""

    def root(shape: IntegrandShape) -> Term:
        constant, factors = shape.laws.factors(shape.form)
        if any(n % 2 for _, n in factors):
            return sqrt(square)
        halves: list[Ratio] = [factor ** (n // 2) for factor, n in factors]
        return shape.write(prod(halves, start=shape.forms.form(sqrt(constant))))

    return with_shape(scope, Series(lambda _: square), root)
