"""The hint `substitute t = g/(1+g)`. SymPy proposes the new integral, and the prover shows that it equals the old."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sympy
from sympy import oo

from derive.claims_text import Substitution
from derive.export import from_sympy, to_sympy
from derive.index_names import IndexNames
from derive.kernel.terms import Refused, Term, fresh, function, make, subterms
from derive.kernel.theorem import Theorem
from derive.language import Eq, variable
from derive.proof.citing import Show
from derive.proof.rewriting import Tactic, outermost
from derive.proof.scope import Scope, chained
from derive.tactics.auto.goals import written_out

_INTERVALS = ("between", "above", "below", "line")


def substituting(hint: Substitution, names: IndexNames, show: Show) -> Tactic:
    """It changes the integrals in g; if there are none, those in t; and if there are none of those either, any."""

    def convert(scope: Scope, goal: Term) -> Theorem | None:
        integrals = [part for part in subterms(goal) if part.op == "integral"]
        in_argument, in_variable = (
            [part for part in integrals if name in names.of(part.args[1], exactly=True)]
            for name in (hint.argument, hint.variable)
        )

        def changed(inner: Scope, t: Term) -> Theorem | None:
            if t.op != "integral" or t.args[0].op not in _INTERVALS or t not in (in_argument or in_variable or [t]):
                return None
            for new in _proposals(inner, t, hint.function, old_is_argument=bool(in_argument or not in_variable)):
                with suppress(Refused):
                    return show(inner, Eq(t, new))
            return None

        everywhere = outermost(changed, ["integral"])
        if integrals:
            return everywhere(scope, goal)
        step = written_out(goal)
        inside = everywhere(scope, step.sides[1])
        return inside and chained(step, inside)

    return Tactic(f"The substitution for {hint.variable}", convert)


def _proposals(scope: Scope, integral: Term, family: Term, old_is_argument: bool) -> Iterator[Term]:
    region, integrand = integral.args
    parameters = {x: _symbol(scope, x) for x in family.free | region.free if not x.arity and x.data.mark is None}
    old, new, index = sympy.Dummy(real=True), sympy.Dummy(real=True), fresh("t")

    def written(t: Term, **more: Any) -> Any:
        known = {x.data.name: symbol for x, symbol in parameters.items()} | more
        return to_sympy(t, **{x.data.name: known[x.data.name] for x in t.free if x.data.name in known})

    def read(expression: Any) -> Term:
        return from_sympy(expression, {new: index} | {symbol: x for x, symbol in parameters.items()})

    with suppress(ValueError, NotImplementedError, TypeError):  # SymPy gives up
        low = written(region.args[0]) if region.op in ("above", "between") else -oo
        high = written(region.args[-1]) if region.op in ("below", "between") else oo
        given, other = (old, new) if old_is_argument else (new, old)
        image = written(family[variable("argument'")], **{"argument'": given})
        for inverse in reversed(sympy.solve(image - other, given)):
            of_old, of_new = (image, inverse) if old_is_argument else (inverse, image)
            start, end = sympy.limit(of_old, old, low, "+"), sympy.limit(of_old, old, high, "-")
            sign = -1 if start is oo or end is -oo or (end - start).is_negative else 1
            start, end = (start, end)[::sign]
            ends = [read(limit) for limit in (start, end) if limit not in (oo, -oo)]
            body = integrand[read(sympy.factor(of_new))] * read(sympy.factor(sign * of_new.diff(new)))
            yield make("integral", make(_INTERVALS[(end is oo) + 2 * (start is -oo)], *ends), function(index, body))


def _symbol(scope: Scope, x: Term) -> Any:
    signs = {"positive": x > 0, "negative": x < 0}
    return sympy.Symbol(x.data.name, real=True, **{sign: True for sign, fact in signs.items() if scope.holds(fact)})
