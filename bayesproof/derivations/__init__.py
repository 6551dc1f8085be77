"""Closed forms, and what is derived for a typed model: its information, priors and Bayes factors."""

from bayesproof.derivations.priors import DerivedBayesFactors, derive_bayes_factor, divergence_prior, intrinsic_prior
from bayesproof.derivations.result import Derivation, DerivedFormula
from bayesproof.derivations.values import ClosedForm, Information, closed_form, information

__all__ = [
    "ClosedForm",
    "Derivation",
    "DerivedBayesFactors",
    "DerivedFormula",
    "Information",
    "closed_form",
    "derive_bayes_factor",
    "divergence_prior",
    "information",
    "intrinsic_prior",
]
