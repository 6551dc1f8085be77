"""Witnesses: written out for a reader, made as small as they can be, and read back to be checked again."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass
from fractions import Fraction
from random import Random
from typing import Any

from flint import arb, fmpq, fmpq_mat

from bayesproof.errors import BadInput
from derive.kernel.terms import Term
from derive.lemma import Lemma
from numeric.precision import working_precision
from proofs_check.evaluation import matrices
from proofs_check.evaluation.budget import Budget
from proofs_check.evaluation.cells import Cell
from proofs_check.evaluation.scalars import CONSTANTS, EXACT, Exhausted, TooLarge, Unknown, Varying, absolute, tidy
from proofs_check.evaluation.sets import in_order
from proofs_check.evaluation.universe import Supplied, Value
from proofs_check.search import value_text
from proofs_check.search.assignment import Assignment
from proofs_check.search.kinds import infer
from proofs_check.search.numbers import PointPlan
from proofs_check.search.satisfying import define_missing
from proofs_check.search.trial import Failure, Precision, Question, trial

FORMAT = 1
_REPLAY_STEPS = 60_000_000


@dataclass(frozen=True)
class Witness:
    """A point that meets the hypotheses, at which a statement fails. `replay` checks it again."""

    values: dict[str, str]  # such as {"k": "2", "g[1]": "1/3", "X[0]": "[[1], [0]]"}
    reason: str  # "the sides differ", "division by zero", ...
    left: str | None = None
    right: str | None = None
    bits: int = 128  # the precision that shows it, and the digits of its integrals
    digits: int = 8

    def __str__(self) -> str:
        place = "At " + ", ".join(f"{name} = {value}" for name, value in self.values.items()) + ": "
        sides = f" ({self.left} against {self.right})" if self.left else ""
        sentence = f"{place if self.values else ''}{self.reason}{sides}."
        return sentence[0].upper() + sentence[1:]

    def to_json(self) -> dict[str, Any]:
        return {"format": FORMAT, **asdict(self)}


def written(failure: Failure) -> Witness:
    cells = [cell for cell, value in failure.read.items() if type(value) is not Cell]
    cells.sort(key=lambda cell: (bool(cell.shape), bool(cell.variable.arity), _natural(value_text.name(cell))))
    with working_precision(failure.precision.bits):
        values = {value_text.name(cell): value_text.write(failure.read[cell]) for cell in cells}
        reason, sides = (failure.reason, ()) if failure.reason else _contrast(*failure.sides)
    left, right = sides or (None, None)
    return Witness(values, reason, left, right, *failure.precision[:2])


def _natural(name: str) -> list[Any]:
    return [
        (len(name) if "{" in name else 0),
        *(int(x) if i % 2 else x for i, x in enumerate(re.split(r"(\d+)", name))),
    ]


def _contrast(*sides: Value) -> tuple[str, tuple[str, ...]]:
    """How the sides differ, in words; and the sides, with enough digits to tell them apart."""
    if not sides:
        return "the statement is false", ()
    a, b = sides
    if matrices.is_matrix(a) and matrices.is_matrix(b):
        pairs = enumerate(zip(a.entries(), b.entries(), strict=True))
        place, entries = next(((i, (x, y)) for i, (x, y) in pairs if x - y != 0), (0, ()))
        if not entries:
            return "the sides are equal", ()
        row, column = divmod(place, a.ncols())
        return f"{_contrast(*entries)[0]} in row {row + 1}, column {column + 1}", _contrast(*entries)[1]
    if isinstance(a, Varying) or isinstance(b, Varying):
        return "the statement is false", ()
    if not (isinstance(a, CONSTANTS) and isinstance(b, CONSTANTS)) or isinstance(a, bool):
        return "the sides differ" if a != b else "the sides are equal", (value_text.write(a), value_text.write(b))
    if not (a < b or b < a):
        return "the sides are equal", (value_text.brief(a), value_text.brief(b))
    for digits in (6, 12):
        if absolute(a - b) * 10 ** (digits - 2) > absolute(a):
            return "the sides differ", (value_text.brief(a, digits), value_text.brief(b, digits))
    return f"the sides differ by {value_text.brief(abs(arb(a - b)), 3)}", (value_text.brief(a), value_text.brief(b))


def shrunk(question: Question, assignment: Assignment, failure: Failure, budget: Budget) -> tuple[Assignment, Failure]:
    """A simpler point and its failure, reached in steps while the budget lasts. Estimates guide the steps."""

    def used(assignment: Assignment, failure: Failure) -> Assignment:
        return assignment.changed({cell: value for cell, value in assignment.values.items() if cell in failure.read})

    def current() -> Assignment:
        return assignment

    assignment, quick = used(assignment, failure), failure.precision._replace(rigorous=False)
    for change in _changes(current):
        other = assignment.changed(assignment.values | change)
        try:
            budget.spend(100)
            found = trial(question, other, quick, budget)
        except (TooLarge, Exhausted):
            break
        except Unknown:
            continue
        if isinstance(found, Failure) and found.reason == failure.reason:
            assignment, failure = used(other, found), found
    return assignment, failure


def _changes(current: Callable[[], Assignment]) -> Iterator[dict[Cell, Value]]:
    """Sizes first, then whole families at once, then each cell. After one change succeeds, move to the next cell."""

    def numbers() -> list[Cell]:
        return [cell for cell, value in current().values.items() if isinstance(value, EXACT)]

    def one_by_one(cells: Iterable[Cell]) -> Iterator[dict[Cell, Value]]:
        for cell in cells:
            before = current().values.get(cell)
            for value in _simpler(before):
                if current().values.get(cell) is before and current().limits[cell].plausible(value):
                    yield {cell: value}

    yield from one_by_one([cell for cell in numbers() if current().limits[cell].whole])
    for variable in dict.fromkeys(cell.variable for cell in numbers() if cell.indices):
        yield {cell: 1 for cell in numbers() if cell.variable is variable}
    for _ in range(2):
        yield from one_by_one(list(current().values))


def _simpler(value: Supplied) -> Iterator[Value]:
    if isinstance(value, EXACT):
        simplest = [1, 0, 2, -1, 3, -2, *range(4, 13)]
        if value in simplest:
            yield from simplest[: simplest.index(value)]
        else:
            yield from simplest[:6]
            if 12 < fmpq(value).height_bits() < 1000:
                yield tidy(fmpq(*Fraction(f"{float(value):.1g}").as_integer_ratio()))
    elif type(value) is frozenset:
        yield from (value - {member} for member in in_order(value)[::-1])
    elif type(value) is fmpq_mat and any(x not in (0, 1) for x in value.entries()):
        rows, columns = matrices.shape(value)
        yield fmpq_mat(rows, columns, [int(r == c) for r in range(rows) for c in range(columns)])
        yield fmpq_mat(rows, columns, [int(x != 0) for x in value.entries()])


class _Given(Assignment):
    """A point whose cells are read from text."""

    texts: Mapping[str, str]

    def draw(self, cell: Cell, kind: object) -> Value:
        text = self.texts.get(value_text.name(cell))
        if text is None:
            raise BadInput(f"the witness gives no value for {value_text.name(cell)}")
        return value_text.read(text.removeprefix("≈"), cell.shape)

    def rounded(self, cell: Cell) -> float | None:
        text = self.texts.get(value_text.name(cell), "")
        if "≈" not in text:
            return None
        near = value_text.read(text[1:]) if re.fullmatch(r"≈[-+.\de]+", text) else None
        return float(arb(near)) if isinstance(near, EXACT) else 0.0


def replay(lemma: Lemma, witness: Witness | Mapping[str, Any], *, without: Term | None = None) -> bool:
    """Whether the witness, or its JSON, meets the lemma's hypotheses and makes its statement fail.

    For the witness of a `Need`, give its hypothesis as `without`.
    """
    record = witness.to_json() if isinstance(witness, Witness) else witness
    if record.get("format", FORMAT) != FORMAT or not isinstance(record.get("values"), Mapping):
        raise BadInput(f"this is not a witness of format {FORMAT}, which has a table of `values`")
    question = Question(lemma.statement, tuple(h for h in lemma.hypotheses if h is not without), without)
    assignment = _Given(infer([lemma.statement, *lemma.hypotheses]), PointPlan(0), Random(0))
    assignment.texts = {name: str(text) for name, text in record["values"].items()}
    precision = Precision(min(int(record.get("bits", 1024)), 1 << 18), min(int(record.get("digits", 30)), 1000), True)
    with working_precision(128), suppress(Unknown):
        define_missing(assignment, question.hypotheses, assignment.rounded)
        found = trial(question, assignment, precision, Budget(_REPLAY_STEPS))
        return isinstance(found, Failure) and found.certain
    return False
