"""Finding values for a pattern's variables, families included, that turn it into a given term."""

from collections.abc import Mapping
from functools import cache

from derive.kernel.terms import Refused, Term, fresh, function, memoised, stands_for, substitute


@cache
def _index(depth: int) -> Term:
    return fresh("j")


@memoised
def heads(t: Term) -> frozenset[object]:
    """The operations and definitions in `t`."""
    return frozenset({head(t)}).union(*map(heads, t.args))


def head(t: Term) -> object:
    return t.data if t.op == "call" else t.op


def match(pattern: Term, t: Term, variables: frozenset[Term], known: Mapping[Term, Term]) -> dict[Term, Term] | None:
    """`known`, extended so that it turns `pattern` into `t`."""
    values = dict(known)

    def visit(pattern: Term, t: Term, indices: tuple[Term, ...]) -> bool:
        if variables.isdisjoint(pattern.free):
            return pattern is t
        if pattern.op == "matrix":
            value = t.args[0] if t.op == "matrix" else t
            return bool(t.shape) and all(map(visit, pattern.args, (value, *t.shape), [indices] * 3))
        root, arguments = pattern, list[Term]()
        while root.op == "apply":
            root, arguments = root.args[0], [root.args[1], *arguments]
        if root in variables and (root not in values or not arguments):
            if root not in values and len(set(arguments) & set(indices)) == len(arguments):
                for index in reversed(arguments):
                    t = function(index, t)
                values[root] = t
                return (
                    stands_for(t, root) and (root.partial or not (t.partial and t.arity)) and t.free.isdisjoint(indices)
                )
            if not arguments:
                return True
        if root in variables and (t.op != "apply" or (root in values and values[root].op != "var")):
            return True  # a later part may settle it, and the whole is checked at the end
        if pattern.op == "lambda" and t.arity:
            index = _index(len(indices))
            return visit(pattern[index], t[index], (*indices, index))
        alike = head(pattern) == head(t) and len(pattern.args) == len(t.args)
        return alike and all(visit(p, a, indices) for p, a in zip(pattern.args, t.args, strict=True))

    try:
        return values if visit(pattern, t, ()) and substitute(pattern, values) is t else None
    except Refused:
        return None
