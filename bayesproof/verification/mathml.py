"""LaTeX formulas as MathML that browsers lay out by themselves, and that can hold nothing else."""

import html
import re
from collections.abc import Sequence
from functools import cache
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from derive.printing import unbroken_parts

_TEXT = re.compile(r"\\text\{((?:\\text[a-z]+\{\}|\\.|[^{}\\])*)\}")
_SPELT = {"textbackslash": "\\", "textasciicircum": "^", "textasciitilde": "~"}
_ATTRIBUTES = {"stretchy", "minsize", "maxsize", "form", "lspace", "rspace", "width", "linethickness", "accent"}
_PLACEHOLDER = "words"


def mathml(formula: str) -> Markup:
    """A formula in parts, between which a line may end."""
    return Markup("<wbr>".join(_part(part, place > 0) for place, part in enumerate(unbroken_parts(formula))))


@cache
def _part(formula: str, continues: bool) -> str:
    texts: list[str] = []

    def set_aside(text: re.Match[str]) -> str:  # latex2mathml does not read escapes
        texts.append(re.sub(r"\\(text[a-z]+)\{\}|\\(.)", lambda sign: sign[2] or _SPELT.get(sign[1], ""), text[1]))
        return rf"\text{{{_PLACEHOLDER}{len(texts) - 1}}}"

    source = re.sub(
        r"\\(?:mathrm|operatorname)\{([A-Za-z0-9]{2,})\}", r"\\operatorname{\1}", _TEXT.sub(set_aside, formula)
    )
    try:
        (row,) = convert_to_element(source.replace(r"\mathbf{1}", "𝟙"), display="block")
    except Exception:  # the LaTeX of a user's definition may be anything, and the errors have no common class
        return f"<code>{html.escape(formula)}</code>"
    lead = "<mi></mi>" if continues else ""  # so that a leading sign is spaced as one between two terms
    return f'<math displaystyle="true">{lead}{"".join(_written(child, texts) for child in row)}</math>'


def _written(element: Element, texts: Sequence[str]) -> str:
    tag, text = element.tag, html.unescape(element.text or "")
    attributes = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    if tag == "mtext" and (number := re.fullmatch(rf"{_PLACEHOLDER}(\d+)", text)) and int(number[1]) < len(texts):
        text = texts[int(number[1])].replace(" ", "\xa0")
    elif tag == "mo" and text.isalnum():
        tag, attributes = "mi", {}
    elif tag == "mi" and (element.get("mathvariant") == "normal" or text in set("ΓΔΘΛΞΠΣΦΨΩ∞")):
        attributes["mathvariant"] = "normal"
    elif tag in ("mi", "mo") and text == "/":
        tag, attributes = "mi", {"mathvariant": "normal"}
    elif tag == "mover":
        attributes["accent"] = "true"
    inside = html.escape(text) + "".join(_written(child, texts) for child in element)
    if tag == "mrow" and len(element) == 1 and element[0].tag != "mo":
        return inside
    return f"<{tag}{''.join(f' {name}={_quoted(value)}' for name, value in attributes.items())}>{inside}</{tag}>"


def _quoted(value: str) -> str:
    return f'"{html.escape(value)}"'
