"""Whether a statement means anything: no division by 0, no logarithm of a negative number, no divergent integral.

Inside proofs the first two take arbitrary values, which no rule relies on. So a statement is checked once, at the end.
"""

from collections.abc import Iterator

from derive.kernel.definitions import plain, unfolded
from derive.kernel.facts import Facts
from derive.kernel.formulas import SETS, negation
from derive.kernel.notation import And, Converges, ForAll, In, Integer, Natural, Ne, Or, Range, det, reals
from derive.kernel.operations import BINDERS, STRICT
from derive.kernel.tableau import follows
from derive.kernel.terms import Refused, Term, make, substitute, subterms

_NUMBERS = STRICT | {"num", "pi", "sum", "prod", "integral", "det", "trace", "rank"}
_SETS = SETS | {"orderings", "eigenspace"}
NEW = (STRICT - {"add", "mul", "pow", "exp", "log", "abs", "gamma"}) | {"limit", "derivative", "eventually"}
_OVER_A_SET = {"eigenbasis", "eigenspace", "part"}
_OF_NUMBERS = STRICT | {"lt", "le", "integer", "range", "scale", "above", "below", "between"}
_OF_SETS = {"union", "meet", "minus", "subset", "subsets", "orderings"}


class Undefined(Refused):
    """A statement may be undefined somewhere under its hypotheses."""


def mentions(t: Term, op: str) -> bool:
    """Whether `t`, with its definitions written out, holds this operation."""
    return any(part.op == op or (part.op == "call" and mentions(part.data.body, op)) for part in subterms(t))


def _number(facts: Facts, t: Term) -> Term:
    """`t`, or the number that it is known to equal if it holds an integral."""
    values = [f.args[1] for f in facts.known if f.op == "eq" and f.args[0] is t] if t.partial else [t]
    for value in values:
        if not value.partial:
            return value
    raise Undefined(f"cannot show that {t} is within the domain of the operation on it")


def _confuses_kinds(t: Term) -> bool:
    """Whether a set stands where a number should, or a number for a set."""
    kinds = [plain(a).op for a in t.args]
    if t.op in ("at", "put"):  # of a point, which is neither
        return kinds[0] in _NUMBERS | _SETS
    if t.op == "member" and t.args[1].sort == "region":
        return kinds[0] in _SETS
    sets = kinds if t.op in _OF_SETS else kinds[1:] if t.op == "member" else kinds[:1] * (t.op in BINDERS | _OVER_A_SET)
    numbers = kinds if t.op in _OF_NUMBERS else [plain(t.args[1].args[0]).op] if t.op in _NUMBERS & BINDERS else []
    return not (_NUMBERS.isdisjoint(sets) and _SETS.isdisjoint(numbers))


def _conditions(facts: Facts, t: Term) -> Iterator[Term]:
    args = t.args
    match t.op:
        case "pow" if args[1].op == "num" and args[1].data.denominator == 1:
            if args[1].data < 0:
                yield Ne(_number(facts, args[0]), 0)
        case "pow":
            base, power = (_number(facts, a) for a in args)
            yield Or(base > 0, And(Integer(power), Or(Ne(base, 0), power >= 0)), And(base >= 0, power > 0))
        case "log" | "gamma":
            yield _number(facts, args[0]) > 0
        case "inverse":
            yield Ne(det(args[0]), 0)
        case "between":
            yield args[0] <= args[1]
        case "matrix" | "identity" | "zero" | "entries":
            yield from map(Natural, t.shape)
        case "first" | "second" | "vectors":
            yield from map(Natural, args)
        case "part":
            yield from (In(args[2], args[0]), ForAll(args[0], lambda j: Natural(args[1][j])))
        case "eigenspace":
            yield In(args[2], Range(1, make("eigenbasis", *args[:2]).shape[0]))
        case "eq":
            yield from (Converges(side) for side in args if side.partial)


def check_defined(facts: Facts, statement: Term) -> None:
    """Raise `Undefined` unless the facts show that every operation in `statement` is within its domain."""
    seen: set[tuple[Facts, Term]] = set()

    def require(facts: Facts, t: Term, condition: Term) -> None:
        if not follows(facts, condition):
            raise Undefined(f"{t} may be undefined: cannot show that {condition}")

    def visit(facts: Facts, t: Term, recursions: frozenset[object]) -> None:
        if not t.args or (facts, t) in seen:
            return
        seen.add((facts, t))
        args = t.args
        if t.op in NEW or (
            t.op in ("lt", "le", "member", "integer", "scale", "above", "below", "between")
            and any(a.partial for a in args)
        ):
            raise Undefined(f"no rule shows that {t} is defined")
        if _confuses_kinds(t):
            raise Undefined(f"{t} mixes sets with numbers")
        for condition in _conditions(facts, t):
            require(facts, t, condition)
        if t.op in ("cases", "implies"):
            for test, part in zip((args[0], negation(args[0])), args[1:], strict=False):
                if not facts.holds(negation(test)):
                    visit(facts.assume(test), part, recursions)
            args = args[:1]
        elif t.op in _OVER_A_SET or t.op in BINDERS:
            index, inner = facts.enter(args[0])
            visit(inner, args[1][index], recursions)
        elif t.op == "entries":
            row, inner = facts.enter(Range(1, args[0]))
            column, inner = inner.enter(Range(1, args[1]))
            visit(inner, args[2][row][column], recursions)
        elif t.op == "call" and t.data.itself is None:
            visit(facts, unfolded(t), recursions)
        elif t.op == "call":
            require(facts, t, _requirement(t))
            others = args[len(t.data.indices) :]
            if (t.data, others) not in recursions:  # by induction: the body, at any indices that meet the requirement
                inner, indices = facts, []
                for _ in t.data.indices:
                    index, inner = inner.enter(reals)
                    indices.append(index)
                generic = make("call", *indices, *others, data=t.data)
                visit(inner.assume(_requirement(generic)), unfolded(generic), recursions | {(t.data, others)})
        for part in args:
            if not part.arity or part.op == "apply":
                visit(facts, part, recursions)

    visit(facts, statement, frozenset())


def _requirement(call: Term) -> Term:
    return substitute(call.data.requires, dict(zip(call.data.variables, call.args, strict=True)))
