"""Which factors a formula nests in which. Only `rouder` needs to know, since its terms do not span their margins."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from bayesproof.errors import BadInput
from bayesproof.formula import ModelTerm
from numeric.models.design import Codes, combined, representatives

Parents = Mapping[str, frozenset[str]]  # for each column, the factors that it is nested in


def find_parents(terms: Sequence[ModelTerm], factors: Collection[str]) -> Parents:
    """b is nested in a if it never occurs without a, while a occurs without it.

    >>> from bayesproof.formula import parse_formula
    >>> parents = find_parents(parse_formula("a / b + c:d").terms, "abcd")
    >>> {name: sorted(found) for name, found in sorted(parents.items())}
    {'a': [], 'b': ['a'], 'c': [], 'd': []}
    """
    uses: dict[str, set[ModelTerm]] = {}
    for term in terms:
        for name in term.columns:
            uses.setdefault(name, set()).add(term)
    return {name: frozenset(f for f in factors if own < uses[f]) for name, own in uses.items()}


def check_crossed(term: ModelTerm, crossed: Collection[str], terms: Collection[ModelTerm]) -> None:
    """Refuse a term that has some of its margins, but lacks one that its contrasts in `crossed` leave out."""
    margins = {v: ModelTerm(tuple(other for other in term.variables if other != v)) for v in term.variables}
    missing = [margin for v, margin in margins.items() if v[0] in crossed and margin not in terms]
    if missing and any(margin in terms for margin in margins.values()):
        raise BadInput(
            f"under rouder {term.name} is neither crossed nor nested, since the formula lacks {missing[0].name}. "
            f"Add {missing[0].name}, and list the models if some should be without it; or use zellner-siow"
        )


def numbered_within(codes: Mapping[str, Codes], parents: Parents, fixed: Collection[str]) -> dict[str, Codes]:
    """The factors' codes, with those of each `fixed` nested factor starting again in every cell of its parents."""
    result = dict(codes)
    for name in sorted(fixed):
        if outer := sorted(parents[name]):
            nests = combined([codes[parent] for parent in outer], len(codes[name]))
            cells = combined([nests, codes[name]], len(nests))
            counts = np.bincount(nests[representatives(cells)])
            if not 1 < counts.min() == counts.max():
                found = f"from {counts.min()} to {counts.max()} levels" if np.ptp(counts) else "one level"
                raise BadInput(
                    f"{name} is nested in {':'.join(outer)}, with {found} in each. Under rouder a fixed nested factor "
                    f"needs the same number in each, and at least 2; make {name} random, or use zellner-siow"
                )
            result[name] = cells % counts[0]
    return result
