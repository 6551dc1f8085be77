"""What a worker does with a typed expression: find its variables, and enclose its value."""

import re
import time
from collections.abc import Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any

from bayesproof.errors import BadInput
from bayesproof.values.typed import Evaluated, TypedText
from derive.claims_text import parse_claims
from derive.claims_text.layout import paragraphs
from derive.claims_text.reading import MOST_BYTES
from derive.kernel.terms import Term, substitute, subterms
from derive.parsing import TypedIdentity, parse_quantity
from derive.parsing.syntax import Source
from proofs_check.values import reference_value

_NOT_FOUND = "no value was found: "


def read(text: TypedText, file: str, seconds: float) -> Iterator[tuple[TypedText, list[tuple[str, str, bool]]]]:
    """The text in the form that is stored; and each variable's name and meaning, and whether it is a list."""
    from_file, file = bool(file), file or "the definitions"
    if len(text.definitions) > MOST_BYTES:
        raise BadInput(f"{file} is too long: the limit is {MOST_BYTES:,} characters")
    expression, definitions = " ".join(text.expression.split()), _without_claims(text.definitions, file)
    defined = parse_claims(definitions, file).definitions
    if expression in defined and (head := re.search(rf"\blet\s+({expression}\s*[(\[][^)\]]*[)\]])", definitions)):
        expression = " ".join(head[1].split())
    lines = (line.rstrip() for line in definitions.split("\n") if line.strip())
    stored = TypedText(expression, text.assumptions, "\n".join(lines))
    quantity = _quantity(stored)
    if from_file and quantity.statement.op == "var":
        raise BadInput(f"{file} does not define {expression}; it defines {', '.join(defined) or 'nothing'}")
    variables, matrices = [], _columns(quantity)
    for name, variable in sorted(_variables(quantity).items()):
        if variable.arity > 1 or (variable.arity and name in matrices):
            raise BadInput(f"{name} has too many subscripts to be given as a list; declare Matrix({name}, n, p)")
        if name == "digits":
            raise BadInput("a variable cannot be named digits; rename it")
        meaning = "a number" if variable in quantity.statement.free else "a number, which an assumption speaks of"
        if variable.arity or name in matrices:
            meaning = f"the list {name}[1],{name}[2],..." if variable.arity else "a list of its entries, row by row"
        variables.append((name, meaning, bool(variable.arity) or name in matrices))
    yield stored, variables


def evaluate(text: TypedText, given: Mapping[str, Any], digits: int, seconds: float) -> Iterator[Evaluated]:
    deadline, quantity = time.monotonic() + seconds, _quantity(text)
    variables = _variables(quantity)
    constants = {variables[name]: _constant(name, x) for name, x in given.items() if isinstance(x, str)}
    term, *hypotheses = (
        substitute(t, constants) if constants else t for t in (quantity.statement, *quantity.hypotheses)
    )
    values: dict[str, Any] = {name: x for name, x in given.items() if isinstance(x, Fraction)}
    matrices = _columns(quantity)
    for name, members in given.items():
        if variables[name].arity:
            values |= {f"{name}[{index}]": member for index, member in enumerate(members, 1)}
    for name, columns in matrices.items():
        width = max(1, int(Fraction(str(reference_value(columns, values, 10).number))))
        values[name] = [given[name][start : start + width] for start in range(0, len(given[name]), width)]
    try:
        found = reference_value(term, values, digits, hypotheses=hypotheses, deadline=deadline)
    except BadInput as error:
        if not str(error).startswith(_NOT_FOUND):
            raise
        yield Evaluated(None, str(error).removeprefix(_NOT_FOUND))
    else:
        yield Evaluated(found.number, found.reason)


def _constant(name: str, text: str) -> Term:
    with suppress(BadInput):
        if not (term := parse_quantity(text).statement).free:
            return term
    raise BadInput(f"{name} must be a number, such as 2.5, 2/9 or pi/4, not {text[:40]!r}")


def _without_claims(text: str, file: str) -> str:
    """A claims text with its claims and comments blanked, so that the other lines keep their numbers."""
    lines = [line.partition("#")[0] for line in text.split("\n")]
    found = list(paragraphs(Source(text, file=file)))
    ends = [*(paragraph.text.line - 1 for paragraph in found[1:]), len(lines)]
    for paragraph, end in zip(found, ends, strict=False):
        if paragraph.keyword in ("claim", "title"):
            start = paragraph.text.line - 1
            lines[start:end] = [""] * (end - start)
    return "\n".join(lines)


@lru_cache(16)
def _quantity(text: TypedText) -> TypedIdentity:
    return parse_claims(text.definitions, "the definitions").quantity(text.expression, text.assumptions)


def _variables(quantity: TypedIdentity) -> dict[str, Term]:
    return {x.data.name: x for term in (quantity.statement, *quantity.hypotheses) for x in term.free}


def _columns(quantity: TypedIdentity) -> dict[str, Term]:
    """The number of columns of each matrix that is a variable."""
    parts = (part for term in (quantity.statement, *quantity.hypotheses) for part in subterms(term))
    matrices = (part for part in parts if part.op == "matrix")
    return {x.data.name: part.args[2] for part in matrices for x in part.args[0].free}
