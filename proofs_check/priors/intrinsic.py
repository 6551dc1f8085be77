"""The intrinsic prior of a typed model, formula by formula."""

import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from derive.language import Converges, Not, term
from derive.priors.closed_forms import derived, proposed
from derive.priors.intrinsic import TrainingSample
from derive.priors.model import Model, Underivable
from proofs_check.priors import formulas
from proofs_check.priors.formulas import Formula, closed_forms, confirmed, weakest
from proofs_check.search import QUICK, search

LARGEST_SAMPLE = 3


def reports(typed: dict[str, Any], seconds: float) -> Iterator[tuple[str, Any]]:
    return formulas.reports(_formulas, typed, time.monotonic() + seconds)


def _formulas(model: Model, deadline: float) -> Iterator[Formula]:
    sample, marginal = _minimal(model, deadline)
    size = Formula(
        "training_size", "training sample size", term(sample.size), marginal.verdict, "One observation is enough."
    )
    if sample.size > 1:
        size = replace(size, verdict="numeric", reason="With fewer, the marginal diverges at each point tried.")
    yield size
    yield marginal
    total = sample.prior(marginal.term)
    prior = confirmed("prior", "prior", closed_forms(total, model.hypotheses), deadline)
    if prior is None:
        raise Underivable("No closed form is found for the expected Bayes factor of a training sample.")
    yield replace(prior, verdict=weakest(prior, marginal))


def _minimal(model: Model, deadline: float) -> tuple[TrainingSample, Formula]:
    """The smallest training sample whose marginal density is finite, and that density."""
    for size in range(1, LARGEST_SAMPLE + 1):
        sample = TrainingSample(model, size)
        total, hypotheses = sample.marginal, sample.hypotheses + sample.almost_surely
        title = f"marginal m({', '.join(map(str, sample.observations))})"
        if found := confirmed("marginal", title, derived(total, hypotheses), deadline):
            return sample, found
        divergent = search(Not(Converges(total)), hypotheses, effort=QUICK, deadline=deadline)
        if divergent.points and not divergent.witness:
            continue
        if witness := search(Converges(total), hypotheses, deadline=deadline).witness:
            where = ", ".join(f"{name} = {value}" for name, value in witness.values.items())
            raise Underivable(
                f"The {title} is finite for some samples but not at {where}, and such a model is not handled."
            )
        if found := confirmed("marginal", title, proposed(total, hypotheses), deadline):
            return sample, found
        raise Underivable(f"No closed form is found for the {title}.")
    raise Underivable(f"No training sample of up to {LARGEST_SAMPLE} observations has a finite marginal.")
