"""The names that authors gave to bound variables, which terms themselves do not keep.

Printing must not depend on what the process did before. So each module has its own table, filled while it is imported,
and a page reads only the tables that it is handed, and those of the modules that made its definitions.
"""

import sys
from collections.abc import Callable
from functools import wraps
from types import FrameType
from typing import Any, ParamSpec, TypeVar
from weakref import WeakKeyDictionary
from zlib import crc32

from derive.kernel.definitions import Definition
from derive.kernel.terms import Term, memoised

_P = ParamSpec("_P")
_Defined = TypeVar("_Defined", Definition, Term)
_TABLE = "__index_names__"  # in the namespace of a module


def _label(t: Term) -> int:
    return crc32(f"{t.op} {t.data.name if t.op in ('var', 'call') else t.data}".encode())


@memoised
def _spelling(t: Term) -> int:
    """A digest of `t` in which variables of one name look alike."""
    return hash((_label(t), *map(_spelling, t.args)))


@memoised
def _outline(t: Term) -> int:
    """A digest of `t` in which all variables that take no index look alike, so binding one does not change it."""
    return 0 if t.op == "bound" or (t.op == "var" and not t.arity) else hash((_label(t), *map(_outline, t.args)))


class IndexNames:
    """The names that one author gave to the indices of some families. With `verbatim`, even odd ones are printed."""

    def __init__(self, *, verbatim: bool = False, outer: "IndexNames | None" = None) -> None:
        self.verbatim, self._outer = verbatim, outer
        self._pending: list[tuple[Term, str]] = []  # filed only if something is printed
        self._names: dict[tuple[bool, int], dict[str, None]] = {}

    def add(self, family: Term, name: str) -> Term:
        self._pending.append((family, name))
        return family

    def of(self, family: Term, *, exactly: bool) -> list[str]:
        """The names of this very family, or of those that differ from it only in their variables."""
        pending, self._pending = self._pending, []
        for known, name in pending:
            for key in (True, _spelling(known)), (False, _outline(known)):
                self._names.setdefault(key, {})[name] = None
        own = self._names.get((exactly, _spelling(family) if exactly else _outline(family)), ())
        return [*own, *(self._outer.of(family, exactly=exactly) if self._outer else ())]


_AUTHORS: WeakKeyDictionary[Definition, IndexNames] = WeakKeyDictionary()


def names_beside(function: Callable[..., object] | None) -> IndexNames:
    """The table of the module or claims file in which `function`, such as the script of a lemma, was written."""
    table: IndexNames = getattr(function, "__globals__", {}).get(_TABLE) or IndexNames()
    return table


def names_in(definition: Definition) -> IndexNames | None:
    """The table of the module that made `definition`."""
    return _AUTHORS.get(definition)


def _importing() -> IndexNames | None:
    """The table of the module that is being imported. There is none inside a proof, which runs once for all callers."""
    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code.co_name != "<module>" and frame.f_globals.get("__name__") != "derive.lemma":
        frame = frame.f_back
    if frame is None or frame.f_globals.get("__name__") in ("__main__", "derive.lemma"):
        return None
    table: IndexNames = frame.f_globals.get(_TABLE) or frame.f_globals.setdefault(_TABLE, IndexNames())
    return table


def naming(binder: Callable[_P, Term]) -> Callable[_P, Term]:
    """`binder`, which also keeps the name of the parameter of the Python function that it is given."""

    @wraps(binder)
    def named_binder(*args: _P.args, **keywords: _P.kwargs) -> Term:
        t = binder(*args, **keywords)
        rule: Any = next((part for part in args if hasattr(part, "__code__")), None)
        if rule is not None and (table := _importing()) is not None:
            table.add((t.args[0] if t.op == "not" else t).args[1], rule.__code__.co_varnames[0])
        if rule is not None and t.op == "forall":
            remember(t.args[1], rule.__code__.co_varnames[0])
        return t

    return named_binder


def authored(definer: Callable[_P, _Defined]) -> Callable[_P, _Defined]:
    """`definer`, which also keeps the module that calls it."""

    @wraps(definer)
    def authored_definer(*args: _P.args, **keywords: _P.kwargs) -> _Defined:
        defined = definer(*args, **keywords)
        if (table := _importing()) is not None:
            _AUTHORS[defined.data if isinstance(defined, Term) else defined] = table
        return defined

    return authored_definer


# A proof may cite "for all j" at j=…, by any name that the index was ever given. Printing never reads these.
_CITED: dict[int, set[str]] = {}


def remember(family: Term, name: str) -> None:
    _CITED.setdefault(_outline(family), set()).add(name)


def names_of(family: Term) -> set[str]:
    return _CITED.get(_outline(family), set())
