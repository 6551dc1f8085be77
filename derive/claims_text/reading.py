"""A claims text, read from top to bottom. What is assumed or defined at the margin holds from there on."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path

from bayesproof.errors import BadInput
from derive.claims_text.contents import ClaimsText, TextClaim, UseLine
from derive.claims_text.definitions import define, define_density
from derive.claims_text.hints import read_hints
from derive.claims_text.layout import Paragraph, paragraphs
from derive.distributions import DISTRIBUTIONS
from derive.kernel.terms import Term
from derive.parsing import ParseError, TypedIdentity
from derive.parsing.conditions import condition, links_of
from derive.parsing.declarations import Declarations
from derive.parsing.formulas import reader_of
from derive.parsing.identities import MOST_ASSUMPTIONS, Assumption, claimed, declare, read_under
from derive.parsing.probability import law
from derive.parsing.syntax import Source, syntax

MOST_BYTES = 1_000_000
_NAMED = re.compile(r"\s*(\w[\w.-]{0,79})\s*:")


def read_claims(path: str | PathLike[str]) -> ClaimsText:
    """The contents of a `.claims` file. Whatever cannot be read raises `BadInput` with the line and column."""
    try:
        with Path(path).open(encoding="utf-8-sig") as file:
            text = file.read(MOST_BYTES + 1)
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text; save it with that encoding") from None
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    return parse_claims(text, Path(path).name)


def parse_claims(text: str, file: str = "the claims") -> ClaimsText:
    if len(text) > MOST_BYTES:
        raise BadInput(f"{file} is too long: the limit is {MOST_BYTES:,} characters")
    text = text.replace("\r\n", "\n")
    declared, shared, claims = Declarations(), list[Assumption](), dict[str, TextClaim]()
    heading = re.match(r"\s*#+(.*)", text)
    title = _words(heading[1]) if heading else ""
    variables: set[str] = set()  # the names that assumptions and definitions have used as such
    for paragraph in paragraphs(Source(text, file=file)):
        with _placed(paragraph.text):
            if paragraph.keyword == "title":
                title = _words(paragraph.text.text)
            elif paragraph.keyword == "assume":
                shared += _assume(paragraph.text, declared, variables)
                if len(shared) > MOST_ASSUMPTIONS:
                    raise BadInput(f"there are too many assumptions: the limit is {MOST_ASSUMPTIONS}")
            elif paragraph.keyword == "claim":
                claim = _claim(paragraph, declared.inner(), shared, claims)
                claims[claim.name] = claim
            else:
                _define(paragraph, declared, variables)
    for hint in (hint for claim in claims.values() for hint in claim.hints):
        if isinstance(hint, UseLine) and hint.claim is None and hint.name in claims:
            raise hint.place.error(f"a claim can only use earlier ones, and {hint.name} is not earlier")
    return ClaimsText(title, tuple(claims.values()), declared, tuple(shared))


@contextmanager
def _placed(text: Source) -> Iterator[None]:
    """Give a place to any refusal that has none."""
    try:
        yield
    except ParseError:
        raise
    except ValueError as cause:
        raise text.error(cause) from None


def _words(text: str) -> str:
    return "".join(filter(str.isprintable, " ".join(text.split())))


def _names(*terms: Term) -> set[str]:
    return {x.data.name for t in terms for x in t.free if x.data.mark is None}


def _assume(text: Source, declared: Declarations, variables: set[str]) -> list[Assumption]:
    """Read a shared assumption now, so that a fault is found even if no claim follows."""
    assumptions = declare([text], declared)
    for parsed, node in assumptions:
        variables |= _names(condition(reader_of(parsed, declared.inner()), node))
    for name, (parsed, node) in declared.random.items():
        variables |= _names(*law(replace(reader_of(parsed, declared.inner()), defining=(name,)), node).arguments)
    return assumptions


def _define(paragraph: Paragraph, declared: Declarations, variables: set[str]) -> None:
    if paragraph.keyword == "let":
        definition = define(paragraph.text, declared)
    else:
        distribution = define_density(paragraph.text, [part.text for part in paragraph.below], declared)
        definition = distribution.density
    name = definition.name
    if name in declared.definitions or declared.distributions.get(name) is not DISTRIBUTIONS.get(name):
        raise BadInput(f"{name} is defined twice")
    if name in {*variables, *declared.matrices, *declared.random}:
        raise BadInput(f"{name} is a variable further up; define it before it is used")
    if paragraph.keyword == "let":
        declared.definitions[name] = definition
    else:
        declared.distributions[name] = distribution
    variables |= _names(*definition.variables)


def _claim(
    paragraph: Paragraph, declared: Declarations, shared: Sequence[Assumption], earlier: Mapping[str, TextClaim]
) -> TextClaim:
    if not (named := _NAMED.match(paragraph.text.text)):
        raise BadInput("a claim has a name, a colon and a statement, as in claim mean: E(X) = a/b")
    if named[1] in earlier:
        raise BadInput(f"there is already a claim named {named[1]}, on line {earlier[named[1]].place.line}")
    labels = {"title": "", "equation": ""}
    for part in paragraph.below:
        if labels.get(part.keyword):
            raise part.text.error(f"this claim already has its {part.keyword}")
        if part.keyword in labels:
            labels[part.keyword] = _words(part.text.text)
    if len(assumed := [part.text for part in paragraph.below if part.keyword == "assume"]) > MOST_ASSUMPTIONS:
        raise BadInput(f"there are too many assumptions: the limit is {MOST_ASSUMPTIONS}")
    parsed = syntax(paragraph.text.part(named.end()))
    identity = read_under(parsed, declare(assumed, declared), declared, claimed, shared)
    return TextClaim(
        name=named[1],
        title=labels["title"],
        equation=labels["equation"].removeprefix("(").removesuffix(")"),
        identity=identity,
        links=tuple(_stating(identity, link) for link in links_of(identity.statement, parsed.tree)),
        hints=tuple(hint for part in paragraph.below for hint in read_hints(part, identity, declared, earlier)),
        place=paragraph.text,
    )


def _stating(identity: TypedIdentity, statement: Term) -> TypedIdentity:
    return replace(identity, statement=statement, wider=identity.wider and _stating(identity.wider, statement))
