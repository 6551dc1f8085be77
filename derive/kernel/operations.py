"""The one record of each operation: the sorts of its arguments, the sort of its result, and its domain.

An operation that is not listed here cannot be built. `docs/trust/semantics.md` says what each one means, and
`defined.py` what each constraint on an argument demands.
"""

from types import MappingProxyType
from typing import NamedTuple, TypeAlias

# A sort is a word and the sorts inside it, such as ("set", ("number",)). The words "a" and "b" stand for any sort.
Sort: TypeAlias = tuple["str | Sort", ...]
NUMBER, TRUTH, MATRIX, APPROACH, ARRAY = ("number",), ("truth",), ("matrix",), ("approach",), ("array",)
A, B = ("a",), ("b",)
SET, NUMBERS, INTERVAL = ("set", A), ("set", NUMBER), ("region", NUMBER)
DOMAIN = ("domain", A)  # a finite set or a region
POINT = ("point", A, B)  # it has a coordinate of sort b at each index of sort a


def family(index: Sort, member: Sort) -> Sort:
    return "family", index, member


class Argument(NamedTuple):
    sort: Sort
    constraint: str = "any"
    partial: bool = False  # it may be an integral, a limit or a derivative, which need not converge


class Operation(NamedTuple):
    result: Sort
    arguments: tuple[Argument, ...]
    variadic: bool = False  # its one argument may be repeated any number of times


def _operation(result: Sort, *arguments: Sort | Argument, variadic: bool = False) -> Operation:
    return Operation(result, tuple(a if isinstance(a, Argument) else Argument(a) for a in arguments), variadic)


def _partial(sort: Sort, constraint: str = "any") -> Argument:
    return Argument(sort, constraint, partial=True)


# The real functions, with the constraint on each argument.
FUNCTIONS = MappingProxyType(
    {
        "exp": ("any",),
        "log": ("positive",),
        "abs": ("any",),
        "sin": ("any",),
        "cos": ("any",),
        "asin": ("from -1 to 1",),
        "atan": ("any",),
        "gamma": ("not a pole",),
        "polygamma": ("natural", "not a pole"),
        "erf": ("any",),
        "lowergamma": ("positive", "nonnegative"),
        "betainc": ("positive", "positive", "from 0 to 1"),
        "hyp1f1": ("any", "not a pole", "any"),
        "hyp2f1": ("any", "any", "not a pole", "below 1"),
        "besselk": ("any", "positive"),
    }
)

