"""Reading a file of proofs. It is only data: each theorem is made again by the kernel, and each claim certified."""

import json
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from typing import Any, TypeVar, get_args

from bayesproof.errors import BadInput
from derive.kernel.certify import certify, obligations
from derive.kernel.definitions import Definition
from derive.kernel.polynomials import whole_exponent
from derive.kernel.rules import RULES
from derive.kernel.terms import Kind, Mark, Refused, Term, Variable, make
from derive.kernel.theorem import STEPS, Theorem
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

T = TypeVar("T")
_MOST_ROWS = 1_000_000  # in all tables
_MOST_PARTS = 10**8  # of one term, written as a tree with its powers as products
_MOST_DIGITS, _MOST_INDICES = 300_000, 1000
_MALFORMED = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class BadProofs(BadInput):
    """The file is damaged, is too large, or holds something that the kernel refuses."""


def unpacked(contents: bytes) -> dict[str, Any]:
    unpacking = zlib.decompressobj(wbits=31)
    if not contents.startswith(b"\x1f\x8b"):
        raise BadProofs("it is not a file of proofs, such as `verify --proofs` writes")
    try:
        text = unpacking.decompress(contents, MOST_BYTES + 1)
        if len(text) > MOST_BYTES or text.count(b"[") + text.count(b"{") > 4 * _MOST_ROWS:
            raise BadProofs(f"it is too large: the limits are {MOST_BYTES:,} bytes unpacked, and {_MOST_ROWS:,} rows")
        if not unpacking.eof or unpacking.unused_data:
            raise BadProofs("it is damaged: it is cut short, or something follows its end")
        document = json.loads(text)
    except BadProofs:
        raise
    except (zlib.error, ValueError, RecursionError):
        raise BadProofs("it is damaged, or is not a file of proofs") from None
    if not isinstance(document, dict) or document.get("kind") != KIND:
        raise BadProofs("it is not a file of proofs, such as `verify --proofs` writes")
    if document.get("format") != FORMAT:
        raise BadProofs(f"it is not of format {FORMAT}, and so may need a later bayesproof")
    return document


def checked(document: dict[str, Any]) -> Iterator[StoredClaim | None]:
    """Each claim, once the kernel has certified it. None comes after each piece of work, as a sign of progress."""
    with _reading(lambda: "its layout"):
        tables = _StoredTables(document)
        claims = _typed(document["claims"], list)
    with _reading(lambda: f"term {len(tables.terms)}"):
        for row in document["terms"]:
            tables.add_term(*row)
            yield None
    with _reading(lambda: f"step {len(tables.theorems)}"):
        for name, *arguments in document["steps"]:
            tables.theorems.append(STEPS[name](*map(tables.argument, arguments)))
            yield None
    ids = set[str]()
    with _reading(lambda: f"claim {len(ids) + 1}"):
        for row in claims:
            claim = tables.claim(**row)
            certify(claim.hypotheses, claim.statement, _in_order(claim))
            if claim.id in ids:
                raise BadProofs("it is damaged: two claims have one id")
            ids.add(claim.id)
            yield claim


def _in_order(claim: StoredClaim) -> Iterator[Theorem]:
    """The theorem for each obligation. A later kernel may ask for fewer than were stored, or in another order."""
    stored: dict[Term, list[Theorem]] = {}
    for theorem in claim.evidence:
        stored.setdefault(theorem.conclusion, []).append(theorem)
    for allowed, condition in obligations(claim.hypotheses, claim.statement):
        yield from [theorem for theorem in stored.get(condition.formula, ()) if theorem.hypotheses <= allowed][:1]


@contextmanager
def _reading(place: Callable[[], str]) -> Iterator[None]:
    """The kernel's own reason is left out, since it would print terms with names that nobody has checked."""
    try:
        yield
    except BadProofs:
        raise
    except Refused:
        raise BadProofs(f"the kernel refuses {place()}") from None
    except RecursionError:
        raise BadProofs(f"{place()} is nested too deeply") from None
    except _MALFORMED:
        raise BadProofs(f"it is damaged: {place()} is malformed") from None


