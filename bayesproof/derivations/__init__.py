"""Closed forms, and what is derived for a typed model: its information and its priors."""

from bayesproof.derivations.priors import divergence_prior, intrinsic_prior
from bayesproof.derivations.result import Derivation, Formula
from bayesproof.derivations.values import ClosedForm, Information, closed_form, information

__all__ = [
    "ClosedForm",
    "Derivation",
    "Formula",
    "Information",
    "closed_form",
    "divergence_prior",
    "information",
    "intrinsic_prior",
]
