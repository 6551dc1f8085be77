"""Closed forms of sums and integrals: those that the kernel's tactics reach, and those that SymPy proposes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, subterms, transform
from derive.kernel.theorem import Theorem
from derive.language import Abs, Eq, From, Term, substitute, variable
from derive.lemma import Lemma, ProofError
from derive.tactics.integrals import integrated
from derive.tactics.scope import Scope, chained
from derive.tactics.series import summed
from derive.tactics.simplify import plain_form, tidied


def scope_of(hypotheses: Sequence[Term]) -> Scope:
    return Scope(tuple(map(kernel.assume, hypotheses)))


def closed_form(scope: Scope, t: Term) -> Theorem:
    """`t` = a term without sums or integrals."""
    step = kernel.reflexive(t)
    for convert in (summed.convert, integrated.convert):
        step = chained(step, convert(scope, step.sides[1]) or kernel.reflexive(step.sides[1]))
    if not _is_closed(step.sides[1]):
        raise Refused(f"no closed form is found for {t}")
    return chained(step, tidied(scope, step.sides[1]))


def derived(t: Term, hypotheses: Sequence[Term]) -> Iterator[Lemma]:
    """The lemma that gives `t` a closed form, if the tactics find one."""
    with suppress(ProofError):
        lemma = Lemma("closed_form", "A closed form", hypotheses, None, lambda p: p.add(closed_form(p.scope, t)))
        lemma.theorem()
        yield lemma


def derived_by_symmetry(t: Term, hypotheses: Sequence[Term], x: Term, centre: Term) -> Iterator[Lemma]:
    """The same, where `t` has a corner at x = `centre` and is even about it."""
    if any(part.op == "abs" for part in subterms(t)):
        for above in derived(t, (*hypotheses, x >= centre)):
            value = plain_form(scope_of(hypotheses), substitute(above.result, {x: centre + Abs(x - centre)}))

            def on_one_side(scope: Scope, value: Term = value) -> Theorem:
                step = closed_form(scope, t)
                return chained(step, scope.algebra(step.sides[1], value))

            yield Lemma(
                "closed_form",
                "A closed form",
                hypotheses,
                Eq(t, value),
                lambda p: p.add(p.scope.by_cases(x >= centre, on_one_side)),
            )


def proposed(t: Term, hypotheses: Sequence[Term]) -> Iterator[Lemma]:
    """SymPy's value for a term with a sum or an integral, as a statement without a proof."""
    scope = scope_of(hypotheses)
    try:
        value = transform(plain_form(scope, t), lambda part: _guess(scope, part))
    except Exception:  # SymPy fails in many ways, and each means only that it has nothing to propose
        return
    if _is_closed(value):
        yield Lemma("closed_form", "A proposed closed form", hypotheses, Eq(t, tidied(scope, value).sides[1]))


def _guess(scope: Scope, t: Term) -> Term:
    if t.loose or t.op not in ("integral", "sum"):
        return t
    import sympy

    from derive.export import from_sympy, to_sympy

    symbols = {v.data.name: sympy.Symbol(v.data.name, real=True, positive=scope.holds(v > 0) or None) for v in t.free}
    if t.args[0] is From(0):
        k, index = variable("series index"), sympy.Dummy(integer=True, nonnegative=True)
        summand = plain_form(scope.given(k >= 0), t.args[1][k])
        used = {v.data.name: symbols.get(v.data.name, index) for v in summand.free}
        total = sympy.Sum(to_sympy(summand, **used), (index, 0, sympy.oo))
    else:
        total = to_sympy(t, **symbols)
    return from_sympy(sympy.simplify(total.doit().replace(sympy.Piecewise, lambda first, *others: first.expr)))


def _is_closed(t: Term) -> bool:
    return not any(part.partial or part.op == "sum" for part in subterms(t))
