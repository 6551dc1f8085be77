"""A derived formula with its verdict, and the checks that every typed model must pass."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Literal, NoReturn

from derive.language import Eq, Term, term, variable
from derive.lemma import Lemma
from derive.priors.closed_forms import derived, proposed, scope_of
from derive.priors.model import Model, Underivable, read_model
from proofs_check.priors.points import admissible_point
from proofs_check.search import Witness, search
from proofs_check.verdicts import Inconsistent, judge

Standing = Literal["proved", "numeric"]


@dataclass(frozen=True)
class Formula:
    name: str
    title: str
    term: Term
    verdict: Standing
    reason: str
    shown: str | None = None  # what to show in place of a term that is still an integral
    value: str | None = None  # its digits, if it is a number
    radius: str | None = None


def weakest(*formulas: Formula) -> Standing:
    return "proved" if all(formula.verdict == "proved" for formula in formulas) else "numeric"


def resting(formula: Formula, *grounds: Formula) -> Formula:
    """A formula, made no stronger than those that it rests on."""
    weak = [ground.title for ground in grounds if ground.verdict != "proved"]
    if formula.verdict != "proved" or not weak:
        return formula
    return replace(formula, verdict="numeric", reason=f"Proved, given the {' and the '.join(weak)}.")


def advice(constants: Iterable[Term]) -> str:
    names = sorted(constant.data.name for constant in constants)
    return f"Put {'numbers' if names[1:] else 'a number'} in place of {', '.join(names)}."


def confirmed(name: str, title: str, candidates: Iterable[Lemma], deadline: float) -> Formula | None:
    """The first closed form that the kernel proves, or that the search confirms."""
    for lemma in candidates:
        result = judge(lemma, timeout=deadline - time.monotonic())
        if result.verdict == "proved":
            return Formula(name, title, lemma.result, "proved", "Proved for all values that meet the assumptions.")
        if result.verdict == "numeric":
            return Formula(name, title, lemma.result, "numeric", result.reason.partition(" The proof fails:")[0])
    return None


def closed_forms(t: Term, hypotheses: Sequence[Term]) -> Iterator[Lemma]:
    return chain(derived(t, hypotheses), proposed(t, hypotheses))


def reports(
    derivation: Callable[[Model, float], Iterator[Formula]], typed: dict[str, Any], deadline: float
) -> Iterator[tuple[str, Any]]:
    """What was read, then each formula as it is found, then why there are no more. All of it can be pickled."""
    try:
        model = read_model(**typed)
        admissible_point(model.hypotheses, model.variables)
        yield "model", _echo(model)
        yield "formula", vars(_mass(model, deadline))
        yield from (("formula", vars(formula)) for formula in derivation(model, deadline))
    except Underivable as obstacle:
        yield "obstacle", str(obstacle)
    except Inconsistent as fault:
        yield "obstacle", f"An internal error; please report it. The {fault}"


def _echo(model: Model) -> dict[str, str]:
    ranges = [f"{p} ∈ {region}, with null value {model.nulls[p]}" for p, region in model.ranges.items()]
    rows = {
        "density": f"{model.density} for {model.x} ∈ {model.support}",
        "tested": ranges[0],
        "nuisance": "; ".join(ranges[1:]),
        "reference prior": str(model.reference),
        "assuming": ", ".join(map(str, model.assumptions)),
    }
    return {label: text for label, text in rows.items() if text}


def _refuse(fault: str, witness: Witness, t: Term) -> NoReturn:
    values = {name: value for name, value in witness.values.items() if variable(name) in t.free}
    if not values:
        raise ValueError(fault)
    where = ", ".join(f"{name} = {value}" for name, value in values.items())
    raise ValueError(f'{fault} at {where}; if that is not meant, assume a range, as in "sigma > 0" or "0 < theta < 1"')


def _positive(role: str, t: Term, hypotheses: Sequence[Term], deadline: float) -> None:
    proved = scope_of(hypotheses).holds(t > 0)
    if not proved and (witness := search(t > 0, hypotheses, deadline=deadline).witness):
        _refuse(f"{role} is not a positive number", witness, t)


def _mass(model: Model, deadline: float) -> Formula:
    """That the density is one. A model that is certainly no model is refused."""
    mass, hypotheses = model.over_data(model.density), model.hypotheses
    _positive("the density", model.density, (*hypotheses, *model.support.holding(model.x)), deadline)
    _positive("the reference prior", model.reference, hypotheses, deadline)
    found = confirmed("mass", "total probability", derived(mass, hypotheses), deadline)
    if found and found.term is term(1):
        return found
    findings = search(Eq(found.term if found else mass, 1), hypotheses, deadline=deadline)
    if findings.witness and found:
        raise ValueError(f"the density's total over {model.x} ∈ {model.support} is {found.term}, not 1")
    if findings.witness:
        total = findings.witness.left or "undefined or infinite"
        _refuse(f"the density's total over {model.x} ∈ {model.support} is {total}, not 1,", findings.witness, mass)
    if not (findings.points and findings.conclusive):
        raise Underivable(f"The density's total cannot be shown to be 1. {findings}")
    return Formula("mass", "total probability", term(1), "numeric", f"Not proved. {findings}")
