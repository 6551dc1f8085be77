"""Under the assumption y = 1/x, a reader takes y to move with x. Inside a limit or an integral over x, it would not."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from bayesproof.errors import BadInput
from derive.functions import entry
from derive.kernel.terms import Term
from derive.language import variable
from derive.parsing.declarations import Binder, Declarations
from derive.parsing.subscripts import in_subscripts, without_subscripts

Step = tuple[Term, set[Term]]  # a variable, and those from which one equation gives it


class Tie(NamedTuple):
    """What an assumed equation says of its variables."""

    variables: set[Term]
    subscripts: set[Term]
    defined: Term | None  # the y of y = 1/x; x·y = 1 has none
    sources: set[Term]  # the variables that define it


def ties_in(assumed: Sequence[Term], statement: Term) -> list[Tie]:
    return [Tie(_variables(e), in_subscripts(e), *_defined_by(e, statement)) for e in _equations(assumed)]


def refuse_hidden_dependence(statement: Term, ties: Sequence[Tie], declared: Declarations) -> None:
    """Refuse a variable that stands where a name is bound, if the assumptions make it move with that name.

    They do if they define it from that name, or if they leave that name no freedom while it is fixed.
    """
    if not ties:
        return
    definitions = [(tie.defined, tie.sources) for tie in ties if tie.defined is not None]
    for binder in ("range", "limit", "value"):
        for x, inside in _enclosed(declared, binder).items():
            # The value of a limit, too, is fixed: the λ of Limit(f, n, oo) = exp(−λ), under λ = n·p.
            fixed = inside | statement.free if binder == "limit" else inside
            in_force = [tie.variables for tie in ties if _restrains(tie, x, binder)]
            moving = {y for y in inside if x in _behind(y, definitions)} or inside & _determining(x, in_force, fixed)
            if moving:
                y = min(moving, key=str)
                raise BadInput(
                    f"an assumption ties {y} to {x}, but {y} also stands where {x} is bound; "
                    f"if {y} is fixed there, give the bound {x} another name, and if not, write {y} in terms of {x}"
                )


def _restrains(tie: Tie, x: Term, binder: Binder) -> bool:
    """Whether a reader may take the equation to hold while the bound `x` moves.

    Not so p = k/n in an integral over p, nor g = n or an estimating equation at another value of an argument.
    """
    is_pair, defines_the_name = len(tie.variables) <= 2, tie.defined is x
    if binder == "value":
        return is_pair and not defines_the_name
    return binder == "limit" or is_pair or not defines_the_name


def held_fixed(ties: Sequence[Tie], declared: Declarations) -> Iterator[str]:
    """Notes on the variables that stay fixed, though equations tie them to a bound name or to that of a derivative."""
    if not ties:
        return
    links = [(x, tie.variables) for tie in ties for x in tie.variables]
    links += [(variable(x.data.name), {x}) for x, _ in links if x.arity]  # a derivative by x[1] is noted under x
    # w = 1/v[i] ties w to i, while x[i] = c only defines a family.
    of_numbers = [tie for tie in ties if tie.defined is None or not tie.defined.arity]
    for opening, enclosed in (
        ("The derivative by {} is partial:", _enclosed(declared, "derivative")),
        ("Where {} is bound,", _enclosed(declared, "range", "limit", "value")),
    ):
        for x, inside in enclosed.items():
            by_subscript = {y for tie in of_numbers if x in tie.subscripts for y in tie.variables if not y.arity}
            if ys := sorted(y.data.name for y in inside & (_behind(x, links) | by_subscript)):
                name = x.data.name
                yield (
                    f"{opening.format(name)} {ys[0]} is held fixed, though an assumption ties it to {name}."
                    + f" The same goes for {', '.join(ys[1:])}." * (len(ys) > 1)
                )


def _enclosed(declared: Declarations, *binders: Binder) -> dict[Term, set[Term]]:
    """Each name that is bound in one of these ways, as a variable, with the others that stand where it is."""
    groups: dict[Term, set[Term]] = {}
    for name, binder, y in sorted(declared.enclosed, key=lambda each: each.name):
        if binder in binders and y is not variable(name):
            groups.setdefault(variable(name), set()).add(y)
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


def _variables(t: Term) -> set[Term]:
    """Its variables and families. A size of a matrix is none, nor is a subscript: y[j] = j² holds at every j."""

    def as_values(part: Term) -> set[Term]:
        is_member = part.op in ("apply", "matrix") or (part.op == "call" and part.data is entry)
        return {part} if part.op == "var" else set().union(*map(as_values, part.args[: 1 if is_member else None]))

    return as_values(t) - in_subscripts(t)


def _defined_by(equation: Term, statement: Term) -> tuple[Term | None, set[Term]]:
    """The variable or family that an equation defines, and the variables of its value.

    It stands alone on a side, as the g of g = n, or else is the only variable there, as in logit(p) = a + b·x.
    """
    sides = [equation.args, equation.args[::-1]]
    for side, value in sorted(sides, key=lambda pair: pair[0].op not in ("var", "apply", "matrix")):
        if len(own := _variables(side)) == 1:
            # A subscript that the statement lacks stands for every index, so r = n[j] does not depend on j.
            return own.pop(), (without_subscripts(value) | (value.free & statement.free)) - in_subscripts(side)
    return None, set()


def _determining(x: Term, equations: Sequence[set[Term]], fixed: Iterable[Term]) -> set[Term]:
    """The variables from which `x` follows, by equations with one unknown each, once those that are fixed are known."""
    known, steps = set(fixed) - {x}, []
    while True:
        solved = [(unknown.pop(), variables) for variables in equations if len(unknown := variables - known) == 1]
        steps += solved
        if not (new := {y for y, _ in solved} - {x}):
            return _behind(x, steps)
        known |= new


def _behind(y: Term, steps: Sequence[Step]) -> set[Term]:
    """The variables that lead to `y`, directly or through others."""
    reached = {y}
    while (wider := reached.union(*(sources for x, sources in steps if x in reached))) != reached:
        reached = wider
    return reached - {y}
