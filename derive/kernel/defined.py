"""What must be proved for a statement to be defined: no division by 0, no log of 0, no divergent integral."""

from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from derive.kernel.definitions import unfolded
from derive.kernel.notation import And, Converges, Implies, In, Integer, Natural, Ne, Not, Or, Range, Toward, det, reals
from derive.kernel.operations import OPERATIONS
from derive.kernel.terms import Term, fresh, function, make, memoised, substitute

_CONSTRAINTS: dict[str, Callable[[Term], list[Term]]] = {
    "any": lambda x: [],
    "positive": lambda x: [x > 0],
    "nonnegative": lambda x: [x >= 0],
    "natural": lambda x: [Natural(x)],
    "not a pole": lambda x: [Or(x > 0, Not(Integer(x)))],
    "below 1": lambda x: [x < 1],
    "from 0 to 1": lambda x: [x >= 0, x <= 1],
    "from -1 to 1": lambda x: [x >= -1, x <= 1],
    "invertible": lambda x: [Ne(det(x), 0)],
}


class Condition(NamedTuple):
    formula: Term
    part: Term  # that of the statement which needs it


Demands: TypeAlias = Callable[[Term], Iterator[Term]]


def within_domain(t: Term) -> Iterator[Term]:
    """What the operation at the top of `t` demands of its arguments."""
    args = t.args
    if t.op == "call" and t.data.itself is not None:
        yield _requirement(t)
    if t.op in ("var", "apply", "call"):
        return
    record = OPERATIONS[t.op]
    for argument, expected in zip(args, record.arguments * (len(args) if record.variadic else 1), strict=True):
        yield from _CONSTRAINTS[expected.constraint](argument)
        if argument.partial and not t.partial and t.op != "converges":
            yield Converges(argument)
    match t.op:
        case "pow" if args[1].op == "num" and args[1].data.denominator == 1:
            if args[1].data < 0 and not (args[0].op == "num" and args[0].data):
                yield Ne(args[0], 0)
        case "pow":
            base, power = args
            yield Or(base > 0, And(Integer(power), Or(Ne(base, 0), power >= 0)), And(base >= 0, power > 0))
        case "between":
            yield args[0] <= args[1]
        case "part":
            index = fresh("j")
            yield In(args[2], args[0])
            yield make("forall", args[0], function(index, Natural(args[1][index])))
        case "eigenspace":
            yield In(args[2], Range(1, make("eigenbasis", *args[:2]).shape[0]))


def limits_in_order(t: Term) -> Iterator[Term]:
    """Only what an integral demands of its limits."""
    if t.op == "integral":
        yield from (c.formula for c in conditions(t.args[0], within_domain) if c.part.op == "between")
    elif t.op == "call" and t.data.itself is not None and conditions(t.data.body, limits_in_order):
        yield _requirement(t)
    elif t.op == "eq" and t.args[0].sort == "region":
        yield from (c.formula for c in conditions(t, within_domain) if c.part.op == "between")


@memoised
def conditions(t: Term, demands: Demands, recursions: frozenset[object] = frozenset()) -> tuple[Condition, ...]:
    """What is demanded throughout `t` and its definitions, each under the cases and binders in which it arises."""
    args, found = t.args, list[Condition]()

    def add(part: Term, wrap: Callable[[Term], Term] = lambda c: c, entered: frozenset[object] = recursions) -> None:
        found.extend(Condition(wrap(formula), source) for formula, source in conditions(part, demands, entered))

    for part in args[:1] if t.op in ("cases", "implies") else args:
        if not part.arity or part.op == "apply":
            add(part)
    if t.op in ("cases", "implies"):
        add(args[1], lambda c: Implies(args[0], c))
        if t.op == "cases":
            add(args[2], lambda c: Implies(Not(args[0]), c))
    elif t.op == "call" and t.data.itself is None:
        add(unfolded(t))
    elif t.op == "call":  # by induction: the body is defined at any indices that meet the requirement
        indices = [fresh(index.data.name) for index in t.data.indices]
        key, generic = (t.data, args[len(indices) :]), make("call", *indices, *args[len(indices) :], data=t.data)
        if key not in recursions:
            bound = [(index, reals) for index in indices]
            add(unfolded(generic), lambda c: _for_all(bound, Implies(_requirement(generic), c)), recursions | {key})
    elif t.op == "entries":
        row, column = fresh("r"), fresh("s")
        add(args[2][row][column], lambda c: _for_all([(row, Range(1, args[0])), (column, Range(1, args[1]))], c))
    elif t.op == "derivative":
        index = fresh("x")
        add(args[1][args[0]])
        add(args[1][index], lambda c: _for_all([(index, Toward(args[0]))], c))
    elif len(args) > 1 and args[1].op == "lambda":
        index = fresh("j")
        add(args[1][index], lambda c: _for_all([(index, args[0])], c))
    if t.op in ("msum", "mprod", "eigenbasis", "eigenspace"):  # their shape counts even if there is no member
        add(make("zero", *make("msum", *args[:2]).shape))
    found += [Condition(formula, t) for formula in demands(t)]
    return tuple({condition.formula: condition for condition in found}.values())


def _for_all(indices: list[tuple[Term, Term]], formula: Term) -> Term:
    """The formula throughout each index's domain, or eventually along its approach."""
    for index, domain in reversed(indices):
        formula = make("eventually" if domain.sort == "approach" else "forall", domain, function(index, formula))
    return formula


def _requirement(call: Term) -> Term:
    return substitute(call.data.requires, dict(zip(call.data.variables, call.args, strict=True)))
