"""Terms as a statistician writes them, in plain text or LaTeX. Printing decides nothing.

>>> from derive.language import Range, Sum, families, named, variables
>>> (gamma, n), (k, theta) = families("gamma n"), variables("k theta_10")
>>> V = named("V", "V", Sum(Range(1, k), lambda j: gamma[j] ** 2 / n[j]))
>>> text((1 - theta) ** 2 / (2 * V))
'(1 − θ₁₀)²/(2 V)'
>>> where(V)
['V = Σ_{j=1}^k γⱼ²/nⱼ']
>>> print(latex(theta / V))
\\frac{\\theta_{10}}{V}
"""

from derive.kernel.terms import Term
from derive.printing.breaks import unbroken_parts
from derive.printing.leftovers import readable
from derive.printing.page import Page
from derive.printing.styles import LATEX, TEXT, Style, escape

OPERATIONS = Page.OPERATIONS  # those of the kernel that can be printed

__all__ = [
    "LATEX",
    "OPERATIONS",
    "TEXT",
    "Page",
    "Style",
    "escape",
    "latex",
    "readable",
    "text",
    "unbroken_parts",
    "where",
]


def text(term: Term) -> str:
    """The term on one line of Unicode text."""
    return Page([term], TEXT, unfold=False).write(term)


def latex(term: Term) -> str:
    """The term as LaTeX for math mode, with amsmath and amssymb."""
    return Page([term], LATEX, unfold=False).write(term)


def where(term: Term, style: Style = TEXT) -> list[str]:
    """The definitions that the term uses, directly or not. Use a `Page` to print them beside the term."""
    return Page([term], style).definitions(term)