def _typed(value: object, kind: type[T]) -> T:
    if type(value) is not kind:
        raise TypeError
    return value


def _row(table: Sequence[T], place: object) -> T:
    if _typed(place, int) < 0:
        raise IndexError
    return table[_typed(place, int)]


def _fraction(text: object) -> Fraction:
    if len(_typed(text, str)) > _MOST_DIGITS:
        raise BadProofs(f"it is too large: a number has over {_MOST_DIGITS:,} digits")
    return Fraction(*(int(part, 16) for part in _typed(text, str).split("/")))


def _small(number: object) -> int:
    if not 0 <= _typed(number, int) <= _MOST_INDICES:
        raise ValueError
    return _typed(number, int)


class _StoredTables:
    def __init__(self, document: dict[str, Any]) -> None:
        tables = [_typed(document[name], list) for name in ("variables", "definitions", "terms", "steps")]
        if sum(map(len, tables)) > _MOST_ROWS:
            raise BadProofs(f"it is too large: the limit is {_MOST_ROWS:,} rows")
        variables, self.definition_rows, *_ = tables
        marks = {rank: Mark() for rank in sorted({_typed(row[3], int) for row in variables if row[3] is not None})}
        kinds = {kind: kind for kind in get_args(Kind)}
        self.variables = [
            Variable(_typed(name, str), _small(arity), kinds[kind], marks.get(rank), _typed(partial, bool))
            for name, arity, kind, rank, partial in variables
        ]
        self.definitions: dict[int, Definition] = {}
        self.terms: list[Term] = []
        self.parts: list[int] = []
        self.theorems: list[Theorem] = []

    def term(self, place: object) -> Term:
        return _row(self.terms, place)

    def add_term(self, op: object, *places: object) -> None:
        data: object = None
        if op in ("var", "call", "num", "bound"):
            readers: dict[object, Callable[[Any], object]] = {
                "var": lambda place: _row(self.variables, place),
                "call": self.definition,
                "num": _fraction,
                "bound": _small,
            }
            data, places = readers[op](places[0]), places[1:]
        t = make(_typed(op, str), *map(self.term, places), data=data)
        own = 1 + (t.data.numerator * t.data.denominator).bit_length() // 8 if op == "num" else 1
        parts = [_row(self.parts, place) for place in places]
        self.parts.append(own + sum(parts) + sum(parts[:1]) * max(abs(whole_exponent(t) or 0) - 1, 0))
        if self.parts[-1] > _MOST_PARTS:
            raise BadProofs(f"it is too large: a term expands to over {_MOST_PARTS:,} parts")
        self.terms.append(t)

    def definition(self, place: int) -> Definition:
        """It is made when it is first used, and so can only use earlier terms."""
        row = _row(self.definition_rows, place)
        if isinstance(row, str):
            return own_definitions()[row]
        if place not in self.definitions:
            name, indices, body, *recursion = row
            itself, requires = (None if part is None else self.term(part) for part in recursion)
            parts = tuple(map(self.term, indices)), self.term(body), itself, requires
            self.definitions[place] = Definition(_typed(name, str), "", *parts)
        return self.definitions[place]

    def argument(self, written: object) -> object:
        if isinstance(written, list):
            return tuple(map(self.argument, written))
        if not isinstance(written, str):
            return _typed(written, int)
        letter, rest = written[0], written[1:]
        if letter in (STEP, TERM):
            return _row(self.theorems, int(rest)) if letter == STEP else self.term(int(rest))
        readers: dict[str, Callable[[str], object]] = {
            DEFINITION: lambda place: self.definition(int(place)),
            RULE: RULES.__getitem__,
            FRACTION: _fraction,
        }
        return readers[letter](rest)

    def claim(
        self, id: str, title: str, defines: bool, hypotheses: list[int], statement: int, evidence: list[int]
    ) -> StoredClaim:
        theorems = tuple(_row(self.theorems, place) for place in evidence)
        formulas = tuple(map(self.term, hypotheses)), self.term(statement)
        return StoredClaim(_typed(id, str), _typed(title, str), *formulas, theorems, _typed(defines, bool))
