"""The closed form of a typed quantity. It is shown only once it is proved, and the search agrees."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from bayesproof.errors import BadInput
from derive.functions import tends_to_minus_infinity
from derive.kernel.terms import Term
from derive.lemma import Lemma
from derive.parsing import TypedIdentity, parse_quantity
from derive.priors.values import under_conditions, value_or_infinity
from proofs_check.readings import meant_to_hold, satisfiable
from proofs_check.search import QUICK, search

_SECONDS_TO_CONFIRM = 2.0


def reports(text: str, assumptions: Sequence[str], seconds: float) -> Iterator[tuple[str, Any]]:
    """What was read, then each better formula, or else why there is none. All of it can be pickled."""
    deadline, typed = time.monotonic() + seconds, parse_quantity(text, assumptions)
    t, hypotheses, page = typed.statement, typed.hypotheses, typed.page()
    yield "model", {"expression": page.write(t), **assumed(typed)}
    require_satisfiable(meant_to_hold(typed), deadline)

    def can_hold(conditions: list[Term]) -> bool:
        return bool(satisfiable(tuple(conditions), min(deadline, time.monotonic() + _SECONDS_TO_CONFIRM)))

    found, lemma = False, value_or_infinity(t, hypotheses)
    for each in [lemma] if lemma else under_conditions(t, hypotheses, can_hold):
        found = True
        yield reported("value", "value", each, deadline, each.hypotheses[len(hypotheses) :])
    if not found:
        yield "obstacle", "No closed form is found. It may need a further assumption, or there may be none."


def assumed(typed: TypedIdentity) -> dict[str, str]:
    """The rows of the echo that follow the formula."""
    page = typed.page()
    rows = {
        "densities": "; ".join(typed.density_lines()),
        "implied": ", ".join(map(page.write, typed.integers + typed.sizes + typed.constraints)),
        "assuming": ", ".join(map(page.write, typed.conditions)),
        "note": " ".join(typed.notes),
    }
    return {label: text for label, text in rows.items() if text}


def require_satisfiable(hypotheses: tuple[Term, ...], deadline: float) -> None:
    met = satisfiable(hypotheses, (time.monotonic() + deadline) / 2)
    if not met:
        doubt = "" if met is False else "may "
        raise BadInput(f"the assumptions {doubt}contradict each other: no values are found that satisfy them")


def reported(name: str, title: str, lemma: Lemma, deadline: float, conditions: Sequence[Term] = ()) -> tuple[str, Any]:
    """A proved lemma as a formula, unless the search finds a point at which it fails."""
    statement, soon = lemma.statement, min(deadline, time.monotonic() + _SECONDS_TO_CONFIRM)
    if witness := search(statement, lemma.hypotheses, effort=QUICK, deadline=soon).witness:
        return "obstacle", f"An internal error; please report it. The {title} is proved, and yet: {witness}"
    provided = f", provided that {' and '.join(map(str, conditions))}" * bool(conditions)
    return "formula", {
        "name": name,
        "title": title,
        "term": lemma.result if statement.op == "eq" else statement,
        "infinite": 0 if statement.op == "eq" else -1 if statement.data is tends_to_minus_infinity else 1,
        "verdict": "proved",
        "reason": f"Proved for all values that meet the assumptions{provided}.",
        "conditions": tuple(map(str, conditions)),
        "rules": tuple(sorted(lemma.prove().rules)),
    }
