"""Small steps that the prover's parts share."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from fractions import Fraction
from typing import TypeVar

from derive.kernel.linear import ONE, linear_form
from derive.kernel.terms import Term, subterms
from derive.proof.scope import Scope
from derive.proposers.algebra import Algebra, with_algebra

T = TypeVar("T")
DEADLINE = ContextVar("deadline", default=math.inf)  # a reading of `time.monotonic()`


class GivenUp(Exception):
    """The search is out of steps or time. Unlike `Refused`, no attempt catches it."""


def keep_time() -> None:
    if time.monotonic() > DEADLINE.get():
        raise GivenUp("the search used up the time allowed")


def in_algebra(scope: Scope, work: Callable[[Algebra], T]) -> T:
    keep_time()
    return with_algebra(scope.facts, work)


def canonical(scope: Scope, t: Term) -> Term:
    return in_algebra(scope, lambda forms: forms.canonical(t))


def constant(t: Term) -> Fraction | None:
    """The number that `t` is, once like terms have cancelled."""
    form = linear_form(t)
    return Fraction(form.get(ONE, 0)) if form.keys() <= {ONE} else None


def slope(t: Term, x: Term) -> Fraction | None:
    """The coefficient of x, if `t` is linear in it."""
    form = linear_form(t)
    return None if any(x in atom.free and atom is not x for atom in form) else Fraction(form.get(x, 0))


def closed_parts(terms: Iterable[Term], *ops: str) -> Iterator[Term]:
    """The parts with one of these operations that depend on no index."""
    return iter(dict.fromkeys(part for t in terms for part in subterms(t) if part.op in ops and not part.loose))
