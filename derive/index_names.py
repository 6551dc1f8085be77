"""The names that authors gave to bound variables, which terms themselves do not keep.

A name is filed under the outline of its family, since that stays the same when an enclosing variable is bound.
"""

from collections.abc import Callable
from functools import wraps
from zlib import crc32

from derive.kernel.notation import Indexed
from derive.kernel.terms import Term, memoised

_NAMES: dict[int, set[str]] = {}


@memoised
def _outline(t: Term) -> int:
    """A digest of `t` in which all variables that take no index look alike."""
    if t.op == "bound" or (t.op == "var" and not t.arity):
        return 0
    label = t.data.name if t.op in ("var", "call") else t.data
    return hash((crc32(f"{t.op} {label}".encode()), *map(_outline, t.args)))


def remember(family: Term, name: str) -> None:
    _NAMES.setdefault(_outline(family), set()).add(name)


def names_of(family: Term) -> set[str]:
    return _NAMES.get(_outline(family), set())


def naming(binder: Callable[[Term, Indexed], Term]) -> Callable[[Term, Indexed], Term]:
    """`binder`, which also remembers the parameter of the Python function that it is given."""

    @wraps(binder)
    def named_binder(domain: Term, body: Indexed) -> Term:
        t = binder(domain, body)
        if not isinstance(body, Term):
            remember(t.args[1], body.__code__.co_varnames[0])
        return t

    return named_binder
