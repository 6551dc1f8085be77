"""The functions whose inputs are numbers or lists, by name: what `value`, `table` and `audit` offer."""

import difflib
import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from bayesproof.errors import BadInput
from numeric import any_prior, lee, minsun
from numeric import bayes_factors as bf
from numeric.hard_cases import HARD_CASES
from numeric.inputs import Input
from numeric.priors import PRIORS, Family, HyperG, HyperGOverN, Robust, ZellnerSiow


@dataclass(frozen=True)
class CatalogueEntry:
    """A function, its inputs in the order of its signature, and its formula and prior in words."""

    function: Callable[..., Any]
    inputs: tuple[Input, ...]
    summary: str
    formula: str
    prior: str

    @property
    def name(self) -> str:
        return self.function.__name__

    @property
    def is_log(self) -> bool:
        """Whether the value is a natural logarithm."""
        return self.name.startswith("log_")

    @property
    def defaults(self) -> dict[str, Any]:
        """The inputs that may be left out. `str` of a default is text that `parse` reads; None means absent."""
        parameters = inspect.signature(self.function).parameters.values()
        return {p.name: p.default for p in parameters if p.default is not p.empty and p.name != "digits"}

    @property
    def hard_cases(self) -> list[dict[str, str]]:
        """Inputs, as text, on which plain quadrature or plain floating point goes wrong, and a few everyday ones."""
        return [dict(pair.split("=") for pair in case.split()) for case in HARD_CASES[self.name]]

    def parse(self, texts: Mapping[str, str]) -> dict[str, Any]:
        """The function's keyword arguments, from each input as a user types it: `2.5`, `1/3` or `5,5,5`."""
        inputs = {spec.name: spec for spec in self.inputs}
        for name in texts:
            if name not in inputs:
                raise BadInput(f"{self.name} has no input {name!r}; its inputs are {', '.join(inputs)}")
        defaults = self.defaults
        for name, spec in inputs.items():
            if name not in texts and name not in defaults:
                raise BadInput(f"{self.name} needs {name}: {spec.meaning}")
        return {name: inputs[name].parse(text) for name, text in texts.items()}


def find(name: str) -> CatalogueEntry:
    """The entry of this name.

    >>> entry = find("log_bf_divergence")
    >>> print(entry.function(**entry.parse({"t": "2.5", "sizes": "5,5,5,5"}), digits=10))
    0.7940883995
    """
    if name not in CATALOGUE:
        nearest = difflib.get_close_matches(name.lower(), CATALOGUE)
        hint = f"did you mean {' or '.join(nearest)}?" if nearest else f"the formulas are {', '.join(CATALOGUE)}"
        raise BadInput(f"there is no formula {name!r}; {hint}")
    return CATALOGUE[name]


_CONTRAST = "log E[(1+g)^(ν/2) (1 + g/(1+t²/ν))^(−(ν+1)/2)]"
_BLOCK = "log E[(1+g)^((n−1−p)/2) (1 + g(1−R²))^(−(n−1)/2)]"
_STRATA = "log[Γ(ν/2) (π y'Ry)^(−ν/2) |X₀'X₀|^(−1/2) ∏(1+G_s)^(−p_s/2)], with y'Ry = SSE + Σ SS_s/(1+G_s)"
_BLOCKS = "βⱼ ~ N(0, gⱼσ²(Xⱼ'Xⱼ)⁻¹) for each block at the given g, and 1/σ² on the rest"
_SIDES = "; a one-sided alternative keeps the half on its side of the null"
_V = "V = Σγⱼ²/nⱼ"
_AT_THETA = (lee.THETA, lee.VARIANCE, bf.SIZES, bf.WEIGHTS, lee.NULL)
_LAYOUT = (minsun.N, minsun.LEVELS, minsun.SSE, minsun.SQUARES)


def _regression(function: Callable[..., Any], family: type[Family], title: str) -> CatalogueEntry:
    inputs = (bf.R2, bf.N, bf.P, *filter(None, [family.parameter]))
    prior = f"Zellner's g-prior on the slopes, where {family.words}"
    return CatalogueEntry(function, inputs, f"Regression against the intercept, {title} prior", _BLOCK, prior)


