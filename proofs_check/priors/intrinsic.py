"""The intrinsic prior of a typed model, formula by formula."""

import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import Any

from derive.kernel.terms import function, make
from derive.language import Converges, Term, substitute, term
from derive.priors.closed_forms import derived, proposed
from derive.priors.intrinsic import TrainingSample
from derive.priors.model import Model, Underivable
from proofs_check.priors import formulas
from proofs_check.priors.convergence import finite_at_ends
from proofs_check.priors.formulas import Formula, advice, closed_forms, confirmed, resting
from proofs_check.search import search

LARGEST_SAMPLE = 3


def reports(typed: dict[str, Any], seconds: float) -> Iterator[tuple[str, Any]]:
    return formulas.reports(_formulas, typed, time.monotonic() + seconds)


def _formulas(model: Model, deadline: float) -> Iterator[Formula]:
    sample, marginal = _minimal(model, deadline)
    size = Formula(
        "training_size", "training sample size", term(sample.size), marginal.verdict, "One observation is enough."
    )
    if sample.size > 1:
        size = replace(
            size, verdict="numeric", reason="With fewer, the leading term of a tail makes the marginal diverge."
        )
    yield size
    yield marginal
    total = sample.prior(marginal.term)
    prior = confirmed("prior", "prior", closed_forms(total, model.hypotheses), deadline)
    if prior is None:
        raise Underivable("No closed form is found for the expected Bayes factor of a training sample.")
    yield resting(prior, marginal, size)


def _minimal(model: Model, deadline: float) -> tuple[TrainingSample, Formula]:
    """The smallest training sample whose marginal density is finite, and that density."""
    for size in range(1, LARGEST_SAMPLE + 1):
        sample = TrainingSample(model, size)
        total, hypotheses = sample.marginal, sample.hypotheses + sample.almost_surely
        title = f"marginal m({', '.join(map(str, sample.observations))})"
        if found := confirmed("marginal", title, derived(total, hypotheses), deadline):
            return sample, found
        if _always_infinite(sample):
            continue
        constants = total.free - set(sample.observations)
        hint = f" {advice(constants)}" * bool(constants)
        if witness := search(Converges(total), hypotheses, deadline=deadline).witness:
            where = ", ".join(f"{name} = {value}" for name, value in witness.values.items())
            raise Underivable(
                f"The {title} is not finite at {where}, but may be for some samples{' or constants' * bool(constants)},"
                f" and such a model is not handled.{hint}"
            )
        if constants and not _always_finite(sample):
            raise Underivable(f"Whether the {title} is finite may depend on the constants.{hint}")
        if found := confirmed("marginal", title, proposed(total, hypotheses), deadline):
            return sample, found
        raise Underivable(f"No closed form is found for the {title}.")
    raise Underivable(f"No training sample of up to {LARGEST_SAMPLE} observations has a finite marginal.")


def _always_finite(sample: TrainingSample) -> bool:
    (theta, region), *others = sample.model.ranges.items()
    return not others and bool(
        finite_at_ends(theta, region, sample.integrand, sample.hypotheses + sample.almost_surely)
    )


def _always_infinite(sample: TrainingSample) -> bool:
    """Whether the marginal diverges for all constants and almost all samples. A few outcomes are taken one by one."""
    domain, hypotheses = sample.model.support.domain, sample.hypotheses + sample.almost_surely
    outcomes = combinations_with_replacement(domain.args, sample.size) if domain.op == "set" else [sample.observations]
    integrands = (substitute(sample.integrand, dict(zip(sample.observations, o, strict=True))) for o in outcomes)
    return all(_diverges(f, dict(sample.model.ranges), hypotheses + sample.model.unknowns) for f in integrands)


def _diverges(integrand: Term, ranges: dict[Term, Term], hypotheses: tuple[Term, ...]) -> bool:
    """In one parameter at every value of the others, at once or after some are integrated out."""
    if any(finite_at_ends(p, region, integrand, hypotheses) is False for p, region in ranges.items()):
        return True
    return len(ranges) > 1 and any(
        _diverges(inner.result, {other: ranges[other] for other in ranges if other is not p}, hypotheses)
        for p, region in ranges.items()
        for inner in derived(make("integral", region, function(p, integrand)), hypotheses)
    )
