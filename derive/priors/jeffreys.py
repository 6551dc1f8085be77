"""The reference prior of a model for which none is typed."""

from collections.abc import Callable
from functools import reduce
from itertools import combinations_with_replacement
from typing import TypeAlias

from derive.language import Abs, Term, derivative_by, log, sqrt, term
from derive.priors.information import Density, determinant
from derive.priors.model import SamplingModel

Entry: TypeAlias = Callable[[Density, Term, Term], Term]


def irregular(model: SamplingModel) -> list[Term]:
    """The parameters on which a support depends."""
    return [p for p in model.ranges if any(p in sample.support.domain.free for sample in model.samples)]


def _added(model: SamplingModel, each: Callable[[Density], Term], *parameters: Term) -> Term:
    """Over the observations whose density holds these parameters."""
    samples = [sample for sample in model.samples if sample.density.free.issuperset(parameters)]
    parts = [(sample.size, each(Density(sample.density, sample.x, sample.total))) for sample in samples]
    return reduce(Term.__add__, [part if n is None else n * part for n, part in parts] or [term(0)])


def information(model: SamplingModel, entry: Entry, a: Term, b: Term) -> Term:
    return _added(model, lambda one: entry(one, a, b), a, b)


def _mean_score(model: SamplingModel, p: Term) -> Term:
    return _added(model, lambda one: one.total(derivative_by(log(one.density), p) * one.density), p)


def jeffreys_prior(model: SamplingModel, entry: Entry) -> Term:
    """The root of the information's determinant.

    A parameter that moves the support has no information. The size of its mean score is a factor instead, as in
    Ghosal and Samanta (1997).
    """
    moving, entries = irregular(model), {}
    regular = [p for p in model.ranges if p not in moving]
    for a, b in combinations_with_replacement(regular, 2):
        entries[a, b] = entries[b, a] = information(model, entry, a, b)
    return reduce(
        Term.__mul__, (Abs(_mean_score(model, p)) for p in moving), sqrt(determinant(entries, regular, regular))
    )
