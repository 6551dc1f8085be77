"""Integrals of integrals that have no value: take the inner one out as a factor, or change the order."""

from collections.abc import Callable, Iterator
from functools import partial

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, Term, function, substitute, term
from derive.kernel.theorem import Theorem
from derive.language import Converges
from derive.parts import factors_of
from derive.proof.rewriting import outermost
from derive.proof.scope import Scope, chained
from derive.proposers.ratios import gathered
from derive.tactics.instances import first_success
from derive.tactics.integrals import integrated
from derive.tactics.integration.shapes import with_shape
from derive.tactics.integration.steps import Steps, inside, over, then


class Nested(Steps):
    def simpler(self, scope: Scope, t: Term) -> Theorem:
        """t = a value, or a product of single integrals."""
        return first_success(scope, self._attempts(scope, t))

    def _attempts(self, scope: Scope, t: Term) -> Iterator[Callable[[], Theorem]]:
        yield partial(self._factor_out, scope, t)
        yield partial(self._turned, scope, t)
        yield lambda: then(
            inside(scope, t, outermost(partial(self._separated, t.args[0], scope))), partial(self._factor_out, scope)
        )
        if step := integrated.convert(scope, t):
            yield lambda: step

    def _multiple(self, scope: Scope, t: Term, c: Term, other: Term) -> Theorem:
        """t = c × `other`, both of which converge, if that holds of the integrands by algebra."""
        scope = scope.knowing(*(self.prover.prove(scope, Converges(part)) for part in (c, other)))
        values = {"U": t.args[0], "c": c, "f": other.args[1], "a": other}
        scaled = self.cite(scope, rules.integral_multiple, kernel.reflexive(other), **values)
        return chained(self.alike(scope, t, scaled.sides[0]), scaled)

    def _factor_out(self, scope: Scope, t: Term) -> Theorem:
        x, _ = scope.enter(t.args[0])
        factors = factors_of(t.args[1][x])
        if any(factor.partial and x in factor.free for factor in factors):
            raise Refused("the inner integral depends on the outer variable")
        c, rest = (gathered("mul", [factor for factor in factors if factor.partial == side]) for side in (True, False))
        return then(self._multiple(scope, t, c, over(t.args[0], x, rest)), partial(self.prover.evaluated, scope))

    def _separated(self, region: Term, outer: Scope, scope: Scope, t: Term) -> Theorem | None:
        """An inner integral, as a multiple of what it is at one value of the outer variable."""
        x, _ = outer.enter(region)
        if t.op != "integral" or t.args[1].partial or x not in t.free or x in t.args[0].free:
            return None
        ends = region.args
        point = (
            term(0) if not ends else (ends[0] + ends[1]) / 2 if ends[1:] else ends[0] + (-1) ** (region.op == "below")
        )
        other = substitute(t, {x: point})
        signed = self.prover.with_signs(scope, t, other)
        c = with_shape(signed, t, lambda shape: shape.multiple(shape.form, other.args[1][shape.x]))
        return self._multiple(signed, t, c, other)

    def _turned(self, scope: Scope, t: Term) -> Theorem:
        (region, f), inner = t.args, t.args[1].args[0]
        if inner.op != "integral" or inner.args[0].loose or inner.args[1].partial:
            raise Refused("only a double integral over a rectangle is turned")
        x, _ = scope.enter(region)
        step = self.cite(scope, rules.tonelli, U=region, V=inner.args[0], f=function(x, f[x].args[1]))
        step = then(step, partial(self.prover.evaluated, scope))
        if step.sides[1].partial:
            raise Refused("the other order is no easier")
        return step
