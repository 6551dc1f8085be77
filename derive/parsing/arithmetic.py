"""Sums, products and powers of typed numbers and matrices. A 1 × 1 matrix is a number wherever one is needed.

An integral, limit or derivative is always a number, so one of a matrix is no term. It is read as a placeholder G, of
which only tr(G′H) is known for each H. That is enough for an equation that is linear in G.
"""

from collections.abc import Callable, Sequence
from functools import reduce

from derive.kernel.terms import Term, fresh, make, substitute, subterms
from derive.language import Identity, Matrix, term, trace
from derive.parsing.declarations import Declarations
from derive.parsing.syntax import Unreadable

MOST_FACTORS = 20  # of a power of a matrix
_ONE_BY_ONE = (term(1), term(1))
_ALWAYS_DEFINED = ("var", "num", "apply", "matrix", "identity", "mmul", "transpose")


def size_of(t: Term) -> str:
    return "a matrix of size {} × {}".format(*t.shape) if t.shape else "a number"


def placeholder(shape: Sequence[Term], pairing: Callable[[Term], Term], declared: Declarations) -> Term:
    array = fresh("G")
    declared.pairings[array] = pairing
    return Matrix(array, *shape)


def has_placeholder(t: Term, declared: Declarations) -> bool:
    return bool(declared.pairings) and not t.free.isdisjoint(declared.pairings)


def refuse_placeholders(t: Term, declared: Declarations) -> Term:
    if has_placeholder(t, declared):
        raise Unreadable(
            "a gradient, or an integral, limit or derivative of a matrix, must stand in the equation that is checked, "
            "and can only be added, transposed, or multiplied by something else"
        )
    return t


def paired(matrix: Term, direction: Term, declared: Declarations) -> Term:
    """tr(matrix′ direction)."""
    args = matrix.args
    if not has_placeholder(matrix, declared):
        if direction is Identity(matrix.shape[0]):
            return trace(matrix)
        return term(0) if matrix.op == "zero" else trace(matrix.T @ direction)
    match matrix.op:
        case "matrix":
            return _held_apart(declared.pairings[args[0]], direction)
        case "scale":
            return args[0] * paired(args[1], direction, declared)
        case "madd":
            return paired(args[0], direction, declared) + paired(args[1], direction, declared)
        case "transpose":
            return paired(args[0], direction.T, declared)
        case "mmul" if not has_placeholder(args[0], declared):
            return paired(args[1], args[0].T @ direction, declared)
        case "mmul" if not has_placeholder(args[1], declared):
            return paired(args[0], direction @ args[1].T, declared)
    return refuse_placeholders(matrix, declared)


def _held_apart(pairing: Callable[[Term], Term], direction: Term) -> Term:
    """The direction stands outside the derivative or expectation, which must not bind its variables."""
    sizes = {x for size in direction.shape for x in size.free}
    copies = {x: fresh(x.data.name, x.arity) for x in direction.free - sizes}
    value = substitute(pairing(substitute(direction, copies)), {copy: x for x, copy in copies.items()})
    if any(part.op not in _ALWAYS_DEFINED for part in subterms(direction)):
        return value + 0 * trace(direction.T @ direction)  # a factor of a zero gradient must still be defined
    return value


def entrywise(operation: Callable[[Term], Term], value: Term, declared: Declarations) -> Term:
    """A linear operation on numbers, such as an integral, applied to a number or to each entry of a matrix."""
    if is_number(value):
        return operation(as_number(value, declared))
    return placeholder(value.shape, lambda direction: operation(paired(value, direction, declared)), declared)


def is_number(t: Term) -> bool:
    return t.shape in ((), _ONE_BY_ONE)


def as_number(t: Term, declared: Declarations) -> Term:
    if not is_number(t):
        raise Unreadable(f"a number is wanted, but this is {size_of(t)}")
    if t is Identity(1):
        return term(1)
    if t.op == "scale":
        return t.args[0] * as_number(t.args[1], declared)
    return paired(t, Identity(1), declared) if t.shape else t


def total(parts: Sequence[tuple[bool, Term]], declared: Declarations) -> Term:
    """The sum of some terms, each of which may be subtracted."""
    if all(is_number(t) for _, t in parts):
        numbers = [(minus, as_number(t, declared)) for minus, t in parts]
        return make("add", *(-t if minus else t for minus, t in numbers))
    first = parts[0][1]
    if others := [t for _, t in parts if t.shape != first.shape]:
        raise Unreadable(f"{size_of(others[0])} cannot be added to {size_of(first)}")
    return reduce(Term.__add__, (-t if minus else t for minus, t in parts))


def product(parts: Sequence[tuple[bool, Term]], declared: Declarations) -> Term:
    """The product of some factors, each of which may divide."""
    numbers: list[tuple[bool, Term]] = []
    matrix: Term | None = None
    place = 0  # of the matrix among the numbers
    for divides, t in parts:
        if t.op == "scale" and t.args[0] is term(-1) and not divides:  # the sign of −x′Ax is that of the product
            numbers.append((False, term(-1)))
            t = t.args[1]
        if divides and not is_number(t):
            raise Unreadable("one cannot divide by a matrix; write inv(A)")
        if divides or not t.shape:
            numbers.append((divides, as_number(t, declared)))
        elif matrix is None or matrix.shape[1] is t.shape[0]:
            matrix, place = (t, len(numbers)) if matrix is None else (matrix @ t, place)
        elif is_number(t):
            numbers.append((False, as_number(t, declared)))
        elif is_number(matrix):
            numbers.append((False, as_number(matrix, declared)))
            matrix, place = t, len(numbers)
        else:
            raise Unreadable(f"{size_of(matrix)} cannot be multiplied by {size_of(t)}")
    if matrix is None:
        return _of_numbers(numbers)
    if numbers and is_number(matrix):
        return _of_numbers([*numbers[:place], (False, as_number(matrix, declared)), *numbers[place:]])
    return _of_numbers(numbers) * matrix if numbers else matrix


def _of_numbers(parts: list[tuple[bool, Term]]) -> Term:
    match parts:
        case [(False, top), (True, bottom), *rest] if top.op == "num" == bottom.op and bottom.data:  # 1/2 is a number
            parts = [(False, term(top.data / bottom.data)), *rest]
    factors = [t**-1 if divides else t for divides, t in parts]
    return make("mul", *factors) if factors[1:] else factors[0]


def power(base: Term, exponent: Term, declared: Declarations) -> Term:
    if is_number(base):
        return as_number(base, declared) ** exponent
    if exponent.op != "num" or exponent.data.denominator > 1 or abs(exponent.data) > MOST_FACTORS:
        raise Unreadable(f"a matrix has only whole powers, up to {MOST_FACTORS}; write A.T for its transpose")
    if base.shape[0] is not base.shape[1]:
        raise Unreadable(f"{size_of(base)} has no powers")
    factors = [base.inv if exponent.data < 0 else base] * abs(int(exponent.data))
    if factors:
        return reduce(Term.__matmul__, factors)
    is_plain = base.op == "matrix" and base.args[0].op == "var" and not has_placeholder(base, declared)
    return Identity(base.shape[0]) if is_plain else Identity(base.shape[0]) + 0 * base  # which must still be defined
