"""The rule for a prior of which nothing is known: halve the step until the answer settles, or say that it does not."""

from collections.abc import Callable
from itertools import count
from typing import Any

from numeric.operations import Number

MAX_NODES = 30_000
SEARCHED = 60  # log g is always covered this far on each side, and further while terms still count
FARTHEST = 20_000
STRETCH = 8  # log g = 8 sinh(τ/8): even steps near g = 1, and long ones in the tails


def log_expectation(
    context: Any, log_factor: Callable[[Number], Number], log_density: Callable[[Number], Number], tolerance: Number
) -> Number:
    """log E[factor(g)] in an mpmath context, once a halving has changed it by less than `tolerance`.

    The same nodes must integrate the density to 1. That refuses an improper prior, and a peak that they have missed.
    """

    def terms(tau: Number) -> tuple[Number, Number, Number]:
        u = STRETCH * context.sinh(tau / STRETCH)
        g = context.exp(u)
        value = context.convert(log_density(g))
        if not (isinstance(value, context.mpf) and value < context.inf):
            raise ValueError(f"the prior's log density is {context.nstr(value)} at g = {context.nstr(g)}")
        log_mass = value + u + context.log(context.cosh(tau / STRETCH))
        return u, log_mass, log_mass + log_factor(g)

    negligible = context.log(tolerance) - 12
    step, nodes = context.one, [terms(context.zero)]
    ends = []
    for side in (-1, 1):
        peak = max(node[2] for node in nodes)
        for index in count(side, side):
            nodes.append(terms(step * index))
            u, log_mass, log_term = nodes[-1]
            peak = max(peak, log_term)
            if abs(u) > SEARCHED and log_mass < negligible and log_term <= peak + negligible:
                break
            if abs(u) > FARTHEST:
                end = "infinity" if side > 0 else "0"
                raise ValueError(f"the prior is improper, or its tail at {end} is too heavy to integrate")
        ends.append(index)

    def log_sum(logs: list[Number]) -> Number:
        top = max(logs)
        return top + context.log(step * context.fsum(context.exp(x - top) for x in logs if x > top + 2 * negligible))

    first, last = ends
    result = context.inf
    while True:
        log_mass = log_sum([node[1] for node in nodes])
        before, result = result, log_sum([node[2] for node in nodes])
        settled = abs(result - before) < tolerance
        if settled and abs(log_mass) < tolerance:
            return result
        if 2 * len(nodes) > MAX_NODES:
            if settled:
                mass = context.exp(log_mass)
                raise ValueError(f"the prior integrates to {context.nstr(mass)}, {context.nstr(mass - 1, 2)} from 1")
            raise ValueError(f"the integral over g has not converged on {len(nodes):,} nodes: is the density smooth?")
        step, first, last = step / 2, 2 * first, 2 * last
        nodes += [terms(step * index) for index in range(first + 1, last, 2)]
