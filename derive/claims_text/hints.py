"""`have`, `substitute` and `use`: what helps a proof that is stuck. A hint cannot make a false claim proved."""

import ast
import re
from collections.abc import Iterator, Mapping

from derive.claims_text.contents import Hint, IntermediateFact, Substitution, TextClaim, UseLine
from derive.claims_text.layout import Paragraph
from derive.kernel.terms import Term
from derive.language import substitute
from derive.parsing import TypedIdentity
from derive.parsing.conditions import condition, links_of
from derive.parsing.declarations import Declarations
from derive.parsing.formulas import reader_of
from derive.parsing.hypotheses import plain_hypotheses
from derive.parsing.reader import Reader
from derive.parsing.syntax import Source, syntax

_CITED = re.compile(r"\s*([\w.-]+)(\s+at\s|\s*,|\s*$)")


def read_hints(
    paragraph: Paragraph, identity: TypedIdentity, declared: Declarations, earlier: Mapping[str, TextClaim]
) -> Iterator[Hint]:
    def reader_for(text: Source) -> Reader:
        return reader_of(syntax(text), declared, plain_hypotheses(identity))

    text = paragraph.text
    if paragraph.keyword == "have":
        reader = reader_for(text)
        yield IntermediateFact(links_of(condition(reader, reader.syntax.tree, claimed=True), reader.syntax.tree), text)
    elif paragraph.keyword == "substitute":
        yield _substitution(reader_for(text), identity)
    start = 0
    while paragraph.keyword == "use" and (not start or start < len(text.text)):
        if not (cited := _CITED.match(text.text, start)):
            raise text.part(start).error("write it as use NAME, use NAME, NAME or use NAME at x = 1, y = 2")
        values = _values(reader_for(text.part(cited.end()))) if cited[2].strip() == "at" else ()
        yield UseLine(cited[1], earlier.get(cited[1]), values, text.part(cited.start(1)))
        start = len(text.text) if values else cited.end()


def _equation(reader: Reader, node: ast.expr, example: str) -> tuple[str, ast.expr]:
    if not isinstance(node, ast.Compare) or [type(sign) for sign in node.ops] != [ast.Eq]:
        raise reader.syntax.error(f"write it as {example}", node)
    return reader.name(node.left, "stand before this = sign"), node.comparators[0]


def _values(reader: Reader) -> tuple[tuple[str, Term], ...]:
    tree = reader.syntax.tree
    nodes = tree.elts if isinstance(tree, ast.Tuple) and tree.elts else [tree]
    equations = [_equation(reader, node, "use NAME at x = 1, y = 2") for node in nodes]
    return tuple((name, reader.value(value)) for name, value in equations)


def _substitution(reader: Reader, identity: TypedIdentity) -> Substitution:
    name, node = _equation(reader, reader.syntax.tree, "substitute t = g/(1+g)")
    value = reader.number(node)
    others = {x for x in value.free if not x.arity and x.data.name != name}
    new = others - identity.statement.free
    moving = new if len(new) == 1 else {x for x in new or others if x.data.name in reader.declared.bound}
    if len(moving) != 1 or any(x.data.name == name for x in value.free):
        cause = "the right side must hold one variable of integration, old or new, and not the variable on the left"
        raise reader.syntax.error(cause, node)
    (argument,) = moving
    index, _ = reader.binding(argument.data.name)
    family = reader.family(index, substitute(value, {argument: index}))
    return Substitution(name, argument.data.name, family, reader.syntax.source)
