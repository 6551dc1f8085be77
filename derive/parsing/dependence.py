"""Under the assumption y = 1/x, a reader takes y to move with x. Inside a limit or an integral over x, it would not."""

from collections.abc import Iterable, Iterator, Sequence

from bayesproof.errors import BadInput
from derive.kernel.terms import Term, subterms
from derive.language import variable
from derive.parsing.declarations import Declarations
from derive.parsing.subscripts import in_subscripts, without_subscripts

Step = tuple[Term, set[Term]]  # a variable, and those from which one equation gives it


def refuse_hidden_dependence(statement: Term, assumed: Sequence[Term], declared: Declarations) -> None:
    """Refuse a variable that stands where a name is bound, if the assumptions make it move with that name.

    They do if they define it from that name, or if they leave that name no freedom while it is fixed.
    """
    if not (equations := {equation: _defined_by(equation, statement) for equation in _equations(assumed)}):
        return
    definitions = list(filter(None, equations.values()))
    for binder in ("range", "limit", "value"):
        enclosed = ((variable(each.name), each.variable) for each in declared.enclosed if each.binder == binder)
        for x, inside in _grouped(enclosed).items():
            # The value of a limit, too, is fixed: the λ of Limit(f, n, oo) = exp(−λ), under λ = n·p.
            fixed = inside | statement.free if binder == "limit" else inside
            # Under g = n, B(2) only gives g another value.
            ties = [_variables(e) for e, step in equations.items() if not (binder == "value" and step and step[0] is x)]
            moving = {y for y in inside if x in _behind(y, definitions)} or inside & _determining(x, ties, fixed)
            if moving:
                y = min(moving, key=str)
                raise BadInput(
                    f"an assumption ties {y} to {x}, but {y} also stands where {x} is bound; "
                    f"if {y} is fixed there, give the bound {x} another name, and if not, write {y} in terms of {x}"
                )


def held_fixed(assumed: Sequence[Term], declared: Declarations) -> Iterator[str]:
    """Notes on the variables that stay fixed, though equations tie them to a bound name or to that of a derivative."""
    if not (equations := list(_equations(assumed))):
        return
    links = [(x, tie) for tie in map(_variables, equations) for x in tie]
    for equation in equations:  # w = 1/v[i] ties w to i
        named = {side for side in equation.args if side.op == "var"}
        links += [(index, named) for index in in_subscripts(equation)]
    for opening, held in (
        ("The derivative by {} is partial:", declared.partials),
        ("Where {} is bound,", {(variable(each.name), each.variable) for each in declared.enclosed}),
    ):
        for x, others in _grouped(held).items():
            if ys := sorted(y.data.name for y in others & _behind(x, links)):
                name = x.data.name
                yield (
                    f"{opening.format(name)} {ys[0]} is held fixed, though an assumption ties it to {name}."
                    + f" The same goes for {', '.join(ys[1:])}." * (len(ys) > 1)
                )


def _grouped(pairs: Iterable[tuple[Term, Term]]) -> dict[Term, set[Term]]:
    """Each first variable, in the order of their names, with the others that are paired with it."""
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


def _variables(t: Term) -> set[Term]:
    """Its variables and families, but for sizes of matrices and for subscripts: y[j] = j² holds at every j."""
    sizes = {x for part in subterms(t) for size in part.shape for x in size.free}
    return without_subscripts(t) - in_subscripts(t) - sizes


def _defined_by(equation: Term, statement: Term) -> Step | None:
    """The variable or family that an equation defines, and the variables of its value.

    It stands alone on a side, as the g of g = n, or else is the only variable there, as in logit(p) = a + b·x.
    """
    sides = [equation.args, equation.args[::-1]]
    for side, value in sorted(sides, key=lambda pair: pair[0].op not in ("var", "apply", "matrix")):
        if len(own := _variables(side)) == 1:
            # A subscript that the statement lacks stands for every index, so r = n[j] does not depend on j.
            return own.pop(), (without_subscripts(value) | (value.free & statement.free)) - in_subscripts(side)
    return None


def _determining(x: Term, ties: Sequence[set[Term]], fixed: Iterable[Term]) -> set[Term]:
    """The variables from which `x` follows, by equations with one unknown each, once those that are fixed are known."""
    known, steps = set(fixed) - {x}, []
    while True:
        solved = [(unknown.pop(), tie) for tie in ties if len(unknown := tie - known) == 1]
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
