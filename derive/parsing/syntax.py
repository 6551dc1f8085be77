"""From text to a syntax tree. Python's parser sees only operators and placeholders, never a typed name or number."""

import ast
import re
from dataclasses import dataclass

MOST_CHARACTERS, MOST_TOKENS = 20_000, 4_000
TOO_DEEP = "it is nested too deeply"

_TOKEN = re.compile(
    r"(?P<word>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?|[^\W\d]\w*)|(?P<sign>\*\*|[<>=!]=|[-+*/^=<>()\[\],])|\S"
)
_SIGNS = {"−": "-", "×": "*", "·": "*", "≤": "<=", "≥": ">=", "≠": "!=", "∞": "oo"}
_IN_PYTHON = {"^": "**", "=": "==", "and": "and", "or": "or", "not": "not"}
_HINTS = {"|": "Abs(x)", "!": "factorial(n), or != for ≠", "{": "round brackets", "\\": "plain text, not LaTeX"}


class Unreadable(ValueError):
    """The cause of a refusal. The caller adds which text it was."""


@dataclass(frozen=True)
class Syntax:
    tree: ast.expr
    words: dict[str, str]  # the name or number that each `ast.Name` stands for


def syntax(text: str) -> Syntax:
    tokens = _tokens(text)
    words = {f"w{place}": token for place, token in enumerate(tokens) if _is_word(token)}
    parts = [f"w{place}" if _is_word(token) else _IN_PYTHON.get(token, token) for place, token in enumerate(tokens)]
    source = " ".join(parts)
    try:
        return Syntax(ast.parse(source, mode="eval").body, words)
    except (RecursionError, MemoryError):
        raise Unreadable(TOO_DEEP) from None
    except SyntaxError as error:
        if "too many nested" in error.msg:
            raise Unreadable(TOO_DEEP) from None
        if "(" in error.msg or "[" in error.msg or "unmatched" in error.msg:
            raise Unreadable("its brackets do not match") from None
        if not error.offset or error.offset > len(source):
            raise Unreadable("it ends too soon") from None
        place = source.count(" ", 0, error.offset - 1)
        raise Unreadable(f"it makes no sense at '{' '.join(tokens[place : place + 3])}'") from None


def _is_word(token: str) -> bool:
    return token not in _IN_PYTHON and (token[0].isalnum() or token[0] in "._")


def _tokens(text: str) -> list[str]:
    if len(text) > MOST_CHARACTERS:
        raise Unreadable(f"it is too long: the limit is {MOST_CHARACTERS} characters")
    tokens: list[str] = []
    for found in _TOKEN.finditer(text.translate(str.maketrans(_SIGNS))):
        token = found[0]
        if found.lastgroup is None:
            raise Unreadable(f"{token!r} is not allowed" + (f"; write {_HINTS[token]}" if token in _HINTS else ""))
        if _is_word(token) and token[0] not in ".0123456789" and not token.isidentifier():
            raise Unreadable(f"{token!r} is not a name; write a power as x^2, and a subscript as x[1]")
        if tokens and _is_word(token) and (_is_word(tokens[-1]) or tokens[-1] in ")]"):
            hint = "write Integer(n) to say that n is one" if "integer" in text.lower() else "a product needs its *"
            raise Unreadable(f"no operator stands between '{tokens[-1]}' and '{token}'; {hint}")
        tokens.append(token)
    if not tokens:
        raise Unreadable("it is empty")
    if len(tokens) > MOST_TOKENS:
        raise Unreadable(f"it is too long: the limit is {MOST_TOKENS} names, numbers and signs")
    return tokens
