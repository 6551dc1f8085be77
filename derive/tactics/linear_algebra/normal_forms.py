"""Putting every trace and determinant of a term in its normal form, so that what remains is an equation of numbers."""

from contextlib import suppress

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.operations import BINDERS
from derive.kernel.terms import Refused, Term, function, make
from derive.kernel.theorem import Theorem
from derive.language import Ne, det, false
from derive.matching import heads
from derive.proof.closing import cite
from derive.proof.rewriting import in_argument, outermost
from derive.proof.scope import Scope, chained
from derive.proposers.algebra import with_algebra
from derive.proposers.formulas import negation
from derive.proposers.matrices import product
from derive.proposers.proofs import forced
from derive.tactics.linear_algebra.determinants import Determinants
from derive.tactics.linear_algebra.knowledge import definite_matrices, parts_of, with_relations
from derive.tactics.linear_algebra.relations import Relations
from derive.tactics.linear_algebra.traces import Traces, letters
from derive.tactics.prover import Prover


def normalised(prover: Prover, scope: Scope, t: Term) -> tuple[Scope, Theorem]:
    """t = the same in normal form, and the scope with the equation for each part, so that their signs carry over."""
    first = outermost(_sums_outside, ["msum"])(scope, t) or kernel.reflexive(t)
    equations = _normal_forms(prover, scope, first.sides[1])

    def convert(inner: Scope, part: Term) -> Theorem | None:
        if part.op in BINDERS and part.sort == "value":
            step = in_argument(inner, part, 1, lambda deeper, body: normalised(prover, deeper, body)[1])
            return step if step and step.sides[1] is not part else None
        return equations.get(part)

    second = outermost(convert, ["trace", "det"])(scope, first.sides[1])
    scope = scope.knowing(*equations.values())
    for factor in parts_of([equation.sides[1] for equation in equations.values()], "det"):
        if not scope.holds(Ne(factor, 0)) and (sign := by_denial(scope, factor > 0) or by_denial(scope, Ne(factor, 0))):
            scope = scope.knowing(sign)
    return scope, chained(first, second) if second else first


def by_denial(scope: Scope, goal: Term) -> Theorem | None:
    """The sign of a factor, if any other would break what is known of a product."""
    with suppress(Refused):
        return forced(goal, kernel.discharge(scope.given(negation(goal)).logic(false), negation(goal)))
    return None


def _normal_forms(prover: Prover, scope: Scope, t: Term) -> dict[Term, Theorem]:
    """An equation for each trace and determinant of `t`, and each determinant of a fact, that has a simpler form."""
    determinants, every_trace = parts_of([t], "det"), parts_of([t], "trace")
    if determinants:
        determinants = parts_of([t, *scope.facts.known, *map(det, definite_matrices(scope))], "det")
    others = [d for d in determinants if d.args[0].op == "matrix" or (d.args[0].op == "mmul" and scope.holds(Ne(d, 0)))]
    # The inverse of I + A would stand for A in the words of det(I + A), and hide how that splits.
    pivots = [x for x in parts_of([t], "inverse") if x.args[0].op != "madd"]
    terms = [*determinants, *pivots, *(d.args[0].inv for d in others)]

    def of_determinants(relations: Relations) -> dict[Term, Theorem]:
        relations.complete()
        split = Determinants(scope, relations, parts_of(terms, "inverse"))
        return {each: split.normal(each) for each in determinants}

    def of_traces(relations: Relations) -> dict[Term, Theorem]:
        relations.complete()
        traces = Traces(relations)
        for each in every_trace:
            traces.explore(each)
        return {each: traces.normal(each) for each in every_trace}

    found = with_relations(prover, scope, terms, of_determinants) if determinants else {}
    found |= with_relations(prover, scope, [t, *terms], of_traces) if every_trace else {}
    return {part: equation for part, equation in found.items() if equation.sides[1] is not part}


def _sums_outside(scope: Scope, t: Term) -> Theorem | None:
    """The trace of a product with a sum of matrices, as a sum of traces."""
    if t.op != "trace" or "msum" not in heads(t):
        return None
    expanded = with_algebra(scope.facts, lambda forms: forms.canonical(t))
    if expanded is not t:
        step = scope.algebra(t, expanded)
    else:
        word, n = letters(t.args[0]), t.args[0].shape[0]
        place = next((i for i, letter in enumerate(word) if letter.op == "msum"), None)
        if place is None:
            return None
        domain, (index, _) = word[place].args[0], scope.enter(word[place].args[0])
        each = function(index, product((*word[:place], word[place].args[1][index], *word[place + 1 :]), n))
        inside = kernel.congruent(t, 0, scope.algebra(t.args[0], make("msum", domain, each)))
        step = chained(inside, cite(scope, rules.trace_of_sum, J=domain, f=each, n=n))
    further = outermost(_sums_outside, ["msum"])(scope, step.sides[1])
    return chained(step, further) if further else step
