"""What follows at a glance from some formulas. This settles side conditions; `False` only ever means "not shown"."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache

from derive.kernel import signs
from derive.kernel.definitions import plain
from derive.kernel.formulas import SETS, expansion, negation
from derive.kernel.linear import Bound, bounds_of
from derive.kernel.notation import Converges, Eq, ForAll, In, Not, Range, Size, Subset, empty, false
from derive.kernel.operations import STRICT
from derive.kernel.terms import Mark, Term, Variable, fresh, make, substitute
from derive.order import order

_FORWARD_STEPS, _MOST_GUESSES, _LONGEST_CHAIN, _MOST_SUBGOALS = 4, 4, 8, 2000  # so that every search ends soon
_subgoals: list[Term] = []  # those tried for the present goal


class Reserved(Mark):
    """Marks an arbitrary element or a witness that the facts have made up, which no theorem may mention."""


@dataclass(frozen=True, eq=False)
class _Schema:
    """For all `variables` that meet the `guards`, `conclusion` holds. It is looked at when `trigger` comes up."""

    trigger: Term
    variables: frozenset[Term]
    guards: tuple[Term, ...]
    conclusion: Term


class Facts:
    """Formulas that are taken as true. `assume` and `enter` return a new object."""

    def __init__(self) -> None:
        self.known: dict[Term, None] = {}  # in order of arrival
        self.clauses: list[Term] = []
        self.universals: list[Term] = []
        self.schemas: dict[str, tuple[_Schema, ...]] = {}
        self.bounds: dict[Term, tuple[Bound, ...]] = {}
        self.members: dict[Term, tuple[Term, ...]] = {}
        self.values: dict[Term, Term] = {}  # variables that an equation has replaced
        self.shown: set[Term] = set()
        self.absurd, self.depth = False, 0
        self.guesses = 0  # how many of the formulas were assumed only to try a goal
        self._forget()

    def _forget(self) -> None:
        self.unshown: set[Term] = set()
        self._chain = 0  # universal facts whose guards are being shown
        self.signs: dict[Term, frozenset[int]] = {}
        self.about: dict[Term, tuple[Bound, ...]] = {}

    def _copy(self) -> Facts:
        new = object.__new__(Facts)
        vars(new).update((name, copy.copy(value)) for name, value in vars(self).items())
        new._forget()
        return new

    def assume(self, *formulas: Term) -> Facts:
        return _assuming(self, formulas, 0, 0)

    def enter(self, domain: Term) -> tuple[Term, Facts]:
        """An arbitrary element of `domain`, which no term from outside can mention, and the facts about it."""
        element = _local(self.depth)
        return element, _assuming(self, (In(element, domain),), 1, 0)

    def resolved(self, t: Term) -> Term:
        return substitute(t, self.values) if self.values else t

    def _add(self, formula: Term, steps: int) -> None:
        formula = self.resolved(formula)
        if formula in self.known:
            return
        self.known[formula] = None
        self.absurd |= negation(formula) in self.known or (formula.op == "or" and not formula.args)
        for part in _consequences(formula):
            self._add(part, steps)
        if formula.op == "member":
            element, domain = formula.args
            self.members[domain] = (*self.members.get(domain, ()), element)
            for universal in [u for u in self.universals if steps and u.args[0] is domain]:
                self._add(universal.args[1][element], steps - 1)
        elif formula.op == "or" and len(formula.args) > 1:
            self.clauses.append(formula)
        elif formula.op == "forall":
            self.universals.append(formula)
            for schema in _schemas(formula):
                self.schemas[schema.trigger.op] = (*self.schemas.get(schema.trigger.op, ()), schema)
            for element in self.members.get(formula.args[0], ()) if steps else ():
                self._add(formula.args[1][element], steps - 1)
        elif formula.op == "eq" and formula.args[0].sort == "value":
            self._replace_variable(*map(self.resolved, formula.args))
        for bound in bounds_of(formula):
            for atom, _ in bound.coefficients:
                self.bounds[atom] = (*self.bounds.get(atom, ()), bound)

    def _replace_variable(self, a: Term, b: Term) -> None:
        options = [(x, t) for x, t in ((a, b), (b, a)) if x.op == "var" and x not in t.free and not t.partial]
        if options:
            x, value = max(options, key=lambda option: order(option[0]))
            self.values = {y: substitute(t, {x: value}) for y, t in self.values.items()} | {x: value}
            self.clauses = [clause for clause in self.clauses if x not in clause.free]
            self.universals = [universal for universal in self.universals if x not in universal.free]
            stale = [formula for formula in self.known if x in formula.free]
            self.known |= {self.resolved(f): None for f in stale if f.op == "not" and f.args[0].op == "forall"}
            for formula in stale:
                self._add(formula, 1)

    def holds(self, goal: Term) -> bool:
        if goal in self.known or goal in self.shown or self.absurd:
            return True
        if goal in self.unshown or len(_subgoals) > _MOST_SUBGOALS:
            return False
        self.unshown.add(goal)  # also stops a circular search
        outermost, resolved = not _subgoals, self.resolved(goal)
        _subgoals.append(goal)
        try:
            if self._derives(goal) if resolved is goal else self.holds(resolved):
                self.shown.add(goal)
        finally:
            if outermost:
                _subgoals.clear()
        return goal in self.shown

    def _derives(self, goal: Term) -> bool:
        if goal.op == "and":
            return all(map(self.holds, goal.args))
        if goal in self.instances(goal):
            return True
        if goal.op == "implies":
            return self._would_hold(goal.args[0], goal.args[1])
        simpler = expansion(goal)
        if simpler is not None:
            return self.holds(simpler)
        match goal.op:
            case "or":
                return any(map(self.holds, goal.args))
            case "forall":
                element = _local(self.depth)
                return self._would_hold(In(element, goal.args[0]), goal.args[1][element], deeper=1)
            case "integer":
                return signs.is_integer(self, goal.args[0])
            case "converges":
                return self._converges(goal.args[0])
            case "eq" if any(plain(side).op in SETS for side in goal.args) and bounds_of(goal):
                return self.holds(Subset(*goal.args)) and self.holds(Subset(*goal.args[::-1]))
            case "not" if goal.args[0].op == "member":
                return self._would_hold(goal.args[0], false)
            case "not" if goal.args[0].op == "eq" and goal.args[0].args[1] is empty and bounds_of(goal):
                return self._inhabited(goal.args[0].args[0])
        return signs.compares(self, goal)

    def _would_hold(self, guess: Term, goal: Term, deeper: int = 0) -> bool:
        return self.guesses < _MOST_GUESSES and _assuming(self, (guess,), deeper, 1).holds(goal)

    def _inhabited(self, domain: Term) -> bool:
        candidates = plain(domain).args[:1] if plain(domain).op in ("range", "set", "subsets") else ()
        return domain in self.members or any(self.holds(In(x, domain)) for x in candidates)

    def _converges(self, t: Term) -> bool:
        if not t.partial or (t.op in STRICT and all(self.holds(Converges(part)) for part in t.args)):
            return True
        equal, equations = [t], [f.args for f in self.known if f.op == "eq" and f.args[0].partial]
        for side in equal:
            equal += {b for a, b in equations if a is side and b not in equal}
        return any(not side.partial or self.holds(Converges(side)) for side in equal[1:])

    def instances(self, t: Term) -> Iterator[Term]:
        """What the universal facts say of `t`."""
        for schema in self.schemas.get(t.op, ()) if self._chain < _LONGEST_CHAIN else ():
            if instance := _instance(schema, t):
                self._chain += 1
                try:
                    met = all(map(self.holds, instance[1:]))
                finally:
                    self._chain -= 1
                if met:
                    yield instance[0]


@lru_cache(maxsize=1 << 16)
def _instance(schema: _Schema, t: Term) -> tuple[Term, ...]:
    """The conclusion and the guards, if `t` is an instance of the trigger."""
    values: dict[Term, Term] = {}
    found = _matches(schema.trigger, t, schema.variables, values)
    return tuple(substitute(formula, values) for formula in (schema.conclusion, *schema.guards) if found)


@cache
def _local(depth: int) -> Term:
    return _reserved(f"j{depth}")


def _reserved(name: str) -> Term:
    return make("var", data=Variable(name, mark=Reserved()))


@lru_cache(maxsize=1 << 12)
def _assuming(facts: Facts, formulas: tuple[Term, ...], deeper: int, guesses: int) -> Facts:
    new = facts._copy()
    new.depth, new.guesses = facts.depth + deeper, facts.guesses + guesses
    for formula in formulas:
        new._add(formula, _FORWARD_STEPS)
    return new


def _consequences(formula: Term) -> tuple[Term, ...]:
    simpler, args = expansion(formula), formula.args
    if simpler is not None:
        return (simpler,)
    if formula.op == "and" or (formula.op == "or" and len(args) == 1):
        return args
    if formula.op == "eq":
        return (Eq(*args[::-1]),)
    if formula.op == "member" and args[1].op == "space":
        return (ForAll(args[1].args[0], lambda j: In(args[0][j], args[1].args[1][j])),)
    if formula.op == "member" and args[1].op == "orderings":
        return (ForAll(Range(1, Size(args[1].args[0])), lambda i: In(args[0][i], args[1].args[0])),)
    if formula.op == "not" and args[0].op == "eq":
        a, b = args[0].args
        return (Not(Eq(b, a)), In(_reserved("witness"), a)) if b is empty and not a.partial else (Not(Eq(b, a)),)
    if formula.op == "not" and args[0].op == "forall":
        witness = _reserved("witness")
        return In(witness, args[0].args[0]), negation(args[0].args[1][witness])
    return ()


@cache
def _schemas(formula: Term, variables: frozenset[Term] = frozenset(), guards: tuple[Term, ...] = ()) -> list[_Schema]:
    atoms = {atom for bound in bounds_of(formula) for atom, _ in bound.coefficients}
    triggers = [t for t in (formula, *atoms) if variables and variables <= t.free and t.op != "var"]
    found = [_Schema(trigger, variables, guards, formula) for trigger in triggers]
    if formula.op == "forall":
        x = fresh("x")
        return found + _schemas(formula.args[1][x], variables | {x}, (*guards, In(x, formula.args[0])))
    if formula.op == "implies":
        return found + _schemas(formula.args[1], variables, (*guards, formula.args[0]))
    simpler = None if formula.op == "eq" else expansion(formula)  # the halves of "if and only if" would chain for ever
    parts = formula.args if formula.op == "and" else () if simpler is None else (simpler,)
    return found + [schema for part in parts for schema in _schemas(part, variables, guards)]


def _matches(pattern: Term, t: Term, variables: frozenset[Term], values: dict[Term, Term]) -> bool:
    if pattern in variables:
        return t.sort == "value" and not (t.loose or t.arity or t.partial) and values.setdefault(pattern, t) is t
    if variables.isdisjoint(pattern.free):
        return pattern is t
    alike = pattern.op == t.op and pattern.data == t.data and len(pattern.args) == len(t.args)
    return alike and all(_matches(p, a, variables, values) for p, a in zip(pattern.args, t.args, strict=True))


NOTHING = Facts()
