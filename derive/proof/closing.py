"""Closing a goal by what needs no idea: algebra, logic, comparing part by part, and splitting into cases."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import partial

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.definitions import plain
from derive.kernel.operations import BINDERS
from derive.kernel.terms import Refused, Term, subterms
from derive.kernel.theorem import Theorem
from derive.language import Eq, Subset, Sum, Union, term
from derive.matching import head, match
from derive.proof.citing import Source, Value, at, parts
from derive.proof.rewriting import in_argument
from derive.proof.scope import Scope, chained, from_premises
from derive.proposers.formulas import SETS, negation

_MOST_SPLITS = 8


def show(scope: Scope, goal: Term) -> Theorem:
    if scope.holds(goal):
        return scope.logic(goal)
    return introducing(scope, goal, _close)


def cite(scope: Scope, source: Source, *premises: Theorem, **values: Value) -> Theorem:
    """An instance of a rule or lemma. `premises` prove the hypotheses that `show` cannot."""
    citation, proved = at(source, **values), {premise.conclusion: premise for premise in premises}
    return citation.instance(scope, citation.chosen, lambda inner, goal: proved.get(goal) or show(inner, goal))


def _close(scope: Scope, goal: Term) -> Theorem:
    if goal.op != "eq" or shown_in_a_case(scope, goal):
        return scope.logic(goal)
    return equal(scope, goal.args[0], goal.args[1])


def shown_in_a_case(scope: Scope, goal: Term) -> bool:
    """Whether a block has ended with `goal`, so that logic has only to put the cases together."""
    return any(part.formula is goal for known in scope.theorems[-1:] for part in parts(known.conclusion))


def introducing(scope: Scope, goal: Term, close: Callable[[Scope, Term], Theorem]) -> Theorem:
    """Take ∀, ⟹ and ∧ apart, and give each piece that is not yet known to `close`."""
    args = goal.args
    if goal in scope.facts.known:
        return scope.logic(goal)
    if goal.op == "forall":
        return scope.for_all(args[0], "j", lambda x, inner: introducing(inner, args[1][x], close))
    if goal.op == "implies":
        return kernel.discharge(introducing(scope.given(args[0]), args[1], close), args[0])
    if goal.op == "and":
        return from_premises(goal, tuple(introducing(scope, part, close) for part in args))
    return close(scope, goal)


def equal(scope: Scope, a: Term, b: Term, using: Sequence[Theorem] = (), splits: int = _MOST_SPLITS) -> Theorem:
    """Prove a = b, or raise what algebra leaves over in the innermost case that fails."""
    if a is b:
        return kernel.reflexive(a)
    if a.sort in ("truth", "region") or {plain(a).op, plain(b).op} & SETS or Eq(a, b) in scope.facts.known:
        if a.op == b.op and a.sort == "truth" and not scope.holds(Eq(a, b)) and a.op in ("lt", "le", "posdef"):
            return _part_by_part(scope, a, b, using, splits)
        return scope.logic(Eq(a, b))
    try:
        return scope.algebra(a, b, using)
    except Refused as refusal:
        failure = refusal
    for attempt in _attempts(scope, a, b, using, splits):
        try:
            return attempt()
        except Refused as refusal:
            failure = failure if a.op in ("add", "mul", "madd", "mmul") and not _undecided(scope, Eq(a, b)) else refusal
    if splits < _MOST_SPLITS:
        with suppress(Refused):
            return scope.absurdity(Eq(a, b))
    if scope.holds(Eq(a, b)) or (a.op == b.op == "var" and splits == _MOST_SPLITS):  # they may be sets
        with suppress(Refused):
            return scope.logic(Eq(a, b))
    raise failure


def _attempts(scope: Scope, a: Term, b: Term, using: Sequence[Theorem], splits: int) -> Iterator[Callable[[], Theorem]]:
    condition = _undecided(scope, Eq(a, b)) if splits else None
    if condition is not None and a.op not in BINDERS and a.op != "entries":
        yield lambda: scope.by_cases(condition, lambda case: equal(case, a, b, using, splits - 1))
        return
    for side, other in ((a, b), (b, a)):
        if side.op == "cases" and (scope.holds(side.args[0]) or scope.holds(negation(side.args[0]))):
            step = scope.algebra(side, side.args[1 if scope.holds(side.args[0]) else 2])
            rest = partial(equal, scope, step.sides[1], other, using, splits)
            yield lambda: chained(step, rest()) if side is a else kernel.symmetric(chained(step, rest()))  # noqa: B023
            return
    if a.op == "entries" == b.op:
        yield lambda: _entry_by_entry(scope, a, b, using)
    elif head(a) == head(b) and len(a.args) == len(b.args) and a.op not in ("var", "num"):
        ways = [lambda: _part_by_part(scope, a, b, using, splits)]
        if a.op in ("sum", "prod") and a.args[0] is not b.args[0]:
            same = scope.holds(Subset(a.args[0], b.args[0])) and scope.holds(Subset(b.args[0], a.args[0]))
            ways.insert(int(same), lambda: _over_one_domain(scope, a, b, using))
        yield from ways
    elif b.op == "sum" and a is term(0):
        yield lambda: kernel.symmetric(equal(scope, b, a, using, splits))
    elif a.op == "sum" and b is term(0):
        zeros = Sum(a.args[0], lambda j: 0)
        yield lambda: chained(_part_by_part(scope, a, zeros, using, splits), scope.algebra(zeros, b))
    if condition is not None:
        yield lambda: scope.by_cases(condition, lambda case: equal(case, a, b, using, splits - 1))


def _undecided(scope: Scope, t: Term) -> Term | None:
    conditions = (part.args[0] for part in subterms(t) if part.op == "cases" and not part.args[0].loose)
    return next((c for c in conditions if not (scope.holds(c) or scope.holds(negation(c)))), None)


def _part_by_part(scope: Scope, a: Term, b: Term, using: Sequence[Theorem], splits: int) -> Theorem:
    steps = [kernel.reflexive(a)]
    for place, target in enumerate(b.args):
        current = steps[-1].sides[1]
        if current.args[place] is target:
            continue
        if a.op in BINDERS and place == 1:
            index, inner = scope.enter(b.args[0])
            body = equal(inner, current.args[1][index], target[index], using)
            steps.append(kernel.congruent_body(current, kernel.generalise(body, index, b.args[0])))
        elif step := in_argument(scope, current, place, partial(equal, b=target, using=using)):
            steps.append(step)
        else:
            raise Refused(lambda: f"{a} and {b} hold different families")
    return chained(*steps)


def _over_one_domain(scope: Scope, a: Term, b: Term, using: Sequence[Theorem]) -> Theorem:
    """Extend two sums, or two products, to one domain, and compare their terms."""
    one, other = a.args[0], b.args[0]
    whole = other if scope.holds(Subset(one, other)) else one if scope.holds(Subset(other, one)) else Union(one, other)
    extend = at(rules.sum_extend if a.op == "sum" else rules.product_extend, K=whole)
    left, right = (
        kernel.reflexive(t)
        if t.args[0] is whole
        else extend.instance(scope, at(extend, J=t.args[0], f=t.args[1]).chosen, show)
        for t in (a, b)
    )
    return chained(
        left, _part_by_part(scope, left.sides[1], right.sides[1], using, _MOST_SPLITS), kernel.symmetric(right)
    )


def _entry_by_entry(scope: Scope, a: Term, b: Term, using: Sequence[Theorem]) -> Theorem:
    rule = at(rules.entries_equal)
    values = match(rule.theorem.conclusion, Eq(a, b), rule.variables, {})
    assert values is not None
    return rule.instance(
        scope, values, lambda s, goal: introducing(s, goal, lambda s, e: equal(s, e.args[0], e.args[1], using))
    )
