"""What data do to the ranges of the parameters, and the integral over those ranges."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

from derive.language import Term, reals
from derive.priors.model import SamplingModel, Underivable
from derive.priors.supports import ends_of, interval
from derive.priors.tails import integral_of


class SupportEnd(NamedTuple):
    """A parameter that is the lower (0) or upper (1) end of a sample's support."""

    parameter: Term
    sample: int
    side: int


def edges_of(model: SamplingModel) -> list[SupportEnd]:
    edges: list[SupportEnd] = []
    for place, sample in enumerate(model.samples):
        for side, end in enumerate(ends_of(sample.support.domain)):
            if end is not None and not end.free.isdisjoint(model.ranges):
                if end not in model.ranges or any(edge.parameter is end for edge in edges):
                    raise Underivable(
                        f"Write the model so that the end {end} of the support is a parameter of its own."
                    )
                if ends_of(model.ranges[end])[1 - side] not in (None, ends_of(sample.support.domain)[1 - side]):
                    raise Underivable(f"Only the data may bound {end} from {('above', 'below')[side]}.")
                edges.append(SupportEnd(end, place, side))
    return edges


def ranges_given(model: SamplingModel, extremes: Sequence[tuple[Term, Term]]) -> tuple[dict[Term, Term], list[Term]]:
    """Where the likelihood is positive, given each sample's least and greatest observation, and what they meet."""
    ranges, conditions = dict(model.ranges), []
    for parameter, sample, side in edges_of(model):
        ends = list(ends_of(ranges[parameter]))
        ends[1 - side] = extremes[sample][side]
        ranges[parameter] = region = interval(*ends)
        conditions += [region.args[0] < region.args[1]] if region.op == "between" else []
    return ranges, conditions


def nestings(ranges: Mapping[Term, Term]) -> Iterator[dict[Term, Term]]:
    """The orders of integration, innermost first. Locations usually have the easier integrals, so they come early."""
    likely = sorted(ranges.items(), key=lambda pair: pair[1] is not reals and not pair[1].free)
    return map(dict, permutations(likely))


def over(ranges: Mapping[Term, Term], body: Term) -> Term:
    for parameter, region in ranges.items():
        body = integral_of(body, parameter, region)
    return body
