"""Under the assumption y = 1/x, a reader takes y to move with x. Inside a limit or an integral over x, it would not."""

from collections.abc import Iterable, Iterator, Sequence

from bayesproof.errors import BadInput
from derive.functions import family_and_subscripts
from derive.kernel.terms import Term
from derive.language import variable
from derive.parsing.declarations import Declarations
from derive.parsing.subscripts import in_subscripts, without_subscripts

Step = tuple[Term, set[Term]]  # a variable, and those from which one equation gives it


def refuse_hidden_dependence(statement: Term, assumed: Sequence[Term], declared: Declarations) -> None:
    """Refuse a variable that stands where a name is bound, if the assumptions make it move with that name.

    They do if they define it from that name, or if they leave that name no freedom while the statement's are fixed.
    """
    equations = list(_equations(assumed))
    definitions = [step for equation in equations if (step := _defined_by(equation, statement))]
    ties = [_variables(equation) for equation in equations]
    for x, inside in _enclosed(declared).items() if equations else ():
        # The value of a limit, too, is fixed: the λ of Limit(f, n, oo) = exp(−λ), under λ = n·p.
        fixed = (inside | statement.free if x.data.name in declared.tending else inside) - {x}
        moving = {y for y in inside if x in _behind(y, definitions)} or inside & _behind(x, _solved(ties, fixed))
        if moving:
            y = min(moving, key=str)
            raise BadInput(
                f"an assumption ties {y} to {x}, but {y} also stands where {x} is bound; "
                f"if {y} is fixed there, give the bound {x} another name, and if not, write the formula of {y}"
            )


def held_fixed(assumed: Sequence[Term], declared: Declarations) -> Iterator[str]:
    """Notes on the variables that stay fixed, though equations tie them to a bound name or to that of a derivative."""
    if not (ties := [without_subscripts(equation) for equation in _equations(assumed)]):
        return
    links = [(x, tie) for tie in ties for x in tie]
    for opening, held in (
        ("The derivative by {} is partial:", _grouped(declared.partials)),
        ("Where {} is bound,", _enclosed(declared)),
    ):
        for x, others in held.items():
            if ys := sorted(y.data.name for y in others & _behind(x, links)):
                name = x.data.name
                yield (
                    f"{opening.format(name)} {ys[0]} is held fixed, though an assumption ties it to {name}."
                    + f" The same goes for {', '.join(ys[1:])}." * (len(ys) > 1)
                )


def _enclosed(declared: Declarations) -> dict[Term, set[Term]]:
    """Each name that is bound, as a variable, with the others that stand where it is."""
    return _grouped((variable(name), y) for name, y in declared.enclosed if y.data.mark is None)


def _grouped(pairs: Iterable[tuple[Term, Term]]) -> dict[Term, set[Term]]:
    groups: dict[Term, set[Term]] = {}
    for x, y in sorted(pairs, key=lambda pair: pair[0].data.name):
        groups.setdefault(x, set()).update({y} - {x})
    return groups


def _equations(formulas: Iterable[Term]) -> Iterator[Term]:
    """The equations that the formulas assert: outright, in some case, or for each index of a range."""
    for formula in formulas:
        if formula.op == "eq":
            yield formula
        elif formula.op in ("and", "or", "forall", "lambda"):
            yield from _equations(formula.args)
        elif formula.op == "implies":
            yield from _equations(formula.args[1:])


def _variables(equation: Term) -> set[Term]:
    """Its variables and families. A subscript is none of them: y[j] = j² holds at every j."""
    return without_subscripts(equation) - in_subscripts(equation)


def _defined_by(equation: Term, statement: Term) -> Step | None:
    """The variable or family that an equation defines, and the variables of its value. In `g = n`, that is g."""
    for side, value in (equation.args, equation.args[::-1]):
        y, subscripts = family_and_subscripts(side.args[0] if side.op == "matrix" else side)
        if y.op == "var":
            # A subscript that the statement lacks stands for every index, so r = n[j] does not depend on j.
            return y, (without_subscripts(value) | (value.free & statement.free)).difference(subscripts)
    return None


def _solved(ties: Sequence[set[Term]], fixed: set[Term]) -> list[Step]:
    """The variables that the fixed ones determine, by one equation after another with a single unknown."""
    known, steps = set(fixed), []
    while tie := next((tie for tie in ties if len(tie - known) == 1), None):
        (unknown,) = tie - known
        known.add(unknown)
        steps.append((unknown, tie))
    return steps


def _behind(y: Term, steps: Sequence[Step]) -> set[Term]:
    """The variables that lead to `y`, directly or through others."""
    reached = {y}
    while (wider := reached.union(*(sources for x, sources in steps if x in reached))) != reached:
        reached = wider
    return reached - {y}
