"""Proofs that a mutant is true. Each method is only an attempt, which the kernel checks."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from derive.kernel import rules
from derive.kernel.definitions import unfolded
from derive.kernel.operations import BINDERS, OPERATIONS
from derive.kernel.terms import Term, fresh, function, make, substitute
from derive.language import Eq, Identity, Natural, Ne, det, empty
from derive.lemma import Lemma, Script
from derive.library.matrices import definite_identity
from derive.proof import Proof
from derive.tactics.auto import auto
from proofs_check.claim import Method
from proofs_check.mutations import Mutation

Attempt: TypeAlias = tuple[Lemma, str]  # a lemma, and why the mutant is true if that is proved


def _attempts(statement: Term, hypotheses: Sequence[Term], why: str, *scripts: Script) -> Iterator[Attempt]:
    return ((Lemma("mutant", "", hypotheses, statement, script), why) for script in scripts)


def for_dropped(mutant: Lemma, dropped: Term) -> Iterator[Attempt]:
    others = mutant.hypotheses
    yield from _attempts(dropped, others, "the other hypotheses imply this one", lambda p: None, auto)
    domain = dict.fromkeys(condition for hypothesis in others for condition in presupposed(hypothesis))
    why = "wherever the other hypotheses are defined, they imply this one"
    yield from _attempts(dropped, [*others, *domain], why, lambda p: None, lambda p: _full_rank(p, dropped))
    yield from _attempts(mutant.statement, others, "it is proved without this hypothesis", auto)


def for_changed(mutant: Lemma, original: Lemma, mutation: Mutation, method: Method | None) -> Iterator[Attempt]:
    def knowing_the_original(then: Script) -> Script:
        def script(p: Proof) -> None:
            p.adopt(original.proof(), {})
            then(p)

        return script

    same = Eq(mutation.new, mutation.old)
    scripts = [knowing_the_original(lambda p: None), knowing_the_original(auto)]
    own = [lambda p: method(p, same)] if method else []
    why = "the two matrices commute" if mutation.kind == "swapped matrices" else "the changed part equals the original"
    yield from _attempts(same, [*mutant.hypotheses, *mutation.context], why, *own, *scripts)
    yield from _attempts(mutant.statement, mutant.hypotheses, "it follows from the original", *scripts)


def _full_rank(p: Proof, goal: Term) -> None:
    """Z′Z is positive definite if it is regular."""
    if goal.op == "forall":
        with p.fix("j", goal.args[0]) as j:
            _full_rank(p, goal.args[1][j])
    elif goal.op == "posdef" and (gram := goal.args[0]).op == "mmul":
        Z = gram.args[1]
        rows, columns = Z.shape
        p.use(definite_identity, n=rows)
        congruent = p.use(rules.definite_congruent, A=Identity(rows), Z=Z, n=rows, p=columns)
        p.have(goal, p.have(Eq(gram, congruent.conclusion.args[0])))


def presupposed(t: Term) -> Iterator[Term]:
    """Some conditions that hold wherever `t` is defined: its sizes are counts, and what it inverts is regular."""
    if t.op == "call" and t.data.itself is None:
        yield from dict.fromkeys(presupposed(unfolded(t)))
    if t.op not in OPERATIONS or t.op == "or":
        return
    for part, argument in zip(t.args, OPERATIONS[t.op].arguments, strict=False):
        if argument.constraint in ("natural", "invertible"):
            yield Natural(part) if argument.constraint == "natural" else Ne(det(part), 0)
    for part in t.args[:1] if t.op in ("cases", "implies") else t.args:
        yield from () if part.arity else presupposed(part)
    if t.op in BINDERS and t.args[0].sort == "value":
        index = fresh("j")
        for condition in dict.fromkeys(presupposed(t.args[1][index])):
            yield make("forall", t.args[0], function(index, condition))
            yield from (substitute(condition, {index: member}) for member in _evident_members(t.args[0]))


def _evident_members(domain: Term) -> list[Term]:
    if domain.op == "union":
        return [member for part in domain.args for member in _evident_members(part)]
    return [empty] if domain.op == "subsets" else list(domain.args) if domain.op == "set" else []
