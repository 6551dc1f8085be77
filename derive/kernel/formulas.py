"""What each connective and each kind of set means, in terms of simpler formulas."""

from functools import cache

from derive.kernel.definitions import plain, unfolded
from derive.kernel.notation import And, Eq, ForAll, Implies, In, Integer, Not, Or, Subset, true
from derive.kernel.terms import Term

SETS = frozenset({"range", "set", "union", "meet", "minus", "filter", "subsets"})


@cache
def negation(formula: Term) -> Term:
    return formula.args[0] if formula.op == "not" else Not(formula)


@cache
def expansion(formula: Term) -> Term | None:
    """An equivalent formula, a step nearer to being made of and, or, ∀, ∃ and literals."""
    args = formula.args
    match formula.op:
        case "implies":
            return Or(negation(args[0]), args[1])
        case "eq" if args[0] is args[1]:
            return true
        case "eq" if args[0].sort == "truth":
            return And(Implies(*args), Implies(*args[::-1]))
        case "subset":
            return ForAll(args[0], lambda x: In(x, args[1]))
        case "member":
            return _membership(*args)
        case "call":
            return unfolded(formula)
        case "not":
            return _denial(args[0])
    return None


def _denial(formula: Term) -> Term | None:
    args = formula.args
    match formula.op:
        case "not":
            return args[0]
        case "and":
            return Or(*map(negation, args))
        case "or":
            return And(*map(negation, args))
        case "lt":
            return args[1] <= args[0]
        case "le":
            return args[1] < args[0]
    simpler = expansion(formula)
    return None if simpler is None else negation(simpler)


def _membership(x: Term, domain: Term) -> Term | None:
    args = domain.args
    match domain.op:
        case "range":
            return And(Integer(x), args[0] <= x, x <= args[1])
        case "set":
            return Or(*(Eq(x, element) for element in args))
        case "union":
            return Or(In(x, args[0]), In(x, args[1]))
        case "meet":
            return And(In(x, args[0]), In(x, args[1]))
        case "minus":
            return And(In(x, args[0]), Not(In(x, args[1])))
        case "filter":
            return And(In(x, args[0]), args[1][x])
        case "subsets":
            return Subset(x, args[0])
        case "line":
            return true
        case "above":
            return args[0] < x
        case "below":
            return x < args[0]
        case "between":
            return And(args[0] < x, x < args[1])
    return None if plain(domain) is domain else In(x, plain(domain))
