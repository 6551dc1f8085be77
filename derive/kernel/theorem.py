"""Theorems, and the steps that make them. Each step checks what it is given, and looks nothing up."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from types import MappingProxyType
from typing import Any

from derive.kernel.definitions import Definition, unfolded
from derive.kernel.linear import is_combination
from derive.kernel.notation import And, Converges, Eq, Implies, In, Integer, Or, false
from derive.kernel.operations import BINDERS, STRICT
from derive.kernel.polynomials import common_atoms
from derive.kernel.propositions import conflict
from derive.kernel.rules import RULES, Rule
from derive.kernel.signs import ZERO, read_sign, signs_given
from derive.kernel.terms import Refused, Term, function, make, rebuild, substitute, term, transform


class Theorem:
    """For all values of the variables: if the hypotheses hold, so does the conclusion."""

    __slots__ = ("__weakref__", "arguments", "conclusion", "hypotheses", "step")
    hypotheses: frozenset[Term]
    conclusion: Term
    step: str  # `STEPS[step](*arguments)` makes it again
    arguments: tuple[Any, ...]

    def __init__(self, *args: object, **fields: object) -> None:
        raise Refused("only the kernel makes a theorem")

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("a theorem cannot be changed")

    def __repr__(self) -> str:
        return f"{', '.join(sorted(map(str, self.hypotheses)))} ⊢ {self.conclusion}"

    @property
    def sides(self) -> tuple[Term, Term]:
        _require(self.conclusion.op == "eq", lambda: f"{self.conclusion} is not an equation")
        return self.conclusion.args[0], self.conclusion.args[1]


def _require(condition: bool, complaint: Callable[[], str]) -> None:
    if not condition:
        raise Refused(complaint)


def require_formula(t: Term) -> None:
    if type(t) is not Term or t.sort != "truth" or t.arity or t.loose:
        raise Refused(f"{t} is no formula")


def _hypotheses(*premises: Theorem) -> frozenset[Term]:
    """All that the premises assume."""
    found = frozenset[Term]()
    for premise in premises:
        if type(premise) is not Theorem:
            raise Refused("a premise is not a theorem")
        if not premise.hypotheses <= found:
            found = found | premise.hypotheses if found else premise.hypotheses
    return found


def _converging(terms: Iterable[Term]) -> frozenset[Term]:
    return frozenset(Converges(t) for t in terms if t.partial)


def _issue(hypotheses: frozenset[Term], conclusion: Term, step: str, *arguments: object) -> Theorem:
    require_formula(conclusion)
    new = object.__new__(Theorem)
    object.__setattr__(new, "hypotheses", hypotheses)
    object.__setattr__(new, "conclusion", conclusion)
    object.__setattr__(new, "step", step)
    object.__setattr__(new, "arguments", arguments)
    return new


# Hypotheses and variables


def assume(formula: Term) -> Theorem:
    return _issue(frozenset({formula}), formula, "assume", formula)


def axiom(rule: Rule) -> Theorem:
    _require(RULES.get(rule.name) is rule, lambda: f"{rule.name} is not one of the rules")
    return _issue(frozenset(rule.hypotheses), rule.statement, "axiom", rule)


def instantiate(theorem: Theorem, values: Mapping[Term, Term] | Iterable[tuple[Term, Term]]) -> Theorem:
    """Put values for variables. A variable has a value, so what is put for it must converge, unless it is partial."""
    chosen = dict(values)
    doubtful = [value for variable, value in chosen.items() if value.partial and not variable.partial]
    _require(not any(value.loose for value in chosen.values()), lambda: "a value holds an index outside its binder")
    _require(not any(value.arity for value in doubtful), lambda: "a member of the family may diverge")
    hypotheses = _converging(doubtful).union(substitute(h, chosen) for h in _hypotheses(theorem))
    return _issue(hypotheses, substitute(theorem.conclusion, chosen), "instantiate", theorem, tuple(chosen.items()))


def cut(theorem: Theorem, proofs: Iterable[Theorem]) -> Theorem:
    """Replace hypotheses by their proofs."""
    proofs = tuple(proofs)
    left = _hypotheses(theorem).difference([proof.conclusion for proof in proofs])
    return _issue(left | _hypotheses(*proofs), theorem.conclusion, "cut", theorem, proofs)


def discharge(theorem: Theorem, hypothesis: Term) -> Theorem:
    left = _hypotheses(theorem) - {hypothesis}
    return _issue(left, Implies(hypothesis, theorem.conclusion), "discharge", theorem, hypothesis)


def generalise(theorem: Theorem, variable: Term, domain: Term) -> Theorem:
    """From a theorem about an arbitrary element of `domain`, one about all of them."""
    others = _hypotheses(theorem) - {In(variable, domain)}
    _require(not any(variable in t.free for t in (*others, domain)), lambda: f"{variable} is not arbitrary")
    universal = make("forall", domain, function(variable, theorem.conclusion))
    return _issue(others, universal, "generalise", theorem, variable, domain)


def specialise(theorem: Theorem, value: Term) -> Theorem:
    """A universal theorem at one value, whose membership of the domain becomes a hypothesis."""
    _require(theorem.conclusion.op == "forall", lambda: f"{theorem.conclusion} is not universal")
    domain, body = theorem.conclusion.args
    require_formula(In(value, domain))
    return _issue(_hypotheses(theorem) | {In(value, domain)}, body[value], "specialise", theorem, value)


# Equality. Two sides are also equal if both diverge, so `certify` asks for convergence.


def reflexive(t: Term) -> Theorem:
    return _issue(frozenset(), Eq(t, t), "reflexive", t)


def symmetric(equation: Theorem) -> Theorem:
    return _issue(_hypotheses(equation), Eq(*equation.sides[::-1]), "symmetric", equation)


def transitive(first: Theorem, second: Theorem) -> Theorem:
    (a, b), (c, d) = first.sides, second.sides
    _require(b is c, lambda: f"{b} is not {c}")
    return _issue(_hypotheses(first, second), Eq(a, d), "transitive", first, second)


def transport(equivalence: Theorem, theorem: Theorem) -> Theorem:
    old, new = equivalence.sides
    _require(old is theorem.conclusion, lambda: f"{old} is not {theorem.conclusion}")
    return _issue(_hypotheses(equivalence, theorem), new, "transport", equivalence, theorem)


def congruent(t: Term, place: int, equation: Theorem) -> Theorem:
    """Replace one argument of `t` by an equal one."""
    args, (old, new) = list(t.args), equation.sides
    _require(args[place] is old, lambda: f"{t.args[place]} is not {old}")
    args[place] = new
    return _issue(_hypotheses(equation), Eq(t, rebuild(t, args)), "congruent", t, place, equation)


def congruent_body(t: Term, universal: Theorem) -> Theorem:
    """Replace the family under a binder by one that equals it throughout the domain."""
    formula = universal.conclusion
    fits = t.op in BINDERS and formula.op == "forall" and formula.args[0] is t.args[0]
    body = formula.args[1].args[0] if fits else false
    _require(body.op == "eq" and body.args[0] is t.args[1].args[0], lambda: f"{formula} does not rewrite {t}")
    rewritten = rebuild(t, [t.args[0], make("lambda", body.args[1]), *t.args[2:]])
    return _issue(_hypotheses(universal), Eq(t, rewritten), "congruent_body", t, universal)


def replace(t: Term, equations: Iterable[Theorem]) -> Theorem:
    """Replace variables by what they equal, wherever they stand."""
    equations = tuple(equations)
    rewritten = substitute(t, dict(equation.sides for equation in equations))
    return _issue(_hypotheses(*equations), Eq(t, rewritten), "replace", t, equations)


def write_out(call: Term) -> Theorem:
    """The definition at the top of a term."""
    _require(call.op == "call", lambda: f"{call} has no definition")
    return _issue(frozenset(), Eq(call, unfolded(call)), "write_out", call)


def unfold(t: Term, definitions: Iterable[Definition]) -> Theorem:
    """Write out these definitions wherever they stand; a recursive one, by one step."""
    definitions = tuple(definitions)

    def written(part: Term) -> Term:
        if part.op != "call" or part.data not in definitions:
            return part
        return unfolded(part) if part.data.itself is not None else transform(unfolded(part), written)

    return _issue(frozenset(), Eq(t, transform(t, written)), "unfold", t, definitions)


# Facts about operations with any number of arguments, which a rule cannot state


def listed(x: Term, elements: Term) -> Theorem:
    """x is in {a, b, …} just when it equals one of them."""
    _require(elements.op == "set", lambda: f"{elements} is not a list")
    return _issue(frozenset(), Eq(In(x, elements), Or(*(Eq(x, a) for a in elements.args))), "listed", x, elements)


def integer(t: Term) -> Theorem:
    """A whole number is an integer, and so is a sum or product of integers."""
    whole = t.op in ("add", "mul") or (t.op == "num" and t.data.denominator == 1)
    _require(whole, lambda: f"{t} is not whole, a sum or a product")
    return _issue(frozenset(map(Integer, t.args)), Integer(t), "integer", t)


def convergence(t: Term) -> Theorem:
    """Arithmetic and functions converge just when their arguments do, and what holds no partial term always does."""
    _require(t.op in STRICT or not t.partial, lambda: f"{t} may diverge")
    parts = [Converges(a) for a in t.args if a.partial and t.partial]
    return _issue(frozenset(), Eq(Converges(t), And(*parts)), "convergence", t)


# Steps that check a certificate


def propagate(goal: Term, premises: Iterable[Theorem]) -> Theorem:
    """A formula whose denial conflicts with the premises, by unit propagation."""
    premises = tuple(premises)
    follows = conflict([(goal, False), *((premise.conclusion, True) for premise in premises)])
    _require(follows, lambda: f"the premises do not force {goal}")
    return _issue(_hypotheses(*premises), goal, "propagate", goal, premises)


def linear(goal: Term, weighted: Iterable[tuple[Theorem, int | Fraction]]) -> Theorem:
    """A comparison, or `false`, that is a weighted sum of other comparisons."""
    pairs = tuple((premise, term(weight).data) for premise, weight in weighted)
    comparison, premises = term(0) < 0 if goal is false else goal, [premise for premise, _ in pairs]
    follows = is_combination(comparison, tuple((premise.conclusion, weight) for premise, weight in pairs))
    _require(follows, lambda: f"the weighted premises do not add up to {goal}")
    sides = [*comparison.args, *(side for p in premises if p.conclusion.op == "eq" for side in p.sides)]
    return _issue(_hypotheses(*premises) | _converging(sides), goal, "linear", goal, pairs)


def sign(goal: Term, premises: Iterable[Theorem]) -> Theorem:
    """A comparison of a term with 0, from such comparisons of it and of its parts."""
    premises, reading = tuple(premises), read_sign(goal)
    if reading is None or not signs_given(reading[0], [premise.conclusion for premise in premises]) <= reading[1]:
        raise Refused(lambda: f"the signs of its parts do not show that {goal}")
    return _issue(_hypotheses(*premises) | _converging(reading[:1]), goal, "sign", goal, premises)


def polynomial(left: Term, right: Term, rewrites: Iterable[Theorem] = (), nonzero: Iterable[Theorem] = ()) -> Theorem:
    """An equation of numbers or matrices whose sides multiply out alike, once `rewrites` are made in the left one.

    Each divisor that is to cancel needs a theorem "divisor ≠ 0" in `nonzero`.
    """
    rewrites, nonzero, goal = tuple(rewrites), tuple(nonzero), Eq(left, right)
    _require(left.sort in ("value", "matrix"), lambda: f"{left} is neither a number nor a matrix")
    readings = [read_sign(theorem.conclusion) for theorem in nonzero]
    divisors = frozenset(reading[0] for reading in readings if reading and reading[1].isdisjoint(ZERO))
    atoms = common_atoms(left, right, dict(equation.sides for equation in rewrites), divisors)
    hypotheses = _hypotheses(*rewrites, *nonzero) | _converging(atoms)
    return _issue(hypotheses, goal, "polynomial", left, right, rewrites, nonzero)


STEPS: Mapping[str, Callable[..., Theorem]] = MappingProxyType(
    {
        step.__name__: step
        for steps in (
            (assume, axiom, instantiate, cut, discharge, generalise, specialise),
            (reflexive, symmetric, transitive, transport, congruent, congruent_body, replace, write_out, unfold),
            (listed, integer, convergence, propagate, linear, sign, polynomial),
        )
        for step in steps
    }
)
