"""Induction on an integer that a range ends at, or downward on one that it starts from."""

from collections.abc import Callable, Iterator
from functools import partial

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.terms import Term, fresh, function, make, substitute
from derive.kernel.theorem import Theorem
from derive.language import In, Integer, Range, term
from derive.order import order
from derive.proof.closing import cite
from derive.proof.scope import Scope, chained
from derive.tactics.auto.ranges import ranges_in
from derive.tactics.auto.steps import canonical, closed_parts, slope

Prove = Callable[[Scope, Term], Theorem]


def inductions(scope: Scope, goal: Term, prove: Prove) -> Iterator[Callable[[], Theorem]]:
    """Each induction that is worth trying. `prove` shows the first case, and the step."""
    for r in ranges_in([goal]):
        k, last = r.args
        if k.op == "var" and k not in last.free | scope.facts.values.keys() and scope.holds(k <= last):
            yield partial(_downward, scope, goal, k, last, prove)
            break
    for k in _variables(scope, goal)[:3]:
        yield partial(_upward, scope, goal, k, prove)


def _up_to(scope: Scope, claim: Term, first: Term, last: Term, prove: Prove) -> Theorem:
    def step(i: Term, inner: Scope) -> Theorem:
        return kernel.discharge(prove(inner.given(claim[i]), claim[i + 1]), claim[i])

    base = kernel.discharge(prove(scope, claim[first]), first <= last)
    steps = scope.for_all(Range(first, last - 1), "i", step)
    every = cite(scope, rules.induction, base, steps, a=first, b=last, phi=claim)
    return kernel.cut(kernel.specialise(every, last), [scope.logic(In(last, Range(first, last)))])


def _downward(scope: Scope, goal: Term, k: Term, last: Term, prove: Prove) -> Theorem:
    """Upward in the distance of k from the end."""
    distance = fresh("d")
    claim = function(distance, substitute(goal, {k: last - distance}))
    there = _up_to(scope, claim, term(0), last - k, prove)
    left, right = (scope.algebra(*pair) for pair in zip(there.conclusion.args, goal.args, strict=True))
    same = kernel.congruent(there.conclusion, 0, left)
    return kernel.transport(chained(same, kernel.congruent(same.sides[1], 1, right)), there)


def _upward(scope: Scope, goal: Term, k: Term, prove: Prove) -> Theorem:
    claim, first = function(k, goal), _first_value(scope, goal, k)

    def in_case(case: Scope) -> Theorem:
        return _up_to(case, claim, first, k, prove) if case.holds(first <= k) else prove(case, goal)

    return in_case(scope) if scope.holds(first <= k) else scope.by_cases(first <= k, in_case)


def _variables(scope: Scope, goal: Term) -> list[Term]:
    """Integers that an upper limit, or failing that an argument of Γ, grows with."""
    growing = [r.args[1] for r in ranges_in([goal])] or [t.args[0] for t in closed_parts([goal], "gamma")]
    candidates = (k for t in growing for k in sorted(t.free, key=order) if (slope(t, k) or 0) > 0)
    found = [k for k in dict.fromkeys(candidates) if scope.holds(Integer(k)) and k not in scope.facts.values]
    return sorted(found, key=lambda k: any(k in t.args[1].free for t in closed_parts([goal], "sum", "prod")))


def _first_value(scope: Scope, goal: Term, k: Term) -> Term:
    """The least value that the facts allow k, or else the one at which a range is just empty."""
    starts = []
    for bound in scope.facts.bounds(k):
        others = {x: c for x, c in bound.coefficients if x is not k and x in goal.free}
        if dict(bound.coefficients)[k] == 1 and others and len(others) + 1 == len(bound.coefficients):
            starts += [make("add", *(-c * x for x, c in others.items()), term(n - bound.constant)) for n in (1, 0)]
    empty = [
        substitute(r.args[0] - r.args[1] - 1, {k: term(0)})
        for r in ranges_in([goal])
        if not r.loose and slope(r.args[1] - r.args[0], k) == 1
    ]
    starts += [start for start in empty if start.free] + [term(n) for n in range(12, -3, -1)]
    known = [start for start in starts if scope.holds(start <= k) and scope.holds(Integer(start))]
    best = (start for start in known if not any(scope.holds(start <= n) for n in known if start.free and not n.free))
    return canonical(scope, next(best, empty[0] if empty else term(0)))
