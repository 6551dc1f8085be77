"""The rule for a prior of which nothing is known: halve the step until the answer settles, or say that it does not."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from itertools import count
from typing import TYPE_CHECKING, Any

from bayesproof.errors import BadInput

if TYPE_CHECKING:  # mpmath is slow to import
    from mpmath import mpf

MAX_NODES = 30_000
SEARCHED = 60  # log z is always covered this far on each side, and further while terms still count
MOST_EXTRA_DIGITS = 400  # to which the mass is checked, beyond those of the result
FARTHEST = 20_000
STRETCH = 8  # log z = 8 sinh(τ/8): even steps near z = 1, and long ones in the tails

Support = tuple[Fraction, Fraction | None]  # None is infinity
Function = Callable[["mpf"], "mpf"]
Rule = list[tuple["mpf", "mpf"]]


def rule(
    context: Any, log_factor: Function, factor_peak: mpf, log_density: Function, support: Support, tolerance: mpf
) -> Rule:
    """Nodes g and log weights for log E[factor(g)] to within `tolerance`. It sets the mpmath context's precision.

    The factor rises up to g = `factor_peak`, and then falls. The nodes must integrate the density to 1, which refuses
    an improper prior. A spike that they miss may lie where the factor is largest, so the mass must be right to
    `tolerance` times E[factor]/max factor.
    """
    low, high = support
    peak = max(low, factor_peak if high is None else min(factor_peak, high))
    slack = tolerance / 2  # for the mass; the other half is for the step
    while True:
        context.dps = 20 - int(context.log10(slack))
        top = rounded(context, peak)
        nodes, result, gap = _settled(context, log_factor, top, log_density, support, tolerance / 2, slack)
        allowed = tolerance / 2 * context.exp(min(result - log_factor(top), 0))
        if gap + 1000 * context.eps <= allowed:
            return nodes
        if allowed * 10**MOST_EXTRA_DIGITS < tolerance:
            raise BadInput(
                f"the data favour g near {context.nstr(top, 3)} over 10^{MOST_EXTRA_DIGITS} times more than the "
                "prior's bulk, so a part of the prior too small to detect could decide the Bayes factor"
            )
        slack = min(allowed, slack) / 10


def rounded(context: Any, x: Fraction) -> mpf:
    return context.mpf(x.numerator) / x.denominator


def _settled(
    context: Any,
    log_factor: Function,
    factor_peak: mpf,
    log_density: Function,
    support: Support,
    tolerance: mpf,
    slack: mpf,
) -> tuple[Rule, mpf, mpf]:
    """The rule once a halving changes log E[factor(g)] by less than `tolerance`; that value; and the mass's error."""
    low, high = (None if end is None else rounded(context, end) for end in support)

    def terms(tau: mpf) -> tuple[mpf, mpf, mpf, mpf]:
        u = STRETCH * context.sinh(tau / STRETCH)
        g, log_slope = _point(context, context.exp(u), low, high)
        value = context.convert(log_density(g))
        if not (isinstance(value, context.mpf) and value < context.inf):
            raise BadInput(f"the prior's log density is {context.nstr(value)} at g = {context.nstr(g)}")
        log_mass = value + log_slope + u + context.log(context.cosh(tau / STRETCH))
        return u, log_mass, log_mass + log_factor(g), g

    negligible = context.log(slack) - 12
    step, nodes = context.one, [terms(context.zero)]
    ends = []
    for side in (-1, 1):
        peak = max(node[2] for node in nodes)
        for index in count(side, side):
            nodes.append(terms(step * index))
            u, log_mass, log_term, _ = nodes[-1]
            peak = max(peak, log_term)
            searched = u < -SEARCHED or u > max(SEARCHED, context.log1p(factor_peak))
            if searched and log_mass < negligible and log_term <= peak + negligible:
                break
            if abs(u) > FARTHEST:
                end = support[0] if side < 0 else support[1] or "infinity"
                raise BadInput(f"the prior is improper, or its tail at {end} is too heavy to integrate")
        ends.append(index)

    def log_sum(logs: list[mpf]) -> mpf:
        top = max(logs)
        return top + context.log(step * context.fsum(context.exp(x - top) for x in logs if x > top + 2 * negligible))

    first, last = ends
    result = log_mass = context.inf
    while True:
        before = result, log_mass
        result, log_mass = log_sum([node[2] for node in nodes]), log_sum([node[1] for node in nodes])
        if abs(result - before[0]) < tolerance and abs(log_mass - before[1]) < slack:
            if abs(log_mass) < slack:
                log_step = context.log(step)
                return [(g, mass + log_step) for _, mass, _, g in nodes], result, abs(log_mass)
            if len(nodes) > MAX_NODES / 8:
                mass, gap = context.nstr(context.exp(log_mass)), context.nstr(abs(context.expm1(log_mass)), 2)
                spike = "; or else it has a spike too narrow to find" * (log_mass < 0)
                raise BadInput(f"the prior must integrate to 1, but its integral is {mass}, which is {gap} away{spike}")
        if 2 * len(nodes) > MAX_NODES:
            break
        step, first, last = step / 2, 2 * first, 2 * last
        nodes += [terms(step * index) for index in range(first + 1, last, 2)]
    raise BadInput(
        f"the integral over g has not converged on {len(nodes):,} nodes: has the density a corner or a spike?"
    )


def _point(context: Any, z: mpf, low: mpf, high: mpf) -> tuple[mpf, mpf]:
    """The g of the support that z > 0 stands for, and log dg/dz. No rounding moves g onto an end."""
    if high is None:
        return context.fadd(low, z, exact=True), 0
    end, offset = (low, z) if z < 1 else (high, -1)
    g = context.fadd(end, (high - low) * offset / (1 + z), exact=True)
    return g, context.log(high - low) - 2 * context.log1p(z)
