"""Under the assumption y = 1/x, a reader takes y to move with x. Inside a limit or an integral over x, it would not."""

from collections.abc import Iterable, Sequence

from bayesproof.errors import BadInput
from derive.kernel.terms import Term


def refuse_hidden_dependence(assumed: Sequence[Term], enclosed: Iterable[tuple[str, Term]]) -> None:
    """Refuse a variable that stands where a name is bound, if the assumptions define it in terms of that name."""
    sources: dict[Term, set[Term]] = {}
    for a, b in (formula.args for formula in assumed if formula.op == "eq"):
        for side, value in ((a, b), (b, a)):
            if (y := side.args[0] if side.op == "matrix" else side).op == "var":
                sources.setdefault(y, set()).update(value.free)
    for name, y in sorted((pair for pair in enclosed if pair[1] in sources), key=str):
        if any(x.data.name == name and not x.arity for x in _behind(y, sources) - {y}):
            raise BadInput(
                f"an assumption makes {y} depend on {name}, but {y} also stands where {name} is bound; "
                f"write the formula of {y} there, or give the bound {name} another name"
            )


def _behind(y: Term, sources: dict[Term, set[Term]]) -> set[Term]:
    """`y`, and the variables from which it is defined, directly or through others."""
    reached = {y}
    while (wider := reached.union(*(sources.get(x, ()) for x in reached))) != reached:
        reached = wider
    return reached
