"""The rows of `select`'s tables."""

from typing import TYPE_CHECKING, NamedTuple

from bayesproof.selection.terms import model_name

if TYPE_CHECKING:
    from numeric.certified import Certified


class Model(NamedTuple):
    """One model of a selection, with its Bayes factor and its prior and posterior probabilities."""

    terms: tuple[str, ...]  # without those that are in every model
    log_bf: float  # against the null, as a natural logarithm
    error: float
    prior: float
    posterior: float
    method: str
    value: "Certified | None" = None  # the log Bayes factor to the digits asked for, if its blocks are orthogonal

    @property
    def name(self) -> str:
        return model_name(self.terms)


class Inclusion(NamedTuple):
    """The prior and posterior probability that a term is in the model, and the log Bayes factor for including it."""

    prior: float
    probability: float
    log_bf: (
        float | None
    )  # the log of the posterior odds of inclusion over the prior odds; None if a search never met the term
    matched_log_bf: float | None  # the same among the pairs of models that differ in this term alone, if there are any
    error: float = 0.0  # of the probability; in a search, three Monte Carlo standard errors
