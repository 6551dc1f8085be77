"""A claim as LaTeX for a paper."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from pylatexenc.latexencode import RULE_CALLABLE, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from bayesproof.verification.entries import Entry, Line
from derive.printing import unbroken_parts
from proofs_check.claim import Claim

_WIDTH = 52  # signs that fit on a line of a display
_ACCENTS = {"\u0302": "hat", "\u0303": "tilde", "\u0304": "bar"}
_STEPS = {"start": r"$\bullet$ {}", "equals": r"\quad $=$ {}", "have": r"$\bullet$ {}"}
_STEPS |= {"fix": "For any {}:", "assume": "If {}:"}


def _mathematical(text: str, place: int) -> tuple[int, str] | None:
    """What pylatexenc lacks: xⱼ, x̄ and 𝟙."""
    kind, *codes = unicodedata.decomposition(text[place]).split() or [""]
    if kind in ("<sub>", "<super>"):
        return 1, rf"${{}}{'_' if kind == '<sub>' else '^'}{{\text{{{words(chr(int(codes[0], 16)))}}}}}$"
    accented = unicodedata.normalize("NFD", text[place : place + 2])
    if accented[1:2] in _ACCENTS and accented[0] not in "aeiou":
        return 1 + (accented[0] == text[place]), rf"$\{_ACCENTS[accented[1]]}{{\text{{{words(accented[0])}}}}}$"
    return (1, r"$\mathbf{1}$") if text[place] == "𝟙" else None


_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[UnicodeToLatexConversionRule(RULE_CALLABLE, _mathematical), "defaults"],
    unknown_char_warning=False,
)


def words(text: str) -> str:
    r"""Text in which no sign is a command.

    >>> print(words(r"50% of \input"))
    50\% of {\textbackslash}input
    """
    return str(_ENCODER.unicode_to_latex(" ".join("".join(c if c.isprintable() else " " for c in text).split())))


def section(claim: Claim, entry: Entry, remarks: Sequence[str]) -> str:
    blocks = [r"% Needs amsmath and amssymb.", rf"\subsection*{{{words(entry.title)}}}"]
    blocks.append(rf"\texttt{{{words(claim.id)}}}")
    blocks += map(words, remarks)
    blocks += [rf"\paragraph{{{heading}}}" + "\n" + _display(rows) for heading, rows in entry.sections.items()]
    if entry.proved:
        blocks.append(
            "\n".join([r"\paragraph{Proof}\mbox{}", r"\begin{flushleft}", *_steps(entry.steps), r"\end{flushleft}"])
        )
        if entry.proof_definitions:
            blocks.append(r"\paragraph{In the proof}" + "\n" + _display(entry.proof_definitions))
    return "\n\n".join(blocks)


def _display(rows: Sequence[str]) -> str:
    lines = []
    for row in rows:
        first, *parts = unbroken_parts(row)
        lines.append(f"& {first}")
        for part in parts:
            if _width(f"{lines[-1]} {part}") <= _WIDTH:
                lines[-1] += f" {part}"
            else:
                lines.append(r"& \qquad " + re.sub(r"^\\,", r"\\times", part))
    return "{\\allowdisplaybreaks\\begin{align*}\n" + " \\\\\n".join(lines) + "\n\\end{align*}}"


def _width(formula: str) -> float:
    """Roughly how many signs wide it is: a command is one, and scripts and the parts of a fraction are narrow."""
    width, scales = 0.0, [1.0]
    for token in re.findall(
        r"\\frac\{|\}\{|[_^]\{|\\[a-zA-Z]+|\\.|\S",
        re.sub(r"\\(left|right|bigg[lr])\b|\\(begin|end)\{\w+\}|\\,", "", formula),
    ):
        if token == "}":
            scales = scales[:-1] or scales
        elif token.endswith("{") and token not in ("}{", r"\{"):
            scales.append(scales[-1] * (1 if token == "{" else 0.65))
        elif token != "}{":
            width += scales[-1]
    return width


def _steps(lines: Sequence[Line], depth: int = 0) -> Iterator[str]:
    for line in lines:
        formula = r"\allowbreak".join(rf"$\displaystyle {{}}{part}$" for part in unbroken_parts(line.formula))
        reason = rf" \quad {{\footnotesize [{words(line.reason)}]}}" if line.reason else ""
        indent = rf"\hangindent={depth + 3}em \hspace*{{{depth}em}}"
        yield rf"{indent}{_STEPS[line.kind].format(formula)}{reason}\par\smallskip"
        yield from _steps(line.inner, depth + 1)
