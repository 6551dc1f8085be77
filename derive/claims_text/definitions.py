"""`let` and `density`: the names that a claims text defines."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from derive.distributions import Distribution
from derive.kernel.definitions import Definition
from derive.kernel.terms import Term
from derive.language import And, Eq, From, In, Integer, Matrix, Range
from derive.parsing.arithmetic import refuse_placeholders
from derive.parsing.calculus import interval
from derive.parsing.conditions import condition
from derive.parsing.declarations import Declarations
from derive.parsing.formulas import reader_of
from derive.parsing.hypotheses import densities_in
from derive.parsing.reader import Reader, finite
from derive.parsing.syntax import Source, syntax
from derive.printing import LATEX
from derive.proposers.facts import Facts

MOST_ARGUMENTS = 9
_ON = re.compile(r"\son\s*(?=[({\[])")
_INTEGERS = re.compile(r"\{([^,]+),((?:[^,]+,)*?)\s*(?:\.\.\.|…)\s*(?:,(.+))?\}\s*", re.DOTALL)


def define(text: Source, declared: Declarations) -> Definition:
    """`B(g) = ...`, `r[i] = ...` or `V = ...`."""
    head, body = _sides(text, "let B(g) = 1/(1+g)")
    name, indices, inner, node = _head(head, declared)
    parsed = syntax(body)
    reader = _reading(inner, body)
    with reader.at(parsed.tree):
        value = refuse_placeholders(reader.value(parsed.tree), declared)
    _refuse_recursion(name, value, body)
    slots, symbol = ", ".join(f"#{place + 1}" for place in range(len(indices))), LATEX.symbol(LATEX.name(name))
    latex = f"{{{symbol}}}_{{{slots}}}" if isinstance(node, ast.Subscript) else symbol + f"({slots})" * bool(indices)
    return Definition(name, latex, indices, value)


def define_density(text: Source, constraints: Sequence[Source], declared: Declarations) -> Distribution:
    """`prior(g | a) = ... on (0, oo)`."""
    example = "density prior(g | a) = a*exp(-a*g) on (0, oo)"
    head, rest = _sides(text, example)
    name, indices, inner, _ = _head(head._replace(text=head.text.replace("|", ",", 1)), declared)
    if not indices or not (on := _ON.search(rest.text)):
        raise text.error(f"a density needs its variable and its support, as in {example}")
    body, x = rest.part(0, on.start()), indices[0]
    support = _support(inner, rest.part(on.end()))
    within = And(Integer(x), x >= support.args[0]) if support.op == "from" else In(x, support)
    reader = _reading(replace(inner, points=frozenset(), integrated=frozenset([x])).knowing(within), body)
    value = declared.expanded(reader.number(reader.syntax.tree))
    _refuse_recursion(name, value, body)
    demands = [condition(reader := _reading(inner, source), reader.syntax.tree) for source in constraints]
    if any(x in t.free for t in (support, *demands)) or any(index.data.name in declared.matrices for index in indices):
        raise text.error(f"a density takes numbers, and its support and assumptions cannot hold {x.data.name}")
    _, inherited = densities_in([value, *map(declared.expanded, (support, *demands))], declared)
    demands += [c for c in inherited if all(y.data.mark is None or y in indices[1:] for y in c.free)]
    slots = ", ".join(f"#{place + 1}" for place in range(1, len(indices)))
    latex = LATEX.symbol(LATEX.name(name)) + (rf"(#1 \mid {slots})" if slots else "(#1)")
    # A call holds the variables of what it requires, so a sum or an integral around it can bind those too.
    density = Definition(name, latex, indices, value, requires=And(within, *demands))
    return Distribution((name,), density, support, tuple(dict.fromkeys(demands)))


def _sides(text: Source, example: str) -> tuple[Source, Source]:
    if not (sign := re.search(":?=", text.text)):
        raise text.error(f"it needs an = sign, as in {example}")
    return text.part(0, sign.start()), text.part(sign.end())


def _reading(reader: Reader, text: Source) -> Reader:
    return replace(reader, syntax=reader_of(syntax(text), reader.declared).syntax)


def _head(text: Source, declared: Declarations) -> tuple[str, tuple[Term, ...], Reader, ast.expr]:
    """The name, the variables that stand for its arguments, and a reader that knows them."""
    reader = reader_of(syntax(text), replace(declared, enclosed=set()))
    named, arguments = node, _ = reader.syntax.tree, list[ast.expr]()
    if isinstance(node, ast.Call) and not node.keywords:
        named, arguments = node.func, node.args
    elif isinstance(node, ast.Subscript):
        named, arguments = node.value, node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    name, names = reader.name(named, "be defined"), [reader.name(part, "be an argument") for part in arguments]
    if len(set(names)) < len(names) or len(names) > MOST_ARGUMENTS:
        raise text.error(f"the arguments must differ, and there are at most {MOST_ARGUMENTS}")
    declared.enclosed_in[name] = reader.declared.enclosed
    indices = []
    for word in names:
        index, reader = reader.binding(word)
        indices.append(index)
        if word in declared.matrices:
            reader = replace(reader, indices={**reader.indices, word: Matrix(index, *declared.matrices[word][1:])})
    return name, tuple(indices), replace(reader, binders={}), node


def _refuse_recursion(name: str, value: Term, body: Source) -> None:
    if any(x.data.name == name and x.data.mark is None for x in value.free):
        raise body.error(f"{name} cannot be defined in terms of {name}")


def _support(reader: Reader, text: Source) -> Term:
    if integers := _INTEGERS.fullmatch(text.text):
        ends = [_reading(reader, text.part(*integers.span(group))) for group in (1, 3) if integers[group]]
        with ends[0].at(ends[0].syntax.tree):
            values = [finite(end.integer(end.syntax.tree)) for end in ends]
        for step, listed in enumerate(re.finditer("[^,]+", integers[2]), 1):
            start = integers.start(2)
            member = _reading(reader, source := text.part(start + listed.start(), start + listed.end()))
            if not Facts().holds(Eq(member.number(member.syntax.tree), values[0] + step)):
                raise source.error("the integers of a support go up in steps of 1")
        return Range(*values) if values[1:] else From(values[0])
    closed = re.sub(r"^\[(.*)[\])](\s*)$|^\((.*)\](\s*)$", r"(\1\3)\2\4", text.text, flags=re.DOTALL)
    if closed.startswith("("):
        reader = _reading(reader, text._replace(text=closed))
        if isinstance(tree := reader.syntax.tree, ast.Tuple) and len(tree.elts) == 2:
            with reader.at(tree):
                region, order = interval(reader, *tree.elts)
            if order >= 0:
                return region
    raise text.error("a support is written as (0, oo), {0, ..., n} or {0, ...}")
