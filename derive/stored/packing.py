"""Theorems as tables, in which each row refers only to earlier ones."""

import gzip
import json
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import Any

from bayesproof.errors import BadInput
from derive.kernel.definitions import Definition
from derive.kernel.rules import Rule
from derive.kernel.terms import Term
from derive.kernel.theorem import Theorem
from derive.stored.format import (
    DEFINITION,
    FORMAT,
    FRACTION,
    KIND,
    MOST_BYTES,
    RULE,
    STEP,
    TERM,
    StoredClaim,
    own_definitions,
)


def packed(claims: Iterable[StoredClaim]) -> bytes:
    """The contents of a file of proofs."""
    tables = _Tables()
    listed = [
        {
            "id": claim.id,
            "title": claim.title,
            "defines": claim.defines,
            "hypotheses": list(map(tables.term, claim.hypotheses)),
            "statement": tables.term(claim.statement),
            "evidence": list(map(tables.step, claim.evidence)),
        }
        for claim in claims
    ]
    document = {"kind": KIND, "format": FORMAT, "claims": listed, **tables.rows()}
    text = json.dumps(document, separators=(",", ":")).encode()
    if len(text) > MOST_BYTES:
        raise BadInput(f"these proofs take over {MOST_BYTES:,} bytes; store fewer claims in one file")
    return gzip.compress(text, compresslevel=4, mtime=0)


class _Tables:
    def __init__(self) -> None:
        self.variables: dict[Any, int] = {}
        self.definitions: dict[Definition, int] = {}
        self.terms: dict[Term, int] = {}
        self.theorems: dict[Theorem, int] = {}
        self.definition_rows: list[object] = []
        self.term_rows: list[list[object]] = []
        self.step_rows: dict[tuple[object, ...], int] = {}  # a step that was taken twice is stored once

    def rows(self) -> dict[str, object]:
        """Marks keep their order, since that of a definition's variables depends on it."""
        marks = sorted({v.mark: None for v in self.variables if v.mark is not None}, key=lambda mark: mark.serial)
        ranks = {mark: rank for rank, mark in enumerate(marks)}
        variables = [[v.name, v.arity, v.sort, ranks.get(v.mark), v.partial] for v in self.variables]
        tables = {"definitions": self.definition_rows, "terms": self.term_rows, "steps": list(self.step_rows)}
        return {"variables": variables, **tables}

    def term(self, t: Term) -> int:
        if t not in self.terms:
            row: list[object] = [t.op, *self._data(t), *map(self.term, t.args)]
            self.terms[t] = len(self.term_rows)
            self.term_rows.append(row)
        return self.terms[t]

    def _data(self, t: Term) -> list[object]:
        if t.op == "var":
            return [self.variables.setdefault(t.data, len(self.variables))]
        if t.op == "call":
            return [self.definition(t.data)]
        return [_fraction(t.data)] if t.op == "num" else [t.data] if t.op == "bound" else []

    def definition(self, definition: Definition) -> int:
        if definition not in self.definitions:
            row: object = definition.name
            if own_definitions().get(definition.name) is not definition:
                recursion = [self.term(t) if t is not None else None for t in (definition.itself, definition.requires)]
                indices = list(map(self.term, definition.indices))
                row = [definition.name, indices, self.term(definition.body), *recursion]
            self.definitions[definition] = len(self.definition_rows)
            self.definition_rows.append(row)
        return self.definitions[definition]

    def step(self, last: Theorem) -> int:
        pending = [last]  # a proof is deeper than Python's stack
        while pending:
            if pending[-1] in self.theorems:
                pending.pop()
            elif premises := [one for one in _premises(pending[-1].arguments) if one not in self.theorems]:
                pending += premises
            else:
                theorem = pending.pop()
                row = theorem.step, *map(self._argument, theorem.arguments)
                self.theorems[theorem] = self.step_rows.setdefault(row, len(self.step_rows))
        return self.theorems[last]

    def _argument(self, argument: object) -> object:
        match argument:
            case Term():
                return f"{TERM}{self.term(argument)}"
            case Theorem():
                return f"{STEP}{self.theorems[argument]}"
            case tuple():
                return tuple(map(self._argument, argument))
            case Definition():
                return f"{DEFINITION}{self.definition(argument)}"
            case Rule():
                return f"{RULE}{argument.name}"
            case Fraction():
                return f"{FRACTION}{_fraction(argument)}"
            case int():
                return int(argument)
        raise TypeError(f"a step has an argument of the type {type(argument).__name__}")


def _premises(arguments: tuple[object, ...]) -> Iterator[Theorem]:
    for argument in arguments:
        if isinstance(argument, Theorem):
            yield argument
        elif isinstance(argument, tuple):
            yield from _premises(argument)


def _fraction(number: Fraction) -> str:
    return f"{number.numerator:x}/{number.denominator:x}"
