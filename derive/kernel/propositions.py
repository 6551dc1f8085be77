"""Checking a propositional step by unit propagation. No case is ever split: the premises must do that."""

from collections.abc import Iterable
from typing import TypeAlias

from derive.kernel.notation import Implies
from derive.kernel.terms import Term

Literal: TypeAlias = tuple[Term, bool]  # a formula, and the truth value that is claimed for it


def _reading(formula: Term, truth: bool) -> tuple[bool, list[Literal]] | None:
    """What a literal says of the formula's parts, and whether it says all of that or only some. None for an atom."""
    args = formula.args
    match formula.op:
        case "not":
            return True, [(args[0], not truth)]
        case "and":
            return truth, [(part, truth) for part in args]
        case "or":
            return not truth, [(part, truth) for part in args]
        case "implies":
            return not truth, [(args[0], not truth), (args[1], truth)]
        case "eq" if args[0].sort == "truth":
            return truth, [(Implies(*args), truth), (Implies(*args[::-1]), truth)]
    return None


def conflict(literals: Iterable[Literal]) -> bool:
    """Whether drawing every forced consequence of the literals leads to a contradiction."""
    assigned: set[Literal] = set()
    clauses: list[list[Literal]] = []

    def fails(literal: Literal) -> bool:
        if (literal[0], not literal[1]) in assigned:
            return True
        reading = _reading(*literal)
        return reading is not None and (any if reading[0] else all)(map(fails, reading[1]))

    pending = list(literals)
    while pending:
        for literal in pending:  # which grows on the way
            if fails(literal):
                return True
            if literal not in assigned and (reading := _reading(*literal)):
                if reading[0]:
                    pending += reading[1]
                else:
                    clauses.append(reading[1])
            assigned.add(literal)
        remaining = [{literal for literal in clause if not fails(literal)} for clause in clauses]
        if not all(remaining):
            return True
        pending = [literal for clause in remaining if len(clause) == 1 for literal in clause - assigned]
    return False
