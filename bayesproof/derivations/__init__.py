"""Priors derived for a typed model."""

from bayesproof.derivations.priors import divergence_prior, intrinsic_prior
from bayesproof.derivations.result import Derivation, Formula

__all__ = ["Derivation", "Formula", "divergence_prior", "intrinsic_prior"]
