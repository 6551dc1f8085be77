"""Closed forms of sums and integrals: those that the kernel's tactics reach, and those that SymPy proposes."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.terms import Refused, fresh, function, subterms, transform
from derive.kernel.theorem import Theorem
from derive.language import Abs, Converges, Eq, From, Term, log, positives, reals, substitute, term, variable
from derive.lemma import Lemma, ProofError
from derive.matching import heads
from derive.priors.tails import with_polygamma_bounds
from derive.priors.values import closed
from derive.proof import Proof
from derive.proof.closing import cite
from derive.proof.rewriting import in_argument, outermost
from derive.proof.scope import Scope, chained
from derive.proof.simplify import plain_form, simplified, tidied
from derive.tactics.auto.goals import Goals
from derive.tactics.auto.steps import GivenUp
from derive.tactics.integrals import integrated
from derive.tactics.nearby.steps import applied
from derive.tactics.series import summed


def scope_of(hypotheses: Sequence[Term]) -> Scope:
    return Scope(tuple(map(kernel.assume, hypotheses)))


def closed_form(prover: Goals, scope: Scope, t: Term, standard: bool = False) -> Theorem:
    """`t` = a term without integrals or series, and without sums but those of the data.

    With `standard`, only the standard integrals are tried, which is quick where there is most likely no closed form.
    """
    step = (simplified.convert(scope, t) if "prod" in heads(t) else None) or kernel.reflexive(t)
    for convert in (outermost(_in_logarithms, ["log"]), summed.convert, integrated.convert):
        step = chained(step, convert(scope, step.sides[1]) or kernel.reflexive(step.sides[1]))
    if not (standard and step.sides[1].partial):
        step = chained(step, closed(prover, scope, step.sides[1]))
    if not _is_closed(step.sides[1]):
        raise Refused(f"no closed form is found for {t}")
    return step


def _in_logarithms(scope: Scope, t: Term) -> Theorem | None:
    """A double integral in the logarithms of its variables, if their squares occur: log-normal data become normal."""
    if not (_has_squared_logarithm(t) and _has_squared_logarithm(t.args[1][fresh("x")])):
        return None

    def moved(inner: Scope, integral: Term) -> Theorem:
        step = applied(rules.substitute_exp, f=integral.args[1])
        return chained(step, simplified.convert(inner, step.sides[1]) or kernel.reflexive(step.sides[1]))

    with suppress(Refused):
        step, x = in_argument(scope, t, 1, moved) or kernel.reflexive(t), fresh("x")
        both = function(x, step.sides[1].args[1][x].args[1])
        step = chained(step, cite(scope, rules.tonelli, U=positives, V=reals, f=both))
        return chained(step, in_argument(scope, step.sides[1], 1, moved) or kernel.reflexive(step.sides[1]))
    return None


def _has_squared_logarithm(t: Term) -> bool:
    if t.op != "integral" or t.args[0] is not positives:
        return False
    x = fresh("x")
    squares = (part.args[0] for part in subterms(t.args[1][x]) if part.op == "pow" and part.args[1] is term(2))
    return any(log(x) in subterms(base) for base in squares)


def derived(t: Term, hypotheses: Sequence[Term], standard: bool = False) -> Iterator[Lemma]:
    """The lemma that gives `t` a closed form, if the tactics find one."""

    def script(p: Proof) -> None:
        prover = Goals()
        scope = prover.with_signs(with_polygamma_bounds(p.scope, t), t)
        theorem = closed_form(prover, scope, t, standard)
        p.scope = prover.prepared(with_polygamma_bounds(scope.knowing(theorem), theorem.sides[1]), theorem.conclusion)
        p.add(theorem)

    with suppress(ProofError, GivenUp):
        lemma = Lemma("closed_form", "A closed form", hypotheses, None, script)
        lemma.theorem()
        yield lemma


def one_integral(prover: Goals, scope: Scope, integral: Term) -> Theorem:
    """An integral = the same with a closed form for its integrand."""
    return in_argument(scope, integral, 1, partial(closed_form, prover)) or kernel.reflexive(integral)


def if_convergent(integral: Term, hypotheses: Sequence[Term]) -> Iterator[Lemma]:
    """The lemma that leaves only the outermost integral, under the further hypothesis that this converges."""
    with suppress(Refused, GivenUp):
        prover = Goals()
        step = one_integral(prover, prover.with_signs(scope_of(hypotheses), integral), integral)

        def script(p: Proof) -> None:
            p.add(step)
            p.scope = prover.prepared(p.scope, step.conclusion)

        yield Lemma("one_integral", "One integral", (*hypotheses, Converges(step.sides[1])), step.conclusion, script)


def as_stated(equation: Term, hypotheses: Sequence[Term]) -> Lemma:
    """The lemma that a term has this closed form, however it is written."""

    def script(p: Proof) -> None:
        prover = Goals()
        scope = prover.with_signs(p.scope, *equation.args)
        step = closed_form(prover, scope, equation.args[0])
        theorem = chained(step, prover.prove(scope, Eq(step.sides[1], equation.args[1])))
        p.scope = prover.prepared(scope.knowing(theorem), equation)
        p.add(theorem)

    return Lemma("closed_form", "A closed form", hypotheses, equation, script)


def derived_by_symmetry(t: Term, hypotheses: Sequence[Term], x: Term, centre: Term) -> Iterator[Lemma]:
    """The same, where `t` has a corner at x = `centre` and is even about it."""
    if any(part.op == "abs" for part in subterms(t)):
        for above in derived(t, (*hypotheses, x >= centre)):
            value = plain_form(scope_of(hypotheses), substitute(above.result, {x: centre + Abs(x - centre)}))

            def on_one_side(scope: Scope, value: Term = value) -> Theorem:
                step = closed_form(Goals(), scope, t)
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
    return not any(part.partial or (part.op == "sum" and not any(v.arity for v in part.free)) for part in subterms(t))
