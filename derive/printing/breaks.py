"""Where a long LaTeX formula may go on to the next line."""

import re

_TOKEN = re.compile(r"\\(?:left|right)(?![a-z])(?:\\.|.)|\\[a-zA-Z]+|\\.|.", re.DOTALL)
_BEFORE = {"=", "+", "-", "<", ">", r"\leq", r"\geq", r"\,", r"\cdot", r"\text", r"\Longrightarrow"}
_BEFORE |= {r"\Longleftrightarrow", r"\int", r"\sum", r"\prod"}
_GROUP = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_UNFINISHED = re.compile(rf"(^|[(=]|\\,|\\(int|sum|prod|lim)([_^]{_GROUP})*) *$")  # it needs what follows
_LONG = 200  # characters of LaTeX between parentheses, beyond which a line may also end inside them


def unbroken_parts(formula: str) -> list[str]:
    """The formula in parts, each valid by itself, between which a line may end.

    >>> unbroken_parts("a + (b - c) = d")
    ['a', '+ (b - c)', '= d']
    """
    tokens, parts, place = _TOKEN.findall(formula), [""], 0
    while place < len(tokens):
        token, end = tokens[place], _partner(tokens, place)
        if token in ("(", r"\left(") and sum(map(len, tokens[place:end])) > _LONG:
            if token != "(":
                tokens[place], tokens[end] = r"\biggl(", r"\biggr)"
            end = place
        elif token in _BEFORE and not _UNFINISHED.search(parts[-1]) and (parts[-1][-1] == " " or token == r"\text"):
            parts.append("")
        parts[-1] += "".join(tokens[place : end + 1])
        place = end + 1
    return [part.strip() for part in parts]


def _partner(tokens: list[str], start: int) -> int:
    """Where the group that opens at `start` closes; `start` itself if none opens there."""
    depth = 0
    for place in range(start, len(tokens)):
        token = tokens[place]
        sized = re.match(r"\\(left|right)[^a-z]", token)
        depth += token in ("{", "(", "[", r"\{", r"\begin") or bool(sized and sized[1] == "left")
        depth -= token in ("}", ")", "]", r"\}", r"\end") or bool(sized and sized[1] == "right")
        if depth <= 0:
            return place
    return len(tokens) - 1
