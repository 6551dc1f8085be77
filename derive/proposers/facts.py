"""What follows from some theorems by a short search. This settles side conditions; "no" only ever means "not shown"."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.definitions import plain
from derive.kernel.notation import Converges, Eq, ForAll, In, Not, Subset, empty, false
from derive.kernel.operations import STRICT
from derive.kernel.terms import Refused, Term, memoised, substitute
from derive.kernel.theorem import Theorem
from derive.order import order
from derive.proposers import signs
from derive.proposers.consequences import Finding, consequences, extensionality
from derive.proposers.formulas import SETS, expansion, links, negation
from derive.proposers.linear import Bound, bounds_of
from derive.proposers.proofs import Deferred, arbitrary, assumed, carried, cut, denied, forced, generalised, instance
from derive.proposers.universals import Schema, schemas

_FORWARD_STEPS, _MOST_GUESSES, _LONGEST_CHAIN, _MOST_SUBGOALS = 4, 4, 8, 2000  # so that every search ends soon


member_of = memoised(Term.__getitem__)


@dataclass
class _SearchState:
    """What the facts of one proof share while they look for an answer."""

    subgoals: int = 0  # how many have been tried for the present goal
    entered: set[Term] = field(default_factory=set)  # the sums and cases whose parts are being looked at


class Facts:
    """Formulas that are taken as true, each with its proof. `knowing`, `assume` and `enter` return a new object."""

    def __init__(self) -> None:
        self.known: dict[Term, Deferred] = {}  # in order of arrival
        self.shown: dict[Term, Deferred] = {}
        self.settled_signs: dict[Term, signs.Signed] = {}  # single signs, which more facts cannot narrow
        self.clauses: list[Term] = []
        self.universals: list[Term] = []
        self.schemas: dict[str, tuple[tuple[Term, Schema], ...]] = {}
        self.comparisons: dict[Term, tuple[Term, ...]] = {}  # those in which an atom stands
        self.members: dict[Term, tuple[Term, ...]] = {}
        self.values: dict[Term, Term] = {}  # variables that an equation has replaced
        self._equations: dict[Term, Deferred] = {}  # the proof of each of those
        self.absurd: Deferred | None = None
        self.search, self.depth = _SearchState(), 0
        self.guesses = 0  # how many of the formulas were assumed only to try a goal
        self._forget()

    def _forget(self) -> None:
        self.unshown: set[Term] = set()
        self.signs = self.settled_signs.copy()
        self.about: dict[Term, dict[Bound, Deferred]] = {}
        self._chain = 0  # universal facts whose guards are being shown
        self._extensions: dict[object, Facts] = {}

    # More facts

    def given(self, findings: Iterable[Finding], deeper: int = 0, guesses: int = 0) -> Facts:
        new = object.__new__(Facts)
        self._copy_to(new)
        new.depth, new.guesses = self.depth + deeper, self.guesses + guesses
        for formula, proof in findings:
            new._add(formula, proof, _FORWARD_STEPS)
        return new

    def _copy_to(self, new: Facts) -> None:
        vars(new).update(vars(self))
        for name in ("known", "shown", "settled_signs", "clauses", "universals", "schemas", "comparisons", "members"):
            setattr(new, name, getattr(self, name).copy())
        new._forget()

    def knowing(self, *theorems: Theorem) -> Facts:
        return self.given((theorem.conclusion, Deferred(None, theorem)) for theorem in theorems)

    def assume(self, *formulas: Term) -> Facts:
        return self._assuming(formulas, 0, 0)

    def enter(self, domain: Term) -> tuple[Term, Facts]:
        """An arbitrary element of `domain`, which no term from outside can mention, and the facts about it."""
        element = arbitrary(self.depth)
        return element, self._assuming((In(element, domain),), 1, 0)

    def _assuming(self, formulas: tuple[Term, ...], deeper: int, guesses: int) -> Facts:
        key = formulas, deeper, guesses
        if key not in self._extensions:
            self._extensions[key] = self.given([(f, assumed(f)) for f in formulas], deeper, guesses)
        return self._extensions[key]

    def _add(self, formula: Term, proof: Deferred, steps: int) -> None:
        if self.values:
            formula, proof = self._resolving(formula, proof)
        if formula in self.known:
            return
        self.known[formula] = proof
        opposite = self.known.get(negation(formula))
        if self.absurd is None and (opposite or formula is false):
            self.absurd = Deferred(lambda: forced(false, proof(), (opposite or proof)()))
        for consequence, follow in consequences(formula):
            if consequence not in self.known:
                self._add(consequence, proof.then(follow), steps)
        if formula.op == "member":
            element, domain = formula.args
            self.members[domain] = (*self.members.get(domain, ()), element)
            for universal in [u for u in self.universals if steps and u.args[0] is domain]:
                self._specialise(universal, element, steps - 1)
        elif formula.op == "or" and len(formula.args) > 1:
            self.clauses.append(formula)
        elif formula.op == "forall":
            self.universals.append(formula)
            for schema in schemas(formula):
                self.schemas[schema.trigger.op] = (*self.schemas.get(schema.trigger.op, ()), (formula, schema))
            for element in self.members.get(formula.args[0], ()) if steps else ():
                self._specialise(formula, element, steps - 1)
        elif formula.op == "eq" and formula.args[0].sort == "value":
            self._replace_variable(*self._resolving(formula, proof))
        for bound in bounds_of(formula)[:1]:
            for atom, _ in bound.coefficients:
                self.comparisons[atom] = (*self.comparisons.get(atom, ()), formula)

    def _specialise(self, universal: Term, element: Term, steps: int) -> None:
        if not element.partial and (body := member_of(universal.args[1], element)) not in self.known:
            everywhere, member = self.known[universal], self.known[In(element, universal.args[0])]
            proof = Deferred(lambda: cut(kernel.specialise(everywhere(), element), [member()]))
            self._add(body, proof, steps)

    # Variables that equations replace

    def resolved(self, t: Term) -> Term:
        return substitute(t, self.values) if self.values else t

    def resolution(self, t: Term) -> Deferred:
        """The proof that `t` equals `resolved(t)`."""
        equations = [proof for x, proof in self._equations.items() if x in t.free]
        return Deferred(lambda: kernel.replace(t, [proof() for proof in equations]))

    def restated(self, theorem: Theorem) -> Theorem:
        """The theorem, without the variables that equations replace."""
        formula = theorem.conclusion
        return theorem if self.resolved(formula) is formula else kernel.transport(self.resolution(formula)(), theorem)

    def _resolving(self, formula: Term, proof: Deferred) -> Finding:
        if formula.free.isdisjoint(self.values):
            return formula, proof
        same = self.resolution(formula)
        return self.resolved(formula), Deferred(lambda: kernel.transport(same(), proof()))

    def _replace_variable(self, equation: Term, proof: Deferred) -> None:
        sides = equation.args, equation.args[::-1]
        options = [(x, t) for x, t in sides if x.op == "var" and x not in t.free and not (t.partial or x.partial)]
        if not options:
            return
        x, value = max(options, key=lambda option: order(option[0]))
        earlier = [(Eq(y, t), self._equations[y]) for y, t in self.values.items()]
        self.values = {x: value}
        self._equations = {x: proof if x is equation.args[0] else Deferred(lambda: kernel.symmetric(proof()))}
        for formula, updated in [self._resolving(*finding) for finding in earlier]:
            self.values[formula.args[0]], self._equations[formula.args[0]] = formula.args[1], updated
        self.clauses = [clause for clause in self.clauses if x not in clause.free]
        self.universals = [universal for universal in self.universals if x not in universal.free]
        stale = [(formula, reason) for formula, reason in self.known.items() if x in formula.free]
        for formula, reason in stale:
            if formula.op == "not" and formula.args[0].op == "forall":  # it has its witness already
                self.known.setdefault(*self._resolving(formula, reason))
        for formula, reason in stale:
            self._add(formula, reason, 1)

    # Questions

    def holds(self, goal: Term) -> bool:
        return self.justify(goal) is not None

    def prove(self, goal: Term) -> Theorem:
        if (proof := self.justify(goal)) is None:
            raise Refused(lambda: f"cannot show that {goal}")
        return proof()

    def settled(self, theorem: Theorem) -> Theorem:
        """The theorem, without the hypotheses of convergence that the facts show."""
        proofs = [self.justify(h) for h in theorem.hypotheses if h.op == "converges"]
        return cut(theorem, [proof() for proof in proofs if proof and not proof.busy]) if proofs else theorem

    def bounds(self, atom: Term) -> list[Bound]:
        """The known linear bounds in which an atom stands."""
        return [
            b for literal in self.comparisons.get(atom, ()) if self.sides_converge(literal) for b in bounds_of(literal)
        ]

    def sides_converge(self, literal: Term) -> bool:
        relation = literal.args[0] if literal.op == "not" else literal
        return all(not side.partial or self.holds(Converges(side)) for side in relation.args)

    def justify(self, goal: Term) -> Deferred | None:
        if proof := self.known.get(goal) or self.shown.get(goal):
            return proof
        if absurd := self.absurd:
            return Deferred(lambda: forced(goal, absurd()))
        search = self.search
        if goal in self.unshown or search.subgoals > _MOST_SUBGOALS:
            return None
        self.unshown.add(goal)  # also stops a circular search
        outermost = not search.subgoals
        search.subgoals += 1
        try:
            proof = self._derived(goal) if goal.free.isdisjoint(self.values) else self._as_resolved(goal)
        finally:
            if outermost:
                search.subgoals = 0
        if proof:
            self.shown[goal] = proof
        return proof

    def _as_resolved(self, goal: Term) -> Deferred | None:
        proof, same = self.justify(self.resolved(goal)), self.resolution(goal)
        return proof and Deferred(lambda: kernel.transport(kernel.symmetric(same()), proof()))

    def _from(self, goal: Term, parts: Iterable[Term], *more: Deferred) -> Deferred | None:
        """The proof of a goal that the parts force, with its meaning and anything more, if they all hold."""
        proofs = list(more)
        for part in parts:
            if (proof := self.justify(part)) is None:
                return None
            proofs.append(proof)
        return Deferred(lambda: forced(goal, *[proof() for proof in proofs], *links(goal)))

    def _derived(self, goal: Term) -> Deferred | None:
        args = goal.args
        if goal.op == "and":
            return self._from(goal, args)
        for formula, proof in self.instances(goal) if goal.op in self.schemas else ():
            if formula is goal:
                return proof
        if goal.op == "implies":
            then = self._supposing(args[0], args[1])
            return then and Deferred(lambda: kernel.discharge(then(), args[0]))
        if (simpler := expansion(goal)) is not None:
            return self._from(goal, [simpler])
        match goal.op:
            case "or":
                return next(filter(None, (self._from(goal, [option]) for option in args)), None)
            case "forall":
                element = arbitrary(self.depth)
                each = self._supposing(In(element, args[0]), member_of(args[1], element), deeper=1)
                return each and Deferred(lambda: generalised(each(), element, args[0]))
            case "integer":
                return signs.whole(self, args[0])
            case "not" if args[0].op == "integer":
                return signs.fractional(args[0].args[0])
            case "converges":
                return self._convergence(goal)
            case "eq" if any(plain(side).op in SETS for side in args) and bounds_of(goal):
                return self._from(goal, [Subset(*args), Subset(*args[::-1])], extensionality(*args))
            case "not" if args[0].op == "member":
                absurd = self._supposing(args[0], false)
                return absurd and Deferred(lambda: denied(args[0], absurd()))
            case "not" if args[0].op == "eq" and args[0].args[1] is empty and bounds_of(goal):
                return self._inhabited(args[0].args[0])
        return signs.compared(self, goal)

    def _supposing(self, guess: Term, goal: Term, deeper: int = 0) -> Deferred | None:
        return self._assuming((guess,), deeper, 1).justify(goal) if self.guesses < _MOST_GUESSES else None

    def _inhabited(self, domain: Term) -> Deferred | None:
        written = plain(domain).args[:1] if plain(domain).op in ("range", "set", "subsets") else ()
        for x in (*self.members.get(domain, ()), *written):
            if member := self.justify(In(x, domain)):
                nowhere = ForAll(domain, lambda j: false)
                absurd = Deferred(lambda: cut(kernel.specialise(kernel.assume(nowhere), x), [member()]))  # noqa: B023
                meaning = Deferred(lambda: instance(rules.nonempty, J=domain))
                return Deferred(lambda: forced(Not(Eq(domain, empty)), denied(nowhere, absurd()), meaning()))  # noqa: B023
        return None

    def _convergence(self, goal: Term) -> Deferred | None:
        (t,) = goal.args
        if not t.partial or t.op in STRICT:
            parts = [Converges(part) for part in t.args if part.partial and t.partial]
            if proof := self._from(goal, parts, Deferred(lambda: kernel.convergence(t))):
                return proof
        equal = [(f.args[1], proof) for f, proof in self.known.items() if f.op == "eq" and f.args[0] is t]
        if t.op == "call" and t.data.itself is None:
            equal.append((kernel.write_out(t).sides[1], Deferred(lambda: kernel.write_out(t))))
        for other, equation in equal:
            if converges := self.justify(Converges(other)):
                return Deferred(lambda: carried(converges(), kernel.symmetric(equation())))  # noqa: B023
        return None

    def instances(self, t: Term) -> Iterator[Finding]:
        """What the universal facts say of `t`."""
        for universal, schema in self.schemas.get(t.op, ()) if self._chain < _LONGEST_CHAIN else ():
            if found := schema.at(t):
                conclusion, guards, general = found
                self._chain += 1
                try:
                    met = all(map(self.holds, guards))
                finally:
                    self._chain -= 1
                if met:
                    yield conclusion, Deferred(partial(self._meeting, general, (universal, *guards)))

    def _meeting(self, general: Deferred, hypotheses: tuple[Term, ...]) -> Theorem:
        theorem = general()
        return cut(theorem, [self.prove(h) for h in hypotheses if h in theorem.hypotheses])
