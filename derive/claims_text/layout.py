"""The lines of a claims text: which keyword each starts with, and which belong to the one before."""

import difflib
import re
from dataclasses import dataclass, field

from derive.parsing.syntax import Source

MOST_ENTRIES = 2000
_BELOW = {  # each keyword that starts at the margin, with those that may be indented under it
    "title": (),
    "assume": (),
    "let": (),
    "density": ("assume",),
    "claim": ("title", "equation", "assume", "have", "substitute", "use"),
}
_KEYWORDS = {*_BELOW, *(keyword for below in _BELOW.values() for keyword in below)}
_START = re.compile(r"\s*([A-Za-z]+)(?::|\s|$)")
_COMMENT = re.compile(r"#[^\n]*")


@dataclass
class Paragraph:
    """A keyword, the text after it, and the paragraphs that are indented below it."""

    keyword: str
    text: Source
    below: list["Paragraph"] = field(default_factory=list)


def paragraphs(whole: Source) -> list[Paragraph]:
    found: list[Paragraph] = []
    last: Paragraph | None = None
    count, blank = 0, 0
    for number, line in enumerate(_COMMENT.sub("", whole.text).split("\n"), 1):
        if not line.strip():
            blank += 1
            continue
        source, start, indented = Source(line, number, 1, whole.file), _START.match(line), line[0].isspace()
        if start and (keyword := start[1].lower()) in _KEYWORDS:
            if (count := count + 1) > MOST_ENTRIES:
                raise source.error(
                    f"there is too much to read: the limit is {MOST_ENTRIES} lines that start with a keyword"
                )
            last = Paragraph(keyword, source.part(start.end()))
            (_holder(found, keyword, source).below if indented else _margin(found, keyword, source)).append(last)
        elif last and (indented or line[0] in "=<>≤≥+-−*/)]"):
            last.text = last.text._replace(text=last.text.text + "\n" * (blank + 1) + line)
            if len(last.text.text) > 10**5:
                raise last.text.error("it is too long")
        else:
            near = difflib.get_close_matches(line.split()[0].lower()[:20], _BELOW, 1)
            raise source.error(
                f"a line starts with {near[0] if near else ', '.join(_BELOW)}, or is indented to continue another"
            )
        blank = 0
    return found


def _margin(found: list[Paragraph], keyword: str, source: Source) -> list[Paragraph]:
    if keyword not in _BELOW:
        raise source.error(f"{keyword} belongs to a claim, so indent it under one")
    return found


def _holder(found: list[Paragraph], keyword: str, source: Source) -> Paragraph:
    if not found or keyword not in _BELOW[found[-1].keyword]:
        raise source.error(
            f"this {keyword} is indented, but cannot belong to what stands above it; start it at the margin"
            if keyword in _BELOW
            else f"{keyword} belongs under a claim"
        )
    return found[-1]
