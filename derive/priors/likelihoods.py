"""The likelihood of samples of any size, and the conditions under which its integral has a closed form."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce

from bayesproof.errors import BadInput
from derive.kernel.terms import Refused, function, make
from derive.language import Integer, Range, Term, reals, substitute, term, variable
from derive.priors.closed_forms import closed_form, scope_of
from derive.priors.data import edges_of, ranges_given
from derive.priors.model import Sample, SamplingModel, varying_part
from derive.priors.tails import integral_of, on_half_line
from derive.proof.scope import Scope
from derive.proof.simplify import plain_form
from derive.tactics.auto.goals import Goals
from derive.tactics.integrands import Integrand, examine


def unused(model: SamplingModel, *names: str) -> Term:
    """A variable with the first of these names that the model does not have."""
    taken = {v.data.name for v in model.variables}
    for name in names:
        if name not in taken:
            return variable(name)
    raise BadInput(f"one of the names {', '.join(names)} is needed; rename that constant")


@dataclass(frozen=True)
class Data:
    """x[1], …, x[n] from each sample. Where a support moves, x_min and x_max are the extremes."""

    model: SamplingModel

    @cached_property
    def sizes(self) -> list[Term]:
        samples = self.model.samples
        suffixes = [f"_{place + 1}" * bool(samples[1:]) for place in range(len(samples))]
        return [
            unused(self.model, f"n{end}", f"N{end}") if s.size is None else s.size
            for s, end in zip(samples, suffixes, strict=True)
        ]

    @cached_property
    def extremes(self) -> list[tuple[Term, Term]]:
        names = [sample.x.data.name.replace("_", "") for sample in self.model.samples]
        return [(unused(self.model, f"{name}_min"), unused(self.model, f"{name}_max")) for name in names]

    def _each(self, sample: Sample, t: Term) -> Term:
        """A term in the observation, as a family over the sample."""
        members = variable(sample.x.data.name, 1)
        return function(sample.x, substitute(t, {sample.x: members[sample.x]}))

    @cached_property
    def hypotheses(self) -> tuple[Term, ...]:
        model, found = self.model, list[Term]()
        for place, (sample, n) in enumerate(zip(model.samples, self.sizes, strict=True)):
            fixed = sample.support.fixed_part(model.ranges)
            held = list(fixed.holding(sample.x))
            if sample.support.domain.op == "set":
                held.pop()  # the formulas hold between the points too
            low, high = self.extremes[place]
            for side in (edge.side for edge in edges_of(model) if edge.sample == place):
                held.append((sample.x >= low, sample.x <= high)[side])
                found += [h for h in fixed.holding((low, high)[side]) if reals not in h.args]
            found += [Integer(n), n >= 1] if sample.size is None else []
            found += [make("forall", Range(1, n), self._each(sample, h)) for h in held if reals not in h.args]
        return (*model.assumptions, *found, *ranges_given(model, self.extremes)[1])

    def likelihood(self, values: Mapping[Term, Term]) -> Term:
        pairs = zip(self.model.samples, self.sizes, strict=True)
        return reduce(Term.__mul__, (make("prod", Range(1, n), self._each(s, s.at(values).density)) for s, n in pairs))


def conditions_for(ranges: Mapping[Term, Term], integrand: Term, hypotheses: Sequence[Term]) -> list[Term] | None:
    """What the gamma and beta integrals on the way to a closed form need, beyond the hypotheses, if that suffices."""
    found, outer = list[Term](), [make("member", p, region) for p, region in ranges.items()]
    for place, (p, region) in enumerate(ranges.items()):
        integral = integral_of(integrand, p, region)
        prover, scope = Goals(), scope_of((*hypotheses, *found, *outer[place + 1 :]))
        needed = list[Term]()
        with suppress(Refused):
            needed = [c for c in _needs(prover, scope, integral) if c.free.isdisjoint(ranges)]
        try:
            integrand = closed_form(prover, reduce(Scope.given, needed, scope), integral).sides[1]
        except Refused:
            return None
        found += needed
    return found


def _needs(prover: Goals, scope: Scope, integral: Term) -> list[Term]:
    """The hypotheses of the standard integrals that this one is a sum of."""
    if integral.args[0] is reals:
        raise Refused("an integral over the line is neither a gamma nor a beta integral")
    moved = plain_form(scope, on_half_line(prover, scope, plain_form(scope, integral)).sides[1])
    needed: list[Term] = []
    for part in examine(scope, moved, Integrand.on_half_line):
        for hypothesis in sorted(part.integral.theorem.hypotheses, key=str):
            condition = substitute(hypothesis, part.integral.chosen)
            if not prover.glance(reduce(Scope.given, needed, scope), condition):
                needed.append(_plainer(scope, plain_form(scope, condition)))
    return needed


def _plainer(scope: Scope, condition: Term) -> Term:
    """0 < t, without the factors of t that are known to be positive."""
    if condition.op != "lt" or condition.args[0] is not term(0):
        return condition
    return varying_part(condition.args[1], lambda factor: scope.holds(factor > 0)) > 0
