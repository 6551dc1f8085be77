"""Under the assumption y = 1/x, a reader takes y to move with x. Inside a limit or an integral over x, it would not."""

from collections.abc import Iterable, Iterator, Sequence

from bayesproof.errors import BadInput
from derive.functions import entry
from derive.kernel.terms import Term
from derive.language import variable
from derive.parsing.declarations import Binder, Declarations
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
        for x, inside in _enclosed(declared, binder).items():
            # The value of a limit, too, is fixed: the λ of Limit(f, n, oo) = exp(−λ), under λ = n·p.
            fixed = inside | statement.free if binder == "limit" else inside
            ties = [
                _variables(e) for e, step in equations.items() if _restrains(e, binder, bool(step and step[0] is x))
            ]
            moving = {y for y in inside if x in _behind(y, definitions)} or inside & _determining(x, ties, fixed)
            if moving:
                y = min(moving, key=str)
                raise BadInput(
                    f"an assumption ties {y} to {x}, but {y} also stands where {x} is bound; "
                    f"if {y} is fixed there, give the bound {x} another name, and if not, write {y} in terms of {x}"
                )


def _restrains(equation: Term, binder: Binder, defines_the_name: bool) -> bool:
    """Whether a reader may take the equation to hold while the bound name moves.

    Not so p = k/n in an integral over p, nor g = n or an estimating equation at another value of an argument.
    """
    is_pair = len(_variables(equation)) <= 2
    if binder == "value":
        return is_pair and not defines_the_name
    return binder == "limit" or is_pair or not defines_the_name


def held_fixed(assumed: Sequence[Term], statement: Term, declared: Declarations) -> Iterator[str]:
    """Notes on the variables that stay fixed, though equations tie them to a bound name or to that of a derivative."""
    if not (equations := list(_equations(assumed))):
        return
    links = [(x, tie) for tie in map(_variables, equations) for x in tie]
    links += [(variable(x.data.name), {x}) for x, _ in links if x.arity]  # a derivative by x[1] is noted under x
    # w = 1/v[i] ties w to i, while x[i] = c only defines a family.
    of_numbers = [e for e in equations if not ((step := _defined_by(e, statement)) and step[0].arity)]
    for opening, enclosed in (
        ("The derivative by {} is partial:", _enclosed(declared, "derivative")),
        ("Where {} is bound,", _enclosed(declared, "range", "limit", "value")),
    ):
        for x, inside in enclosed.items():
            by_subscript = {y for e in of_numbers if x in in_subscripts(e) for y in _variables(e) if not y.arity}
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
