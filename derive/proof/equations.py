"""The equations that a step hands to algebra."""

from collections.abc import Iterator, Sequence
from typing import TypeAlias

from derive.kernel import theorem as kernel
from derive.kernel.rules.blocks import BESIDE, BLOCKS
from derive.kernel.terms import Refused, Term
from derive.kernel.theorem import Theorem
from derive.proof.scope import from_premises

Equations: TypeAlias = Theorem | Term  # one equation, several joined by "and", or a name that stands for its definition


def equations(given: Sequence[Equations]) -> list[Theorem]:
    return [equation for one in given for equation in _each(one)]


def _each(one: Equations) -> Iterator[Theorem]:
    if isinstance(one, Theorem):
        if one.conclusion.op != "and":
            yield one
        else:
            yield from (from_premises(part, (one,)) for part in one.conclusion.args if part.op == "eq")
        return
    if one.op != "call":
        raise Refused(f"{one} is neither an earlier step nor a name with a definition")
    definition = kernel.unfold(one, frozenset({one.data, BESIDE, BLOCKS}))
    yield definition
    if one.shape:
        yield kernel.congruent(one.T, 0, definition)
