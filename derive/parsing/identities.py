"""Reading a typed statement or expression under its assumptions."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from bayesproof.errors import BadInput
from derive.kernel.terms import Term, subterms
from derive.language import And
from derive.parsing import subscripts
from derive.parsing.conditions import condition
from derive.parsing.declarations import Declarations
from derive.parsing.formulas import parse_condition, reader_of
from derive.parsing.hypotheses import TypedIdentity, bearing_on, plain_hypotheses, with_hypotheses
from derive.parsing.matrices import declare_matrix
from derive.parsing.probability import declare_random, law
from derive.parsing.reader import Reader
from derive.parsing.subscripts import conjuncts
from derive.parsing.syntax import Source, Syntax, syntax
from derive.proposers.facts import Facts

MOST_ASSUMPTIONS = 100
Assumption = tuple[Syntax, ast.expr]


def parse_assumptions(texts: Iterable[str] | str) -> tuple[Term, ...]:
    """The conditions, each on its own: `0 < p < 1` gives two."""
    return tuple(dict.fromkeys(part for text in _listed(texts) for part in conjuncts(parse_condition(text))))


def parse_identity(text: str, assumptions: Iterable[str] | str = ()) -> TypedIdentity:
    """Read an equation, an inequality, a chain of them or any other formula, under some assumptions."""
    declared = Declarations()
    assumed = declare(_listed(assumptions), declared)
    return read_under(syntax(text), assumed, declared, claimed)


def parse_quantity(text: str, assumptions: Iterable[str] | str = ()) -> TypedIdentity:
    """Read an expression under some assumptions. The `statement` of the result is that number."""
    return read_quantity(text, assumptions, Declarations())


def read_quantity(
    text: str, assumptions: Iterable[str] | str, declared: Declarations, shared: Sequence[Assumption] = ()
) -> TypedIdentity:
    return read_under(syntax(text), declare(_listed(assumptions), declared), declared, Reader.number, shared)


def claimed(reader: Reader, node: ast.expr) -> Term:
    return condition(reader, node, claimed=True)


def _listed(texts: Iterable[str] | str) -> list[str]:
    texts = [texts] if isinstance(texts, str) else list(texts)
    if len(texts) > MOST_ASSUMPTIONS:
        raise BadInput(f"there are too many assumptions: the limit is {MOST_ASSUMPTIONS}")
    return texts


def declare(texts: Iterable[str | Source], declared: Declarations) -> list[Assumption]:
    """Take note of the matrices and random variables among some assumptions, and return the others."""
    others = []
    for parsed in map(syntax, texts):
        reader, tree = reader_of(parsed, declared), parsed.tree
        for node in tree.values if isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And) else [tree]:
            if not declare_matrix(reader, node) and not declare_random(reader, node):
                others.append((parsed, node))
    return others


def read_under(
    parsed: Syntax,
    assumptions: Sequence[Assumption],
    declared: Declarations,
    read: Callable[[Reader, ast.expr], Term],
    shared: Sequence[Assumption] = (),
) -> TypedIdentity:
    """Read once to learn the hypotheses; and again if they may settle something, such as the order of two limits.

    Of the `shared` assumptions, only those are kept that bear on the variables of the rest.
    """
    declared.words.update(parsed.words.values())
    for name, (source, node) in declared.random.items():
        constraints = law(replace(reader_of(source, declared), defining=(name,)), node).constraints
        declared.demands += conjuncts(declared.expanded(And(*constraints)))

    def assumed(assumption: Assumption, given: Sequence[Term]) -> Term:
        source, node = assumption
        return _usable(condition(reader_of(source, declared, given), node), declared, source, node)

    def reread(assumption: Assumption, formula: Term, given: Sequence[Term]) -> tuple[Term, Term]:
        """An assumption on z[j] as it reads at every j, without the facts about one j; and as it reads at that one."""
        indices = subscripts.in_subscripts(declared.expanded(formula))
        everywhere = [fact for fact in given if indices.isdisjoint(fact.free)]
        general = assumed(assumption, everywhere) if everywhere else formula
        return general, assumed(assumption, given) if len(everywhere) < len(given) else general

    def once(given: Sequence[Term], constrained: Sequence[Term]) -> TypedIdentity:
        forms = [reread(assumption, formula, given) for assumption, formula in as_typed]
        in_place = {declared.expanded(a): declared.expanded(b) for a, b in forms if a is not b}
        optional = [part for general, _ in forms[: len(shared)] for part in conjuncts(general)]
        own = [part for general, _ in forms[len(shared) :] for part in conjuncts(general)]
        statement = _usable(read(reader_of(parsed, declared, given), parsed.tree), declared, parsed, parsed.tree)
        relevant = bearing_on([statement, *own, *constrained], optional)
        return with_hypotheses(statement, [*relevant, *own], declared, in_place)

    declared.doubts.clear()
    as_typed = [(assumption, assumed(assumption, ())) for assumption in (*shared, *assumptions)]
    first = once((), ())
    constrained = [x for constraint in first.constraints for x in subscripts.without_subscripts(constraint)]
    given = plain_hypotheses(first) if declared.doubts else []
    while given:
        simpler = once(given, constrained)
        # An assumption that is now read differently gives way to its new form, so no reading may rely on the old one.
        if not (replaced := set(_lost(given, simpler)).intersection(first.conditions)):
            return _keeping(given, simpler)
        given = [fact for fact in given if fact not in replaced]
    return first


def _lost(given: Sequence[Term], identity: TypedIdentity) -> list[Term]:
    """The facts that are not known to follow from the hypotheses."""
    absent = [fact for fact in given if fact not in identity.hypotheses]
    facts = Facts().assume(*plain_hypotheses(identity)) if absent else Facts()
    return [fact for fact in absent if not facts.holds(fact)]


def _keeping(given: Sequence[Term], identity: TypedIdentity) -> TypedIdentity:
    """What a reading relied on stays a hypothesis, even if the density that demanded it has dropped out."""
    return replace(
        identity,
        constraints=(*identity.constraints, *_lost(given, identity)),
        wider=identity.wider and _keeping(given, identity.wider),
    )


def _usable(t: Term, declared: Declarations, parsed: Syntax, node: ast.expr) -> Term:
    """`t`, unless a random variable or a matrix stands in it as a plain number."""
    parts = subterms(declared.expanded(t)) if declared.matrices and declared.definitions else ()
    numbers = (a for part in parts if part.op not in ("matrix", "apply", "call") for a in part.args if a.op == "var")
    if names := sorted({x.data.name for x in numbers} & declared.matrices.keys()):
        raise parsed.error(f"a definition uses {names[0]} as a number; declare the matrix before that definition", node)
    if names := sorted(x.data.name for x in t.free if x.data.name in declared.random and not x.arity):
        raise parsed.error(f"{names[0]} is random, so it can only stand inside E(...), Var(...) or P(...)", node)
    return t
