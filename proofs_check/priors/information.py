"""The information matrix of a typed model, entry by entry, and Jeffreys's prior."""

import time
from collections.abc import Iterator
from itertools import combinations_with_replacement
from typing import Any

from bayesproof.errors import BadInput
from derive.language import Eq, Integer, Term, sqrt, term
from derive.lemma import Lemma
from derive.priors.information import Likelihood, determinant, interior, read_family
from derive.priors.supports import Support
from derive.priors.values import value_of
from derive.tactics.auto import auto
from proofs_check.priors.values import assumed, reported, require_satisfiable
from proofs_check.readings import satisfiable
from proofs_check.verdicts import judge

_GIVEN_MASS = "Proved, given that the density's total is 1, which is only confirmed numerically."
_AS_CURVATURE = (
    "Proved to be minus the expected second derivative of the log density. In a regular model, that is the information."
)


def reports(typed: dict[str, Any], seconds: float) -> Iterator[tuple[str, Any]]:
    """What was read, then each formula as it is found, then why there are no more. All of it can be pickled."""
    deadline, family = time.monotonic() + seconds, read_family(**typed)
    ends = family.support.args if family.support.op == "range" else ()
    counts = [Integer(n) for end in ends for n in end.free]
    hypotheses = tuple(dict.fromkeys([*family.typed.hypotheses, *counts, *([ends[0] < ends[1]] if counts else [])]))
    inside = tuple(interior(h, family.parameters) for h in hypotheses)
    names = [parameter.data.name for parameter in family.parameters]
    listed = ", ".join(map(str, family.parameters))
    added = ", ".join(str(h) for h in hypotheses if h not in family.typed.hypotheses)
    density = f"{family.density}, on {Support(family.support)}" + f", where {added}" * bool(added)
    yield "model", {"density": density, "parameters": listed, **assumed(family.typed)}
    yield "parameters", names
    require_satisfiable(hypotheses, deadline)
    if inside != hypotheses and not satisfiable(inside, (time.monotonic() + deadline) / 2):
        raise BadInput(f"{listed} must vary freely, but no values are found strictly within the assumed bounds")
    if moving := [p for p in family.parameters if p in family.support.free]:
        yield "obstacle", f"The support depends on {moving[0]}, so the model is not regular. Name the other parameters."
    elif (mass := _mass(family, hypotheses, deadline)) not in ("proved", "numeric"):
        yield "obstacle", "The density's total cannot be shown to be 1."
    else:
        for kind, content in _formulas(family, hypotheses, deadline):
            is_weakened = kind == "formula" and mass == "numeric" and content["verdict"] == "proved"
            yield kind, content | {"verdict": "numeric", "reason": _GIVEN_MASS} if is_weakened else content


def _mass(family: Likelihood, hypotheses: tuple[Term, ...], deadline: float) -> str:
    """The verdict on the density's total being 1. What is certainly no density is refused."""
    if family.is_named:
        return "proved"
    total = Lemma("mass", "The total probability", hypotheses, Eq(family.total(family.density), 1), auto)
    result = judge(total, timeout=(deadline - time.monotonic()) / 2)
    if result.witness:
        advice = 'If that point is not meant, assume a range, as in "sigma > 0"'
        raise BadInput(f"the density's total over {Support(family.support)} is not 1. {result.witness} {advice}")
    return result.verdict


def _formulas(family: Likelihood, hypotheses: tuple[Term, ...], deadline: float) -> Iterator[tuple[str, Any]]:
    entries: dict[tuple[Term, Term], Term] = {}
    for a, b in combinations_with_replacement(family.parameters, 2):
        title, defining = f"I({a}, {b})", value_of(family.information(a, b), hypotheses)
        if (lemma := defining or value_of(family.curvature(a, b), hypotheses)) is None:
            yield "obstacle", f"No closed form is found for {title}."
            return
        kind, content = reported(f"I[{a.data.name}, {b.data.name}]", title, lemma, deadline)
        yield kind, content if defining or kind != "formula" else content | {"reason": _AS_CURVATURE, "noted": True}
        if kind != "formula":
            return
        entries[a, b] = entries[b, a] = lemma.result
    if (lemma := value_of(determinant(entries, family.parameters, family.parameters), hypotheses)) is None:
        yield "obstacle", "The determinant cannot be shown to be defined."
        return
    yield reported("determinant", "det I", lemma, deadline)
    if lemma.result is term(0):
        yield "obstacle", "The information is singular: the parameters are not identified, and there is no such prior."
    elif prior := value_of(sqrt(lemma.result), hypotheses):
        yield reported("prior", "Jeffreys's prior", prior, deadline)
    elif prior := value_of(sqrt(lemma.result), (*hypotheses, lemma.result > 0)):
        yield reported("prior", "Jeffreys's prior", prior, deadline, [lemma.result > 0])
    else:
        yield "obstacle", "The root of the determinant cannot be shown to be defined."
