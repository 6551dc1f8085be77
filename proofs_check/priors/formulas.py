"""A derived formula with its verdict, and the checks that every typed model must pass."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any, Literal, NoReturn

from bayesproof.errors import BadInput
from derive.language import Eq, Term, term, variable
from derive.lemma import Lemma, ProofError
from derive.priors.closed_forms import derived, proposed, scope_of
from derive.priors.information import Density
from derive.priors.jeffreys import information, irregular, jeffreys_prior
from derive.priors.model import Sample, SamplingModel, Underivable, read_model
from derive.tactics.auto.steps import GivenUp
from proofs_check.priors.points import admissible_point
from proofs_check.search import Witness, search
from proofs_check.time_limit import OutOfTime, run_within
from proofs_check.verdicts import Inconsistent, judge

Standing = Literal["proved", "numeric"]
_LEAST_SECONDS = 0.2


@dataclass(frozen=True)
class JudgedFormula:
    name: str
    title: str
    term: Term
    verdict: Standing
    reason: str
    shown: str | None = None  # what to show in place of a term that is still an integral
    value: str | None = None  # its digits, if it is a number
    radius: str | None = None
    conditions: tuple[str, ...] = ()  # what it needs, beyond the assumptions
    noted: bool = False  # its reason must be read, though it is proved


def weakest(*formulas: JudgedFormula) -> Standing:
    return "proved" if all(formula.verdict == "proved" for formula in formulas) else "numeric"


def resting(formula: JudgedFormula, *grounds: JudgedFormula) -> JudgedFormula:
    """A formula, made no stronger than those that it rests on."""
    weak = [ground.title for ground in grounds if ground.verdict != "proved"]
    if formula.verdict != "proved" or not weak:
        return formula
    return replace(formula, verdict="numeric", reason=f"Proved, given the {' and the '.join(weak)}.")


def provided(formula: JudgedFormula, conditions: Sequence[Term | str], otherwise: str = "") -> JudgedFormula:
    if not conditions:
        return formula
    texts = tuple(map(str, conditions))
    reason = "Proved" if formula.verdict == "proved" else f"{formula.reason} It holds"
    return replace(formula, conditions=texts, reason=f"{reason} where {' and '.join(texts)}.{otherwise}")


def advice(constants: Iterable[Term]) -> str:
    names = sorted(constant.data.name for constant in constants)
    return f"Put {'numbers' if names[1:] else 'a number'} in place of {', '.join(names)}."


def confirmed(name: str, title: str, candidates: Iterable[Lemma], deadline: float) -> JudgedFormula | None:
    """The first closed form that the kernel proves, or that the search confirms."""
    for lemma in _in_time(iter(candidates), deadline):
        result = judge(lemma, timeout=deadline - time.monotonic())
        if result.verdict == "proved":
            return JudgedFormula(
                name, title, lemma.result, "proved", "Proved for all values that meet the assumptions."
            )
        if result.verdict == "numeric":
            return JudgedFormula(name, title, lemma.result, "numeric", result.reason.partition(" The proof fails:")[0])
    return None


def _in_time(candidates: Iterator[Lemma], deadline: float) -> Iterator[Lemma]:
    """Those that are found in half of the time that is left, so that what has no closed form still gets its turn."""
    while (seconds := (deadline - time.monotonic()) / 2) > _LEAST_SECONDS:
        with suppress(OutOfTime):
            if (lemma := run_within(seconds, lambda: next(candidates, None))) is None:
                return
            yield lemma
    raise Underivable("The time limit was reached.")


def is_proved(lemma: Lemma, deadline: float) -> bool:
    """Whether its proof is certified, in half of the time that is left."""
    with suppress(ProofError, GivenUp, OutOfTime):
        return bool(run_within((deadline - time.monotonic()) / 2, lemma.prove))
    return False


def closed_forms(t: Term, hypotheses: Sequence[Term]) -> Iterator[Lemma]:
    return chain(derived(t, hypotheses), proposed(t, hypotheses))


def reports(
    derivation: Callable[[SamplingModel, float], Iterator[JudgedFormula]],
    typed: dict[str, Any],
    deadline: float,
    goal: Literal["divergence", "intrinsic", "factor"],
) -> Iterator[tuple[str, Any]]:
    """What was read, then each formula as it is found, then why there are no more. All of it can be pickled.

    A divergence-based prior takes the nuisance parameters as known, and an intrinsic one their values under the null.
    """
    try:
        model, is_typed = read_model(**typed), typed["reference"] is not None
        admissible_point(model.hypotheses, model.variables)
        yield "model", _echo(model, is_typed, goal == "intrinsic")
        _positive("the reference prior", model.reference, model.hypotheses, deadline)
        masses = [_mass(sample, model.hypotheses, deadline) for sample in model.samples]
        mass = min(masses, key=lambda mass: mass.verdict == "proved")
        yield "formula", vars(mass)
        if not is_typed:
            reference = jeffreys(model, deadline)
            yield "formula", vars(resting(reference, mass))
            model = replace(model, reference=reference.term)
        if goal == "divergence" and len(model.ranges) > 1:
            conditional = model.proportional(model.reference, [model.parameter])
            in_use = {"reference, given nuisance": str(conditional)}
            yield "model", _echo(model, is_typed, False) | in_use | _orthogonality(model)
            model = replace(model, reference=conditional).given_nuisance()
        yield from (("formula", vars(resting(formula, mass))) for formula in derivation(model, deadline))
    except Underivable as obstacle:
        yield "obstacle", str(obstacle)
    except Inconsistent as fault:
        yield "obstacle", f"An internal error; please report it. The {fault}"


def jeffreys(model: SamplingModel, deadline: float) -> JudgedFormula:
    """The reference prior, where none is typed. Factors that hold no parameter are left out."""
    priors = (jeffreys_prior(model, entry) for entry in (Density.information, Density.curvature))
    lemmas = chain.from_iterable(derived(prior, model.hypotheses) for prior in priors)
    found = confirmed("reference", "Jeffreys's prior", lemmas, deadline)
    if found is None or found.verdict != "proved" or found.term is term(0):
        raise Underivable("No closed form is found for Jeffreys's prior, or it is 0. Give a reference prior.")
    found = replace(found, term=model.proportional(found.term, model.ranges), reason="Proved, up to a constant factor.")
    if moving := ", ".join(map(str, irregular(model))):
        reason = f"The support depends on {moving}, whose mean score takes the place of the root of its information."
        found = replace(found, title="reference prior", reason=reason, noted=True)
    is_shared = any(sum(p in sample.density.free for sample in model.samples) > 1 for p in model.ranges)
    if is_shared and model.samples[0].size is None:
        return replace(found, reason=f"{found.reason} It is for samples of equal sizes.", noted=True)
    return found


def _orthogonality(model: SamplingModel) -> dict[str, str]:
    """A divergence-based prior is meant for nuisance parameters that are orthogonal to the tested one."""
    theta, *others = [p for p in model.ranges if p is model.parameter or p not in irregular(model)]
    if theta in irregular(model):
        return {}
    entries = {
        p: next(derived(information(model, Density.information, theta, p), model.hypotheses), None) for p in others
    }
    doubtful = [str(p) for p, lemma in entries.items() if lemma is None or lemma.result is not term(0)]
    note = (
        f"{', '.join(doubtful)} is not shown to be orthogonal to {theta}, so the prior depends on the parametrisation"
    )
    return {"note": note} if doubtful else {}


def _echo(model: SamplingModel, is_typed: bool, all_nulls: bool) -> dict[str, str]:
    tested, *others = (
        f"{p} ∈ {region}" + f", with null value {model.nulls[p]}" * (p is model.parameter or all_nulls)
        for p, region in model.ranges.items()
    )
    rows = {
        "density" + f" {place}" * bool(model.samples[1:]): f"{sample.density} for {sample.x} ∈ {sample.support}"
        + f", in a sample of size {sample.size}" * (sample.size is not None)
        for place, sample in enumerate(model.samples, 1)
    }
    rows |= {
        "tested": tested,
        "nuisance": "; ".join(others),
        "reference prior": str(model.reference) * is_typed,
        "assuming": ", ".join(map(str, model.assumptions)),
    }
    return {label: text for label, text in rows.items() if text}


def _refuse(fault: str, witness: Witness, t: Term) -> NoReturn:
    values = {name: value for name, value in witness.values.items() if variable(name) in t.free}
    if not values:
        raise BadInput(fault)
    where = ", ".join(f"{name} = {value}" for name, value in values.items())
    raise BadInput(f'{fault} at {where}; if that is not meant, assume a range, as in "sigma > 0" or "0 < theta < 1"')


def _positive(role: str, t: Term, hypotheses: Sequence[Term], deadline: float) -> None:
    proved = scope_of(hypotheses).holds(t > 0)
    if not proved and (witness := search(t > 0, hypotheses, deadline=deadline).witness):
        _refuse(f"{role} is not a positive number", witness, t)


def _mass(sample: Sample, hypotheses: Sequence[Term], deadline: float) -> JudgedFormula:
    """That the density is one. A model that is certainly no model is refused."""
    mass = sample.total(sample.density)
    _positive("the density", sample.density, (*hypotheses, *sample.support.holding(sample.x)), deadline)
    found = confirmed("mass", "total probability", derived(mass, hypotheses), deadline)
    if found and found.term is term(1):
        return found
    findings = search(Eq(found.term if found else mass, 1), hypotheses, deadline=deadline)
    if findings.witness and found:
        raise BadInput(f"the density's total over {sample.x} ∈ {sample.support} is {found.term}, not 1")
    if findings.witness:
        total = findings.witness.left or "undefined or infinite"
        _refuse(f"the density's total over {sample.x} ∈ {sample.support} is {total}, not 1,", findings.witness, mass)
    if not (findings.points and findings.conclusive):
        raise Underivable(f"The density's total cannot be shown to be 1. {findings}")
    return JudgedFormula("mass", "total probability", term(1), "numeric", f"Not proved. {findings}")
