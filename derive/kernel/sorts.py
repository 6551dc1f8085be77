"""Inferring sorts by unification, so that no statement uses a set or a point as a number, or the reverse."""

from collections.abc import Iterable
from typing import Any

from derive.kernel.definitions import unfolded
from derive.kernel.operations import NUMBER, OPERATIONS
from derive.kernel.terms import Refused, Term

_Sort = tuple[Any, ...]  # as in `operations.py`, but its first word may be an object that stands for an unknown sort
_ALIKE = {"region": "set", "domain": "set"}  # terms themselves keep sets and regions apart


class IllSorted(Refused):
    """A statement has no meaning."""


def check_sorts(formulas: Iterable[Term]) -> None:
    """Raise `IllSorted` unless each variable can have one sort throughout the formulas."""
    inference = _Inference()
    for formula in formulas:
        inference.sort(formula)


class _Inference:
    def __init__(self) -> None:
        self.solved: dict[object, _Sort] = {}
        self.sorts: dict[object, _Sort] = {}
        self.recursions: dict[object, _Sort] = {}  # the signatures of the recursive definitions that are being read

    def sort(self, t: Term, indices: tuple[_Sort, ...] = ()) -> _Sort:
        """The sort of `t`, given those of the indices around it, the innermost first."""
        key = t, indices[: t.loose]
        found = self.sorts.get(key) or self._infer(t, indices)
        if t.free or found == NUMBER:  # the empty set may have another sort in each place
            self.sorts[key] = found
        return found

    def _infer(self, t: Term, indices: tuple[_Sort, ...]) -> _Sort:
        unknown = (object(),)
        if t.op in ("var", "bound"):
            return unknown if t.op == "var" else indices[t.data]
        if t.op == "lambda":
            return "family", unknown, self.sort(t.args[0], (unknown, *indices))
        arguments = [self.sort(a, indices) for a in t.args]
        if t.op == "apply":
            self._unify(arguments[0], ("family", arguments[1], unknown), t)
            return unknown
        if t.op == "call" and t.data.itself is None:
            return self.sort(unfolded(t), indices)
        if t.op == "call":
            signature = "recursion", unknown, *arguments
            self._unify(self.recursions.setdefault(t.data, signature), signature, t)
            if self.recursions[t.data] is signature:
                self._unify(unknown, self.sort(unfolded(t), indices), t)
                del self.recursions[t.data]
            return unknown
        record, unknowns = OPERATIONS[t.op], {"a": (object(),), "b": (object(),)}
        for found, argument in zip(arguments, record.arguments * (len(t.args) if record.variadic else 1), strict=True):
            self._unify(found, _instance(argument.sort, unknowns), t)
        return _instance(record.result, unknowns)

    def _resolved(self, sort: _Sort) -> _Sort:
        while sort[0] in self.solved:
            sort = self.solved[sort[0]]
        return sort

    def _occurs(self, unknown: object, sort: _Sort) -> bool:
        head, *parts = self._resolved(sort)
        return head is unknown or any(self._occurs(unknown, part) for part in parts)

    def _unify(self, one: _Sort, other: _Sort, place: Term) -> None:
        if one == other:
            return
        one, other = sorted(map(self._resolved, (one, other)), key=lambda sort: isinstance(sort[0], str))
        if one[0] == other[0]:
            for a, b in zip(one[1:], other[1:], strict=True):
                self._unify(a, b, place)
        elif isinstance(one[0], str):
            raise IllSorted(f"{place} is ill-formed: it mixes two sorts, {one[0]} and {other[0]}")
        elif self._occurs(one[0], other):
            raise IllSorted(f"{place} is ill-formed: something would have to contain itself")
        else:
            self.solved[one[0]] = other


def _instance(sort: _Sort, unknowns: dict[str, _Sort]) -> _Sort:
    head, *parts = sort
    return unknowns.get(head) or (_ALIKE.get(head, head), *(_instance(part, unknowns) for part in parts))
