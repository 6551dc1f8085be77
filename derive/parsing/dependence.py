"""Under the assumption y = 1/x, a reader takes y to move with x. Inside a limit or an integral over x, it would not."""

from collections.abc import Iterable, Sequence

from bayesproof.errors import BadInput
from derive.functions import family_and_subscripts
from derive.kernel.terms import Term
from derive.parsing.subscripts import without_subscripts


def refuse_hidden_dependence(statement: Term, assumed: Sequence[Term], enclosed: Iterable[tuple[str, Term]]) -> None:
    """Refuse a variable that stands where a name is bound, if the assumptions define it in terms of that name."""
    sources: dict[Term, set[Term]] = {}
    for y, variables in filter(None, (_defined_by(formula, statement) for formula in assumed)):
        sources.setdefault(y, set()).update(variables)
    for name, y in sorted((pair for pair in enclosed if pair[1] in sources), key=str):
        if any(x.data.name == name and not x.arity for x in _behind(y, sources) - {y}):
            raise BadInput(
                f"an assumption makes {y} depend on {name}, but {y} also stands where {name} is bound; "
                f"if {y} is fixed there, give the bound {name} another name, and if not, write the formula of {y}"
            )


def _defined_by(formula: Term, statement: Term) -> tuple[Term, set[Term]] | None:
    """The variable or family that an equation defines, and the variables of its value. In `g = n`, that is g."""
    while formula.op == "forall":
        formula = formula.args[1].args[0]
    for side, value in (formula.args, formula.args[::-1]) if formula.op == "eq" else ():
        y, subscripts = family_and_subscripts(side.args[0] if side.op == "matrix" else side)
        if y.op == "var":
            # A subscript that the statement lacks stands for every index, so r = n[j] does not depend on j.
            return y, (without_subscripts(value) | (value.free & statement.free)).difference(subscripts)
    return None


def _behind(y: Term, sources: dict[Term, set[Term]]) -> set[Term]:
    """`y`, and the variables from which it is defined, directly or through others."""
    reached = {y}
    while (wider := reached.union(*(sources.get(x, ()) for x in reached))) != reached:
        reached = wider
    return reached
