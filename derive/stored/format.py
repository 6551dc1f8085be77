"""What the writer and the reader agree on."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from derive.kernel.definitions import Definition
from derive.kernel.rules import RULES
from derive.kernel.terms import Term, subterms
from derive.kernel.theorem import Theorem

KIND, FORMAT = "bayesproof proofs", 1
MOST_BYTES = 50_000_000  # unpacked

# An argument of a step is an integer, a list of arguments, or one of these letters and what follows it.
STEP, TERM, DEFINITION, RULE, FRACTION = "stdrq"


class StoredClaim(NamedTuple):
    id: str
    title: str
    hypotheses: tuple[Term, ...]
    statement: Term
    evidence: tuple[Theorem, ...]  # what the kernel's `certify` accepts
    defines: bool = False  # it only says that a definition is well formed


@cache
def own_definitions() -> Mapping[str, Definition]:
    """Those that the rules speak of. A file cites them by name, as it does the rules."""
    found: dict[str, Definition] = {}
    pending = [t for rule in RULES.values() for t in (rule.statement, *rule.hypotheses)]
    for t in pending:
        for definition in [part.data for part in subterms(t) if part.op == "call"]:
            if definition.name not in found:
                pending.append(definition.body)
            assert found.setdefault(definition.name, definition) is definition
    return found