_NUMBER, _SIZE, _MATRICES = _partial(NUMBER), Argument(NUMBER, "natural"), family(A, MATRIX)
OPERATIONS = MappingProxyType(
    {name: _operation(NUMBER, *(_partial(NUMBER, c) for c in constraints)) for name, constraints in FUNCTIONS.items()}
    | {
        # Numbers
        "num": _operation(NUMBER),
        "pi": _operation(NUMBER),
        "euler": _operation(NUMBER),
        "add": _operation(NUMBER, _NUMBER, variadic=True),
        "mul": _operation(NUMBER, _NUMBER, variadic=True),
        "pow": _operation(NUMBER, _NUMBER, _NUMBER),
        "cases": _operation(A, TRUTH, _partial(A), _partial(A)),
        "sum": _operation(NUMBER, SET, _partial(family(A, NUMBER))),
        "prod": _operation(NUMBER, SET, _partial(family(A, NUMBER))),
        "integral": _operation(NUMBER, ("region", A), _partial(family(A, NUMBER))),
        "limit": _operation(NUMBER, APPROACH, _partial(family(NUMBER, NUMBER))),
        "derivative": _operation(NUMBER, NUMBER, _partial(family(NUMBER, NUMBER))),
        # Formulas
        "and": _operation(TRUTH, TRUTH, variadic=True),
        "or": _operation(TRUTH, TRUTH, variadic=True),
        "not": _operation(TRUTH, TRUTH),
        "implies": _operation(TRUTH, TRUTH, TRUTH),
        "forall": _operation(TRUTH, DOMAIN, family(A, TRUTH)),
        "eventually": _operation(TRUTH, APPROACH, family(NUMBER, TRUTH)),
        "eq": _operation(TRUTH, _partial(A), _partial(A)),
        "lt": _operation(TRUTH, _NUMBER, _NUMBER),
        "le": _operation(TRUTH, _NUMBER, _NUMBER),
        "member": _operation(TRUTH, _partial(A), DOMAIN),
        "subset": _operation(TRUTH, SET, SET),
        "integer": _operation(TRUTH, _NUMBER),
        "posdef": _operation(TRUTH, MATRIX),
        "converges": _operation(TRUTH, _NUMBER),
        # Finite sets and points
        "range": _operation(NUMBERS, NUMBER, NUMBER),
        "set": _operation(SET, A, variadic=True),
        "union": _operation(SET, SET, SET),
        "meet": _operation(SET, SET, SET),
        "minus": _operation(SET, SET, SET),
        "filter": _operation(SET, SET, family(A, TRUTH)),
        "subsets": _operation(("set", SET), SET),
        "orderings": _operation(("set", ("point", NUMBER, A)), SET),
        "at": _operation(B, POINT, A),
        "put": _operation(POINT, POINT, A, B),
        # Regions of integration
        "line": _operation(INTERVAL),
        "above": _operation(INTERVAL, _NUMBER),
        "below": _operation(INTERVAL, _NUMBER),
        "between": _operation(INTERVAL, _NUMBER, _NUMBER),
        "from": _operation(INTERVAL, NUMBER),
        "space": _operation(("region", POINT), SET, family(A, ("region", B))),
        "vectors": _operation(("region", ARRAY), _SIZE),
        # The ways in which a variable approaches a limit
        "toward": _operation(APPROACH, NUMBER),
        "from_above": _operation(APPROACH, NUMBER),
        "from_below": _operation(APPROACH, NUMBER),
        "upward": _operation(APPROACH),
        "downward": _operation(APPROACH),
        # Matrices
        "matrix": _operation(MATRIX, ARRAY, _SIZE, _SIZE),
        "identity": _operation(MATRIX, _SIZE),
        "zero": _operation(MATRIX, _SIZE, _SIZE),
        "entries": _operation(MATRIX, _SIZE, _SIZE, family(NUMBER, family(NUMBER, NUMBER))),
        "madd": _operation(MATRIX, MATRIX, MATRIX),
        "mmul": _operation(MATRIX, MATRIX, MATRIX),
        "scale": _operation(MATRIX, _NUMBER, MATRIX),
        "transpose": _operation(MATRIX, MATRIX),
        "inverse": _operation(MATRIX, Argument(MATRIX, "invertible")),
        "msum": _operation(MATRIX, SET, _MATRICES),
        "mprod": _operation(MATRIX, SET, _MATRICES),
        "kron": _operation(MATRIX, SET, _MATRICES),
        "first": _operation(MATRIX, _SIZE, _SIZE),
        "second": _operation(MATRIX, _SIZE, _SIZE),
        "part": _operation(MATRIX, SET, family(A, NUMBER), A),
        "diagonal": _operation(MATRIX, NUMBERS, family(NUMBER, NUMBER), MATRIX),
        "eigenbasis": _operation(MATRIX, SET, _MATRICES),
        "eigenspace": _operation(SET, SET, _MATRICES, NUMBER),
        "det": _operation(NUMBER, MATRIX),
        "trace": _operation(NUMBER, MATRIX),
        "rank": _operation(NUMBER, MATRIX),
    }
)

PARTIAL = frozenset({"integral", "limit", "derivative"})  # each of these converges to a number, or diverges
STRICT = frozenset({"add", "mul", "pow", *FUNCTIONS})  # each of these diverges just when an argument does

# Each of these is (domain, family, ...), and looks at its family on that domain only.
BINDERS = frozenset({"sum", "prod", "integral", "filter", "forall", "msum", "mprod", "kron", "diagonal", "space"})
