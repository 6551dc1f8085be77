"""Recognising an ANOVA table by its headings, and reading one that a program printed."""

import re
from collections.abc import Iterable, Sequence

import pandas as pd

from bayesproof.files.cells import fold

DF = r"df|dof|degreesoffreedom"
SQUARES = r"(type(i+|\d)|adj|seq|partial|anova)?(ss|sums?(of)?sq(uares)?)"

_HEADING = re.compile(
    r"(?i)(?:(?:type +\w+|adj|seq\.?|partial|anova) +)?(?:sums?(?: of)? sq\w*|ss)\b|mean sq\w*|[^\s|]+"
)
_FIRST_HEADINGS = ("source", "term", "cases", "effect")
_PRINTED_ROW = re.compile(r"\s*(?:\d+\s+)?(\S.*?)[\s|]+([-+]?[\d.][\d.,]*(?:[eE][-+]?\d+)?\s+[-+]?[\d.].*)")


def headed(names: Iterable[str], heading: str) -> list[int]:
    """The positions of the columns that have this heading, however it is spelt."""
    return [position for position, name in enumerate(names) if re.fullmatch(heading, re.sub(r"[\W_]", "", fold(name)))]


def is_anova_header(names: Sequence[str]) -> bool:
    return bool(headed(names, DF) and headed(names, SQUARES))


def printed_table(lines: Sequence[str]) -> pd.DataFrame | None:
    """The terms, df and sums of squares of a table as R, statsmodels, Stata or Minitab print it, if this is one.

    >>> printed_table(["      Df Sum Sq Mean Sq", "supp   1  205.4   205.4", "---"]).loc[2].to_dict()
    {'term': 'supp', 'Df': '1', 'Sum Sq': '205.4'}
    """
    for top, line in enumerate(lines):
        if not re.search(r"(?i)\bdf\b", line) or re.search('[\t;,"]', line) or line.count("|") > 1:
            continue
        headings = [heading for heading in _HEADING.findall(line) if fold(heading) not in _FIRST_HEADINGS]
        wanted = sorted(headed(headings, DF) + headed(headings, SQUARES))
        if is_anova_header(headings):
            matches = ((number, _PRINTED_ROW.fullmatch(row)) for number, row in enumerate(lines[top + 1 :], top + 2))
            rows = {number: (row[1], row[2].split()) for number, row in matches if row and "codes:" not in row[0]}
            cells = [[term, *("".join(values[at : at + 1]) for at in wanted)] for term, values in rows.values()]
            columns = ["term", *(headings[at] for at in wanted)]
            return pd.DataFrame(cells, pd.Index(list(rows), name="row"), columns, dtype=object)
    return None
