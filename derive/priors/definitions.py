"""Divergence-based priors (Bayarri and García-Donato, 2008) and intrinsic priors (Berger and Pericchi, 1996).

`total` sums or integrates a term over the data.
"""

from collections.abc import Callable

from derive.language import Abs, Like, Term, log


def kullback_leibler_of(true: Term, other: Term, total: Callable[[Term], Term]) -> Term:
    """The expected log ratio of two densities, under the first."""
    return total(log(true / other) * true)


def sum_divergence_of(forward: Term, backward: Term) -> Term:
    return forward + backward


def min_divergence_of(forward: Term, backward: Term) -> Term:
    """Twice the smaller, so that it is the sum divergence if the two are equal."""
    return forward + backward - Abs(forward - backward)


def damping(divergence: Term, q: Like) -> Term:
    """What a divergence-based prior multiplies the reference prior by. `divergence` is that of one observation."""
    return (1 + divergence) ** -q


def intrinsic_prior_of(reference: Term, bayes_factor: Term, density: Term, total: Callable[[Term], Term]) -> Term:
    """The reference prior, times the expected Bayes factor of a training sample for the null."""
    return reference * total(bayes_factor * density)
