"""The intrinsic prior of a typed model, formula by formula."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, combinations_with_replacement, product
from typing import Any

from derive.language import Cases, Converges, Term, substitute, term
from derive.priors.closed_forms import derived
from derive.priors.data import nestings, over
from derive.priors.intrinsic import TrainingSample, divergence_of, finiteness
from derive.priors.model import SamplingModel, Underivable, within
from proofs_check.priors import formulas
from proofs_check.priors.estimates import estimate
from proofs_check.priors.formulas import (
    JudgedFormula,
    Standing,
    advice,
    closed_forms,
    confirmed,
    is_proved,
    provided,
    resting,
    weakest,
)
from proofs_check.priors.points import Point, admissible_point, place
from proofs_check.search import search
from proofs_check.verdicts import FEWEST_POINTS

MOST_EXTRA = 2  # observations of a training sample, beyond one from each sample


def reports(typed: dict[str, Any], seconds: float) -> Iterator[tuple[str, Any]]:
    return formulas.reports(_formulas, typed, time.monotonic() + seconds, goal="intrinsic")


def _formulas(model: SamplingModel, deadline: float) -> Iterator[JudgedFormula]:
    sample, size, marginal = _minimal(model, deadline)
    yield size
    yield provided(marginal, sample.order)
    cases = [
        (case, _prior(total, (*model.hypotheses, *case), not marginal.term.partial, deadline))
        for case, total in sample.priors(marginal.term)
    ]
    prior = min((formula for _, formula in cases), key=lambda formula: formula.verdict == "proved")
    yield resting(replace(prior, term=_by_cases([(case, formula.term) for case, formula in cases])), marginal, size)


def _by_cases(cases: Sequence[tuple[Sequence[Term], Term]]) -> Term:
    """The first half of the cases meet one condition, and the rest do not; and so on."""
    if len(cases) == 1:
        return cases[0][1]
    rest, middle = [(case[1:], value) for case, value in cases], len(cases) // 2
    return Cases(cases[0][0][0], _by_cases(rest[:middle]), _by_cases(rest[middle:]))


def _prior(total: Term, hypotheses: Sequence[Term], may_close: bool, deadline: float) -> JudgedFormula:
    if may_close and (closed := confirmed("prior", "prior", closed_forms(total, hypotheses), deadline)):
        return closed
    point = _simple_point(total, hypotheses)
    if (value := estimate(substitute(total, point))) is None:
        raise Underivable("No closed form or value is found for the expected Bayes factor of a training sample.")
    reason = f"No closed form is found, so this is its definition. Quadrature estimates {value:.3g} at {place(point)}."
    return JudgedFormula("prior", "prior", total, "numeric", reason)


def _simple_point(t: Term, hypotheses: Sequence[Term]) -> Point:
    simple = admissible_point(hypotheses, t.free.union(*(h.free for h in hypotheses)))
    return {x: value for x, value in simple.items() if x in t.free}


def _minimal(model: SamplingModel, deadline: float) -> tuple[TrainingSample, JudgedFormula, JudgedFormula]:
    """The smallest training sample whose marginal density is finite, its size, and that density."""
    count, standings = len(model.samples), list[Standing]()
    sizes = sorted(product(range(MOST_EXTRA + 1, 0, -1), repeat=count), key=sum)
    for sample in (TrainingSample(model, each) for each in sizes if sum(each) <= count + MOST_EXTRA):
        hypotheses = sample.hypotheses + sample.almost_surely
        title = f"marginal m({', '.join(map(str, sample.observations))})"
        totals = [over(ranges, sample.integrand) for ranges in nestings(sample.ranges)]
        seems_finite = estimate(substitute(totals[0], _simple_point(totals[0], hypotheses))) is not None
        if not seems_finite and (standing := _always_infinite(sample, deadline)):
            standings.append(standing)
            continue
        found = confirmed("marginal", title, chain.from_iterable(derived(t, hypotheses) for t in totals), deadline)
        marginal = found or _without_closed_form(sample, totals, title, deadline)
        return sample, _size(sample, marginal, standings), marginal
    raise Underivable(f"No training sample of up to {count + MOST_EXTRA} observations has a finite marginal.")


def _size(sample: TrainingSample, marginal: JudgedFormula, smaller: Sequence[Standing]) -> JudgedFormula:
    several = len(sample.sizes) > 1
    reason = "One observation" + " from each sample" * several + " is enough."
    if smaller:
        reason = "With fewer, the marginal is proved to diverge."
    size = JudgedFormula("training_size", "training sample size", term(sum(sample.sizes)), weakest(marginal), reason)
    if "numeric" in smaller:
        size = replace(
            size, verdict="numeric", reason="With fewer, the integral over one parameter is proved to diverge."
        )
    return replace(size, shown=" + ".join(map(str, sample.sizes))) if several else size


def _without_closed_form(sample: TrainingSample, totals: Sequence[Term], title: str, deadline: float) -> JudgedFormula:
    hypotheses, total = sample.hypotheses + sample.almost_surely, totals[0]
    lemma = next(filter(None, (finiteness(t, hypotheses) for t in totals)), None)
    if lemma and is_proved(lemma, deadline):
        reason = "It is proved finite, and no closed form is found."
        return JudgedFormula("marginal", title, lemma.result, "proved", reason, noted=True)
    constants = total.free - set(sample.observations)
    hint = f" {advice(constants)}" * bool(constants)
    findings = search(
        Converges(lemma.result if lemma else total), hypotheses, deadline=(time.monotonic() + deadline) / 2
    )
    if findings.witness:
        where = ", ".join(f"{name} = {value}" for name, value in findings.witness.values.items())
        raise Underivable(
            f"The {title} is not finite at {where}, but may be for some samples{' or constants' * bool(constants)},"
            f" and such a model is not handled.{hint}"
        )
    if constants:
        raise Underivable(f"Whether the {title} is finite may depend on the constants.{hint}")
    if lemma and findings.points >= FEWEST_POINTS and findings.conclusive:
        return JudgedFormula("marginal", title, lemma.result, "numeric", f"That it is finite is not proved. {findings}")
    raise Underivable(f"The {title} is not shown to be finite.")


def _always_infinite(sample: TrainingSample, deadline: float) -> Standing | None:
    """Whether the marginal diverges for all constants and almost all samples. A few outcomes are taken one by one."""
    listed = [(group, s.support.domain) for s, group in zip(sample.model.samples, sample.groups, strict=True)]
    listed = [(group, domain) for group, domain in listed if domain.op == "set"]
    names, standings = [x for group, _ in listed for x in group], set[Standing | None]()
    for outcome in product(*(combinations_with_replacement(domain.args, len(group)) for group, domain in listed)):
        integrand = substitute(sample.integrand, dict(zip(names, chain(*outcome), strict=True)))
        standings.add(_diverges(integrand, sample, deadline))
        if None in standings:
            return None
    return "numeric" if "numeric" in standings else "proved"


def _diverges(integrand: Term, sample: TrainingSample, deadline: float) -> Standing | None:
    """As a whole, in some order of integration; or else in one parameter, at every value of the others."""
    ranges, hypotheses = sample.ranges, sample.hypotheses + sample.almost_surely
    poles = sample.observations if len(ranges) > 1 else []  # integrating a scale out can leave 1/(x − θ)²
    if any(is_proved(divergence_of(over(order, integrand), hypotheses, poles), deadline) for order in nestings(ranges)):
        return "proved"
    for p in ranges if len(ranges) > 1 else ():
        others = within({other: region for other, region in ranges.items() if other is not p})
        if is_proved(divergence_of(over({p: ranges[p]}, integrand), hypotheses + others, ()), deadline):
            return "numeric"
    return None
