"""Proofs that are built only when they are needed, and small derived steps."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import count

from derive.kernel import theorem as kernel
from derive.kernel.notation import And, Eq, In, Not, Or
from derive.kernel.rules import Rule
from derive.kernel.terms import Like, Refused, Term, Variable, make, memoised, term
from derive.kernel.theorem import Theorem
from derive.matching import match
from derive.order import Reserved, order


class Deferred:
    """A theorem that is proved when it is first called for."""

    __slots__ = ("_prove", "_theorem")

    def __init__(self, prove: Callable[[], Theorem] | None, theorem: Theorem | None = None) -> None:
        self._prove, self._theorem = prove, theorem

    @property
    def busy(self) -> bool:
        """Whether its proof is under way, and so may not use it."""
        return self._prove is None and self._theorem is None

    def then(self, step: Callable[[Theorem], Theorem]) -> Deferred:
        return Deferred(lambda: step(self()))

    def __call__(self) -> Theorem:
        if self._theorem is None:
            prove, self._prove = self._prove, None
            if prove is None:
                raise Refused("a proof would rest on itself")
            try:
                self._theorem = prove()
            except BaseException:
                self._prove = prove
                raise
        return self._theorem


def assumed(formula: Term) -> Deferred:
    return Deferred(lambda: kernel.assume(formula))


def chained(first: Theorem, *others: Theorem) -> Theorem:
    """a = c, from a = b and b = c, and so on."""
    for other in others:
        if other.step != "reflexive" or other.sides[0] is not first.sides[1]:
            trivial = first.step == "reflexive" and first.sides[1] is other.sides[0]
            first = other if trivial else kernel.transitive(first, other)
    return first


def cut(theorem: Theorem, proofs: list[Theorem]) -> Theorem:
    needed = [proof for proof in proofs if proof.step != "assume"]
    return kernel.cut(theorem, needed) if needed else theorem


def forced(goal: Term, *premises: Theorem) -> Theorem:
    return next((p for p in premises if p.conclusion is goal), None) or kernel.propagate(goal, premises)


def denied(formula: Term, absurdity: Theorem, *premises: Theorem) -> Theorem:
    """¬`formula`, from a theorem that assumes it and conflicts with the premises, or is `false`."""
    return kernel.propagate(Not(formula), [kernel.discharge(absurdity, formula), *premises])


def equivalent(one: Term, other: Term, *links: Theorem) -> Theorem:
    """The proof that two formulas are equal, if each forces the other."""
    ways = [
        kernel.discharge(kernel.propagate(b, [kernel.assume(a), *links]), a) for a, b in ((one, other), (other, one))
    ]
    return kernel.propagate(Eq(one, other), ways)


def turned(a: Term, b: Term) -> Theorem:
    """a = b implies b = a."""
    return kernel.discharge(kernel.symmetric(kernel.assume(Eq(a, b))), Eq(a, b))


def carried(theorem: Theorem, equation: Theorem, place: int = 0) -> Theorem:
    """A relation, or its denial, with one of its arguments replaced by an equal one."""
    formula = theorem.conclusion
    relation = formula.args[0] if formula.op == "not" else formula
    step = kernel.congruent(relation, place, equation)
    return kernel.transport(kernel.congruent(formula, 0, step) if formula.op == "not" else step, theorem)


# Rules

axiom = cache(kernel.axiom)


@cache
def variables_of(rule: Rule) -> frozenset[Term]:
    return rule.statement.free.union(*(h.free for h in rule.hypotheses))


def instance(rule: Rule, *premises: Theorem, **values: Like) -> Theorem:
    """The rule at the values that are named, and at those which make its first hypotheses the premises."""
    variables = variables_of(rule)
    chosen: dict[Term, Term] | None = {x: term(values[x.data.name]) for x in variables if x.data.name in values}
    for pattern, premise in zip(rule.hypotheses, premises, strict=False):
        if chosen is not None and not pattern.free.issubset(chosen):
            chosen = match(pattern, premise.conclusion, variables, chosen)
    if chosen is None:
        raise Refused(f"{rule.name} does not fit its premises")
    return _instantiated(rule, tuple(chosen.items()))


@memoised
def _instantiated(rule: Rule, values: tuple[tuple[Term, Term], ...]) -> Theorem:
    return kernel.instantiate(axiom(rule), values)


# Variables that a search makes up


@cache
def arbitrary(depth: int) -> Term:
    return make("var", data=Variable(f"j{depth}", mark=Reserved(depth)))


_WITNESS, _WITNESS_RANKS = "witness", count(10**6)


def witnessed(universal: Term) -> Term:
    """A formula that may be assumed: either the universal holds, or a new variable is a counterexample."""
    witness = make("var", data=Variable(_WITNESS, mark=Reserved(next(_WITNESS_RANKS))))
    return Or(universal, And(In(witness, universal.args[0]), Not(universal.args[1][witness])))


def _witness_of(formula: Term) -> Term | None:
    if formula.op == "or" and len(formula.args) == 2 and formula.args[0].op == "forall":
        made = [x for x in formula.free - formula.args[0].free if isinstance(x.data.mark, Reserved)]
        return next((x for x in made if x.data.name == _WITNESS), None)
    return None


def without_witnesses(theorem: Theorem, after: Term | None = None) -> Theorem:
    """The theorem, free of what `witnessed` let it assume; or only of what rests on the variable `after`."""
    found = sorted(((w, h) for h in theorem.hypotheses if (w := _witness_of(h)) is not None), key=lambda p: order(p[0]))
    if after is not None:
        resting = {after}
        for witness, hypothesis in found:
            resting |= set() if resting.isdisjoint(hypothesis.free) else {witness}
        found = [pair for pair in found if pair[0] in resting]
    for witness, hypothesis in reversed(found):
        goal, (domain, body) = theorem.conclusion, hypothesis.args[0].args
        given = kernel.discharge(theorem, hypothesis)
        anywhere = kernel.propagate(
            body[witness], [given, kernel.assume(Not(goal)), kernel.assume(In(witness, domain))]
        )
        everywhere = kernel.discharge(kernel.generalise(anywhere, witness, domain), Not(goal))
        theorem = kernel.propagate(goal, [given, everywhere])
    return theorem


def generalised(theorem: Theorem, element: Term, domain: Term) -> Theorem:
    return kernel.generalise(without_witnesses(theorem, element), element, domain)
