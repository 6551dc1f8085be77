"""A paper's claims as plain text, which is read and never run. `docs/reference/claims_text.md` gives the format.

>>> paper = parse_claims("assume x > 0\\nlet r = sqrt(x)\\nclaim square: r^2 = x = Abs(x)")
>>> [link.statement for link in paper.claims[0].links]
[r² = x, x = |x|]
"""

from derive.claims_text.contents import ClaimsText, Hint, IntermediateFact, Place, Substitution, TextClaim, UseLine
from derive.claims_text.reading import parse_claims, read_claims

__all__ = [
    "ClaimsText",
    "Hint",
    "IntermediateFact",
    "Place",
    "Substitution",
    "TextClaim",
    "UseLine",
    "parse_claims",
    "read_claims",
]
