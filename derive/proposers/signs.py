"""The signs that a term can have, from its structure, from the rules of signs and from linear facts."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import floor
from typing import TYPE_CHECKING, NamedTuple

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.definitions import plain, unfolded
from derive.kernel.linear import ONE, linear_form
from derive.kernel.notation import Converges, Eq, Integer, Not, false
from derive.kernel.rules import Rule
from derive.kernel.signs import (
    ANY,
    NEGATIVE,
    NONNEGATIVE,
    NONZERO,
    POSITIVE,
    STATEMENTS,
    ZERO,
    Signs,
    by_arithmetic,
    read_sign,
)
from derive.kernel.terms import Term, memoised, substitute, term
from derive.kernel.theorem import Theorem
from derive.matching import match
from derive.order import order
from derive.proposers.formulas import negation
from derive.proposers.linear import (
    Bound,
    Contradiction,
    SplitRefutation,
    bounds_for_sign,
    bounds_of,
    farkas_weights,
    refutation,
    refuted,
)
from derive.proposers.proofs import (
    Deferred,
    axiom,
    carried,
    chained,
    cut,
    denied,
    generalised,
    instance,
    variables_of,
)

if TYPE_CHECKING:
    from derive.proposers.facts import Facts

_MOST_NESTING, _MOST_ATOMS = 5, 24


class Signed(NamedTuple):
    """A set that holds the sign of a term, and why: comparisons of it with 0, and the signs of its arguments."""

    signs: Signs
    evidence: tuple[Deferred, ...] = ()
    parts: tuple[Signed, ...] = ()

    def premises(self) -> list[Theorem]:
        seen, pending, found = set(), [self], list[Deferred]()
        for signed in pending:
            if id(signed) not in seen:
                seen.add(id(signed))
                found += signed.evidence
                pending += signed.parts
        return [proof() for proof in dict.fromkeys(found)]


_UNKNOWN = Signed(ANY)


def _subject(rule: Rule) -> Term:
    """What a rule of signs speaks of."""
    return (read_sign(rule.statement) or rule.statement.args)[0]


_RULES: dict[tuple[str, bool], list[Rule]] = {}  # by operation, and by whether they conclude "is an integer"
for _rule in rules.TOPICS[rules.signs]:
    _RULES.setdefault((_subject(_rule).op, _rule.statement.op == "integer"), []).append(_rule)


def signs(facts: Facts, t: Term) -> Signs:
    return signed(facts, t).signs


def signed(facts: Facts, t: Term) -> Signed:
    if t not in facts.signs:
        facts.signs[t] = _UNKNOWN  # stops a circular search
        if not t.partial or facts.holds(Converges(t)):
            found = facts.signs[t] = _structural(facts, t)
            found = facts.signs[t] = _narrowed(facts, t, found) if len(found.signs) > 1 else found
            if len(found.signs) == 1:
                facts.settled_signs[t] = found
    return facts.signs[t]


def by_signs(facts: Facts, goal: Term, found: Signed) -> Deferred:
    """The proof of a comparison with 0 that `found` allows."""

    def prove() -> Theorem:
        premises = found.premises()
        return next((p for p in premises if p.conclusion is goal), None) or facts.settled(kernel.sign(goal, premises))

    return Deferred(prove)


def compared(facts: Facts, literal: Term) -> Deferred | None:
    """The proof of a comparison of two numbers, if their difference has the sign for it."""
    if not bounds_of(literal):
        return None
    if reading := read_sign(literal):
        found = signed(facts, reading[0])
        return by_signs(facts, literal, found) if found.signs <= reading[1] else None
    relation = negation(literal) if literal.op == "not" else literal
    gap = relation.args[1] - relation.args[0]
    allowed = {"lt": POSITIVE, "le": NONNEGATIVE, "eq": ZERO, "not": NONZERO}[literal.op]
    if (sign := compared(facts, STATEMENTS[allowed](gap))) is None:
        return None
    if literal.op == "not":
        zero = Deferred(lambda: facts.settled(kernel.linear(Eq(gap, 0), [(kernel.assume(relation), -1)])))
        return Deferred(lambda: denied(relation, zero(), sign()))
    return Deferred(lambda: facts.settled(kernel.linear(literal, [(sign(), -1 if literal.op == "eq" else 1)])))


# From linear facts


def _narrowed(facts: Facts, t: Term, found: Signed) -> Signed:
    """`found`, less the signs that linear arithmetic rules out."""
    if (direct := facts.known.get(t > 0)) is not None:
        found = Signed(POSITIVE, (direct,))
    sources, integers = _system(facts, t)
    if not sources and _atoms(bounds_for_sign(t, 1)[0]):
        return found
    system = frozenset(sources)
    excluded: dict[int, Deferred] = {}
    for sign in sorted(found.signs, key=abs, reverse=True):
        if not sign and found.signs == ANY and not (excluded or integers or any(b.relation == "!=" for b in system)):
            break  # a convex set on which `t` has both signs also holds a root
        if why := refutation(system.union(bounds_for_sign(t, sign)), integers):
            excluded[sign] = Deferred(partial(_excluded, facts, STATEMENTS[frozenset({sign})](t), why, sources))
    left = found.signs.difference(excluded)
    everything = Signed(left, tuple(excluded.values()), (found,))

    def prove(allowed: Signs) -> Theorem:
        goal, first = STATEMENTS[allowed](t), everything.evidence[0]()
        return first if first.conclusion is goal else by_signs(facts, goal, everything)()

    return _stated(left, prove) if excluded else found


def _excluded(
    facts: Facts, case: Term, why: Contradiction | SplitRefutation, sources: dict[Bound, Deferred]
) -> Theorem:
    """A comparison with 0 that rules out the case."""
    supposed = kernel.assume(case)
    given = sources | dict.fromkeys(bounds_of(case), Deferred(None, supposed))
    if isinstance(why, Contradiction):
        weights = farkas_weights(why, given, facts.prove)
        if (own := weights.pop(supposed, None)) and not any(case in premise.hypotheses for premise in weights):
            a, b = case.args
            goal = b <= a if case.op == "lt" else b < a if own > 0 else a < b
            return facts.settled(kernel.linear(goal, [(premise, w / abs(own)) for premise, w in weights.items()]))
    return facts.settled(denied(case, refuted(why, given, facts.prove)))


def _system(facts: Facts, t: Term) -> tuple[dict[Bound, Deferred], frozenset[Term]]:
    """The bounds that share atoms with `t`, however indirectly, and those of their atoms that are integers."""
    atoms = _atoms(bounds_for_sign(t, 1)[0]).copy()
    system: dict[Bound, Deferred] = {}
    for atom in atoms:
        found = _about(facts, atom)
        system.update(found)
        if len(atoms) < _MOST_ATOMS:
            atoms += dict.fromkeys([x for b in found for x in _atoms(b) if x not in atoms])
    return system, frozenset(atom for atom in atoms if system and facts.holds(Integer(atom)))


@memoised
def _atoms(b: Bound) -> list[Term]:
    return sorted((atom for atom, _ in b.coefficients), key=order)


def _about(facts: Facts, atom: Term) -> dict[Bound, Deferred]:
    if atom not in facts.about:
        found = facts.about[atom] = {}

        def add(literals: list[tuple[Term, Deferred]]) -> None:
            for literal, proof in literals:
                if bounds_of(literal) and facts.sides_converge(literal):
                    found.update(dict.fromkeys(bounds_of(literal), proof))

        add([(literal, facts.known[literal]) for literal in facts.comparisons.get(atom, ())])
        known = _structural(facts, atom) if not atom.partial or facts.holds(Converges(atom)) else _UNKNOWN
        literals = list(facts.instances(atom))
        if (meaning := plain(atom)).op == "add":
            literals.append((Eq(atom, meaning), Deferred(lambda: _written_out(atom))))
        stated = [STATEMENTS[allowed](atom) for allowed in _sayable(known.signs)]
        add(literals + [(fact, by_signs(facts, fact, known)) for fact in stated])
    return facts.about[atom]


# From structure


def _written_out(t: Term) -> Theorem:
    """The proof that `t` equals `plain(t)`."""
    step = kernel.write_out(t)
    return chained(step, _written_out(step.sides[1])) if _is_name(step.sides[1]) else step


def _is_name(t: Term) -> bool:
    return t.op == "call" and t.data.itself is None


def _structural(facts: Facts, t: Term) -> Signed:
    if (computed := by_arithmetic(t, lambda part: signs(facts, part))) is not None:
        return (
            _UNKNOWN if computed == ANY else Signed(computed, (), tuple(facts.signs.get(a, _UNKNOWN) for a in t.args))
        )
    if _is_name(t):
        found = signed(facts, unfolded(t))
        return _stated(found.signs, lambda allowed: _transferred(facts, found, allowed, kernel.write_out(t)))
    if t.op not in ("cases", "sum", "prod", "integral"):
        return _by_rules(facts, t)
    entered = facts.search.entered  # a fact about the parts may lead back to the whole
    if t in entered or len(entered) >= _MOST_NESTING:
        return _UNKNOWN
    entered.add(t)
    try:
        return _by_cases(facts, t) if t.op == "cases" else _by_rules(facts, t)
    finally:
        entered.discard(t)


def _sayable(allowed: Signs) -> list[Signs]:
    """The comparisons with 0 that together leave just these signs."""
    return [] if allowed == ANY else [allowed] if allowed else [POSITIVE, NEGATIVE]


def _stated(allowed: Signs, prove: Callable[[Signs], Theorem]) -> Signed:
    """These signs, given a way to prove any comparison with 0 that they imply."""
    return Signed(allowed, tuple(Deferred(partial(prove, each)) for each in _sayable(allowed)))


def _transferred(facts: Facts, found: Signed, allowed: Signs, equation: Theorem) -> Theorem:
    """A comparison with 0 of the left side of an equation, whose right side has the signs `found`."""
    shown = by_signs(facts, STATEMENTS[allowed](equation.sides[1]), found)()
    return carried(shown, kernel.symmetric(equation), int(allowed in (POSITIVE, NONNEGATIVE)))


def _by_cases(facts: Facts, t: Term) -> Signed:
    test, cases = t.args[0], []
    for condition, rule, value in ((test, rules.case_holds, t.args[1]), (Not(test), rules.case_fails, t.args[2])):
        if negation(condition) not in facts.known:
            inner = facts if value.op == "num" else facts.assume(condition)
            cases.append((condition, rule, inner, signed(inner, value)))

    def prove(allowed: Signs) -> Theorem:
        premises = [facts.known[c]() for c in (test, Not(test)) if c in facts.known]
        for condition, rule, inner, found in cases:
            equation = instance(rule, phi=test, s=t.args[1], t=t.args[2])
            premises.append(kernel.discharge(_transferred(inner, found, allowed, equation), condition))
        return kernel.propagate(STATEMENTS[allowed](t), premises)

    return _stated(frozenset[int]().union(*(found.signs for *_, found in cases)), prove)


@memoised
def _fitted(rule: Rule, t: Term) -> tuple[Theorem, tuple[Term, ...]] | None:
    """The instance of a rule that speaks of `t`, and its hypotheses in their order."""
    if (values := match(_subject(rule), t, variables_of(rule), {})) is None:
        return None
    return kernel.instantiate(axiom(rule), values), tuple(substitute(h, values) for h in rule.hypotheses)


def _by_rule(facts: Facts, rule: Rule, t: Term) -> Deferred | None:
    if (fitted := _fitted(rule, t)) is None:
        return None
    proofs = []
    for hypothesis in fitted[1]:
        if (proof := _shown(facts, hypothesis)) is None:
            return None
        proofs.append(proof)
    return Deferred(lambda: facts.settled(cut(fitted[0], [proof() for proof in proofs])))


def _shown(facts: Facts, hypothesis: Term) -> Deferred | None:
    if hypothesis.op == "forall":
        domain, body = hypothesis.args
        element, inner = facts.enter(domain)
        each = _shown(inner, body[element])
        return each and Deferred(lambda: generalised(each(), element, domain))
    return compared(facts, hypothesis) if read_sign(hypothesis) else facts.justify(hypothesis)


def _by_rules(facts: Facts, t: Term) -> Signed:
    found = _UNKNOWN
    for rule in _RULES.get((t.op, False), ()):
        _, allowed = read_sign(rule.statement) or (t, ANY)
        if len(found.signs) > 1 and not found.signs <= allowed and (proof := _by_rule(facts, rule, t)):
            found = Signed(found.signs & allowed, (*found.evidence, proof))
    return found


def whole(facts: Facts, t: Term) -> Deferred | None:
    """The proof that `t` is an integer, from its structure."""
    if t.op in ("num", "add", "mul"):
        if (t.op == "num" and t.data.denominator > 1) or not all(facts.holds(Integer(a)) for a in t.args):
            return None
        return Deferred(lambda: cut(kernel.integer(t), [facts.prove(Integer(a)) for a in t.args]))
    if _is_name(t):
        proof = facts.justify(Integer(unfolded(t)))
        return proof and Deferred(lambda: carried(proof(), kernel.symmetric(kernel.write_out(t))))
    return next(filter(None, (_by_rule(facts, rule, t) for rule in _RULES.get((t.op, True), ()))), None)


def fractional(t: Term) -> Deferred | None:
    """The proof that `t` is no integer, if it is a constant fraction."""
    form = linear_form(t)
    if form.keys() != {ONE} or form[ONE].denominator == 1 or t.partial:
        return None
    below = term(floor(form[ONE]))

    def prove() -> Theorem:
        gap = cut(instance(rules.integer_gap, a=below, b=t), [kernel.linear(below < t, []), kernel.integer(below)])
        return denied(Integer(t), kernel.linear(false, [(gap, 1)]))

    return Deferred(prove)
