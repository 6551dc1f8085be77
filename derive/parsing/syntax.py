"""From text to a syntax tree. Python's parser sees only operators and placeholders, never a typed name or number."""

import ast
import re
from dataclasses import dataclass
from typing import NamedTuple

from bayesproof.errors import BadInput

MOST_CHARACTERS, MOST_TOKENS = 20_000, 4_000
TOO_DEEP = "it is nested too deeply"

_TOKEN = re.compile(
    r"(?P<word>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[^\W\d]\w*|∞|'[-+]{1,2}'|\"[-+]{1,2}\")"
    r"|(?P<sign>\*\*|[<>=!]=|[-+*/^=<>()\[\],.@&|~−×·≤≥≠∼])|\S"
)
_SPELLINGS = {"−": "-", "×": "*", "·": "*", "@": "*", "≤": "<=", "≥": ">=", "≠": "!=", "∞": "oo", "∼": "~"}
_IN_PYTHON = {"^": "**", "=": "==", "and": "and", "or": "or", "not": "not"}
_HINTS = {"!": "factorial(n), or != for ≠", "{": "round brackets", "\\": "plain text, not LaTeX", "'": "X.T"}


class ParseError(BadInput):
    """Text that cannot be read. The message gives the cause and the place, which `line` and `column` count from 1."""

    def __init__(self, message: str, line: int = 1, column: int = 1) -> None:
        super().__init__(message)
        self.line, self.column = line, column


class Source(NamedTuple):
    """Some text, and where it starts if it is part of a file."""

    text: str
    line: int = 1
    column: int = 1
    file: str = ""

    def place(self, offset: int) -> tuple[int, int]:
        before = self.text[:offset]
        lines = before.count("\n")
        return self.line + lines, len(before) - before.rfind("\n") + (0 if lines else self.column - 1)

    def part(self, start: int, end: int | None = None) -> "Source":
        return Source(self.text[start:end], *self.place(start), self.file)

    def error(self, cause: object, offset: int | None = None) -> ParseError:
        line, column = self.place(len(self.text) - len(self.text.lstrip()) if offset is None else offset)
        if self.file:
            return ParseError(f"{self.file}, line {line}, column {column}: {cause}", line, column)
        shown = self.text if len(self.text) <= 60 else self.text[:57] + "..."
        where = "" if offset is None else f" at {f'line {line}, ' if line > 1 else ''}column {column}"
        return ParseError(f"cannot read {shown!r}{where}: {cause}", line, column)


class Unreadable(BadInput):
    """The cause of a refusal. Whoever knows the place adds it."""


@dataclass(frozen=True)
class Syntax:
    source: Source
    tree: ast.expr
    words: dict[str, str]  # the name or number that each `ast.Name` stands for
    offsets: dict[int, int]  # where in the text each token starts, by its column in what Python parsed

    def error(self, cause: object, node: ast.expr) -> ParseError:
        return self.source.error(cause, self.offsets[node.col_offset])


def syntax(text: str | Source) -> Syntax:
    if not isinstance(text, str | Source):
        raise BadInput(f"a formula is given as text, not as {type(text).__name__}")
    source = Source(text) if isinstance(text, str) else text
    tokens, starts = _tokens(source)
    words, offsets, code = {}, {}, ""
    for place, token in enumerate(tokens):
        offsets[len(code)] = starts[place]
        if _is_word(token):
            words[f"w{place}"] = token
            code += f"w{place} "
        elif token == "~" and place and _ends_value(tokens[place - 1]):
            code += "is "
        else:
            code += _IN_PYTHON.get(token, token) + " "
    try:
        return Syntax(source, ast.parse(code.rstrip(), mode="eval").body, words, offsets)
    except (RecursionError, MemoryError):
        raise source.error(TOO_DEEP) from None
    except SyntaxError as error:
        place = min(code.count(" ", 0, (error.offset or len(code)) - 1), len(tokens) - 1)
        if "too many nested" in error.msg:
            raise source.error(TOO_DEEP) from None
        if "(" in error.msg or "[" in error.msg or "unmatched" in error.msg:
            raise source.error("its brackets do not match", starts[place]) from None
        if not error.offset or error.offset >= len(code):
            raise source.error("it ends too soon", starts[-1]) from None
        hint = "; write Abs(x) for |x|" if "|" in tokens else ""
        cause = f"it makes no sense at '{' '.join(tokens[place : place + 3])}'{hint}"
        raise source.error(cause, starts[place]) from None


def _is_word(token: str) -> bool:
    return token not in (*_IN_PYTHON, ".") and (token[0].isalnum() or token[0] in "._'\"")


def _ends_value(token: str) -> bool:
    return _is_word(token) or token in ")]"


def _tokens(source: Source) -> tuple[list[str], list[int]]:
    if len(source.text) > MOST_CHARACTERS:
        raise source.error(f"it is too long: the limit is {MOST_CHARACTERS} characters")
    tokens: list[str] = []
    starts = []
    for found in _TOKEN.finditer(source.text):
        token, cause = _SPELLINGS.get(found[0], found[0]), ""
        if found.lastgroup is None:
            cause = f"{token!r} is not allowed" + (f"; write {_HINTS[token]}" if token in _HINTS else "")
        elif _is_word(token) and token[0] not in ".0123456789'\"" and not token.isidentifier():
            cause = f"{token!r} is not a name; write a power as x^2, and a subscript as x[1]"
        elif tokens and _is_word(token) and _ends_value(tokens[-1]):
            whole = "integer" in source.text.lower()
            hint = "write Integer(n) to say that n is one" if whole else "a product needs its *"
            cause = f"no operator stands between '{tokens[-1]}' and '{token}'; {hint}"
        if cause:
            raise source.error(cause, found.start())
        tokens.append(token)
        starts.append(found.start())
    if not tokens:
        raise source.error("it is empty")
    if len(tokens) > MOST_TOKENS:
        raise source.error(f"it is too long: the limit is {MOST_TOKENS} names, numbers and signs")
    return tokens, starts
