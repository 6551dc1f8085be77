"""The marginal likelihoods of samples of any size, their Bayes factor, and the fractional one, formula by formula."""

import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from bayesproof.errors import BadInput
from derive.kernel.terms import make
from derive.language import Term, substitute, term
from derive.parsing import parse_expression
from derive.priors.closed_forms import derived, if_convergent, scope_of
from derive.priors.data import nestings, over, ranges_given
from derive.priors.likelihoods import Data, conditions_for, unused
from derive.priors.model import SamplingModel, Underivable, within
from proofs_check.priors import formulas
from proofs_check.priors.formulas import JudgedFormula, confirmed, provided, resting

_ARBITRARY = " The prior is not shown to be proper, so this holds only up to an arbitrary constant."


def reports(typed: dict[str, Any], fraction: str | None, seconds: float) -> Iterator[tuple[str, Any]]:
    derivation = partial(_formulas, fraction, typed["reference"] is not None)
    return formulas.reports(derivation, typed, time.monotonic() + seconds, goal="factor")


def _formulas(fraction: str | None, is_typed: bool, model: SamplingModel, deadline: float) -> Iterator[JudgedFormula]:
    data, ((theta, null),) = Data(model), model.null.items()
    b, bounds = _fraction(fraction, data)
    ranges = ranges_given(model, data.extremes)[0]
    nuisance = {p: region for p, region in ranges.items() if p is not theta}
    possible = [make("member", null, ranges[theta])] * (ranges[theta] is not model.ranges[theta])
    hypotheses = (*data.hypotheses, *within({null: model.ranges[theta]}))
    null_prior, is_proper = _null_prior(model, is_typed, deadline)
    if nuisance:
        yield null_prior
    tested = [
        ("alternative", "₁", ranges, {}, model.reference, []),
        ("null", "₀", nuisance, model.null, null_prior.term, possible),
    ]
    marginals: list[tuple[JudgedFormula, list[Term]]] = []
    for power, name, given in ((term(1), "marginal", hypotheses), (b, "fractional", (*hypotheses, *bounds))):
        shown = bounds if name == "fractional" and b.op != "var" else []  # a fraction such as (n − 2)/n bounds n
        for hypothesis, index, unknown, values, prior, more in tested:
            likelihood = data.likelihood(values) if power is term(1) else data.likelihood(values) ** power
            title = f"m{index}" if name == "marginal" else f"m{index}({b})"
            marginals.append(
                _marginal(f"{name}_{hypothesis}", title, unknown, likelihood * prior, given, shown + more, deadline)
            )
            yield _with_conditions(*marginals[-1])
        if name == "marginal":
            factor = _quotient("bayes_factor", "Bayes factor B₁₀", marginals, given, deadline)
            yield factor if is_proper else replace(factor, reason=factor.reason + _ARBITRARY, noted=True)
    yield _quotient("fractional_bayes_factor", "fractional Bayes factor", marginals, given, deadline)


def _with_conditions(marginal: JudgedFormula, conditions: Sequence[Term]) -> JudgedFormula:
    return provided(marginal, [*conditions, *["its integral converges"] * marginal.term.partial])


def _fraction(text: str | None, data: Data) -> tuple[Term, list[Term]]:
    """The share of the likelihood that trains the prior, and what it must meet."""
    b = unused(data.model, "b", "b_F") if text is None else parse_expression(text)
    scope, sizes = scope_of(data.hypotheses), frozenset[Term]().union(*(n.free for n in data.sizes))
    if b.partial or not (b.free - sizes).isdisjoint(data.model.variables) or scope.holds(b <= 0) or scope.holds(b > 1):
        raise BadInput(f"the fraction lies above 0 and up to 1, and may depend on the sizes alone, unlike {b}")
    return b, [] if scope.holds(b > 0) else [b > 0]


def _null_prior(model: SamplingModel, is_typed: bool, deadline: float) -> tuple[JudgedFormula, bool]:
    """The prior of the nuisance parameters under the null, and whether that of the tested one is proper given them."""
    (theta, region), *others = model.ranges.items()
    name, title, given = "null_reference", "prior under the null", model.given_nuisance()
    total = confirmed(name, title, derived(over({theta: region}, model.reference), given.constants), deadline)
    if not others:
        point_mass = JudgedFormula(name, title, term(1), "proved", "The null has no unknown parameter.")
        return point_mass, total is not None and total.term is term(1)
    if total:
        return total, True
    if not is_typed:
        null = SamplingModel(tuple(s.at(model.null) for s in model.samples), term(1), dict(others), {}, model.constants)
        return replace(formulas.jeffreys(null, deadline), name=name, title=title), False
    at_null = model.proportional(substitute(model.reference, model.null), dict(others))
    return JudgedFormula(name, title, at_null, "proved", "The reference prior at the null value."), False


def _marginal(
    name: str,
    title: str,
    ranges: Mapping[Term, Term],
    integrand: Term,
    hypotheses: Sequence[Term],
    conditions: list[Term],
    deadline: float,
) -> tuple[JudgedFormula, list[Term]]:
    """A closed form, and its conditions."""
    for nesting in nestings(ranges):
        if (needed := conditions_for(nesting, integrand, (*hypotheses, *conditions))) is not None:
            lemmas = derived(over(nesting, integrand), (*hypotheses, *conditions, *needed))
            if found := confirmed(name, title, lemmas, deadline):
                return found, conditions + needed
    for nesting in filter(None, nestings(ranges)):
        *inner, (p, region) = nesting.items()
        given = (*hypotheses, *conditions)
        needed = conditions_for(dict(inner), integrand, (*given, make("member", p, region)))
        if needed is None or any(p in condition.free for condition in needed):
            continue
        if found := confirmed(name, title, if_convergent(over(nesting, integrand), (*given, *needed)), deadline):
            return found, conditions + needed
    raise Underivable(f"No closed form is found for the marginal likelihood {title}; it may be infinite.")


def _quotient(
    name: str,
    title: str,
    marginals: Sequence[tuple[JudgedFormula, list[Term]]],
    hypotheses: Sequence[Term],
    deadline: float,
) -> JudgedFormula:
    conditions = list(dict.fromkeys(condition for _, needed in marginals for condition in needed))
    m1, m0, *trained = (formula.term for formula, _ in marginals)
    product = m1 * trained[1] / (m0 * trained[0]) if trained else m1 / m0
    if product.partial:
        formula = JudgedFormula(
            name, title, product, "numeric", "The quotient of the marginals, which is not simplified."
        )
        return provided(formula, conditions, " Their integrals must converge.")
    found = confirmed(name, title, derived(product, (*hypotheses, *conditions)), deadline)
    if found is None:
        raise Underivable(f"The {title} is not shown to be defined.")
    return provided(resting(found, *(formula for formula, _ in marginals)), conditions)
