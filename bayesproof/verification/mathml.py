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
_ATTRIBUTES = {"stretchy", "minsize", "maxsize", "form", "lspace", "rspace", "width", "linethickness", "columnalign"}
_UPRIGHT = set("ΓΔΘΛΞΠΣΦΨΩ∞/…∅")
_REWRITTEN = {
    r"\biggr)": r"{\biggr)}",
    r"\mathbf{1}": "𝟙",
    r"\begin{pmatrix}": r"\left(\begin{matrix}",
    r"\end{pmatrix}": r"\end{matrix}\right)",
}
_OPERATORS = {"⧵": "∖"} | {sign: sign for sign in "∖:⟹⟺←↦"}
_ACCENTS = {"~": "˜", "^": "ˆ"}
_PLACEHOLDER = "words"


def mathml(formula: str, rivals: Sequence[str] = ()) -> Markup:
    """A formula in parts, between which a line may end. Given `rivals`, the parts that they lack are marked."""
    shared = {part for rival in rivals for part in unbroken_parts(rival)}
    parts = (
        ("<mark>{}</mark>" if rivals and part not in shared else "{}").format(_part(part, place > 0))
        for place, part in enumerate(unbroken_parts(formula))
    )
    return Markup("<wbr>".join(parts))


@cache
def _part(formula: str, continues: bool) -> str:
    texts: list[str] = []

    def set_aside(text: re.Match[str]) -> str:  # latex2mathml does not read escapes
        texts.append(re.sub(r"\\(text[a-z]+)\{\}|\\(.)", lambda sign: sign[2] or _SPELT.get(sign[1], ""), text[1]))
        return rf"\text{{{_PLACEHOLDER}{len(texts) - 1}}}"

    source = re.sub(
        r"\\(?:mathrm|operatorname)\{([A-Za-z0-9]{2,})\}", r"\\operatorname{\1}", _TEXT.sub(set_aside, formula)
    )
    for ours, understood in _REWRITTEN.items():
        source = source.replace(ours, understood)
    try:
        (row,) = convert_to_element(source, display="block")
    except Exception:  # the LaTeX of a user's definition may be anything, and the errors have no common class
        return f"<code>{html.escape(formula)}</code>"
    if continues:  # so that a leading sign is spaced as one between two terms
        row.insert(0, Element("mi"))
    return f'<math displaystyle="true">{_written(row, texts)}</math>'


def _written(element: Element, texts: Sequence[str]) -> str:
    """The element with only harmless attributes, and amended where a browser's layout is not TeX's."""
    tag, text, children = element.tag, html.unescape(element.text or ""), list(element)
    signs = [html.unescape(child.text or "") for child in children]
    attributes = {name: value for name, value in element.attrib.items() if name in _ATTRIBUTES}
    for before, child, sign in zip(children, children[1:], signs[1:], strict=False):
        if sign == "−" and before.tag == "mo" and html.unescape(before.text or "") not in ")]}|":
            child.set("form", "prefix")
    if tag == "mtext" and (number := re.fullmatch(rf"{_PLACEHOLDER}(\d+)", text)) and int(number[1]) < len(texts):
        text = texts[int(number[1])].replace(" ", "\xa0")
    elif tag == "mo" and text.isalnum():
        tag, attributes = "mi", {}
    elif element.get("mathvariant") == "normal" or (tag != "mtext" and text in _UPRIGHT):
        tag, attributes = "mi", {"mathvariant": "normal"}
    elif tag in ("msub", "msubsup") and signs[0] in ("∑", "∏", "⨂"):
        tag = "munder" if tag == "msub" else "munderover"
    elif tag in ("msup", "msubsup") and signs[-1] == "′" and children[0].tag != "mrow":  # the glyph is raised already
        base = "".join(_written(child, texts) for child in children[:-1])
        return f"<mrow>{base if tag == 'msup' else f'<msub>{base}</msub>'}<mi>′</mi></mrow>"
    elif tag in ("mi", "mo") and text in _OPERATORS:
        tag, text, attributes = "mo", _OPERATORS[text], {"stretchy": "false", "lspace": "0.2em", "rspace": "0.2em"}
    elif tag == "mover":
        attributes["accent"] = "true"
    elif tag == "mo" and text in _ACCENTS:
        text, attributes = _ACCENTS[text], {"stretchy": "false"}
    inside = html.escape(text) + "".join(_written(child, texts) for child in children)
    if tag == "mrow" and len(children) == 1 and children[0].tag != "mo":
        return inside
    written = "".join(f' {name}="{html.escape(value)}"' for name, value in attributes.items())
    return f"<{tag}{written}>{inside}</{tag}>"
