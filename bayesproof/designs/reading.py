"""Three ways to give a design: a formula with level counts, a formula with data, or matrices."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from bayesproof.designs.result import Design
from bayesproof.errors import BadInput
from derive.designs import design
from derive.designs.layouts import Layout
from derive.designs.spaces import Partition
from derive.designs.strata import NotCommuting
from derive.language import Term, term, variable
from derive.parsing.reader import RESERVED
from numeric.exact import exact

MOST_LEVELS, MOST_BYTES = 10**6, 50_000_000
_TAKEN = ("g", "SS", "SSE", "y", "squares", "sse", "digits", "self")  # by the formula, or by a call of it


def derive_design(
    formula: str | None = None,
    *,
    levels: Mapping[str, int | str] | None = None,
    replicates: int | str | None = None,
    latin: Sequence[str] = (),
    data: Any = None,
    similar: Any = None,
    blocks: Mapping[str, Any] | None = None,
    base: Any = None,
) -> Design:
    """The strata, ranks and marginal likelihood of a design, which is given in one of three ways.

    - A balanced layout: a formula, with `levels` and `replicates` as numbers or names. A count that is left out
      becomes a symbol. `latin` names three factors that form a Latin square.
    - A formula and `data`, whose columns are read as `select` reads them.
    - Exact matrices: `blocks` by name, and a `base` if it is not an intercept.

    If two projections do not commute, `NotCommuting` names them.

    >>> nested = derive_design("y ~ A/B", levels={"A": "a", "B": "b"}, replicates=2)
    >>> {stratum.name: stratum.rank for stratum in nested.strata}
    {'A': a − 1, 'A:B': a (b − 1)}
    """
    counted = bool(levels or latin) or replicates is not None
    if (formula is None) == (blocks is None) or counted + (data is not None) + (blocks is not None) > 1:
        raise BadInput("give a formula with level counts, a formula with data, or matrices: just one of these")
    if base is not None and blocks is None:
        raise BadInput("a base matrix goes with the blocks' matrices, not with a formula")
    if formula is None:
        if not isinstance(blocks, Mapping) or not blocks:
            raise BadInput("the blocks are given by name, as in {'A': matrix, 'B': matrix}")
        matrices = {str(name): _columns(str(name), matrix) for name, matrix in blocks.items()}
        return Design.of(design.from_columns(matrices, None if base is None else _columns("the base", base)))
    if data is not None:
        return _from_data(formula, data, similar)
    return _from_counts(formula, levels or {}, replicates, latin)


def _parsed(formula: str, columns: Iterable[str] = ()) -> Any:
    from bayesproof.formula import parse_formula

    parsed = parse_formula(formula, columns)
    if not parsed.terms:
        raise BadInput("the formula has no term beside the intercept")
    return parsed


def _count(what: str, given: object, least: int) -> Term:
    text = str(given).strip()
    if re.fullmatch(r"[0-9]{1,7}", text) and least <= int(text) <= MOST_LEVELS:
        return term(int(text))
    if re.fullmatch(r"[A-Za-z]\w{0,20}", text, re.ASCII) and isinstance(given, str):
        if text in (*_TAKEN, *RESERVED) or re.fullmatch(r"(g|SS)_?[0-9]+", text):
            raise BadInput(f"{what} needs a name other than {text}, which has a meaning in the result")
        return variable(text)
    raise BadInput(f"{what} must be a whole number from {least} to {MOST_LEVELS:,}, or a name; not {text[:40]!r}")


def _as_typed(formula: str, parsed: Any) -> list[str]:
    """The factors in the order in which they are first written. That of the terms has main effects first."""
    from formulaic.parser.algos.tokenize import tokenize

    words = [
        f"`{token.token}`" if token.kind is token.Kind.NAME else token.token
        for token in tokenize(formula)
        if token.kind in (token.Kind.NAME, token.Kind.PYTHON)
    ]
    return [name for name in _parsed("+".join(dict.fromkeys(words))).columns if name in parsed.columns]


def _from_counts(formula: str, levels: Mapping[str, object], replicates: object, latin: Sequence[str]) -> Design:
    parsed = _parsed(formula)
    if any(len(columns) > 1 for each in parsed.terms for columns in each.variables):
        raise BadInput("group(...) holds covariates, so it needs data")
    for name in (*levels, *latin):
        if name not in parsed.columns:
            raise BadInput(f"{name!r} is not in the formula, whose factors are {', '.join(parsed.columns)}")
    if latin and not len(latin) == len(set(latin)) == 3:
        raise BadInput("a Latin square has three factors: its rows, columns and treatments")
    counts = {name: _count(f"the number of levels of {name}", count, 2) for name, count in levels.items()}
    given = {} if replicates is None else {"": _count("the number of replicates", replicates, 1)}
    taken: dict[str, Term] = {}  # by how they are printed
    for count in (counts | given).values():
        if count.free and (other := taken.setdefault(str(count), count)) is not count:
            raise BadInput(f"{other.data.name} and {count.data.name} would look the same; use one spelling")

    def symbol(name: str) -> Term:
        new = variable(name)
        return symbol(name + "0") if str(new) in taken else taken.setdefault(str(new), new)

    sides = {counts[name] for name in latin if name in counts} or {symbol("k")}
    if len(sides) > 1:
        raise BadInput("the three factors of a Latin square have the same number of levels")
    counts |= dict.fromkeys(latin, sides.pop())
    order = enumerate(_as_typed(formula, parsed), 1)
    counts = {name: counts[name] if name in counts else symbol(f"a_{i}") for i, name in order}
    layout = Layout(counts, given[""] if given else symbol("r"), frozenset(latin))
    return Design.of(design.from_layout(layout, {each.name: each.columns for each in parsed.terms}), layout)


def _from_data(formula: str, data: Any, similar: Any) -> Design:
    from bayesproof.files import Kind, read_columns
    from bayesproof.files.columns import column_names

    parsed = _parsed(formula, column_names(data))
    kinds: dict[str, Kind] = {name: "factor" if name in parsed.factors else "either" for name in parsed.columns}
    kinds |= {name: "numbers" for each in parsed.terms for group in each.variables if group[1:] for name in group}
    read = read_columns(data, kinds | ({parsed.response: "numbers"} if parsed.response else {}), similar=similar)
    y = read.numbers[parsed.response].fractions() if parsed.response else None
    for name, factor in read.factors.items():
        if len(set(factor.codes)) < 2:
            raise BadInput(f"the factor {name!r} has only one level")
    terms = {each.name: each.variables for each in parsed.terms}
    factors = {name: Partition(factor.codes) for name, factor in read.factors.items()}
    covariates = {name: read.numbers[name].fractions() for name in parsed.columns if name in read.numbers}
    try:
        return Design.of(design.from_data(terms, factors, covariates, len(read.rows)), y=y, data=read)
    except NotCommuting as failure:
        failure.add_note(read.table().text())  # a dropped row or a stray label is often the cause
        raise


def _columns(name: str, matrix: Any) -> list[list[Fraction]]:
    array = np.asarray(matrix.tolist() if hasattr(matrix, "tolist") else matrix, object)
    if array.ndim not in (1, 2) or not array.size or any(isinstance(row, list) for row in array.flat):
        raise BadInput(f"{name} must be a column or a matrix, with a row of one length for each observation")
    design.require_modest(len(array), array.size // len(array))
    columns = array.reshape(len(array), -1).T
    return [[exact(int(x) if isinstance(x, bool) else x, f"each entry of {name}") for x in c] for c in columns]


def read_matrices(path: str | Path) -> dict[str, Any]:
    """The keywords of `derive_design`, from a JSON file such as {"blocks": {"A": [[1, 0], [1, 0], [0, 1]]}}."""

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(dict(pairs)) < len(pairs):
            raise BadInput("a name is given twice")
        return dict(pairs)

    try:
        if Path(path).stat().st_size > MOST_BYTES:
            raise BadInput(f"it is too large: the limit is {MOST_BYTES:,} bytes")
        found = json.loads(Path(path).read_bytes(), parse_float=str, object_pairs_hook=without_repeats)
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise BadInput(f"cannot read {path} as JSON: {error}") from None
    if not isinstance(found, dict) or not {"blocks"} <= found.keys() <= {"blocks", "base"}:
        raise BadInput(f'{path} must hold "blocks", a matrix for each name, and beside it only "base"')
    return found
