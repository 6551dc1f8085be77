"""The LaTeX notation of a definition as text, so that both styles say the same."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from derive.printing.styles import ACCENTS, GREEK, TEXT

_TOKEN = re.compile(r"#\d|\\[a-zA-Z]+|\\.|.", re.DOTALL)
_FONTS = {rf"\{font}" for font in ("mathbf", "mathrm", "mathit", "mathcal", "boldsymbol", "operatorname", "text")}
_ACCENTS = {rf"\{name}": accent for name, accent in ACCENTS.items()}
_ACCENTS |= {r"\overline": ACCENTS["bar"], r"\widehat": ACCENTS["hat"], r"\widetilde": ACCENTS["tilde"]}
_SIGNS = {rf"\{name}": letter for name, letter in GREEK.items()} | {"'": "′", "-": "−", r"\prime": "′", r"\ast": "*"}
_SIGNS |= {r"\mid": "|", r"\|": "‖", r"\,": " ", r"\cdot": "·", r"\to": "→", r"\{": "{", r"\}": "}", r"\log": "log"}
_SIGNS |= {r"\left": "", r"\right": "", r"\!": "", r"\varphi": "φ", r"\partial": "∂", r"\dots": "…"}
_SIGNS |= {r"\lfloor": "⌊", r"\rfloor": "⌋", r"\lceil": "⌈", r"\rceil": "⌉"}
_WORDS = "exp sin cos tan cot sec csc arcsin arccos arctan sinh cosh tanh coth min max"
_SIGNS |= {rf"\{word}": word for word in _WORDS.split()}


def reads_as_text(template: str) -> bool:
    commands = {token for token in _TOKEN.findall(template) if token.startswith("\\")}
    return bool(template) and commands <= {*_FONTS, *_ACCENTS, *_SIGNS}


def as_text(template: str, parts: Sequence[str]) -> str:
    r"""The template, with `parts` for #1, #2, ...

    >>> as_text(r"\pi_{#1}^N(\bar{y} \mid #2)", ["j", "σ²"])
    'πⱼ^N(ȳ | σ²)'
    """
    tight = re.sub(r"(?<=\\lfloor) |(?<=\\lceil) | (?=\\r(floor|ceil))", "", template)
    return _group(iter(_TOKEN.findall(tight)), parts)


def _group(tokens: Iterator[str], parts: Sequence[str]) -> str:
    return "".join(_unit(token, tokens, parts) for token in iter(lambda: next(tokens, "}"), "}"))


def _unit(token: str, tokens: Iterator[str], parts: Sequence[str]) -> str:
    if token == "{":
        return _group(tokens, parts)
    if re.fullmatch(r"#\d", token):
        return parts[int(token[1]) - 1]
    if token not in {"_", "^", *_FONTS, *_ACCENTS}:
        return _SIGNS.get(token, token)
    argument = _unit(next((later for later in tokens if later != " "), ""), tokens, parts)
    if token in ("_", "^"):
        return TEXT.scripts("", **{"below" if token == "_" else "above": argument})
    return unicodedata.normalize("NFC", argument + _ACCENTS.get(token, ""))
