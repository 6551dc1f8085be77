"""What each connective and each kind of set means, in terms of simpler formulas."""

from derive.kernel import rules
from derive.kernel import theorem as kernel
from derive.kernel.notation import And, Implies, Not, Or, true
from derive.kernel.terms import Term, memoised
from derive.kernel.theorem import Theorem
from derive.matching import match
from derive.proposers.proofs import axiom, variables_of

SETS = frozenset({"range", "set", "union", "meet", "minus", "filter", "subsets"})
_MEMBERSHIP = {
    rule.statement.args[0].args[1].op: rule
    for rule in rules.TOPICS[rules.logic]
    if rule.statement.op == "eq" and rule.statement.args[0].op == "member"
}
_DENIALS = {
    ("lt", False): rules.not_less,
    ("le", False): rules.not_at_most,
    ("lt", True): rules.not_less_partial,
    ("le", True): rules.not_at_most_partial,
}


@memoised
def negation(formula: Term) -> Term:
    return formula.args[0] if formula.op == "not" else Not(formula)


@memoised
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
        case "not" if args[0].op == "not":
            return args[0].args[0]
        case "not" if args[0].op in ("and", "or"):
            return (Or if args[0].op == "and" else And)(*map(negation, args[0].args))
        case "not" if args[0].op not in ("lt", "le"):
            simpler = expansion(args[0])
            return None if simpler is None else negation(simpler)
    meaning = _meaning(formula)
    return None if meaning is None else meaning.sides[1]


def links(formula: Term) -> list[Theorem]:
    """What unit propagation needs, to go between a formula and its expansion."""
    if formula.op == "not" and formula.args[0].op not in ("lt", "le"):
        return [] if formula.args[0].op == "not" else links(formula.args[0])
    if formula.op == "eq":
        return [kernel.reflexive(formula.args[0])] if formula.args[0] is formula.args[1] else []
    meaning = _meaning(formula)
    return [] if meaning is None else [meaning]


@memoised
def _meaning(formula: Term) -> Theorem | None:
    """The theorem that says what the formula means, if that takes more than logic."""
    args, rule = formula.args, None
    match formula.op:
        case "call":
            return kernel.write_out(formula)
        case "member" if args[1].op == "call" and args[1].data.itself is None:
            return kernel.congruent(formula, 1, kernel.write_out(args[1]))
        case "member" if args[1].op == "set":
            return kernel.listed(*args)
        case "member":
            rule = _MEMBERSHIP.get(args[1].op)
        case "subset":
            rule = rules.subset
        case "not":
            rule = _DENIALS.get((args[0].op, any(side.partial for side in args[0].args)))
    if rule is None or (values := match(rule.statement.args[0], formula, variables_of(rule), {})) is None:
        return None
    meaning = kernel.instantiate(axiom(rule), values)
    return None if meaning.hypotheses else meaning
