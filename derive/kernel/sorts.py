"""Inferring sorts by unification, so that no statement uses a set or a point as a number, or the reverse."""

from collections.abc import Iterable
from typing import Any

from derive.kernel.definitions import unfolded
from derive.kernel.operations import NUMBER, OPERATIONS, family
from derive.kernel.terms import Refused, Term, fresh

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
        self.sorts: dict[Term, _Sort] = {}
        self.recursions: dict[object, _Sort] = {}

    def sort(self, t: Term) -> _Sort:
        if t in self.sorts:
            return self.sorts[t]
        found = self._infer(t)
        if t.free or found == NUMBER:  # the empty set may have another sort in each place
            self.sorts[t] = found
        return found

    def _infer(self, t: Term) -> _Sort:
        if t.op == "var":
            return (object(),)
        if t.op == "lambda":
            index = fresh("j")
            return family(self.sort(index), self.sort(t[index]))
        arguments, result = [self.sort(a) for a in t.args], (object(),)
        if t.op == "apply":
            self._unify(arguments[0], family(arguments[1], result), t)
            return result
        if t.op == "call" and t.data.itself is None:
            return self.sort(unfolded(t))
        if t.op == "call":
            count = len(t.data.indices)
            key, signature = (t.data, t.args[count:]), ("recursion", result, *arguments[:count])
            if self.recursions.setdefault(key, signature) is signature:
                self._unify(result, self.sort(unfolded(t)), t)
            self._unify(self.recursions[key], signature, t)
            return result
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
