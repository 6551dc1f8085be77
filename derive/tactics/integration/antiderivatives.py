"""The fundamental theorem of calculus. SymPy proposes an antiderivative, which is checked by differentiating."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import TYPE_CHECKING

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import Derivative, FromAbove, FromBelow, Lambda, Limit, upward, variable
from derive.kernel.terms import Refused, Term, function, substitute, subterms
from derive.kernel.theorem import Theorem
from derive.language import Converges, Eq, ForAll, Or
from derive.order import order
from derive.proof.scope import Scope
from derive.proposers.proofs import forced
from derive.proposers.ratios import constant_of
from derive.tactics.integration.convergence import Convergence
from derive.tactics.integration.shapes import IntegrandShape, with_shape
from derive.tactics.integration.steps import Steps, then

if TYPE_CHECKING:
    from sympy import Expr, Symbol

_FUNCTIONS = frozenset({"sin", "cos", "atan", "asin", "erf", "log"})
_MOST_CALLS = 400_000
_LARGEST = 60  # distinct parts of an integrand


class Antiderivatives(Steps):
    def value(self, scope: Scope, t: Term) -> Theorem:
        region, f = t.args
        scope = self.prover.with_signs(scope, t)
        if not with_shape(scope, t, _is_elementary):
            raise Refused("an antiderivative is not worth looking for")
        x, inner = scope.enter(region)
        self.prover.keep_time()
        return self.by(scope, t, function(x, self.prover.evaluated(inner, _proposed(f[x], x)).sides[1]))

    def by(self, scope: Scope, t: Term, h: Term) -> Theorem:
        """The value of an integral, if h is an antiderivative."""
        region, f = t.args
        if region.op == "line":
            step = self.cite(scope, rules.line_split, f=f, z=0)
            for side in (0, 1):
                step = then(step, lambda total: kernel.congruent(total, side, self.by(scope, total.args[side], h)))  # noqa: B023
            return step
        if region.op == "below":
            turned = self.cite(scope, rules.substitute_below, f=f, b=region.args[0])
            return then(turned, lambda above: self.by(scope, above, Lambda(lambda u: -h[region.args[0] - u])))
        x, inner = scope.enter(region)
        slopes = kernel.generalise(self.prover.prove(inner, Eq(Derivative(x, h), f[x])), x, region)
        upper = FromBelow(region.args[1]) if region.op == "between" else upward
        first, last = (self.prover.evaluated(scope, Limit(end, h)) for end in (FromAbove(region.args[0]), upper))
        if first.sides[1].partial or last.sides[1].partial:
            raise Refused("the antiderivative finds no limit at an end")
        signed = ForAll(region, lambda u: f[u] >= 0)
        reason = self.prover.glance(scope, signed) or Convergence(self.prover).prove(scope, t)
        premises = slopes, first, last, forced(Or(Converges(t), signed), reason)
        rule = rules.fundamental_between if region.op == "between" else rules.fundamental_above
        ends = dict(zip("ab", region.args, strict=False))
        return self.cite(scope, rule, *premises, f=f, h=h, c=first.sides[1], e=last.sides[1], **ends)


def _is_elementary(shape: IntegrandShape) -> bool:
    """Whether SymPy is likely to answer, and soon."""
    weights = [group.weight for group in shape.groups]
    if not any(w.functions or any(shape.root(base) is None for base in w.bases) for w in weights):
        return False  # the standard integrals cover these
    for w in weights:
        powers = [constant_of(power) for power in (w.power, *w.bases.values())]
        if any(power is None or power.denominator > 2 for power in powers):
            return False
        roots = sum(power.denominator == 2 for power in powers if power is not None)
        if roots > 2 or not {atom.op for atom in w.functions} <= _FUNCTIONS or min(w.functions.values(), default=0) < 0:
            return False
        has_erf = any(atom.op == "erf" for atom in w.functions)
        if (shape.inside.rates and not has_erf) or shape.coefficients(w.exponent) is None:
            return False
        has_divisor = bool(w.bases) or (powers[0] or 0) < 0
        waves = any(atom.op in ("sin", "cos", "erf") for atom in w.functions)
        if 2 in (shape.coefficients(w.exponent) or ()) and w.functions and not has_erf:
            return False
        if (shape.varies(w.exponent) or waves) and (has_divisor or roots):
            return False
    return len(list(subterms(shape.body))) <= _LARGEST


class _OutOfCalls(BaseException):
    """SymPy catches ordinary exceptions."""


@contextmanager
def _within(calls: int) -> Iterator[None]:
    """Stop after so many function calls, since SymPy has no limit of its own. Unlike time, that is reproducible."""
    left, before = count(calls, -1), sys.getprofile()

    def watch(frame: object, event: str, argument: object) -> None:
        if event == "call" and next(left) < 0:
            raise _OutOfCalls

    sys.setprofile(watch)
    try:
        yield
    finally:
        sys.setprofile(before)


def _proposed(integrand: Term, x: Term) -> Term:
    import sympy  # which takes long, and so waits until it is needed

    from derive.export import from_sympy, to_sympy

    symbols = {v: sympy.Symbol(f"v{place}", real=True) for place, v in enumerate(sorted(integrand.free, key=order))}
    if any(v.arity for v in symbols):
        raise Refused("the integrand holds a family")
    named = substitute(integrand, {v: variable(symbol.name) for v, symbol in symbols.items()})
    try:
        expression = to_sympy(named, **{symbol.name: symbol for symbol in symbols.values()})
        with _within(_MOST_CALLS):
            found = _by_parts(expression, symbols[x])
        found = found.replace(sympy.Piecewise, lambda *pieces: pieces[0][0])
        proposal = from_sympy(found, {symbol: v for v, symbol in symbols.items()})
    except (
        _OutOfCalls,
        ValueError,
        TypeError,
        ArithmeticError,
        NotImplementedError,
        sympy.polys.PolynomialError,
    ) as error:
        raise Refused("SymPy proposes no antiderivative") from error
    if proposal.partial:
        raise Refused("SymPy proposes no antiderivative")
    return proposal


def _by_parts(integrand: Expr, x: Symbol) -> Expr:
    """The highest power of erf is integrated by parts, which SymPy does not think of."""
    import sympy

    def integrated(plain: Expr) -> Expr:
        return sympy.integrate(plain, x, conds="none", meijerg=False)

    if len(errors := [e for e in integrand.atoms(sympy.erf) if e.has(x)]) != 1:
        return integrated(integrand)
    (erf,), e = errors, sympy.Dummy()
    found, rest = sympy.S.Zero, sympy.Poly(integrand.subs(erf, e), e)
    while (n := rest.degree()) > 0:
        ratio = sympy.simplify(rest.LC() / erf.diff(x))
        part = ratio * e ** (n + 1) / (n + 1) if not ratio.has(x) else integrated(rest.LC()).subs(erf, e) * e**n
        lower = sympy.Poly(rest.as_expr() - part.diff(x) - part.diff(e) * erf.diff(x), e)
        found, rest = found + part, sympy.Poly(sum(lower.nth(k) * e**k for k in range(n)), e)
    return found.subs(e, erf) + integrated(rest.as_expr())
