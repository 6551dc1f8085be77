"""Regions, integrals and series, limits and derivatives."""

import math
from collections.abc import Callable
from contextlib import suppress
from itertools import pairwise

from flint import arb, ctx

from derive.kernel.terms import Term, memoised, subterms
from proofs_check.evaluation import graphs, jets, limits, partial_sums, regions, scalars
from proofs_check.evaluation.asymptotics import Asymptotic
from proofs_check.evaluation.cells import Bound
from proofs_check.evaluation.graphs import Node
from proofs_check.evaluation.limits import Approach
from proofs_check.evaluation.meanings.scope import Environment, loose
from proofs_check.evaluation.ratios import SignChange
from proofs_check.evaluation.scalars import NUMBERS, Divergent, Number, Undefined, Unknown, is_zero, power, rank
from proofs_check.evaluation.series import series
from proofs_check.evaluation.sets import Box, Integers, Interval, Region
from proofs_check.evaluation.universe import Value

_APPROACHES = {"toward": (1, -1), "from_above": (1,), "from_below": (-1,), "upward": (1,), "downward": (-1,)}


class CalculusMeanings(Environment):
    def _line(self, t: Term, bound: Bound) -> Interval:
        ends = [self.end(a, bound) for a in t.args]
        return Interval(None, *ends) if t.op == "below" else Interval(*ends)

    _above = _below = _line

    def _between(self, t: Term, bound: Bound) -> Interval:
        low, high = (self.end(a, bound) for a in t.args)
        if low is not high and regions.is_reversed(high - low):
            if not self.evaluation.in_proof:
                raise Undefined("the lower limit of an integral is above its upper limit")
            if type(high - low) is graphs.Node:
                raise Unknown("an interval is empty for some values of an outer variable")
            return Interval(0, 0)
        return Interval(0, 0) if low is high else Interval(low, high)

    def end(self, t: Term, bound: Bound) -> Number:
        """An end of an interval. One term always gives one object, so the interval from it to itself is empty."""
        number, same = self.number(t, bound), self.remembered(t, bound)
        return same if isinstance(same, NUMBERS) else number

    def _from(self, t: Term, bound: Bound) -> Integers:
        return Integers(-scalars.floor(-self.number(t.args[0], bound)))

    def _space(self, t: Term, bound: Bound) -> Box:
        return Box(dict(zip(self.members(t, bound), self.each(self.region, t, bound), strict=True)))

    def _vectors(self, t: Term, bound: Bound) -> Box:
        return Box(dict.fromkeys(range(1, self.size(t.args[0], bound) + 1), Interval()), column=True)

    def _integral(self, t: Term, bound: Bound) -> Number:
        return self.integral(self.region(t.args[0], bound), self.body(t, bound))

    def integral(self, region: Region, f: Callable[[Value], Number]) -> Number:
        integrator = self.evaluation.integrator
        if type(region) is Integers:
            return series(f, region.first, self.evaluation.numerics)
        if type(region) is Interval and Asymptotic in map(type, region):
            return partial_sums.partial_integral(f, region, self.integral)
        x, slope, variables = regions.chart(region, integrator.variable)
        if is_zero(slope):
            return 0
        try:
            integrand = f(x) * slope
        except SignChange as change:
            if change.variable not in variables or type(region) is not Interval or type(x) is not Node:
                raise
            cuts = [graphs.substitute(x, {change.variable: place}) for place in change.places]
            ends = [region.low, *(cuts[::-1] if region.low is None and region.high is not None else cuts), region.high]
            return scalars.total([self.integral(Interval(*pair), f) for pair in pairwise(ends)])
        return jets.termwise(lambda part: integrator.integrate(part, variables), integrand)

    def _toward(self, t: Term, bound: Bound) -> Approach:
        return Approach(self.number(t.args[0], bound) if t.args else None, _APPROACHES[t.op])

    _from_above = _from_below = _upward = _downward = _toward

    def _limit(self, t: Term, bound: Bound) -> Number:
        return self.limit(self.body(t, bound), self.typed(Approach, t.args[0], bound))

    def limit(self, f: Callable[[Number], Number], approach: Approach) -> Number:
        return limits.limit(f, approach, self.evaluation.numerics, self.evaluation.integrator.variable("positive"))

    def _derivative(self, t: Term, bound: Bound) -> Number:
        point, (order, body) = self.number(t.args[0], bound), _repeated(t)
        self.spend(10 * order**3)

        def f(x: Number) -> Number:
            return self.number(body, (x, *[None] * (order - 1), *bound))

        # An enclosure for a whole ball of points dominates the integrand, so it may be differentiated term by term.
        around = point + arb(0, arb(2) ** -ctx.prec) if _has_integral(body) else point
        with suppress(jets.NotSmooth):
            return jets.coefficients(f, around, order + 1)[-1] * math.factorial(order)
        if rank(point):
            raise jets.NotSmooth
        lower = self.body(t, bound)  # the derivative of one order less
        try:
            centre = lower(point)
            return self.limit(lambda h: (lower(point + h) - centre) * power(h, -1), Approach(0, (1, -1)))
        except Divergent:
            raise limits.NoLimit from None


@memoised
def _repeated(t: Term) -> tuple[int, Term]:
    """The order of a derivative that is written as the derivative of a derivative, and its innermost body."""
    body = t.args[1].args[0]
    if (
        body.op == "derivative"
        and (body.args[0].op, body.args[0].data) == ("bound", 0)
        and 0 not in loose(body.args[1])
    ):
        order, innermost = _repeated(body)
        return order + 1, innermost
    return 1, body


@memoised
def _has_integral(t: Term) -> bool:
    return any(part.op == "integral" or (part.op == "call" and _has_integral(part.data.body)) for part in subterms(t))
