"""A quick look in floating point, which spares the search from gaps that plainly lack their sign. It proves nothing."""

import math
from collections.abc import Callable
from contextlib import suppress
from random import Random

from derive.kernel.operations import FUNCTIONS
from derive.kernel.terms import Term
from derive.proof.scope import Scope
from derive.proposers.signs import signs

_TRIES, _ENOUGH_POINTS, _ROUNDING = 400, 25, 1e-7
_OPERATIONS: dict[str, Callable[..., float]] = {
    "add": lambda *x: math.fsum(x),
    "mul": lambda *x: math.prod(x),
    "pow": math.pow,
    "abs": abs,
}
_OPERATIONS |= {name: getattr(math, name) for name in FUNCTIONS if hasattr(math, name)} | {"pi": lambda: math.pi}


def _unknowns(t: Term) -> list[Term]:
    """The parts that are drawn at random."""
    return [x for part in t.args for x in _unknowns(part)] if t.op in _OPERATIONS or t.op == "num" else [t]


def _value(t: Term, point: dict[Term, float]) -> float:
    if t not in point:
        point[t] = float(t.data) if t.op == "num" else _OPERATIONS[t.op](*[_value(part, point) for part in t.args])
    return point[t]


def seems_negative(scope: Scope, t: Term) -> bool:
    """Whether `t` is clearly negative at some point that meets the comparisons known of its variables."""
    facts, t = scope.facts, scope.facts.resolved(t)
    if any(x.op not in ("var", "apply") for x in _unknowns(t)):
        return False
    known = [f for f in facts.known if f.op in ("lt", "le", "eq") and f.args[0].sort == "value"]
    known = [f for f in known if f.free.isdisjoint(facts.values) and f.args[0] is not f.args[1]]
    unknowns, bearing = dict.fromkeys(_unknowns(t)), dict[Term, None]()
    while more := [
        f for f in known if f not in bearing and not unknowns.keys().isdisjoint(_unknowns(f.args[1] - f.args[0]))
    ]:
        bearing |= dict.fromkeys(more)
        unknowns |= {x: None for f in more for x in _unknowns(f.args[1] - f.args[0])}
    fixed = {f.args[0]: f.args[1] for f in bearing if f.op == "eq" and f.args[0] in unknowns}
    allowed = {x: sorted(signs(facts, x) - {0}) or [0] for x in unknowns}
    whole = {f.args[0] for f in facts.known if f.op == "integer"}
    random, points = Random(0), 0
    for _ in range(_TRIES):
        spread = random.choice([1, 1, 4])
        point = {x: random.choice(allowed[x]) * spread * random.random() for x in unknowns}
        point |= {x: float(round(3 * point[x])) for x in unknowns if x in whole}
        with suppress(ArithmeticError, ValueError):
            for x, value in fixed.items():
                point[x] = _value(value, point.copy())
            if all(_meets(f, point) for f in bearing):
                if _value(t, point) < -_ROUNDING * (1 + max(map(abs, point.values()))):
                    return True
                if (points := points + 1) == _ENOUGH_POINTS:
                    break
    return False


def _meets(fact: Term, point: dict[Term, float]) -> bool:
    a, b = (_value(side, point) for side in fact.args)
    return a < b if fact.op == "lt" else a <= b if fact.op == "le" else a == b
