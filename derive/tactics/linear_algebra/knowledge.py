"""What a scope knows of its matrices, as relations: which are symmetric, what their inverses do, and any equations."""

from collections.abc import Callable, Iterable
from typing import TypeVar

from derive.functions import ones
from derive.kernel import rules
from derive.kernel.polynomials import Ratio
from derive.kernel.terms import Term, subterms, term
from derive.kernel.theorem import Theorem
from derive.language import Ne, PositiveDefinite, det
from derive.library.matrices import definite_inverse, ones_squared
from derive.proof.closing import cite
from derive.proof.scope import Scope
from derive.proposers.algebra import Algebra, with_algebra
from derive.proposers.proofs import Deferred, forced
from derive.tactics.linear_algebra.relations import Relations
from derive.tactics.prover import Prover

T = TypeVar("T")


def parts_of(terms: Iterable[Term], *ops: str) -> list[Term]:
    """The parts with one of these operations that depend on no index, the innermost first."""
    found: dict[Term, None] = {}
    seen: set[Term] = set()

    def visit(t: Term) -> None:
        if t not in seen:
            seen.add(t)
            for part in t.args:
                visit(part)
            if t.op in ops and not t.loose:
                found[t] = None

    for t in terms:
        visit(t)
    return list(found)


def definite_matrices(scope: Scope) -> list[Term]:
    return [fact.args[0] for fact in scope.facts.known if fact.op == "posdef"]


def matrix_equations(scope: Scope) -> list[Term]:
    return [fact for fact in scope.facts.known if fact.op == "eq" and fact.args[0].shape]


def _is_general(scope: Scope, letter: Term, equations: list[Term]) -> bool:
    """Whether a letter is square, and its inverse may help though nobody has written it."""
    is_in_equation = any(letter.free <= equation.free for equation in equations)
    return letter.shape[0] is letter.shape[1] and (is_in_equation or PositiveDefinite(letter) not in scope.facts.known)


def with_relations(prover: Prover, scope: Scope, terms: Iterable[Term], work: Callable[[Relations], T]) -> T:
    """Run `work` on the relations among the matrices in these terms, and those that the scope speaks of."""
    equations = matrix_equations(scope)
    terms = [
        *terms,
        *equations,
        *(x.inv for x in parts_of([*terms, *equations], "matrix") if _is_general(scope, x, equations)),
    ]
    letters = {part for t in terms for part in subterms(t) if part.op == "matrix"}
    given: list[Theorem] = []
    for matrix in definite_matrices(scope):
        if matrix in letters:
            definite = cite(scope, rules.definite, A=matrix, n=matrix.shape[0])
            given.append(forced(definite.conclusion.args[0], definite))
    given += map(scope.logic, equations)
    for column in parts_of(terms, "entries"):
        if column is ones(column.shape[0], term(1)):
            given.append(cite(scope, ones_squared, n=column.shape[0]))
    for inverse in parts_of(terms, "inverse"):
        if scope.holds(Ne(det(inverse.args[0]), 0)):
            source = definite_inverse if PositiveDefinite(inverse.args[0]) in scope.facts.known else rules.inverse
            both = cite(scope, source, A=inverse.args[0], n=inverse.shape[0])
            given += [forced(side, both) for side in both.conclusion.args]

    def run(forms: Algebra) -> T:
        def is_nonzero(ratio: Ratio) -> bool:
            form = forms.plain(ratio)
            if not forms.is_nonzero(form.term):
                if (found := prover.glance(scope, Ne(form.term, 0))) is None:
                    return False
                forms.know_nonzero(form.term, Deferred(None, found))
            forms.inverted.append(form)
            return True

        relations = Relations(forms, is_nonzero, prover.keep_time)
        for equation in given:
            relations.assume(equation)
        return work(relations)

    return with_algebra(scope.facts, run)
