"""Taking a result at a size."""

from collections.abc import Iterable, Iterator, Mapping

import sympy

from bayesproof.errors import BadInput
from derive.export.expansion import Export, Valuation
from derive.export.values import Listed, NotExportable, Value, given, ordered, symbols_in
from derive.kernel.terms import Term
from derive.lemma import Lemma
from derive.printing.names import tables_of


def to_sympy(result: Term | Lemma, side: int = -1, /, **values: object) -> Value:
    """A term as a SymPy expression; for a lemma that states an equation, its last side, or that numbered `side` from 0.

    Definitions are unfolded, sums and recursions written out, and integrals left unevaluated. Each keyword gives a
    variable its value: a number, a set, a matrix, a SymPy expression, or for a family a list (from index 1) or a dict.
    What is not given becomes a symbol without assumptions. So does the named rank of a matrix that is not given, as
    `rank_1_2`. Values that break a lemma's hypothesis are refused.

    >>> from derive.language import Range, Sum, families, variable
    >>> (gamma, n), k = families("gamma n"), variable("k")
    >>> V = Sum(Range(1, k), lambda j: gamma[j] ** 2 / n[j])
    >>> to_sympy(V, k=2, n=[2, 3])
    gamma_1**2/2 + gamma_2**2/3
    >>> to_sympy(V)
    Sum(gamma[j]**2/n[j], (j, 1, Max(0, k)))
    """
    statement, hypotheses = (result, ()) if isinstance(result, Term) else (result.statement, result.hypotheses)
    variables = statement.free.union(*(hypothesis.free for hypothesis in hypotheses))
    known = _assigned(variables, values)
    names = {variable.data.name for variable in variables}.union(*map(symbols_in, known.values()))
    least, indexed = dict(_lower_bounds(hypotheses)), set[str]()
    for hypothesis in _conjuncts(hypotheses):
        if hypothesis.free <= known.keys() and _fails(hypothesis, Valuation(Export(set(names), least, set()), known)):
            raise BadInput(f"these values break the hypothesis {hypothesis}")
    sides = _sides(statement) if isinstance(result, Lemma) else [statement]
    if not -len(sides) <= side < len(sides):
        raise BadInput(f"there is no side {side}: the statement has {len(sides)}, numbered from 0")
    statement = sides[side]
    while True:  # once more if a family turns out to need `Indexed` members
        before = len(indexed)
        scope = Valuation(Export(set(names), least, indexed, tables_of([statement])), known)
        value = scope.value(statement, ())
        value = _as_set(value) if isinstance(value, frozenset) else scope.expression(statement, ())
        if not isinstance(value, sympy.Basic):
            raise NotExportable(f"SymPy has no way to say {statement} at these values")
        if len(indexed) == before:
            return value


def _sides(statement: Term) -> list[Term]:
    """Those of its equations and equivalences, in order. Any other part of the statement counts as one."""
    sides: list[Term] = []
    for part in _conjuncts([statement]):
        own = list(part.args) if part.op == "eq" else [part]
        sides += own[1:] if sides and sides[-1] is own[0] else own
    return sides or [statement]


def _assigned(variables: frozenset[Term], values: Mapping[str, object]) -> dict[Term, Value]:
    known: dict[Term, Value] = {}
    for name, value in values.items():
        exact, named = given(name, value), [variable for variable in variables if variable.data.name == name]
        if not named:
            names = ", ".join(sorted({variable.data.name for variable in variables})) or "none"
            raise BadInput(f"there is no variable {name}; the variables are: {names}")
        fitting = [variable for variable in named if bool(variable.arity) == isinstance(exact, Listed)]
        known |= dict.fromkeys(fitting or named, exact)
    return known


def _conjuncts(formulas: Iterable[Term]) -> Iterator[Term]:
    for formula in formulas:
        yield from _conjuncts(formula.args) if formula.op == "and" else [formula]


def _lower_bounds(hypotheses: Iterable[Term]) -> Iterator[tuple[str, Value]]:
    for fact in _conjuncts(hypotheses):
        if fact.op in ("le", "lt") and fact.args[0].op == "num" and fact.args[1].op == "var":
            yield fact.args[1].data.name, given("", fact.args[0].data)


def _fails(hypothesis: Term, scope: Valuation) -> bool:
    try:
        return scope.expression(hypothesis, ()) is sympy.false
    except NotExportable:
        return False


def _as_set(value: Value) -> Value:
    if isinstance(value, Listed):
        return sympy.Tuple(*map(_as_set, value.in_order()))
    return sympy.FiniteSet(*map(_as_set, ordered(value))) if isinstance(value, frozenset) else value
