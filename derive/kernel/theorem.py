"""Theorems, and the only ways to make one."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache, reduce
from typing import TypeVar

from derive.kernel import calculus  # noqa: F401 (its rules register themselves)
from derive.kernel.algebra import Algebra, Laws
from derive.kernel.defined import check_defined, mentions
from derive.kernel.definitions import Definition, unfolded
from derive.kernel.facts import NOTHING, Facts, Reserved
from derive.kernel.matrices import remainder
from derive.kernel.notation import Converges, Eq, Implies, In, true
from derive.kernel.operations import BINDERS, STRICT
from derive.kernel.ratios import TooManyAtoms
from derive.kernel.rules import RULES, Rule
from derive.kernel.tableau import follows
from derive.kernel.terms import Refused, Term, fresh, function, make, rebuild, substitute, transform

T = TypeVar("T")


class Theorem:
    """For all values of the variables: if the hypotheses hold, so does the conclusion."""

    __slots__ = ("conclusion", "hypotheses", "rules")
    hypotheses: frozenset[Term]
    conclusion: Term
    rules: frozenset[str]  # all that it rests on

    def __init__(self, *args: object, **fields: object) -> None:
        raise Refused("only the kernel makes a theorem")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a theorem cannot be changed")

    def __repr__(self) -> str:
        return f"{', '.join(map(str, self.hypotheses))} ⊢ {self.conclusion}"

    @property
    def sides(self) -> tuple[Term, Term]:
        _require(self.conclusion.op == "eq", lambda: f"{self.conclusion} is not an equation")
        return self.conclusion.args[0], self.conclusion.args[1]


class Unequal(Refused):
    """Algebra does not make two terms equal."""

    def __init__(self, leftover: Callable[[], Term]) -> None:
        self.leftover = leftover

    def __str__(self) -> str:
        from derive.printing import readable  # only words the refusal

        return f"algebra leaves over: {readable(self.leftover())}"


def _require(condition: bool, complaint: Callable[[], str]) -> None:
    if not condition:
        raise Refused(complaint)


def _issue(
    conclusion: Term, premises: Iterable[Theorem], *rules: str, hypotheses: Iterable[Term] | None = None
) -> Theorem:
    premises = tuple(premises)
    _require(all(type(premise) is Theorem for premise in premises), lambda: "a premise is not a theorem")
    _require(
        conclusion.sort == "truth" and not conclusion.arity + conclusion.loose, lambda: f"{conclusion} is no formula"
    )
    _require(
        not any(isinstance(x.data.mark, Reserved) for x in conclusion.free),
        lambda: "a variable is reserved by the kernel",
    )
    new = object.__new__(Theorem)
    inherited = (
        frozenset[Term]().union(*[p.hypotheses for p in premises]) if hypotheses is None else frozenset(hypotheses)
    )
    object.__setattr__(new, "hypotheses", inherited)
    object.__setattr__(new, "conclusion", conclusion)
    object.__setattr__(new, "rules", frozenset(rules).union(*[p.rules for p in premises]))
    return new


# Hypotheses and variables


def assume(formula: Term) -> Theorem:
    return _issue(formula, (), hypotheses=[formula])


def axiom(rule: Rule) -> Theorem:
    _require(RULES.get(rule.name) is rule, lambda: f"{rule.name} is not one of the rules")
    return _issue(rule.statement, (), rule.name, hypotheses=rule.hypotheses)


def instantiate(theorem: Theorem, values: Mapping[Term, Term]) -> Theorem:
    values = dict(values)
    _require(not any(value.loose for value in values.values()), lambda: "a value holds an index outside its binder")
    _require(not any(value.partial for value in values.values()), lambda: "a value may diverge")
    hypotheses = [substitute(h, values) for h in theorem.hypotheses]
    return _issue(substitute(theorem.conclusion, values), [theorem], hypotheses=hypotheses)


def cut(theorem: Theorem, proofs: Sequence[Theorem]) -> Theorem:
    """Replace hypotheses by their proofs."""
    proofs = tuple(proofs)
    left = theorem.hypotheses.difference(proof.conclusion for proof in proofs)
    return _issue(theorem.conclusion, [theorem, *proofs], hypotheses=left.union(*[p.hypotheses for p in proofs]))


def discharge(theorem: Theorem, hypothesis: Term) -> Theorem:
    return _issue(Implies(hypothesis, theorem.conclusion), [theorem], hypotheses=theorem.hypotheses - {hypothesis})


def generalise(theorem: Theorem, variable: Term, domain: Term) -> Theorem:
    """From a theorem about an arbitrary element of `domain`, one about all of them."""
    others = theorem.hypotheses - {In(variable, domain)}
    _require(not any(variable in t.free for t in (*others, domain)), lambda: f"{variable} is not arbitrary")
    return _issue(make("forall", domain, function(variable, theorem.conclusion)), [theorem], hypotheses=others)


def specialise(theorem: Theorem, value: Term) -> Theorem:
    """A universal theorem at one value, whose membership of the domain becomes a hypothesis."""
    _require(theorem.conclusion.op == "forall", lambda: f"{theorem.conclusion} is not universal")
    domain, body = theorem.conclusion.args
    return _issue(body[value], [theorem], hypotheses=theorem.hypotheses | {In(value, domain)})


# Equality. Two sides are also equal if both diverge, so `certify` asks for convergence.


def reflexive(t: Term) -> Theorem:
    return _issue(Eq(t, t), ())


def symmetric(equation: Theorem) -> Theorem:
    return _issue(Eq(*equation.sides[::-1]), [equation])


def transitive(first: Theorem, second: Theorem) -> Theorem:
    _require(first.sides[1] is second.sides[0], lambda: f"{first.sides[1]} is not {second.sides[0]}")
    return _issue(Eq(first.sides[0], second.sides[1]), [first, second])


def transport(equivalence: Theorem, theorem: Theorem) -> Theorem:
    _require(equivalence.sides[0] is theorem.conclusion, lambda: f"{equivalence.sides[0]} is not {theorem.conclusion}")
    return _issue(equivalence.sides[1], [equivalence, theorem])


def congruent(t: Term, place: int, equation: Theorem) -> Theorem:
    """Replace one argument of `t` by an equal one."""
    _require(t.args[place] is equation.sides[0], lambda: f"{t.args[place]} is not {equation.sides[0]}")
    args = list(t.args)
    args[place] = equation.sides[1]
    return _issue(Eq(t, rebuild(t, args)), [equation])


def congruent_body(t: Term, universal: Theorem) -> Theorem:
    """Replace the function under a binder by one that equals it throughout the domain."""
    formula = universal.conclusion
    fits = t.op in BINDERS and formula.op == "forall" and formula.args[0] is t.args[0]
    body = formula.args[1].args[0] if fits else true
    _require(body.op == "eq" and body.args[0] is t.args[1].args[0], lambda: f"{formula} does not rewrite {t}")
    rule = make("lambda", body.args[1])
    return _issue(Eq(t, rebuild(t, [t.args[0], rule, *t.args[2:]])), [universal])


def unfold(t: Term, definitions: frozenset[Definition]) -> Theorem:
    """Write out these definitions wherever they stand; a recursive one, by one step."""

    def written(part: Term) -> Term:
        if part.op != "call" or part.data not in definitions:
            return part
        return unfolded(part) if part.data.itself is not None else transform(unfolded(part), written)

    return _issue(Eq(t, transform(t, written)), ())


# The two decision procedures


@lru_cache(maxsize=1 << 12)
def facts_of(premises: tuple[Theorem, ...]) -> Facts:
    return facts_of(premises[:-1]).assume(premises[-1].conclusion) if premises else NOTHING


def logic(goal: Term, premises: tuple[Theorem, ...]) -> Theorem:
    """A formula that follows by first-order logic, the meaning of sets, signs and linear arithmetic."""
    premises = tuple(premises)
    _require(follows(facts_of(premises), goal), lambda: f"cannot show that {goal}")
    return _issue(goal, premises, "logic")


def with_algebra(facts: Facts, equations: Sequence[Term], work: Callable[[Algebra], T], room: int = 48) -> T:
    """Run `work` on normal forms in which the equations of numbers have replaced atoms."""
    try:
        forms = Algebra(facts, Laws(room))
        for equation in equations:
            if equation.args[0].sort == "value" and not any(side.partial for side in equation.args):
                forms.solve(*map(facts.resolved, equation.args))
        return work(forms)
    except TooManyAtoms:
        if room > 2000:
            raise
        return with_algebra(facts, equations, work, 4 * room)


def algebra(left: Term, right: Term, premises: tuple[Theorem, ...], using: Sequence[Theorem] = ()) -> Theorem:
    """An equation of numbers or matrices whose sides have one normal form, given the equations `using`."""
    premises, using = tuple(premises), tuple(using)
    facts, goal, equations = facts_of(premises), Eq(left, right), [Eq(*equation.sides) for equation in using]
    integrals: dict[Term, Term] = {}
    a, b = (_with_unknowns(side, integrals) for side in (left, right))
    for integral, unknown in integrals.items():
        if (unknown in a.free) != (unknown in b.free):
            _require(facts.holds(Converges(integral)), lambda: "an integral on one side only may diverge")
    difference = facts.resolved(a - b)

    def check(forms: Algebra) -> None:
        if not difference.shape:
            if rest := forms.tidy(forms.laws.whole(forms.form(difference).top)):
                raise Unequal(lambda: transform(forms.laws.term(rest), lambda t: named.get(t, t)))
        elif words := remainder(forms, difference, [facts.resolved(e) for e in equations if e.args[0].shape]):
            unit = make("identity", difference.shape[0])
            parts = [forms.laws.term(c) * (reduce(Term.__matmul__, w) if w else unit) for w, c in words.items()]
            raise Unequal(lambda: reduce(Term.__add__, parts))

    named = {unknown: integral for integral, unknown in integrals.items()}
    with_algebra(facts, equations, check)
    return _issue(goal, [*premises, *using], "algebra")


def _with_unknowns(t: Term, integrals: dict[Term, Term]) -> Term:
    """`t`, with a new variable for each part that might diverge."""
    if not t.partial:
        return t
    if t.op in STRICT:
        return rebuild(t, [_with_unknowns(a, integrals) for a in t.args])
    return integrals.setdefault(t, fresh("integral"))


def certify(hypotheses: Iterable[Term], statement: Term, theorems: tuple[Theorem, ...]) -> frozenset[str]:
    """Check that the last theorem is this very statement, and that it is defined. Returns the rules behind both."""
    theorems = tuple(theorems)
    whole = _issue(statement, theorems)
    _require(theorems[-1].conclusion is statement, lambda: f"the proof ends at {theorems[-1].conclusion}")
    extra = whole.hypotheses.difference(hypotheses)
    _require(not extra, lambda: f"the proof assumes {', '.join(map(str, extra))}")
    with_limits = [h for h in whole.hypotheses if mentions(h, "between")]  # these must not be in reverse order
    for formula in statement, *with_limits:
        check_defined(facts_of(theorems), formula)
    return whole.rules
