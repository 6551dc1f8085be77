"""What it means that limits of sums, and subscripts, are integers: 2ν as a limit leaves ν free to be ½."""

from collections.abc import Sequence

from bayesproof.errors import BadInput
from derive.functions import ceiling, entry, floor, multigamma
from derive.index_names import IndexNames
from derive.kernel.terms import Term, subterms
from derive.language import In, Integer, term
from derive.parsing.uses import Use, closed, uses_in
from derive.proposers.facts import Facts


def implied_integers(statement: Term, conditions: Sequence[Term], names: IndexNames) -> list[Term]:
    """That each limit and subscript is an integer. For k − 1 this is said of k, which is the same thing."""
    stated = [c for c in conditions if any(part.op == "integer" for part in subterms(c))]
    pending = [
        Use(number, binders)
        for formula in (statement, *conditions)
        for part, binders in uses_in(formula, names)
        for number in _integers_of(part)
    ]
    found: dict[Term, None] = {}
    while True:
        facts = Facts().assume(*stated, *found)
        doubts = {use: parts for use in pending if (parts := _doubtful(use.part, _inside(facts, use)))}
        simple = {use: parts[0] for use, parts in doubts.items() if not parts[1:] and parts[0].op in ("var", "apply")}
        pending = [use for use in doubts if use not in simple]
        found |= dict.fromkeys(closed(Integer(part), use.binders, names) for use, part in simple.items())
        if not simple:
            break
    for (number, binders), parts in doubts.items():
        if any(_shows(part, index) for part in parts for index, _ in binders):  # then only empty sums might fit
            whole = sorted(x.data.name for x in number.free if not x.arity and x not in dict(binders))
            hint = f"; assume Integer({whole[0]}) if that is meant" if whole else ""
            raise BadInput(f"{number} is a subscript or a limit, but may not be an integer{hint}")
        found[closed(Integer(number), binders, names)] = None
    return list(found)


def _integers_of(t: Term) -> Sequence[Term]:
    if t.op == "call" and t.data is entry:
        return t.args[1:3]
    if t.op == "call" and t.data is multigamma:
        return t.args[1:]
    return t.args if t.op in ("range", "from") else t.args[1:] if t.op == "apply" else ()


def implied_sizes(formulas: Sequence[Term]) -> list[Term]:
    """That the numbers of rows and columns of each matrix are whole, and at least 1."""
    sizes = [
        Use(size, binders)
        for formula in formulas
        for part, binders in uses_in(formula)
        if part.op in ("matrix", "identity", "zero", "entries", "vectors")
        for size in part.shape or part.args
        if size.op != "num"
    ]
    return list(dict.fromkeys(closed(fact, binders) for n, binders in sizes for fact in (Integer(n), n >= 1)))


def _inside(facts: Facts, use: Use) -> Facts:
    ranges = [In(index, domain) for index, domain in use.binders if domain.op == "range"]
    return facts.assume(*ranges, *(Integer(index) for index, domain in use.binders if domain.op == "from"))


def _doubtful(t: Term, facts: Facts) -> list[Term]:
    """The parts, up to sign, of a sum that are not known to be integers."""
    if (t.op == "call" and t.data in (floor, ceiling)) or facts.holds(Integer(t)):
        return []
    if t.op == "add":
        return [part for a in t.args for part in _doubtful(a, facts)]
    if t.op == "mul" and len(factors := [a for a in t.args if a not in (term(1), term(-1))]) == 1:
        return _doubtful(factors[0], facts)
    return [t]


def _shows(t: Term, index: Term) -> bool:
    """Whether the index stands outside every subscript."""
    return t is index or (t.op != "apply" and any(_shows(a, index) for a in t.args))
