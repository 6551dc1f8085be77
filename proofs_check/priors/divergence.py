"""The divergence-based prior of a typed model, formula by formula."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, TypeVar

from derive.kernel.terms import function
from derive.language import Abs, Cases, Eq, Term, half, reals, substitute, term
from derive.priors.closed_forms import as_stated, derived, derived_by_symmetry, proposed, scope_of
from derive.priors.data import over
from derive.priors.definitions import sum_divergence_of
from derive.priors.divergence import (
    Min,
    Normaliser,
    at_null,
    is_dominated,
    kullback_leibler,
    normalised,
    normaliser_name,
    overflows,
    standardised,
    threshold,
    unnormalised,
)
from derive.priors.model import SamplingModel, Underivable
from derive.priors.tails import Unsettled, least_exponent
from derive.proof.simplify import plain_form
from derive.tactics.auto.goals import Goals
from numeric.certified import Certified
from proofs_check.evaluation.scalars import Undefined, Unknown
from proofs_check.priors import formulas
from proofs_check.priors.convergence import MARGIN, finite_by_bounds
from proofs_check.priors.formulas import (
    JudgedFormula,
    advice,
    confirmed,
    is_proved,
    provided,
    resting,
    weakest,
)
from proofs_check.priors.normalisers import quadrature
from proofs_check.priors.points import Point, admissible_point, meets, place, points

T = TypeVar("T")
_SHOWN_DIGITS, _DIGITS = 10, 16
_LARGE = term(1000)  # a q at which to confirm that no q will do


def reports(typed: dict[str, Any], kind: str | None, seconds: float) -> Iterator[tuple[str, Any]]:
    """Without a `kind`, the divergence is the sum if that is finite, and else the min."""
    return formulas.reports(partial(_formulas, kind), typed, time.monotonic() + seconds, goal="divergence")


def _kullback_leibler(model: SamplingModel, under_null: bool, side: Sequence[Term], deadline: float) -> JudgedFormula:
    ((theta, null),), total = model.null.items(), kullback_leibler(model, under_null)
    name, title = ("kl_null", f"KL({null} ‖ {theta})") if under_null else ("kl_alternative", f"KL({theta} ‖ {null})")
    routes = (partial(derived_by_symmetry, x=theta, centre=null), derived, proposed)
    found = confirmed(name, title, chain.from_iterable(r(total, (*model.hypotheses, *side)) for r in routes), deadline)
    if found is None:
        raise Underivable(f"No closed form is found for {title}; it may be infinite.")
    return provided(found, side, " Elsewhere it is infinite.")


def _sides(model: SamplingModel) -> Sequence[Sequence[Term]]:
    """Where each of the two divergences can be finite: everywhere, or on opposite sides of the null value."""
    ((theta, null),) = model.null.items()
    for sides in ([list[Term](), []], [[theta >= null], [theta <= null]], [[theta <= null], [theta >= null]]):
        ways = list(zip((False, True), sides, strict=True))
        if all(is_dominated(model, *way) for way in ways):
            if sides[0] and not all(overflows(model, *way) for way in ways):
                raise Underivable(f"The support is not shown to move whenever {theta} does.")
            return sides
    raise Underivable(f"Neither the support at {theta} nor that at {null} is shown to lie within the other.")


def _formulas(kind: str | None, model: SamplingModel, deadline: float) -> Iterator[JudgedFormula]:
    scope, sides, pair = scope_of(model.hypotheses), _sides(model), []
    for under_null, side in zip((False, True), sides, strict=True):
        pair.append(_kullback_leibler(model, under_null, side, deadline))
        yield pair[-1]
    (a, b), kind = (formula.term for formula in pair), kind or ("min" if sides[0] else "sum")
    if sides[0] and kind == "sum":
        raise Underivable("The sum divergence is infinite, since the support moves. The min divergence is not.")
    if sides[0]:
        value = 2 * Cases(sides[0][0], a, b)
        signed = all(
            Goals().glance(scope_of((*model.hypotheses, *side)), t >= 0) for t, side in zip((a, b), sides, strict=True)
        )
        branches = [value := plain_form(scope, 2 * Abs(a)) if signed and plain_form(scope, a + b) is term(0) else value]
    elif kind == "sum" or plain_form(scope, a - b) is term(0):
        branches = [value := plain_form(scope, sum_divergence_of(a, b))]
    else:
        branches, value = [plain_form(scope, 2 * a), plain_form(scope, 2 * b)], 2 * Min(a, b)
    divergence = JudgedFormula("divergence", f"{kind} divergence D", value, weakest(*pair), "From both KL divergences.")
    yield divergence
    exponent = _exponent(model, divergence, branches, deadline)
    # Otherwise the reference prior may have a pole, which only the normaliser rules out.
    if regular := exponent.verdict == "proved" or scope.holds(model.reference > 0):
        yield exponent
    constant = _normaliser(model, divergence, exponent, branches, deadline)
    yield from [constant] if regular else [exponent, constant]
    prior = normalised(model, value, exponent.term, constant.term)
    reason = "(1 + D)^−q* times the reference prior, over the normaliser."
    verdict, definition = weakest(divergence, exponent, constant), unnormalised(model, value, exponent.term)
    whole = as_stated(Eq(definition / over(model.ranges, definition), prior), model.hypotheses)
    yield JudgedFormula(
        "prior", "prior", prior, "proved" if verdict == "proved" and is_proved(whole, deadline) else "numeric", reason
    )


def _either_way(find: Callable[[Normaliser], T], normaliser: Normaliser) -> T:
    """In θ, or else in exp(θ), where the exponentials of a logit model cancel."""
    try:
        return find(normaliser)
    except Unknown:
        if normaliser.region is not reals:
            raise
        return find(normaliser.in_exponential())


def _exponent(
    model: SamplingModel, divergence: JudgedFormula, branches: Sequence[Term], deadline: float
) -> JudgedFormula:
    """q* is derived for all values of the constants. The kernel then proves it, or else bounds at points confirm it."""
    normaliser = Normaliser.of(model, branches)
    try:
        scope, bases = (
            at_null(scope_of(model.constants), model, branches[0]),
            [function(model.parameter, 1 + d) for d in branches],
        )
        least = least_exponent(Goals(), scope, over(model.ranges, model.reference), bases)
    except Unsettled:
        if normaliser.constants:
            raise Underivable(f"q* may depend on the constants. {advice(normaliser.constants)}") from None
        raise Underivable("q* cannot be found: the leading term at an end of the range is not known.") from None
    if least is None:
        _confirm(model, normaliser, None)
        raise Underivable("There is no such prior: its normaliser is infinite for every q.")
    q_star, positive = plain_form(scope_of(model.constants), least + half), least is not term(0)
    if is_proved(threshold(model, divergence.term, least), deadline):
        reason = f"The normaliser is proved finite for q > {least}" + ", and infinite below" * positive
        return JudgedFormula("q_star", "q*", q_star, divergence.verdict, f"{reason}.")
    count = _confirm(model, normaliser, least)
    finite = f"finite 10⁻⁶ above {least}" + " and infinite 10⁻⁶ below" * positive
    where = f" at {count} values of the constants" * bool(normaliser.constants)
    reason = f"From the limits of the normaliser's tails. Bounds show it to be {finite}{where}."
    return JudgedFormula("q_star", "q*", q_star, "numeric", reason)


def _confirm(model: SamplingModel, normaliser: Normaliser, least: Term | None) -> int:
    """The number of points at which rigorous bounds agree with `least`. Each constant must vary among them."""
    agreed, said = list[Point](), "no q will do" if least is None else f"q must exceed {least}"
    for point in points(
        model.constants,
        model.variables - {model.parameter, *(sample.x for sample in model.samples)},
        normaliser.constants,
    ):
        expected = {_LARGE: False} if least is None else {least + MARGIN: True}
        if least is not None and meets(point, [least > MARGIN]):
            expected[least - MARGIN] = False
        with suppress(Unknown):
            for q, finite in expected.items():
                if _either_way(partial(finite_by_bounds, q=substitute(q, point)), normaliser.at(point)) != finite:
                    where = f" at {place(point)}" * bool(point)
                    raise Underivable(f"An internal error; please report it. Bounds{where} deny that {said}.")
            agreed.append(point)
    if not agreed:
        raise Underivable(f"The normaliser's leading terms say that {said}, but no bounds on its tails confirm it.")
    if fixed := {x for x in normaliser.constants if len({point[x] for point in agreed}) < 2}:
        raise Underivable(f"q* could be confirmed at only one value of a constant. {advice(fixed)}")
    return len(agreed)


def _normaliser(
    model: SamplingModel, divergence: JudgedFormula, exponent: JudgedFormula, branches: Sequence[Term], deadline: float
) -> JudgedFormula:
    q, title = exponent.term, f"normaliser {normaliser_name(model)}"
    integral = over(model.ranges, unnormalised(model, divergence.term, q))
    if closed := confirmed("normaliser", title, derived(integral, model.constants, standard=True), deadline):
        return resting(closed, divergence, exponent)
    standard, simple = standardised(model, branches), admissible_point(model.constants, model.variables)
    point = {constant: value for constant, value in simple.items() if constant in standard.constants | q.free}
    try:
        ball, is_bound = _either_way(partial(quadrature, q=substitute(q, point)), standard.at(point))
    except (Unknown, Undefined) as cause:
        raise Underivable(f"No closed form is found for the normaliser, and its quadrature fails: {cause}.") from None
    if not ball.rel_accuracy_bits() > 4 * _SHOWN_DIGITS:
        raise Underivable(f"No closed form is found for the normaliser, and its quadrature gives only {ball}.")
    shown = str(Certified.from_ball(ball, _SHOWN_DIGITS, certified=True))
    shown += "" if standard.factor is term(1) else f" × {standard.factor}"
    method = f"No closed form is found, so it is {'by rigorous' if is_bound else 'estimated by'} quadrature"
    method += ", between crossings of the divergences that are found on a grid" * bool(branches[1:])
    formula = JudgedFormula("normaliser", title, integral, "numeric", f"{method}.", shown)
    if point:
        reason = f"{method}. It depends on {', '.join(map(str, point))}: put your own numbers in their place."
        return replace(formula, shown=f"{shown} at {place(point)}", reason=reason)
    if standard.factor is not term(1) or not is_bound:
        return formula
    value, radius = Certified.from_ball(ball, _DIGITS, certified=True).decimal_strings()
    return replace(formula, value=value, radius=radius)
