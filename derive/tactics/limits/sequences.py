"""Limits of sequences, which come as functions of ⌊x⌋, and of their partial sums."""

from contextlib import suppress

from derive.kernel import theorem as kernel
from derive.kernel.notation import Eq, Integer, Range, Size, variable
from derive.kernel.terms import Refused, Term, fresh, function, substitute, transform
from derive.kernel.theorem import Theorem
from derive.matching import heads
from derive.order import order
from derive.proof.rewriting import innermost
from derive.proof.scope import Scope
from derive.proposers.proofs import chained, cut
from derive.tactics.limits.asymptotics import NearInfinity
from derive.tactics.nearby.steps import shown
from derive.tactics.prover import Prover


def limit(near: NearInfinity, t: Term) -> Theorem | None:
    """The limit of `t`, if it depends on ⌊x⌋ alone: that of the same formula in a real variable."""
    count, n = Size(Range(1, near.x)), fresh("n")
    general = transform(t, lambda part: n if part is count else part)
    if near.x in general.free or n not in general.free:
        return None
    with suppress(Refused):
        return _along(near, count, function(n, general))
    whole = near.outer.given(Integer(n)).given(n >= 1)

    def convert(scope: Scope, part: Term) -> Theorem | None:
        varies = part.op in ("sum", "prod") and part.args[0].op == "range" and n in part.args[0].free
        return closed_sum(near.prover, scope, part) if varies else None

    step = innermost(convert, lambda part: n in part.free and not heads(part).isdisjoint(("sum", "prod")))(
        whole, general
    )
    if step is None:
        return None
    near.learn(count >= 1)
    there = kernel.instantiate(step, {n: count})
    there = cut(there, [shown(near.prover, near.scope, h) for h in (Integer(count), count >= 1)])
    return chained(near.same_limit(there), _along(near, count, function(n, step.sides[1])))


def _along(near: NearInfinity, count: Term, family: Term) -> Theorem:
    real = NearInfinity(near.prover, near.outer, near.questions)
    found, asymptotics = real.limit(family), near.asymptotics
    positive = asymptotics.positive(count)
    return asymptotics.growths.composed(found, count, asymptotics.value(1 / count), positive)


def closed_sum(prover: Prover, scope: Scope, t: Term) -> Theorem:
    """A finite sum or product = what SymPy proposes for it, if that is then proved."""
    import sympy

    from derive.export import from_sympy, to_sympy

    if any(x.arity for x in t.free):
        raise Refused(lambda: f"no closed form is found for {t}")
    k = fresh("k")
    names = {x: variable(f"v{place}") for place, x in enumerate([k, *sorted(t.free, key=order)])}
    summand, first, last = (to_sympy(substitute(part, names)) for part in (t.args[1][k], *t.args[0].args))
    try:
        total = (sympy.summation if t.op == "sum" else sympy.product)(summand, (sympy.Symbol("v0"), first, last))
        general = total.replace(sympy.Piecewise, lambda *pieces: pieces[-1].expr)
        value = substitute(from_sympy(general), {name: x for x, name in names.items()})
    except Exception:  # SymPy fails in many ways, and each means only that it has nothing to propose
        value = t
    if not heads(value).isdisjoint(("sum", "prod", "integral")):
        raise Refused(lambda: f"no closed form is found for {t}")
    return prover.prove(prover.with_signs(scope, value), Eq(t, value))