_ENTRIES = [
    CatalogueEntry(
        bf.log_bf_t,
        (bf.T, bf.N1, bf.N2, bf.R, bf.SIDE),
        "JZS t test, for one sample or two",
        f"{_CONTRAST}, with ν = n1 − 1, or n1 + n2 − 2",
        f"Cauchy(0, r) on the effect size: g ~ InvGamma(1/2, N r²/2), with N = n1, or n1·n2/(n1+n2){_SIDES}",
    ),
    _regression(bf.log_bf_zellner_siow, ZellnerSiow, "Zellner–Siow"),
    _regression(bf.log_bf_hyper_g, HyperG, "hyper-g"),
    _regression(bf.log_bf_hyper_g_n, HyperGOverN, "hyper-g/n"),
    _regression(bf.log_bf_robust, Robust, "robust"),
    CatalogueEntry(
        any_prior.log_bf_block,
        (any_prior.D, bf.N, bf.P, any_prior.PRIOR, any_prior.PARAMETER),
        "Regression from d = R²/(1−R²), under a named prior",
        f"{_BLOCK}, with R² = d/(1+d)",
        "Zellner's g-prior. " + "; ".join(f"{name}: {family.words}" for name, family in PRIORS.items()),
    ),
    CatalogueEntry(
        bf.log_bf_divergence,
        (bf.T, bf.SIZES, bf.ALTERNATIVE),
        "Contrast of normal means, divergence-based prior",
        f"{_CONTRAST}, with ν = n − k",
        f"Cauchy(θ₁₀, σ√(nV)) on the contrast, with {_V}: g ~ InvGamma(1/2, n/2){_SIDES}",
    ),
    CatalogueEntry(
        bf.log_bf_intrinsic,
        (bf.T, bf.SIZES, bf.WEIGHTS, bf.DOUBLED, bf.ALTERNATIVE),
        "Contrast of normal means, intrinsic priors",
        f"{_CONTRAST}, with ν = n − k",
        f"g = (1+ω) Wᵢ/V, where ω has the density 1/(π√ω(1+ω)), {_V} and Wᵢ = Σγⱼ² − γᵢ²/2; i is the doubled group, "
        f"or each group with probability 1/k{_SIDES}",
    ),
    CatalogueEntry(
        minsun.u_gamma,
        (minsun.G,),
        "Min & Sun (18): the coefficient u_γ",
        "∫₀^∞ e^(−t) ∏(e^(−gⱼt) − 1) dt",
        _BLOCKS,
    ),
    CatalogueEntry(
        minsun.u_tau,
        (minsun.TAU, minsun.TERM_G),
        "Min & Sun (31): the coefficient U'_τ",
        "Σ_{τ*⊇τ} (−1)^(|τ*|−|τ|) (1/(1+G_τ*) − 1), where G_τ* sums g over the terms that contain τ*",
        _BLOCKS,
    ),
    CatalogueEntry(
        minsun.log_determinant,
        (minsun.RANKS, minsun.G_SUMS),
        "Min & Sun (22): the determinant",
        "Σ p_s log(1+G_s)",
        _BLOCKS,
    ),
    CatalogueEntry(
        minsun.quadratic_form,
        (minsun.SSE, minsun.SQUARES, minsun.G_SUMS),
        "Min & Sun (17): y'Ry",
        "SSE + Σ SS_s/(1+G_s)",
        _BLOCKS,
    ),
    CatalogueEntry(
        minsun.log_marginal_strata,
        (minsun.N, minsun.P0, minsun.DET_NULL, minsun.SSE, minsun.RANKS, minsun.SQUARES, minsun.G_SUMS),
        "Min & Sun, Theorem 2: m(y|g) from strata",
        f"{_STRATA} and ν = n − p0",
        _BLOCKS,
    ),
    CatalogueEntry(
        minsun.log_marginal_anova,
        (*_LAYOUT, minsun.TERM_G),
        "Min & Sun, Theorem 3: m(y|g) of a balanced layout",
        f"{_STRATA} and ν = n − 1; each term is a stratum, whose G sums g over the terms that contain it",
        _BLOCKS,
    ),
    CatalogueEntry(
        minsun.log_marginal_main_effects,
        (*_LAYOUT, minsun.G),
        "Min & Sun: m(y|g) with main effects only",
        f"{_STRATA} and ν = n − 1; each factor is a stratum, with its own g",
        _BLOCKS,
    ),
    CatalogueEntry(
        lee.kl_divergence,
        _AT_THETA,
        "Lee et al.: the KL divergence, equal in both directions",
        f"(θ₁−θ₁₀)²/(2σ²V), with {_V}",
        "none",
    ),
    CatalogueEntry(
        lee.sum_divergence, _AT_THETA, "Lee et al.: the sum divergence", f"(θ₁−θ₁₀)²/(σ²V), with {_V}", "none"
    ),
    CatalogueEntry(
        lee.log_divergence_prior,
        _AT_THETA,
        "Lee et al., Theorem 1: the divergence-based prior",
        f"−log[π s (1 + (θ₁−θ₁₀)²/s²)], with s² = σ²nV and {_V}",
        "Cauchy(θ₁₀, σ√(nV)) on the contrast",
    ),
    CatalogueEntry(
        lee.log_intrinsic_prior,
        (lee.MEANS, lee.VARIANCE, lee.NULL_MEANS, lee.NULL_VARIANCE, bf.WEIGHTS, lee.GROUP),
        "Lee et al., Lemma 1: the intrinsic prior",
        "log[√τ/(π|γ₁|σ(σ²+τ)) ∏ N(μⱼ | μⱼ⁰, (σ²+τ)/mⱼ)], with mⱼ = 2 for the doubled group and 1 for the others",
        "The intrinsic prior of the alternative's parameters, given the null's",
    ),
    CatalogueEntry(
        lee.log_m1,
        (lee.ESTIMATE, lee.SSE, bf.SIZES, bf.WEIGHTS, lee.NULL),
        "Lee et al.: the null's marginal likelihood m₁",
        f"log[|γ₁| (V∏nⱼ)^(−1/2) Γ((ν+1)/2) (π(SSE + (estimate−θ₁₀)²/V))^(−(ν+1)/2)], with ν = n − k and {_V}",
        "The reference prior 1/σ²",
    ),
    CatalogueEntry(
        lee.log_m2,
        (lee.SSE, bf.SIZES, bf.WEIGHTS),
        "Lee et al.: the alternative's marginal likelihood m₂",
        "log[|γ₁| (∏nⱼ)^(−1/2) Γ(ν/2) (π SSE)^(−ν/2)], with ν = n − k",
        "The reference prior 1/σ²",
    ),
]

CATALOGUE = {entry.name: entry for entry in _ENTRIES}
