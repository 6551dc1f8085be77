"""The search for counterexamples. INTERFACE ONLY: the bodies follow shortly."""

from dataclasses import dataclass


class Effort: ...


QUICK, THOROUGH = Effort(), Effort()


@dataclass(frozen=True)
class Witness:
    """`str(witness)` is one sentence; `to_json()` has these keys; `replay(lemma, witness or its JSON)` rechecks it."""

    values: dict[str, str]  # such as {"k": "2", "g[1]": "1/3", "X[0]": "[[1], [0]]"}
    reason: str  # "the sides differ", "division by zero", ...
    left: str | None
    right: str | None


@dataclass(frozen=True)
class Findings:
    """`str(findings)` says in a sentence what was found."""

    witness: Witness | None = None
    admissible: int = 0
    points: int = 0
    digits: int | None = None
    conclusive: bool = False


def search(statement, hypotheses=(), *, effort=THOROUGH, seed=0, deadline=None, breaking=None) -> Findings:
    return Findings()
