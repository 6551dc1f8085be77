"""The divergence-based prior of a typed model, formula by formula."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from derive.language import Term, reals, term
from derive.lemma import ProofError
from derive.priors.closed_forms import derived, derived_by_symmetry, proposed, scope_of
from derive.priors.definitions import sum_divergence_of
from derive.priors.divergence import (
    Min,
    Normaliser,
    kullback_leibler_pair,
    normalised,
    normaliser_name,
    standardised,
    threshold,
    unnormalised,
)
from derive.priors.model import Model, Underivable
from derive.tactics.simplify import plain_form
from numeric.certified import Certified
from proofs_check.evaluation.scalars import Undefined, Unknown
from proofs_check.priors import formulas
from proofs_check.priors.convergence import NeverFinite, least_exponent
from proofs_check.priors.formulas import Formula, confirmed, weakest
from proofs_check.priors.normalisers import enclosure
from proofs_check.priors.points import admissible_point, place, points

T = TypeVar("T")
_SHOWN_DIGITS, _DIGITS = 10, 16


def reports(typed: dict[str, Any], kind: str, seconds: float) -> Iterator[tuple[str, Any]]:
    return formulas.reports(partial(_formulas, kind), typed, time.monotonic() + seconds)


def _formulas(kind: str, model: Model, deadline: float) -> Iterator[Formula]:
    theta, null, scope = model.parameter, model.nulls[model.parameter], scope_of(model.hypotheses)
    pair = []
    for name, title, total in zip(
        ("kl_alternative", "kl_null"),
        (f"KL({theta} ‖ {null})", f"KL({null} ‖ {theta})"),
        kullback_leibler_pair(model),
        strict=True,
    ):
        routes = (derived, partial(derived_by_symmetry, x=theta, centre=null), proposed)
        found = confirmed(name, title, chain.from_iterable(r(total, model.hypotheses) for r in routes), deadline)
        if found is None:
            raise Underivable(f"No closed form is found for {title}; it may be infinite.")
        pair.append(found)
        yield found
    a, b = (formula.term for formula in pair)
    if kind == "sum" or plain_form(scope, a - b) is term(0):
        branches = [value := plain_form(scope, sum_divergence_of(a, b))]
    else:
        branches, value = [plain_form(scope, 2 * a), plain_form(scope, 2 * b)], 2 * Min(a, b)
    divergence = Formula("divergence", f"{kind} divergence D", value, weakest(*pair), "From both KL divergences.")
    yield divergence
    yield (exponent := _exponent(model, divergence, branches))
    yield (constant := _normaliser(model, divergence, exponent, branches, deadline))
    prior = normalised(model, value, exponent.term.data, constant.term)
    reason = "(1 + D)^−q* times the reference prior, over the normaliser."
    yield Formula("prior", "prior", prior, weakest(divergence, exponent, constant), reason)


def _either_way(find: Callable[[Normaliser], T], normaliser: Normaliser) -> T:
    """In θ, or else in exp(θ), where the exponentials of a logit model cancel."""
    try:
        return find(normaliser)
    except Unknown:
        if normaliser.region is not reals:
            raise
        return find(normaliser.in_exponential())


def _exponent(model: Model, divergence: Formula, branches: Sequence[Term]) -> Formula:
    normaliser, found = Normaliser.of(model, branches), list[tuple[Fraction, str]]()
    for point in points(model.constants, model.variables - {model.parameter, model.x}):
        at = f" at {place(point)}" * bool(point)
        try:
            found.append((_either_way(least_exponent, normaliser.at(point)), at))
        except NeverFinite:
            raise Underivable(f"There is no such prior: its normaliser is infinite for every q{at}.") from None
        except Unknown as cause:
            if not found:
                raise Underivable(f"q* cannot be found: {cause}.") from None
    least, first = found[0]
    for other, at in found:
        if other != least:
            values = f"{least + Fraction(1, 2)}{first}, but {other + Fraction(1, 2)}{at}"
            raise Underivable(f"q* depends on the constants: it is {values}. Put numbers in their place.")
    where = f" at {len(found)} values of the constants" * bool(first)
    finite = f"finite 10⁻⁶ above {least}" + " and infinite 10⁻⁶ below" * bool(least)
    formula = Formula(
        "q_star",
        "q*",
        term(least + Fraction(1, 2)),
        "numeric",
        f"Bounds on its tails show the normaliser to be {finite}{where}.",
    )
    with suppress(ProofError):
        threshold(model, divergence.term, least).prove()
        reason = f"The normaliser is proved finite for q > {least}" + ", and infinite otherwise" * bool(least)
        return replace(formula, verdict=divergence.verdict, reason=f"{reason}.")
    return formula


def _normaliser(
    model: Model, divergence: Formula, exponent: Formula, branches: Sequence[Term], deadline: float
) -> Formula:
    q, title = exponent.term.data, f"normaliser {normaliser_name(model)}"
    integral = model.over_parameters(unnormalised(model, divergence.term, q))
    if closed := confirmed("normaliser", title, derived(integral, model.constants), deadline):
        return replace(closed, verdict=weakest(closed, divergence))
    standard, simple = standardised(model, branches), admissible_point(model.constants, model.variables)
    point = {constant: value for constant, value in simple.items() if constant in standard.constants}
    try:
        ball = _either_way(partial(enclosure, q=q), standard.at(point))
    except (Unknown, Undefined) as cause:
        raise Underivable(f"No closed form is found for the normaliser, and its quadrature fails: {cause}.") from None
    if not ball.rel_accuracy_bits() > 4 * _SHOWN_DIGITS:
        raise Underivable(f"No closed form is found for the normaliser, and its quadrature gives only {ball}.")
    shown = str(Certified.from_ball(ball, _SHOWN_DIGITS, certified=True))
    shown += "" if standard.factor is term(1) else f" × {standard.factor}"
    method = (
        "No closed form is found, so it is by rigorous quadrature"
        + ", between crossings of the divergences that are found on a grid" * bool(branches[1:])
    )
    formula = Formula("normaliser", title, integral, "numeric", f"{method}.", shown)
    if point:
        reason = f"{method}. It depends on {', '.join(map(str, point))}: put your own numbers in their place."
        return replace(formula, shown=f"{shown} at {place(point)}", reason=reason)
    if standard.factor is not term(1):
        return formula
    value, radius = Certified.from_ball(ball, _DIGITS, certified=True).decimal_strings()
    return replace(formula, value=value, radius=radius)
